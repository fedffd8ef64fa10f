import csv
import gzip
import io
import json
import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ray_wsd.core.storage import StorageError
from ray_wsd.text.collection.discovery import discover
from ray_wsd.text.collection.options import ReadOptions
from ray_wsd.text.collection.reader import read_file
from ray_wsd.text.collection.records import to_table
from ray_wsd.text.collection.shards import MAX_FILES_PER_SHARD, Shard, read_shard
from ray_wsd.text.collection.survey import Surveyor

ROWS = [{"text": f'Row {n}, "é\u2028\n' + "word " * (n % 50), "n": str(n)} for n in range(400)]
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\r\n" for row in ROWS)


def cut(path, shard_size, **settings):
    options = ReadOptions(**settings)
    files = discover([path], options).files
    staging = str(path.parent / "staging")
    survey = Surveyor(options, shard_size, staging).survey(files, map, lambda _: None)
    shards = [Shard(n, pieces, dict(enumerate(files))) for n, pieces in enumerate(survey.shards)]
    tables = (table for shard in shards for table in read_shard(shard, options, staging, 9999))
    return shards, tables


def rows_of(tables):
    return [row for table in tables for row in table.to_pylist()]


def uncut(path, **settings):
    options = ReadOptions(**settings)
    records = list(read_file(discover([path], options).files[0], options))
    return to_table(records).to_pylist() if records else []


def as_csv():
    text = io.StringIO()
    writer = csv.DictWriter(text, ["text", "n"])
    writer.writeheader()
    writer.writerows(ROWS)
    return text.getvalue().encode()


def as_parquet(rows_in_group):
    sink = io.BytesIO()
    table = pa.Table.from_pylist(ROWS)
    pq.write_table(table, sink, row_group_size=rows_in_group, compression="none")
    return sink.getvalue()


FILES = {
    "a.jsonl": (JSONL.encode(), "jsonl"),
    "a.txt": (JSONL.encode(), "lines"),
    "a.jsonl.gz": (gzip.compress(JSONL.encode()), "staged"),
    "a.json": (json.dumps(ROWS).encode(), "staged"),
    "a.csv": (as_csv(), "staged"),
    "groups.parquet": (as_parquet(7), "parquet"),
    "one-group.parquet": (as_parquet(len(ROWS)), "staged"),
}


@pytest.mark.parametrize("name", FILES)
def test_one_large_file_becomes_many_shards_with_the_same_rows(tmp_path, name):
    content, kind = FILES[name]
    (tmp_path / name).write_bytes(content)
    shards, tables = cut(tmp_path / name, 5000, lines=True)
    assert len(shards) > 9
    assert {piece.kind for shard in shards for piece in shard.pieces} == {kind}
    expected = uncut(tmp_path / name, lines=True)
    assert len(expected) == len(ROWS)
    assert rows_of(tables) == expected


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    parts=st.lists(st.sampled_from(["\n", "\r\n", " ", "a", "é", "\ufeff", "\u2028", "x" * 99])),
    shard_size=st.integers(1, 40),
)
def test_any_cut_gives_each_line_once(tmp_path_factory, parts, shard_size):
    path = tmp_path_factory.mktemp("lines") / "a.txt"
    path.write_bytes("".join(parts).encode())
    assert rows_of(cut(path, shard_size, lines=True)[1]) == uncut(path, lines=True)


def test_tiny_files_are_packed(tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    for number in range(MAX_FILES_PER_SHARD + 1):
        (folder / f"{number}.txt").write_text("a")
    shards, tables = cut(folder, 1_000_000)
    assert [len(shard.pieces) for shard in shards] == [MAX_FILES_PER_SHARD, 1]
    assert len({row["doc_id"] for row in rows_of(tables)}) == MAX_FILES_PER_SHARD + 1


def test_a_limit_reads_no_further(tmp_path):
    path = tmp_path / "a.jsonl.gz"
    path.write_bytes(gzip.compress(JSONL.encode() * 30)[:-10])
    assert [row["position"] for row in rows_of(cut(path, 100, limit=3)[1])] == [1, 2, 3]
    with pytest.raises(StorageError, match="cut short"):
        cut(path, 1_000_000)


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz"])
def test_memory_does_not_grow_with_the_file(tmp_path, name):
    def peak(copies):
        content = (json.dumps({"text": "word " * 400}) + "\n").encode() * copies
        (tmp_path / name).write_bytes(gzip.compress(content, 1) if "gz" in name else content)
        tracemalloc.start()
        assert sum(map(len, cut(tmp_path / name, 200_000)[1])) == copies
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    small = peak(1200)
    assert peak(6000) < 1.5 * small
