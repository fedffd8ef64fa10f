"""A class for `map_batches` in a Ray Data pipeline of one's own."""

import sys
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from ray_wsd.bulk.devices import worker_device
from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.model.annotator import Annotator

ADDED_COLUMNS = ("error", "sentences", "tokens", "senses")


class SenseTagger:
    """Adds `error`, `sentences`, `tokens` and `senses` to each batch, and keeps its columns.

        dataset.map_batches(SenseTagger, fn_constructor_kwargs={"text_column": "body"})

    A batch may be a dict of NumPy arrays, a pyarrow table or a pandas frame. The result is a
    pyarrow table. With `device` "auto", an actor uses a GPU if Ray has given it one.
    """

    def __init__(
        self,
        model: storage.Location | None = None,
        *,
        text_column: str = "text",
        alternatives: int = 0,
        vectors: bool = False,
        device: str = "auto",
    ) -> None:
        self._annotator = Annotator.load(model, device=worker_device(device))
        self._text_column = text_column
        self._alternatives = alternatives
        self._vectors = vectors

    def __call__(self, batch: Any) -> pa.Table:
        table = _as_table(batch)
        if self._text_column not in table.column_names:
            raise InputError(
                f"The batch has no column {self._text_column!r}, only {table.column_names}. "
                'Name the right one in fn_constructor_kwargs={"text_column": ...}.'
            )
        if taken := [name for name in ADDED_COLUMNS if name in table.column_names]:
            raise InputError(f"The batch already has a column {taken[0]!r}. Rename or drop it.")
        annotated = self._annotator.annotate(
            table[self._text_column], alternatives=self._alternatives, vectors=self._vectors
        )
        for name in ADDED_COLUMNS:
            table = table.append_column(name, annotated[name])
        metadata = (table.schema.metadata or {}) | annotated.schema.metadata
        metadata.pop(b"pandas", None)  # it describes the old columns
        return table.replace_schema_metadata(metadata)


def _as_table(batch: Any) -> pa.Table:
    if isinstance(batch, pa.Table):
        return batch
    if not isinstance(batch, Mapping):
        return pa.Table.from_pandas(batch, preserve_index=False)
    return pa.table({name: _as_column(values) for name, values in batch.items()})


def _as_column(values: Any) -> pa.Array | pa.ChunkedArray:
    try:
        return pa.array(values)
    except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError):
        # Tensors and Python objects need Ray's own types. Ray would also pickle plain lists.
        blocks = sys.modules.get("ray.data.block")
        if blocks is None:
            raise
        block = blocks.BlockAccessor.batch_to_block({"values": values})
        return blocks.BlockAccessor.for_block(block).to_arrow()["values"]
