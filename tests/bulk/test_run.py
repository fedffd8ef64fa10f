import json
import re
import shutil
import subprocess
import sys

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import ray_wsd
from ray_wsd.bulk.errors import OutputError
from ray_wsd.bulk.executor import Executor
from ray_wsd.bulk.lock import exclusive
from ray_wsd.bulk.options import AnnotateOptions
from ray_wsd.bulk.run import annotate_collection
from ray_wsd.core import storage
from ray_wsd.core.errors import InputError, ModelError
from ray_wsd.model.folder import BUNDLED_MODEL, CONFIG_FILE
from ray_wsd.text.collection.options import ReadOptions

IDS = [str(number) for number in range(40)]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def run(inputs, output, **settings):
    return annotate_collection(inputs, output, AnnotateOptions(**{"shard_size": 700} | settings))


def ids(output):
    return pq.read_table(output)["doc_id"].to_pylist()


def snapshot(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.iterdir()}


def test_the_folder_holds_what_the_annotator_gives_and_any_reader_opens_it(write_texts, out):
    summary = run(write_texts(), out, alternatives=2, vectors=True)
    table = pq.read_table(out)
    direct = ray_wsd.load().annotate(table["text"], alternatives=2, vectors=True)
    assert table.schema == direct.schema
    assert table.schema.metadata == direct.schema.metadata
    assert table["tokens"].to_pylist() == direct["tokens"].to_pylist()
    assert pd.read_parquet(out)["doc_id"].tolist() == IDS
    query = f"select sum(len(tokens)), sum(len(senses)) from '{out}/*.parquet'"
    assert duckdb.sql(query).fetchall() == [(summary.counts.tokens, summary.counts.senses)]
    assert summary.counts.senses >= 3 * len(IDS)

    manifest = json.loads((out / "_manifest.json").read_text())
    assert manifest["counts"]["records"] == len(IDS)
    assert manifest["counts"]["shards"] == len(list(out.glob("part-*.parquet"))) > 3
    assert manifest["model_hash"].encode() in table.schema.metadata.values()
    assert manifest["inputs"][0]["source"] == table["source"][0].as_py()
    assert manifest["options"]["alternatives"] == 2
    assert manifest["speed"]["tokens_per_second"] > 0
    assert (out / "_SUCCESS").exists()


def test_the_shard_size_changes_no_result(tmp_path):
    examples = BUNDLED_MODEL.parents[1] / "examples"
    results = []
    for size in (100, 1_000_000):
        run(examples, tmp_path / str(size), shard_size=size, read=ReadOptions(lines=True))
        results.append(pq.read_table(tmp_path / str(size)))
    assert results[0].drop_columns("senses").equals(results[1].drop_columns("senses"))
    small, large = (
        each["senses"].combine_chunks().flatten().field("sense_key") for each in results
    )
    assert len(small) > 100
    assert sum(a != b for a, b in zip(small, large, strict=True)) <= 1


def test_a_5_mb_document_with_no_full_stop_is_tagged_to_its_last_word(tmp_path, out):
    text = ("the internationalisation of telecommunications" + " " * 54) * 50_000 + "zebra"
    (tmp_path / "long.txt").write_text(text)
    run(tmp_path / "long.txt", out)
    last = pq.read_table(out)["senses"][0].values[-1].as_py()
    assert (last["lemma"], last["end"]) == ("zebra", len(text))


def test_bad_records_are_rows_unless_strict(tmp_path, out):
    folder = tmp_path / "in"
    folder.mkdir()
    (folder / "a.jsonl").write_text('{"text": "A cat."}\n{broken\n{"id": 7, "text": null}\n')
    (folder / "b.txt").write_bytes("A café.".encode("cp1252"))
    (folder / "c.txt").write_text("A dog.")
    with pytest.raises(InputError, match=r"a\.jsonl: line 2: broken JSON.*--strict"):
        run(folder, out, strict=True)
    assert not (out / "_SUCCESS").exists()

    assert run(folder, out).counts.errors == 3
    rows = pq.read_table(out).to_pylist()
    assert [bool(row["error"]) for row in rows] == [False, True, True, True, False]
    assert [bool(row["senses"]) for row in rows] == [True, False, False, False, True]
    assert rows[2]["doc_id"] == "7"
    with pytest.raises(InputError, match="--strict"):
        run(folder, out, strict=True)


def test_a_spoiled_file_stops_the_run_before_any_work(write_texts, tmp_path, out):
    good, archive = write_texts(), write_texts(30_000, name="z.jsonl.gz")
    archive.write_bytes(archive.read_bytes()[:-30])
    with pytest.raises(storage.StorageError, match=r"z\.jsonl\.gz: the archive is cut short"):
        run([good, archive], out, shard_size=200_000)
    assert [name for name in snapshot(out) if not name.endswith(".lock")] == []
    with pytest.raises(ModelError, match="not a model"):
        run(good, out, model=str(tmp_path))


def test_after_success_nothing_is_done(write_texts, out, monkeypatch):
    path = write_texts()
    first = run(path, out)
    before = snapshot(out)
    monkeypatch.chdir(out)
    again = run(f"../{path.name}", ".", shard_size=None, read=ReadOptions(encoding="UTF8"))
    assert (again.counts, again.new_shards) == (first.counts, 0)
    assert snapshot(out) == before


@pytest.mark.parametrize("name", ["texts.jsonl", "texts.jsonl.gz"])
def test_only_lost_and_damaged_parts_are_made_again(write_texts, out, name):
    path = write_texts(name=name)
    run(path, out)
    (out / "part-000001.parquet").unlink()
    (out / "part-000002.parquet").write_bytes((out / "part-000002.parquet").read_bytes()[:-9])
    assert run(path, out).new_shards == 2
    assert ids(out) == IDS
    assert not list(out.glob("_staged*"))


def test_a_different_run_is_refused_with_what_changed(write_texts, tmp_path, out):
    path, other = write_texts(), write_texts(name="other.jsonl")
    model = shutil.copytree(BUNDLED_MODEL, tmp_path / "model")
    config = json.loads((model / CONFIG_FILE).read_text())
    (model / CONFIG_FILE).write_text(json.dumps(config | {"training": {}}))
    run(path, out)
    before = snapshot(out)
    for inputs, settings, change in [
        (path, {"read": ReadOptions(limit=3)}, "--limit was not given and is now 3"),
        (path, {"vectors": True}, "--vectors"),
        (path, {"shard_size": 900}, "--shard-size was 700"),
        (path, {"model": str(model)}, "the model was"),
        ([path, other], {}, "other.jsonl is new"),
        (other, {}, "texts.jsonl is gone"),
    ]:
        with pytest.raises(OutputError, match=f"(?s){re.escape(change)}.*--overwrite"):
            run(inputs, out, **settings)
    with pytest.raises(OutputError, match="has been modified"):
        run(write_texts(41), out)
    assert snapshot(out) == before


def test_overwrite_deletes_only_its_own_files_and_only_for_good_input(write_texts, out):
    run(write_texts(), out)
    mine = [out / "_notes.txt", out / ".draft.0123456789ab.tmp", out / "_old/part-000009.parquet"]
    for path in mine:
        storage.write_bytes(path, b"mine")
    with pytest.raises(InputError, match="--text-key"):
        run(write_texts(3), out, overwrite=True, read=ReadOptions(text_key="typo"))
    with pytest.raises(InputError, match="is in the output"):
        run(out / "part-000000.parquet", out, overwrite=True)
    assert ids(out) == IDS
    run(write_texts(3), out, overwrite=True)
    assert ids(out) == IDS[:3]
    assert all(path.exists() for path in mine)


@pytest.mark.parametrize("after_a_run", [False, True])
def test_parts_that_another_program_wrote_are_never_mixed_or_deleted(write_texts, out, after_a_run):
    path = write_texts(3)
    out.mkdir()
    if after_a_run:
        run(path, out)
    pq.write_table(pa.table({"mine": [1]}), out / "part-000007.parquet")
    for overwrite in (False, True):
        with pytest.raises(OutputError, match="part-000007"):
            run(path, out, overwrite=overwrite)
    assert (out / "part-000007.parquet").exists()


def test_outputs_inside_the_input_folder_are_not_read(write_texts, tmp_path):
    write_texts()
    run(tmp_path, tmp_path / "first")
    run(tmp_path, tmp_path / "second")
    assert run(tmp_path, tmp_path / "first").new_shards == 0
    assert ids(tmp_path / "second") == IDS


def test_two_drivers_never_share_a_folder(write_texts, out):
    with exclusive(str(out), print), pytest.raises(OutputError, match="Another run"):
        run(write_texts(), out)


def test_an_input_that_changes_during_the_run_is_noticed(write_texts, out):
    class Meddler(Executor):
        def annotate(self, job, shards):
            yield from super().annotate(job, shards)
            write_texts(41)

    with pytest.raises(InputError, match="modified during the run"):
        annotate_collection(write_texts(), out, executor=Meddler())
    assert not (out / "_SUCCESS").exists()


def test_input_output_and_model_on_s3_with_no_credentials_kept(write_texts, bucket, out):
    secret_bucket = bucket.replace("s3://", "s3://KEY:open/sesame@")
    for name in ("a.jsonl", "b.jsonl.gz"):
        storage.write_bytes(f"{bucket}/in/{name}", write_texts(name=name).read_bytes())
    for name in ("c.txt", "d.txt"):
        storage.write_bytes(f"{bucket}/in/{name}", b"A cat.")
    parquet = out.with_suffix(".parquet")
    pq.write_table(pa.table({"id": IDS, "text": ["A cat sat."] * 40}), parquet, row_group_size=5)
    storage.write_bytes(f"{bucket}/in/e.parquet", parquet.read_bytes())
    for file in BUNDLED_MODEL.iterdir():
        storage.write_bytes(f"{bucket}/model/{file.name}", file.read_bytes())

    arguments = f"{secret_bucket}/in", f"{secret_bucket}/in/out"
    assert run(*arguments, model=f"{secret_bucket}/model").counts.errors == 0
    storage.delete(f"{bucket}/in/out/part-000001.parquet")
    assert run(*arguments, model=f"{secret_bucket}/model").new_shards == 1

    for uri in storage.list_files(f"{bucket}/in/out"):
        assert b"sesame" not in storage.read_bytes(uri)
        storage.write_bytes(out / storage.name_of(uri), storage.read_bytes(uri))
    assert ids(out) == [*IDS, *IDS, f"{bucket}/in/c.txt:1", f"{bucket}/in/d.txt:1", *IDS]
    assert (out / "_SUCCESS").exists()


def test_a_run_needs_neither_ray_nor_click(write_texts, out):
    code = "import sys; sys.modules.update(ray=None, click=None);"
    code += "from ray_wsd.bulk.run import annotate_collection; annotate_collection(*sys.argv[1:])"
    subprocess.run([sys.executable, "-c", code, write_texts(), out], check=True)
    assert ids(out) == IDS
