"""`ray-wsd annotate`."""

import re
from dataclasses import fields
from typing import Any

import click

from ray_wsd.bulk.options import AnnotateOptions
from ray_wsd.cli.command import Command
from ray_wsd.cli.shared_options import address_option, device_option, model_option, workers_option
from ray_wsd.distributed.placement import Resources
from ray_wsd.text.collection.options import FORMATS, ReadOptions

_INTERRUPTED = 130


class ByteSize(click.ParamType):
    name = "size"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        match = re.fullmatch(r"(\d+(?:\.\d+)?) *(?:([kmg])(i?))?b?", str(value).strip().lower())
        if not match:
            self.fail(f"{value!r} is not a size such as 200KB or 16MB.", param, ctx)
        power = " kmg".index(match[2] or " ")
        return round(float(match[1]) * (1024 if match[3] else 1000) ** power)


_COUNT = click.IntRange(min=1)


@click.command(cls=Command)
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FOLDER", help="Where to write. [required]")
@model_option()
@click.option("--format", type=click.Choice(FORMATS), help="[default: by each file's extension]")
@click.option("--lines", is_flag=True, help="In plain text, each line is a document.")
@click.option(
    "--text-key",
    metavar="NAME",
    default=ReadOptions.text_key,
    show_default=True,
    help="The field or column that holds the text.",
)
@click.option("--id-key", metavar="NAME", help="The one that holds the id. [default: id, if any]")
@click.option("--encoding", metavar="NAME", default=ReadOptions.encoding, show_default=True)
@click.option("--limit", metavar="N", type=_COUNT, help="Read only the first N records.")
@click.option("--strict", is_flag=True, help="Fail on a bad record. [default: a row with an error]")
@click.option(
    "--alternatives",
    metavar="K",
    type=click.IntRange(min=0),
    default=AnnotateOptions.alternatives,
    help="Add each span's K likeliest senses.",
)
@click.option("--vectors", is_flag=True, help="Add each span's context vector.")
@click.option("--overwrite", is_flag=True, help="Replace the run that the folder holds.")
@click.option("--dry-run", is_flag=True, help="Show the plan and the first record, and stop.")
@workers_option()
@click.option("--shard-size", type=ByteSize(), help="Text for each part, as in 200KB or 16MB.")
@address_option
@device_option
@click.option(
    "--actors-per-gpu", metavar="N", type=_COUNT, help="[default: its share of the cores]"
)
def annotate(
    inputs: tuple[str, ...], output: str | None, address: str | None, dry_run: bool, **given: Any
) -> None:
    """Tag text files, JSON, CSV, Parquet or CoNLL-U, and write a folder of Parquet.

    INPUT is a file, a folder, a quoted glob, an s3:// or https:// URI, or - for standard input.
    Files may be compressed. Each record becomes one row. If a run is interrupted, the same
    command finishes it.
    """
    if output is None and not dry_run:
        raise click.UsageError("Missing option '-o' / '--output'.")

    from ray_wsd.bulk.preview import preview
    from ray_wsd.cli.annotate_report import ProgressBar, show_preview, show_summary
    from ray_wsd.distributed.annotate import annotate as run

    def take(settings: type) -> dict[str, Any]:
        return {field.name: given.pop(field.name) for field in fields(settings)}

    read, resources = ReadOptions(**take(ReadOptions)), Resources(**take(Resources))
    options = AnnotateOptions(read=read, **given)
    if dry_run or output is None:
        show_preview(preview(inputs, output, options))
        return
    try:
        with ProgressBar() as bar:
            summary = run(
                inputs, output, options, resources=resources, address=address, monitor=bar
            )
    except KeyboardInterrupt:
        again = "the same command" + " without --overwrite" * options.overwrite
        click.echo(f"Interrupted. Finished shards are kept: run {again} to go on.", err=True)
        raise click.exceptions.Exit(_INTERRUPTED) from None
    show_summary(summary, output)
