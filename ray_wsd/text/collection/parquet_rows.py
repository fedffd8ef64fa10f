"""Parquet, a few rows at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.text.collection.discovery import InputFile
from ray_wsd.text.collection.options import ReadOptions
from ray_wsd.text.collection.records import Record, RecordMaker, find_key
from ray_wsd.text.collection.streams import MARK_INVALID, is_valid

_READ_BYTES = 1 << 20
_MAX_ROWS_PER_READ = 256
_STRINGS = (pa.string(), pa.large_string(), pa.string_view())
_BYTES = (pa.binary(), pa.large_binary(), pa.binary_view())


def row_groups(file: InputFile) -> list[tuple[int, int]]:
    """The rows and uncompressed bytes of each row group."""
    with _opened(file) as parquet:
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        return [(group.num_rows, group.total_byte_size) for group in groups]


def read_parquet(
    file: InputFile, options: ReadOptions, groups: range | None = None, first_row: int = 1
) -> Iterator[Record]:
    maker = RecordMaker(file.source, options, "row")
    with _opened(file) as parquet:
        names = parquet.schema_arrow.names
        maker.check_columns(names)
        keys = (find_key(options.text_key, names), find_key(options.id_key or "id", names))
        position = first_row
        for index in range(parquet.num_row_groups) if groups is None else groups:
            group = parquet.metadata.row_group(index)
            rows = group.num_rows * _READ_BYTES // max(group.total_byte_size, 1)
            rows = min(max(rows, 1), _MAX_ROWS_PER_READ)
            for batch in parquet.iter_batches(rows, row_groups=[index], use_threads=False):
                columns = [
                    _values(column, options.encoding if name in keys else None)
                    for name, column in zip(names, batch.columns, strict=True)
                ]
                for values in zip(*columns, strict=True):
                    decoded = all(is_valid(each) for each in values if isinstance(each, str))
                    fields = dict(zip(names, values, strict=True))
                    yield maker.from_fields(position, fields, decoded=decoded)
                    position += 1


def _values(column: pa.Array, encoding_of_bytes: str | None) -> list[Any]:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if column.type in _STRINGS:  # writers do not always check that they are UTF-8
        encoding = "utf-8"
    elif column.type in _BYTES and encoding_of_bytes:
        encoding = encoding_of_bytes
    elif pa.types.is_timestamp(column.type):  # Python's own have no nanoseconds or far years
        return column.cast(pa.string()).to_pylist()
    else:
        return column.to_pylist()
    values = column.cast(pa.large_binary()).to_pylist()
    return [None if value is None else value.decode(encoding, MARK_INVALID) for value in values]


@contextmanager
def _opened(file: InputFile) -> Iterator[pq.ParquetFile]:
    if file.is_pipe:
        raise InputError("Parquet cannot be read from a pipe. Save it, and name the file.")
    try:
        with storage.open_binary(file.uri) as stream:
            yield pq.ParquetFile(stream, buffer_size=_READ_BYTES, pre_buffer=False)
    except (pa.ArrowException, OSError, UnicodeError, OverflowError) as error:
        raise InputError(
            f"Cannot read {file.source} as Parquet. It may be damaged or cut short: export or "
            f"copy it again. ({str(error).strip()})"
        ) from None
