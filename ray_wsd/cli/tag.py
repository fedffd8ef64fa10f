"""`ray-wsd tag`"""

import sys

import click

import ray_wsd
from ray_wsd.cli.command import Command
from ray_wsd.cli.shared_options import model_option
from ray_wsd.cli.terminal import table
from ray_wsd.core.errors import InputError


@click.command(cls=Command)
@click.argument("words", nargs=-1, metavar="[TEXT]")
@model_option()
def tag(words: tuple[str, ...], model: str | None) -> None:
    """Show the sense of each content word of TEXT, or of standard input."""
    text = " ".join(words) if words else _read_standard_input()
    annotator = ray_wsd.load(model)
    (record,) = annotator.annotate([text]).select(["error", "senses"]).to_pylist()
    if record["error"]:
        raise InputError(f"Cannot tag this: {record['error']}.")
    if not (senses := record["senses"]):
        click.echo("No word of this text has a sense.", err=True)
        return

    from ray_wsd.results.definitions import Definitions

    definitions = Definitions(annotator.inventory.name, annotator.inventory)
    heading = "synonyms" if definitions.are_synonyms else "definition"
    meanings = definitions.of({sense["synset"] for sense in senses})
    rows = [
        [
            " ".join(text[sense["start"] : sense["end"]].split()),
            *(sense[field] for field in ("lemma", "pos", "sense_key", "confidence")),
            meanings.get(sense["synset"], ""),
        ]
        for sense in senses
    ]
    click.echo(table(["word", "lemma", "pos", "sense key", "confidence", heading], rows))
    if definitions.advice:
        click.echo(f"\n{definitions.advice}", err=True)


def _read_standard_input() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            f"Standard input is not UTF-8 (see byte {error.start:,}). Convert it, as with iconv."
        ) from error
