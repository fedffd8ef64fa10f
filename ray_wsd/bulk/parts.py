"""One Parquet file of a run. Its footer says which run wrote it, and what it holds."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ray_wsd.core import storage

ERRORS_SHOWN = 5
_FOOTER_KEY = b"ray_wsd.part"
_OFFSET_COLUMNS = [
    f"{column}.list.element.{side}"
    for column in ("sentences", "tokens", "senses")
    for side in ("start", "end")
]
_DICTIONARY_COLUMNS = [
    "source",
    *(
        f"senses.list.element.{name}"
        for name in ("lemma", "pos", "sense_key", "synset", "supersense", "method")
    ),
    "senses.list.element.alternatives.list.element.sense_key",
]


@dataclass
class Counts:
    records: int = 0
    errors: int = 0
    tokens: int = 0
    senses: int = 0
    first_errors: list[str] = field(default_factory=list)

    @classmethod
    def of_table(cls, table: pa.Table) -> Counts:
        bad = table.select(["source", "error"]).drop_null()
        tokens, senses = (
            pc.sum(pc.list_value_length(table[name])).as_py() or 0 for name in ("tokens", "senses")
        )
        shown = [f"{row['source']}: {row['error']}" for row in bad[:ERRORS_SHOWN].to_pylist()]
        return cls(len(table), len(bad), tokens, senses, shown)

    def __add__(self, other: Counts) -> Counts:
        return Counts(
            self.records + other.records,
            self.errors + other.errors,
            self.tokens + other.tokens,
            self.senses + other.senses,
            (self.first_errors + other.first_errors)[:ERRORS_SHOWN],
        )


def write_part(path: Path, tables: Iterable[pa.Table], schema: pa.Schema, run_id: str) -> Counts:
    """Each table becomes a row group."""
    counts = Counts()
    # Python opens the file, so that its name and its errors are treated as everywhere else.
    with (
        path.open("wb") as file,
        pq.ParquetWriter(
            file,
            schema,
            compression="zstd",
            use_dictionary=_DICTIONARY_COLUMNS,
            column_encoding=dict.fromkeys(_OFFSET_COLUMNS, "DELTA_BINARY_PACKED"),
            write_statistics=["doc_id", "source", "position"],
        ) as writer,
    ):
        for table in tables:
            writer.write_table(table)
            counts += Counts.of_table(table)
        writer.add_key_value_metadata({_FOOTER_KEY: json.dumps({"run": run_id, **asdict(counts)})})
    return counts


def read_footer(uri: str) -> tuple[str | None, Counts] | None:
    """The run (None for Parquet that we did not write) and the counts. None if it is damaged."""
    with storage.open_binary(uri) as stream:
        try:
            metadata = pq.read_metadata(stream).metadata or {}
        except (pa.ArrowException, OSError):
            return None
    footer: dict[str, Any] = json.loads(metadata.get(_FOOTER_KEY, "{}"))
    return footer.pop("run", None), Counts(**footer)
