"""What `ray-wsd annotate` shows: one progress bar, a closing summary, or a dry run's plan."""

import sys
from typing import Self

import click
from tqdm import tqdm

from ray_wsd.bulk.executor import Monitor
from ray_wsd.bulk.preview import Preview
from ray_wsd.bulk.run import Summary
from ray_wsd.cli.terminal import counted, inert
from ray_wsd.core import storage

_FILES_SHOWN = 10
_CHARACTERS_SHOWN = 200
_LOG_INTERVAL_SECONDS = 30


class ProgressBar(Monitor):
    """On standard error. In a log it adds a line now and then."""

    def __init__(self) -> None:
        self._bar: tqdm | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def note(self, message: str) -> None:
        if sys.stderr.isatty():
            tqdm.write(inert(message), file=sys.stderr)
        else:
            click.echo(inert(message), err=True)

    def start(self, step: str, total_bytes: int, done_bytes: int) -> None:
        self.__exit__()
        kind = tqdm if sys.stderr.isatty() else _LogLines
        self._bar = kind(
            desc=step,
            total=total_bytes,
            initial=done_bytes,
            unit="B",
            unit_scale=True,
            smoothing=0.05,
            leave=False,
        )

    def advance(self, size: int) -> None:
        if self._bar is not None:
            self._bar.update(size)


class _LogLines(tqdm):
    def __init__(self, **settings: object) -> None:
        interval = _LOG_INTERVAL_SECONDS
        super().__init__(**settings, delay=interval, mininterval=interval, miniters=1, ncols=0)

    def display(self, msg: str | None = None, pos: int | None = None) -> bool:
        if msg is None:
            click.echo(str(self), err=True)
        return False


def show_summary(summary: Summary, output: str) -> None:
    counts = summary.counts
    totals = ", ".join(
        [
            counted(counts.records, "record"),
            counted(counts.tokens, "token"),
            counted(counts.senses, "sense"),
        ]
    )
    place = f"{counted(summary.shards, 'part')} in {storage.redact(output)}"
    if summary.new_shards:
        speed = f"{summary.seconds:,.1f} s, {summary.tokens_per_second:,.0f} tokens/s"
        _echo(f"Annotated {totals} ({speed}): {place}")
    else:
        _echo(f"Already finished, so there was nothing to do. {totals}: {place}")
    if counts.errors:
        _echo(f"{counted(counts.errors, 'bad record')} (see the `error` column):")
        for error in counts.first_errors:
            _echo(f"  {error}")
        if rest := counts.errors - len(counts.first_errors):
            _echo(f"  and {rest:,} more")


def show_preview(preview: Preview) -> None:
    files = preview.collection.files
    _echo(f"{counted(len(files), 'file')}, {_size(sum(file.size or 0 for file in files))}:")
    for file in files[:_FILES_SHOWN]:
        size = "size unknown" if file.size is None else _size(file.size)
        _echo(f"  {file.source} ({file.format or 'text or JSON'}, {size})")
    if len(files) > _FILES_SHOWN:
        _echo(f"  and {len(files) - _FILES_SHOWN:,} more")
    for name, why in preview.collection.skipped.items():
        _echo(f"Skipped {name}: {why}.")
    shards = f"about {counted(preview.shards, 'shard')}" if preview.shards else "shards"
    _echo(f"Plan: {shards} of up to {_size(preview.shard_size)}, model {preview.model_hash}.")
    _echo("First record:")
    for name, value in preview.first_row.items():
        if value is not None:
            cut = name in ("text", "metadata") and len(value) > _CHARACTERS_SHOWN
            _echo(f"  {name}: {value[:_CHARACTERS_SHOWN] + '...' if cut else value}")


def _echo(line: str) -> None:
    click.echo(inert(line))


def _size(size: int) -> str:
    return f"{size} B" if size < 1000 else tqdm.format_sizeof(size, "B")
