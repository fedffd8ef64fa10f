import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from ray_wsd.cli.annotate import ByteSize, annotate

EXAMPLES = Path(__file__).parents[2] / "examples"


def invoke(*arguments, **options):
    return CliRunner().invoke(
        annotate, list(map(str, arguments)), catch_exceptions=False, **options
    )


def test_the_examples(tmp_path):
    result = invoke(EXAMPLES / "texts", "-o", tmp_path)
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout.startswith("Annotated 3 records")
    texts = [path.read_text() for path in sorted((EXAMPLES / "texts").iterdir())]
    assert pq.read_table(tmp_path)["text"].to_pylist() == texts
    assert "nothing to do" in invoke(EXAMPLES / "texts", "-o", tmp_path).stdout


def test_reading_options(tmp_path):
    (tmp_path / "a.dat").write_bytes("key;body\n01;Café\n02;Tea\n".encode("cp1252"))
    options = ["--format=csv", "--text-key=body", "--id-key=key", "--encoding=cp1252", "--limit=1"]
    invoke(tmp_path / "a.dat", "-o", tmp_path / "out", *options)
    rows = pq.read_table(tmp_path / "out", columns=["doc_id", "text"]).to_pylist()
    assert rows == [{"doc_id": "01", "text": "Café"}]


def test_the_summary_names_bad_records_and_skipped_files(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "A cat."}\n' + "oops\n" * 7)
    (tmp_path / "\x1b[2J.png").touch()
    result = invoke(tmp_path, "-o", tmp_path / "out")
    assert result.exit_code == 0
    for expected in ("7 bad records", "a.jsonl: line 2: broken JSON", "and 2 more", "\\x1b[2J.png"):
        assert expected in result.output
    assert len(json.loads((tmp_path / "out/_manifest.json").read_text())["skipped"]) == 1


def test_standard_input_is_known_by_its_content(tmp_path):
    lines = '{"id": "a", "text": "A cat."}\n{"id": "b", "text": "A dog."}\n'
    invoke("-", "-o", tmp_path, input=lines)
    before = {path.name for path in tmp_path.iterdir()}
    assert "nothing to do" in invoke("-", "-o", tmp_path, input=lines).stdout
    assert "other content" in invoke("-", "-o", tmp_path, input=lines.replace("dog", "cow")).stderr
    assert {path.name for path in tmp_path.iterdir()} == before
    assert pq.read_table(tmp_path)["doc_id"].to_pylist() == ["a", "b"]

    invoke("-", "-o", tmp_path, "--lines", "--overwrite", input="One.\nTwo.\n")
    assert pq.read_table(tmp_path)["doc_id"].to_pylist() == ["stdin:1", "stdin:2"]


def test_empty_standard_input_is_no_document(tmp_path):
    assert "no records" in invoke("-", "-o", tmp_path, input="").stderr


def test_a_dry_run_shows_the_plan_and_writes_nothing(write_texts, tmp_path):
    result = invoke(write_texts(), "-o", tmp_path / "out", "--dry-run", "--shard-size", "1KB")
    assert "about 3 shards" in result.stdout
    assert "text: The bank lent 0 dollars" in result.stdout
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("texts.jsonl", "Missing option '-o'"),
        ("texts.jsonl -o texts.jsonl", "must be a folder"),
        ("texts.jsonl -o out --shard-size big", "such as 200KB"),
        ("texts.jsonl -o out --shard-size 0", "shard size must be"),
        ("texts.jsonl -o gs://bucket/out", "not supported"),
        ("texts.jsonl -o out --address 127.0.0.1:9", "No Ray cluster answers"),
        ("empty.csv -o out", "no records"),
    ],
)
def test_mistakes_get_one_message(write_texts, tmp_path, monkeypatch, arguments, message):
    write_texts()
    (tmp_path / "empty.csv").touch()
    monkeypatch.chdir(tmp_path)
    result = invoke(*arguments.split())
    assert result.exit_code != 0
    assert message in result.stderr


def test_sizes():
    sizes = [ByteSize().convert(size, None, None) for size in ("200KB", "1.5 mb", "2KiB", "64")]
    assert sizes == [200_000, 1_500_000, 2048, 64]
