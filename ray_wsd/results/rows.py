"""Some rows of a run, with their sense spans laid end to end as arrays."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ray_wsd.core.ragged import owners_of


@dataclass(frozen=True)
class Rows:
    table: pa.Table

    def __len__(self) -> int:
        return len(self.table)

    def lengths(self, column: str) -> np.ndarray:
        """(rows,) of a list column."""
        return pc.list_value_length(self.table[column]).fill_null(0).to_numpy()

    def items(self, column: str) -> pa.StructArray:
        """Those of a list column, end to end."""
        return pc.list_flatten(self.table[column]).combine_chunks()

    @cached_property
    def spans(self) -> pa.StructArray:
        return self.items("senses")

    @cached_property
    def span_rows(self) -> np.ndarray:
        """(spans,) the row that each is in."""
        return owners_of(self.lengths("senses"))

    def numbers(self, field: str) -> np.ndarray:
        """(spans,)"""
        return self.spans.field(field).to_numpy()

    def coded(self, field: str) -> tuple[list[str], np.ndarray]:
        """A text field's distinct values, and (spans,) the place of each span's among them."""
        array = self.spans.field(field)
        return array.dictionary.to_pylist(), array.indices.to_numpy()

    def strings(self, fields: Sequence[str], spans: np.ndarray) -> Iterator[tuple[str, ...]]:
        """These text fields of each of these spans."""
        arrays = (self.spans.field(field).take(spans).dictionary_decode() for field in fields)
        return zip(*(array.to_pylist() for array in arrays), strict=True)

    def has(self, field: str, wanted: Collection[str]) -> np.ndarray:
        """(spans,) whether a text field is one of these."""
        array = self.spans.field(field)
        is_wanted = pc.is_in(array.dictionary, pa.array(list(wanted), pa.string()))
        return is_wanted.to_numpy(zero_copy_only=False)[array.indices.to_numpy()]

    def values(self, column: str, rows: np.ndarray) -> list:
        """A column's value in each of these rows. Those of one row are one object, not copies."""
        distinct, places = np.unique(rows, return_inverse=True)
        values = self.table[column].take(distinct).to_pylist()
        return [values[place] for place in places.tolist()]

    def places(self, spans: np.ndarray) -> list[tuple[str, int, int]]:
        """For each of these spans, its document's text, its start and its end."""
        starts, ends = (self.numbers(side)[spans].tolist() for side in ("start", "end"))
        return list(zip(self.values("text", self.span_rows[spans]), starts, ends, strict=True))

    def words(self, spans: np.ndarray) -> list[str]:
        return [text[start:end] for text, start, end in self.places(spans)]
