"""Shards: the units of work. Each is a list of pieces of the input."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import NamedTuple

import pyarrow as pa

from ray_wsd.core import storage
from ray_wsd.text.collection.discovery import InputFile
from ray_wsd.text.collection.options import ReadOptions
from ray_wsd.text.collection.parquet_rows import read_parquet
from ray_wsd.text.collection.reader import LINE_READERS, read_file
from ray_wsd.text.collection.records import Record, batched, to_table
from ray_wsd.text.collection.streams import as_text

STAGED_NAME = r"_staged-[0-9a-f]{32}\.arrow"
MAX_FILES_PER_SHARD = 2000
_DOWNLOAD_THREADS = 8


class Piece(NamedTuple):
    """A whole "file", bytes of "lines" or "jsonl", "parquet" row groups, or "staged" records."""

    kind: str
    file: int  # its index in the collection
    size: int  # bytes of text, roughly
    start: int = 0
    end: int = 0
    first_position: int = 1
    staged_name: str = ""


class Shard(NamedTuple):
    number: int
    pieces: list[Piece]
    files: dict[int, InputFile]

    @property
    def size(self) -> int:
        return sum(piece.size for piece in self.pieces)


def pack(pieces: Iterable[Piece], shard_size: int) -> list[list[Piece]]:
    shards: list[list[Piece]] = []
    held = 0
    for piece in pieces:
        if not shards or held + piece.size > shard_size or len(shards[-1]) >= MAX_FILES_PER_SHARD:
            shards.append([])
            held = 0
        shards[-1].append(piece)
        held += piece.size
    return shards


def stage(records: Sequence[Record], file: int, folder: str) -> Piece:
    """Save records that a worker could not seek to. Their content names the file."""
    table = to_table(records)
    sink = pa.BufferOutputStream()
    compression = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=compression) as writer:
        writer.write_table(table)
    data = sink.getvalue().to_pybytes()
    name = f"_staged-{hashlib.sha256(data).hexdigest()[:32]}.arrow"
    storage.write_bytes(storage.join(folder, name), data)
    size = sum(record.size for record in records)
    return Piece("staged", file, size, first_position=records[0].position, staged_name=name)


def read_shard(
    shard: Shard, options: ReadOptions, staging_folder: str, batch_size: int
) -> Iterator[pa.Table]:
    """The shard's records, in tables of READ_SCHEMA with about `batch_size` characters."""

    def read(piece: Piece) -> Iterator[Record]:
        return _read_piece(piece, shard.files[piece.file], options, staging_folder)

    is_remote = any(storage.is_remote(file.uri) for file in shard.files.values())
    with ThreadPoolExecutor(_DOWNLOAD_THREADS) as threads:
        pieces: Iterable[Iterable[Record]] = map(read, shard.pieces)
        if is_remote and len(shard.pieces) > 1:  # small objects: the waiting is the cost
            pieces = threads.map(list, pieces)
        yield from map(to_table, batched(chain.from_iterable(pieces), batch_size))


def _read_piece(
    piece: Piece, file: InputFile, options: ReadOptions, staging_folder: str
) -> Iterator[Record]:
    if piece.kind == "file":
        yield from read_file(file, options)
    elif piece.kind == "parquet":
        yield from read_parquet(file, options, range(piece.start, piece.end), piece.first_position)
    elif piece.kind == "staged":
        data = storage.read_bytes(storage.join(staging_folder, piece.staged_name))
        table = pa.ipc.open_stream(data).read_all()
        columns = [table[name].to_pylist() for name in Record._fields if name != "fault"]
        yield from map(Record, *columns)
    else:
        with storage.open_binary(file.uri) as stream:
            stream.seek(piece.start)
            text = as_text(stream, options.encoding, "\n", size=piece.end - piece.start)
            yield from LINE_READERS[piece.kind](text, file.source, options, piece.first_position)
