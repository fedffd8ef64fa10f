"""The input of a propagation run: a finished folder of annotated Parquet."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ray_wsd.bulk.output import MANIFEST_FILE, OutputFolder
from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.schema import FORMAT_VERSION, FORMAT_VERSION_KEY, INVENTORY_KEY

_AGAIN = "Run the command that wrote it again"


@dataclass(frozen=True)
class Source:
    folder: OutputFolder
    run_id: str
    part_sizes: list[int]  # in bytes
    manifest: dict[str, Any]

    @classmethod
    def at(cls, location: storage.Location, inventory: str) -> Source:
        """Raises unless the folder is ours, whole, and labelled with this inventory."""
        folder = OutputFolder(storage.absolute(location))
        if not storage.exists(folder.uri):
            raise InputError(f"{folder} does not exist. Give a folder that `annotate` wrote.")
        run_id = folder.run_id()
        if run_id is None:
            raise InputError(
                f"{folder} is not the output of a ray-wsd run. "
                "Give a whole folder that `annotate` wrote."
            )
        if not folder.is_finished():
            raise InputError(f"The run in {folder} has not finished. {_AGAIN}, or wait for it.")
        try:
            manifest = json.loads(storage.read_bytes(folder.path(MANIFEST_FILE)))
            parts = range(manifest["counts"]["shards"])
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{MANIFEST_FILE} in {folder} is damaged. Delete it. {_AGAIN}."
            ) from error
        if missing := set(parts) - set(folder.finished_parts(run_id)):
            name = storage.name_of(folder.part_path(min(missing)))
            raise InputError(f"{name} in {folder} is missing or damaged. {_AGAIN}.")
        files = storage.scan(folder.uri, recursive=False)
        sizes = {storage.name_of(file.uri): file.size or 0 for file in files}
        part_sizes = [sizes[storage.name_of(folder.part_path(number))] for number in parts]
        source = cls(folder, run_id, part_sizes, manifest)
        metadata = source.schema().metadata
        if int(metadata[FORMAT_VERSION_KEY]) > FORMAT_VERSION:
            raise InputError(f"{folder} was written by a later release. Upgrade ray-wsd.")
        if (own := metadata[INVENTORY_KEY].decode()) != inventory:
            raise InputError(
                f"{folder} has senses of {own}, and the model has those of {inventory}. "
                f"Give --model a model for {own}."
            )
        return source

    def schema(self) -> pa.Schema:
        with self._open(0) as file:
            return file.schema_arrow

    def row_groups(self, part: int, columns: list[str] | None = None) -> Iterator[RowGroup]:
        first_span = 0
        with self._open(part) as file:
            for number in range(file.num_row_groups):
                table = file.read_row_group(number, columns, use_threads=False)
                spans = pc.list_flatten(table["senses"]).combine_chunks()
                yield RowGroup(table, spans, first_span)
                first_span += len(spans)

    def check_unchanged(self) -> None:
        if self.folder.run_id() != self.run_id:
            raise InputError(
                f"{self.folder} was replaced during the run. Run again with --overwrite."
            )

    @contextmanager
    def _open(self, part: int) -> Iterator[pq.ParquetFile]:
        uri = self.folder.part_path(part)
        with storage.open_binary(uri) as stream:
            try:
                yield pq.ParquetFile(stream)
            except (pa.ArrowInvalid, OSError) as error:
                raise InputError(
                    f"{storage.redact(uri)} is damaged. Delete it. {_AGAIN}."
                ) from error


@dataclass(frozen=True)
class RowGroup:
    table: pa.Table
    spans: pa.StructArray  # the items of `senses`, end to end
    first_span: int  # spans are numbered through their part
