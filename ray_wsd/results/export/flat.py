"""A table with one row for each span, as CSV or Parquet."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from ray_wsd.core.schema import INVENTORY_KEY, MODEL_HASH_KEY, RECORD_SCHEMA, sense_type
from ray_wsd.results.export.selection import Selection
from ray_wsd.results.plain_text import as_cell

_RECORD_COLUMNS = ("doc_id", "source", "position")
_SPANS_AT_ONCE = 100_000


def write_csv(selection: Selection, file: IO[bytes]) -> None:
    schema = _schema(sense_type())
    with pyarrow.csv.CSVWriter(file, schema) as writer:
        for table in _tables(selection, schema):
            writer.write(pa.table(list(map(_as_cells, table.columns)), schema=schema))


def write_parquet(selection: Selection, file: IO[bytes]) -> None:
    own = selection.run.schema
    # Not the format version: no reader should take this for a part.
    metadata = {key: own.metadata[key] for key in (MODEL_HASH_KEY, INVENTORY_KEY)}
    schema = _schema(own.field("senses").type.value_type).with_metadata(metadata)
    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for table in _tables(selection, schema):
            writer.write(table)


def _schema(span: pa.StructType) -> pa.Schema:
    start, end, *labels = span
    record = map(RECORD_SCHEMA.field, _RECORD_COLUMNS)
    return pa.schema([*record, start, end, ("word", pa.string()), *labels])


def _tables(selection: Selection, schema: pa.Schema) -> Iterator[pa.Table]:
    fields = [name for name in schema.names if name not in (*_RECORD_COLUMNS, "word")]
    for rows, kept, _ in selection.batches([*_RECORD_COLUMNS, "text"], fields):
        for first in range(0, len(kept), _SPANS_AT_ONCE):
            spans = kept[first : first + _SPANS_AT_ONCE]
            columns = {
                **{name: rows.table[name].take(rows.span_rows[spans]) for name in _RECORD_COLUMNS},
                **{name: rows.spans.field(name).take(spans) for name in fields},
                "word": pa.array(rows.words(spans), pa.string()),
            }
            yield pa.table(columns).select(schema.names).cast(schema)


def _as_cells(column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
    if column.type != pa.string():
        return column
    coded = column.combine_chunks().dictionary_encode()
    cells = [as_cell(value) for value in coded.dictionary.to_pylist()]
    return pa.array(cells, pa.string()).take(coded.indices)
