import datetime
import decimal
import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ray_wsd.core.errors import InputError
from ray_wsd.core.schema import MAX_DOCUMENT_CHARACTERS
from ray_wsd.text.collection.discovery import discover
from ray_wsd.text.collection.options import ReadOptions
from ray_wsd.text.collection.reader import first_record, read_file
from ray_wsd.text.collection.streams import MAX_RECORD_CHARACTERS

ROWS = [
    {"id": "007", "text": 'She said "no", twice;\nthen left.', "by": "Zoë"},
    {"id": "1e3", "text": "One\u2028line\x85only\x0c.", "by": "Al"},
    {"id": "c", "text": "", "by": ""},
]
LINES = [json.dumps(row, ensure_ascii=False) for row in ROWS]
JSONL = "\n".join(LINES) + "\n"


def table(separator=",", end="\n", header=("id", "text", "by")):
    quoted = '"' + ROWS[0]["text"].replace('"', '""') + '"'
    rows = [header, ("007", quoted, "Zoë"), ROWS[1].values(), ROWS[2].values()]
    return "".join(separator.join(row) + end for row in rows)


SAME_RECORDS = {
    "clean.jsonl": JSONL,
    "bom.jsonl": "\ufeff" + "\n\ufeff".join(LINES),
    "crlf.JSONL": "\r\n \r\n".join(LINES),
    "cr.jsonl": "\r".join(LINES),
    "commas.jsonl": ",\n".join(LINES),
    "capitals.jsonl": JSONL.replace('"text"', '"Text"').replace('"id"', '"ID"'),
    "array.jsonl": json.dumps(ROWS),
    "lines.json": JSONL,
    "lines.json.gz": gzip.compress(JSONL.encode()),
    "no-extension": JSONL,
    "array.json": "\ufeff" + json.dumps(ROWS, indent=2),
    "array-of-lines.json": "[" + ",\n".join(LINES) + ",\n]",
    "objects.json": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "clean.csv": table(),
    "excel.csv": "\ufeffsep=;\r\n" + table(";", "\r\n") + ";;\r\n",
    "cr.csv": table(end="\r"),
    "blank-lines.csv": table(end="\n  \n"),
    "title.csv": "Text\nFormat,text\n\n" + table(),
    "header.csv": table(header=(" ID", "Text ", "by")),
    "padded.csv": table(", "),
    "trailing.csv": table(end=",\n"),
    "joined.csv": table().replace("\nc,", "\n\ufeffid,text,by\nc,"),
    "tabs.csv": table("\t"),
    "clean.tsv": table("\t"),
}


@pytest.fixture
def read(tmp_path):
    """Save the content under a name, and give its records as a run would check and read them."""

    def read(name, content=None, **settings):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        options = ReadOptions(**settings)
        files = discover([path], options).files
        first_record(files, options)
        return list(read_file(files[0], options))

    return read


def summary(records):
    return [(record.doc_id, record.text) if not record.error else "bad" for record in records]


@pytest.mark.parametrize("name", SAME_RECORDS)
def test_files_as_people_save_them(read, name):
    records = read(name, SAME_RECORDS[name])
    rows = [{"id": each.doc_id, "text": each.text, **json.loads(each.metadata)} for each in records]
    assert rows == ROWS


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "cp1252", "UTF-8-SIG"])
@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_a_named_encoding(read, name, encoding):
    content = "id,text\n1,café\n" if name == "a.csv" else '{"id": 1, "text": "café"}\n'
    assert summary(read(name, content.encode(encoding), encoding=encoding)) == [("1", "café")]


def test_a_document_is_unchanged_but_for_its_byte_order_mark(read):
    assert read("a.txt", "\ufeffOne.\r\n\r\nTwo. \n")[0].text == "One.\r\n\r\nTwo. \n"
    assert summary(read("empty.txt", "")) == [(None, "")]


def test_lines_keep_their_numbers(read):
    records = read("a.txt", "\ufeffOne\u2028still\r\n\r\n \nTwo ", lines=True)
    assert [(each.position, each.text) for each in records] == [(1, "One\u2028still"), (4, "Two ")]


def test_ids_stay_as_written(read):
    written = ["1.10", "1e3", "12345678901234567890123", "true", '"007"', "null", '""']
    records = read("a.jsonl", "".join(f'{{"id": {each}, "text": "a"}}\n' for each in written))
    assert [each.doc_id for each in records] == [*written[:4], "007", None, None]


def test_other_keys_and_metadata_that_is_valid_json(read):
    line = '{"url": "u", "body": "b", "id": 1, "text": [2], "x": NaN, "y": 1e999, "z": "\\ud83d"}'
    [record] = read("a.jsonl", line, text_key="body", id_key="url")
    assert (record.doc_id, record.text) == ("u", "b")
    metadata = json.loads(record.metadata.encode())
    assert metadata == {"id": 1, "text": [2], "x": None, "y": None, "z": "\ud83d"}


def test_an_array_of_strings(read):
    assert summary(read("a.json", '["One.", "Two."]')) == [(None, "One."), (None, "Two.")]


def test_an_array_longer_than_one_read(read):
    rows = [{"id": str(number), "text": "é" * 997} for number in range(3000)]
    records = read("a.json", json.dumps([*rows, 12345], ensure_ascii=False))
    assert summary(records) == [*((row["id"], row["text"]) for row in rows), "bad"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "cut', "broken JSON"),
        (b'{"text": ' + b"[" * 500_000, "nested too deeply"),
        (b'{"text": "caf\xe9"}', "not valid utf-8"),
        (b'{"text": "\\ud83d"}', "surrogate"),
        (b'{"text": null}', "no text"),
        (b'{"text": 5}', "not a string"),
        (b'{"body": "a"}', "no field 'text'"),
        (b"[cut", "broken JSON"),
        (b"[1, 2]", "not a JSON object"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("place", [0, 1])
def test_a_bad_line_is_one_bad_record(read, line, cause, place):
    lines = [b'{"text": "good"}'] * 2
    lines.insert(place, line)
    records = read("a.jsonl", b"\n".join(lines))
    bad = records.pop(place)
    assert bad.text is None
    assert bad.error.startswith(f"line {place + 1}: ") and cause in bad.error
    assert summary(records) == [(None, "good")] * 2


def test_records_over_the_limit(read):
    sizes = [MAX_DOCUMENT_CHARACTERS, MAX_DOCUMENT_CHARACTERS + 1, MAX_RECORD_CHARACTERS, 1]
    records = read("a.jsonl", "".join(f'{{"text": "{"a" * size}"}}\n' for size in sizes))
    assert ["limit" in (each.error or "") for each in records] == [False, True, True, False]
    assert "--lines" in read("a.txt", "a" * sizes[1])[0].error


def test_bad_rows_of_a_table_leave_their_neighbours_whole(read):
    content = b'id,text\n1,"never closed\n2,plain\n3,"a, b"\n4,a, b\n5,caf\xe9\n6\n7,"x\ny"\n8,"cut'
    records = read("a.csv", content)
    expected = ["bad", ("2", "plain"), ("3", "a, b"), "bad", "bad", "bad", ("7", "x\ny"), "bad"]
    assert summary(records) == expected
    assert records[-1].error.startswith("line 10: ")


@pytest.mark.parametrize(
    "texts",
    [['"Hello," he said.', '"Yes"'], ['"Open', "between", 'closed"'], ['"Open', "never closed"]],
)
def test_quotes_are_text_in_a_tsv_that_does_not_quote(read, texts):
    content = "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts)
    assert [each.text for each in read("a.tsv", content)] == texts


def test_commas_are_text_in_a_table_of_one_column(read):
    records = read("a.csv", 'text\nOne, two\n"Three, four"\n"Five," he said\n')
    assert [each.text for each in records] == ["One, two", "Three, four", '"Five," he said']


def test_no_column_is_lost_to_its_name(read):
    [record] = read("a.csv", ",text,tag,tag\n0,a,x,y\n")
    assert json.loads(record.metadata) == {"column_1": "0", "tag": "x", "tag_4": "y"}


def test_parquet_types(read, tmp_path):
    columns = {
        "Text": pa.array([b"good", b"caf\xe9", None]).view(pa.string()),
        "id": [2**62, None, 3],
        "day": [datetime.date(2024, 1, 31)] * 3,
        "time": pa.array([1] * 3, pa.timestamp("ns")),
        "price": [decimal.Decimal("1.10")] * 3,
        "scores": [[float("nan"), 1.0]] * 3,
        "kind": pa.array(["a"] * 3).dictionary_encode(),
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    records = read("a.parquet")
    assert summary(records) == [(str(2**62), "good"), "bad", "bad"]
    assert json.loads(records[0].metadata) == {
        "day": "2024-01-31",
        "time": "1970-01-01 00:00:00.000000001",
        "price": "1.10",
        "scores": [None, 1.0],
        "kind": "a",
    }


@pytest.mark.parametrize(
    ("name", "content", "settings", "advice"),
    [
        ("a.jsonl", '{"body": "a"}\n' * 3, {}, "no field 'text' among 'body'.*--text-key"),
        ("a.json", '{\n"data": [{"text": "a"}]}', {}, "among 'data'"),
        ("a.jsonl", JSONL, {"id_key": "url"}, "no field 'url'.*--id-key"),
        ("a.jsonl", '{"text": "a"}', {"id_key": "url"}, "--id-key"),
        ("a.csv", "Title\n\nid;body\n1;a\n", {}, "among 'id', 'body'.*--text-key"),
        ("a.csv", "text,text\na,b\n", {}, "two columns"),
        ("a.jsonl", '{"text": "é"}\n'.encode("cp1252") * 3, {}, "--encoding"),
        ("a.txt", "café".encode("cp1252"), {}, "--encoding"),
        ("a.txt", "One\nTwo\n".encode("utf-16"), {"lines": True}, "--encoding utf-16"),
        ("a.txt", "One two".encode("utf-16-le"), {}, "--encoding utf-16"),
        ("a.txt", "Not wide", {"encoding": "utf-16"}, "correct --encoding"),
        ("a.txt", "\ufeffcafé", {"encoding": "cp1252"}, "marked as UTF-8"),
        ("a.txt", "a", {"encoding": "klingon"}, "Unknown encoding"),
        ("a.jsonl", gzip.compress(b"{}"), {}, "gzip"),
        ("a.docx", b"PK\x03\x04", {}, "Office document"),
        ("a.json", '[{"text": "a"},\n{"text": "b"}', {}, "cut short"),
        ("a.json", '[{"text": "a"},\n{"text" "b"}]', {}, "line 2: broken JSON"),
        ("a.parquet", b"PAR1 and no more", {}, "as Parquet"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_a_mistake_that_spoils_the_file_fails_with_the_way_out(
    read, name, content, settings, advice
):
    with pytest.raises(InputError, match=advice):
        read(name, content, **settings)


def test_the_first_short_row_is_named(tmp_path):
    (tmp_path / "a.csv").write_text("id,text,label\n1,line one\nline two,good\n")
    (file,), notes = discover([tmp_path / "a.csv"], ReadOptions()).files, []
    assert len(list(read_file(file, ReadOptions(), notes))) == 2
    assert len(notes) == 1
    assert "line 2 is the first with fewer fields" in notes[0]
