"""Real processes, ended as they are in life."""

import os
import resource
import signal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ray_wsd.bulk.errors import OutputError, WorkerError
from ray_wsd.bulk.executor import Executor
from ray_wsd.bulk.isolation import annotate_around_failures
from ray_wsd.bulk.run import annotate_collection
from ray_wsd.bulk.worker import MAX_ATTEMPTS
from ray_wsd.core.schema import RECORD_SCHEMA

IDS = [str(number) for number in range(40)]
FINISHED = {"_SUCCESS", "_manifest.json", "_plan.json", "_ray_wsd_run"}


def parts(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.glob("part-*")}


def assert_finishes_without_redoing(path, out):
    before = parts(out)
    assert before and not (out / "_SUCCESS").exists()
    annotate_collection(path, out)
    assert parts(out).items() > before.items()
    assert pq.read_table(out)["doc_id"].to_pylist() == IDS
    assert {each.name for each in out.iterdir()} - {*parts(out), ".ray-wsd.lock"} == FINISHED


@pytest.mark.parametrize(
    ("name", "how"), [("texts.jsonl.gz", signal.SIGKILL), ("texts.jsonl", signal.SIGINT)]
)
def test_a_stopped_run_is_finished(write_texts, start_annotate, faults, tmp_path, name, how):
    path, out = write_texts(marks={25: "HOLD"}, name=name), tmp_path / "out"
    driver = start_annotate(path, "-o", out, "--shard-size=700", environment=faults.environment)
    faults.held_process()
    with pytest.raises(OutputError, match="Another run"):
        annotate_collection(path, out)
    os.killpg(driver.pid, how)
    shown = driver.communicate()[0]
    if how == signal.SIGINT:
        assert driver.returncode == 130
        assert shown.startswith("Interrupted.")
    assert_finishes_without_redoing(path, out)


def test_a_run_that_ran_out_of_room_is_finished(write_texts, start_annotate, tmp_path):
    path, out = write_texts(marks={25: os.urandom(50_000).hex()}), tmp_path / "out"

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    driver = start_annotate(path, "-o", out, "--shard-size=700", preexec_fn=limit_file_size)
    assert driver.communicate()[0].startswith(f"Error: Cannot write {out}/part-")
    assert_finishes_without_redoing(path, out)


def test_records_that_break_the_annotator_become_errors(
    write_texts, start_annotate, faults, tmp_path
):
    path, out = write_texts(4, marks={1: "CRASH", 3: "RAISE"}), tmp_path / "out"
    statuses = [
        start_annotate(path, "-o", out, environment=faults.environment).wait() for _ in "12"
    ]
    assert statuses == [-signal.SIGKILL, 0]
    rows = pq.read_table(out).to_pylist()
    assert [bool(row["senses"]) for row in rows] == [True, False, True, False]
    assert "signal 9" in rows[1]["error"] and rows[1]["text"].endswith("CRASH")
    assert "no room" in rows[3]["error"]


def test_an_annotator_that_fails_on_everything_blames_no_record():
    records = pa.Table.from_pylist([{"text": "a"}] * 4, RECORD_SCHEMA)
    with pytest.raises(WorkerError, match="any text"):
        annotate_around_failures(lambda _: 1 / 0, records)


def test_a_shard_on_which_workers_keep_dying_ends_the_run(write_texts, tmp_path):
    class AfterManyDeaths(Executor):
        def annotate(self, job, shards):
            (tmp_path / "out/.attempt-000000").write_text(str(MAX_ATTEMPTS))
            return super().annotate(job, shards)

    with pytest.raises(WorkerError, match=r"died 6 times.*texts\.jsonl"):
        annotate_collection(write_texts(), tmp_path / "out", executor=AfterManyDeaths())


def test_a_worker_that_outlives_its_run_publishes_nothing(
    write_texts, start_annotate, faults, tmp_path
):
    out = tmp_path / "out"
    worker = start_annotate(
        write_texts(marks={0: "HOLD"}), "-o", out, environment=faults.environment
    )
    faults.held_process()
    (out / "_ray_wsd_run").write_text("another")
    faults.release()
    assert "overwritten" in worker.communicate()[0]
    assert parts(out) == {}
