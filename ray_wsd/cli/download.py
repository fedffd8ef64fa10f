"""`ray-wsd download`"""

import click

from ray_wsd.cli.command import Command
from ray_wsd.cli.terminal import table


@click.command(cls=Command)
@click.argument("names", nargs=-1, metavar="NAME...")
def download(names: tuple[str, ...]) -> None:
    """Get public corpora and word vectors from their publishers.

    With no NAME, list what there is. Data goes to RAY_WSD_DATA (by default ~/.cache/ray-wsd).
    What is there already, or in NLTK_DATA, is used as it is.
    """
    from ray_wsd.corpora import download as downloader
    from ray_wsd.corpora.sources import SOURCES, source_of

    if not names:
        rows = [[s.name, "yes" if s.location() else "no", s.about] for s in SOURCES.values()]
        click.echo(table(["name", "here", "what it is"], rows))
    if unknown := [name for name in names if not source_of(name)]:
        raise click.UsageError(f"{unknown[0]!r} is not one of {', '.join(SOURCES)}.")
    for source in dict.fromkeys(filter(None, map(source_of, names))):
        state = "now" if downloader.download(source) else "already"
        click.echo(f"{source.name} is {state} in {source.location()}")
