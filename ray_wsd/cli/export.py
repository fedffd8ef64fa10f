"""`ray-wsd export`."""

from typing import Any

import click

from ray_wsd.cli.command import Command
from ray_wsd.cli.result_options import filter_options
from ray_wsd.cli.terminal import counted, inert, warn
from ray_wsd.core import storage
from ray_wsd.results.export.formats import FORMATS, format_of
from ray_wsd.results.span_filter import SpanFilter


@click.command(cls=Command)
@click.argument("source", metavar="OUT")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    required=True,
    help="Where to write, or - for standard output.",
)
@click.option("--format", type=click.Choice(FORMATS), help="[default: by the file's name]")
@filter_options
def export(source: str, output: str, format: str | None, **filters: Any) -> None:
    """Write the labels in OUT in a format that other tools read.

    csv and parquet have one row for each tag. conllu, ufsac and raganato have all the text, and a
    filter only takes labels off it. raganato writes X.gold.key.txt beside X.data.xml.
    """
    format = format or format_of(output)
    if format is None:
        raise click.UsageError(f"Give --format, as one of {', '.join(FORMATS)}.")
    span_filter = SpanFilter(**filters)

    from ray_wsd.cli.annotate_report import ProgressBar
    from ray_wsd.results.destination import STANDARD_OUTPUT
    from ray_wsd.results.export.selection import Selection
    from ray_wsd.results.export.write import export as write
    from ray_wsd.results.run import Run

    run = Run.at(source)
    warn(run.warning)
    with ProgressBar() as bar:
        done = Selection(run, span_filter, bar)
        files = " and ".join(map(storage.redact, write(done, format, output)))
    share = f"{done.kept:,} of " * (done.kept < done.spans) + counted(done.spans, "tag")
    summary = f"Exported {share} from {counted(done.records - done.errors, 'record')}: {files}"
    click.echo(inert(summary), err=output == STANDARD_OUTPUT)
    if done.errors:
        warn(f"Left out {counted(done.errors, 'bad record')} (see the `error` column).")
