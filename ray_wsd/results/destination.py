"""Where a report or an export goes: never over the run or its inputs, and whole or not at all."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from ray_wsd.bulk.errors import OutputError
from ray_wsd.bulk.output import OutputFolder
from ray_wsd.core import storage
from ray_wsd.results.run import Run

STANDARD_OUTPUT = "-"


def check_destination(output: str, run: Run) -> None:
    if output == STANDARD_OUTPUT:
        return
    run, name, place = run.whole(), storage.redact(output), storage.resolve(output)
    if not output or output.endswith("/"):
        raise OutputError(f"The output {name!r} is not the name of a file. Give one.")
    if storage.stat(output):
        if OutputFolder(run.uri).owns(output) or any(
            storage.resolve(part.uri) == place for part in run.parts
        ):
            raise OutputError(f"{name} is part of the run that is being read. Choose another name.")
        if any(storage.resolve(source) == place for source in run.inputs):
            raise OutputError(f"{name} is the text that this run annotated. Choose another name.")
    inside = place.removeprefix(f"{storage.resolve(run.uri)}/")
    if inside != place and not inside.startswith(("_", ".")):
        raise OutputError(
            f"{name} would lie among the run's parts, where pyarrow, pandas and Ray would take it "
            "for one. Put it outside that folder, or start its name with _."
        )


@contextmanager
def writing(output: str) -> Iterator[IO[bytes]]:
    """A name that ends in .gz, .zst, .bz2 or .xz is compressed."""
    if output == STANDARD_OUTPUT:
        yield sys.stdout.buffer
        return
    with storage.publish(output) as draft, draft.open("wb") as file:
        if compression := storage.compression_of(output):
            from smart_open.compression import compression_wrapper

            with compression_wrapper(file, "wb", compression) as compressed:
                yield compressed
        else:
            yield file
