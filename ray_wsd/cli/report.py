"""`ray-wsd report`."""

import click

from ray_wsd.cli.command import Command
from ray_wsd.cli.result_options import definitions_option
from ray_wsd.cli.terminal import counted, inert, warn
from ray_wsd.core import storage


@click.command(cls=Command)
@click.argument("source", metavar="OUT")
@click.option("-o", "--output", metavar="FILE", default="report.html", show_default=True)
@click.option(
    "--words",
    metavar="N",
    type=click.IntRange(1, 5000),
    default=300,
    show_default=True,
    help="List this many of the most frequent ambiguous words.",
)
@definitions_option
def report(source: str, output: str, words: int, model: str | None) -> None:
    """Describe the run in OUT on one web page, which works offline.

    The page holds excerpts of the text, so share it only with those who may read that.
    """
    from ray_wsd.cli.annotate_report import ProgressBar
    from ray_wsd.results.definitions import Definitions
    from ray_wsd.results.destination import STANDARD_OUTPUT
    from ray_wsd.results.report.page import write_report
    from ray_wsd.results.run import Run

    run = Run.at(source)
    definitions = Definitions.for_run(run, model)
    warn(run.warning)
    warn(definitions.advice)
    with ProgressBar() as bar:
        tally = write_report(run, output, definitions, words, bar)
    counts = f"{counted(tally.records, 'record')} and {counted(tally.tags, 'tag')}"
    summary = f"Wrote a report on {counts}: {storage.redact(output)}"
    click.echo(inert(summary), err=output == STANDARD_OUTPUT)
