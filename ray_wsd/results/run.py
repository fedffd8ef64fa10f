"""A run's output, read one row group at a time, and only in the columns that are asked for."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ray_wsd.bulk.executor import Monitor
from ray_wsd.bulk.output import MANIFEST_FILE, PLAN_FILE
from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.schema import (
    FORMAT_VERSION,
    FORMAT_VERSION_KEY,
    INVENTORY_KEY,
    SUCCESS_FILE,
    sense_type,
)
from ray_wsd.results.rows import Rows

_PART = re.compile(r"part-.*\.parquet")
_IN_SENSES = "senses.list.element."
# Left as Parquet stores them, so that the work is done once for each distinct value.
_CODED = [
    "source",
    *(_IN_SENSES + field.name for field in sense_type() if field.type == pa.string()),
]
_NAME_A_RUN = "Give a folder that `annotate` or `propagate` wrote"


@dataclass(frozen=True)
class Run:
    uri: str
    parts: list[storage.FileInfo]
    schema: pa.Schema  # of the first part
    manifest: dict[str, Any]  # empty until the run has finished
    inputs: list[str]  # the files that were annotated
    warning: str | None  # why the parts are not the whole of the run

    @classmethod
    def at(cls, location: storage.Location) -> Run:
        """`location` is an output folder, or one of its parts."""
        if not str(location):
            raise InputError(f"The folder's name is empty. {_NAME_A_RUN}.")
        uri, name = storage.absolute(location), storage.redact(location)
        if part := storage.stat(uri):
            return cls(uri, [part], _schema_of(part), {}, [], None)
        files = {storage.name_of(file.uri): file for file in storage.scan(uri, recursive=False)}
        # By length first, since a part's number may outgrow its padding.
        names = sorted(filter(_PART.fullmatch, files), key=lambda name: (len(name), name))
        if not names and PLAN_FILE in files:
            raise InputError(
                f"The run in {name} has not finished, and has no parts yet. "
                "Wait for it, or run its command again."
            )
        if not names:
            fault = "holds no part-*.parquet" if storage.exists(uri) else "does not exist"
            raise InputError(f"{name} {fault}. {_NAME_A_RUN}.")
        plan, manifest = (_read_json(files.get(own)) for own in (PLAN_FILE, MANIFEST_FILE))
        planned = len(plan.get("shards", ())) or manifest.get("counts", {}).get("shards", 0)
        inputs = [
            *plan.get("request", {}).get("inputs", ()),
            *(file["source"] for file in manifest.get("inputs", ())),
        ]
        warning = _warning(SUCCESS_FILE in files, len(names), planned)
        parts = [files[name] for name in names]
        return cls(uri, parts, _schema_of(parts[0]), manifest, inputs, warning)

    @property
    def name(self) -> str:
        return storage.name_of(self.uri)

    def whole(self) -> Run:
        """The run that this is a part of, if it still lies in that run's folder."""
        folder = self.uri.rpartition("/")[0]
        is_part = self.uri == self.parts[0].uri and storage.stat(f"{folder}/{PLAN_FILE}")
        return Run.at(folder) if is_part and _PART.fullmatch(self.name) else self

    @property
    def inventory(self) -> str:
        return self.schema.metadata[INVENTORY_KEY].decode()

    def row_groups(self, step: str, monitor: Monitor) -> Iterator[RowGroup]:
        """In the order of the input. Each can be read until the next is taken."""
        monitor.start(step, sum(part.size or 0 for part in self.parts), 0)
        for part in self.parts:
            with _opened(part) as file:
                self._check_alike(part, file.schema_arrow)
                for number in range(file.num_row_groups):
                    yield RowGroup(part, file, number)
            monitor.advance(part.size or 0)

    def _check_alike(self, part: storage.FileInfo, schema: pa.Schema) -> None:
        same_inventory = schema.metadata[INVENTORY_KEY].decode() == self.inventory
        if not same_inventory or not schema.equals(self.schema):
            raise InputError(
                f"{storage.redact(part.uri)} and {storage.name_of(self.parts[0].uri)} differ in "
                f"their {'columns' if same_inventory else 'inventory'}. "
                "Keep each run in a folder of its own."
            )


@dataclass(frozen=True)
class RowGroup:
    _part: storage.FileInfo
    _file: pq.ParquetFile
    _number: int

    def read(self, columns: Sequence[str] = (), *, fields: Sequence[str] = ()) -> Rows:
        """These columns, and these fields of `senses`."""
        wanted = [*columns, *(_IN_SENSES + field for field in fields)]
        with _explained(self._part):
            return Rows(self._file.read_row_group(self._number, wanted, use_threads=False))


def _warning(has_finished: bool, found: int, planned: int) -> str | None:
    share = f"{found:,} of its {planned:,} parts"
    if not has_finished:
        read = share if planned >= found else "the parts that are there"
        return f"The run has not finished: it has no {SUCCESS_FILE}. This covers {read}."
    return f"The run is incomplete: the folder holds only {share}." if found < planned else None


def _read_json(file: storage.FileInfo | None) -> dict[str, Any]:
    """The parts are enough to go on, so a damaged plan or manifest counts as none."""
    try:
        content = json.loads(storage.read_bytes(file.uri)) if file else {}
    except ValueError:
        return {}
    return content if isinstance(content, dict) else {}


def _schema_of(part: storage.FileInfo) -> pa.Schema:
    with _opened(part) as file:
        return file.schema_arrow


@contextmanager
def _opened(part: storage.FileInfo) -> Iterator[pq.ParquetFile]:
    name = storage.redact(part.uri)
    with storage.open_binary(part.uri, decompress=False) as stream:
        if (now := storage.stat(part.uri)) and now.version != part.version:
            raise InputError(f"{name} was replaced while it was being read. Try again.")
        with _explained(part):
            footer = pq.read_metadata(stream)
        metadata = footer.metadata or {}
        if FORMAT_VERSION_KEY not in metadata:
            raise InputError(f"{name} is not a part of a ray-wsd run. {_NAME_A_RUN}.")
        if int(metadata[FORMAT_VERSION_KEY]) > FORMAT_VERSION:
            raise InputError(f"{name} was written by a later release. Upgrade ray-wsd.")
        yield pq.ParquetFile(stream, metadata=footer, read_dictionary=_CODED, pre_buffer=False)


@contextmanager
def _explained(part: storage.FileInfo) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowInvalid, OSError) as error:
        name = storage.redact(part.uri)
        if not _PART.fullmatch(storage.name_of(name)):
            raise InputError(f"{name} is not a whole Parquet file. {_NAME_A_RUN}.") from error
        raise InputError(
            f"{name} is damaged. Delete it, and run the command that wrote it again."
        ) from error
