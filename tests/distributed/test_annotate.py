"""Bulk runs on real Ray: one that the command starts, a head with jobs, and several nodes."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from ray_wsd.bulk.run import annotate_collection
from ray_wsd.core import storage

IDS = [str(number) for number in range(40)]


def ids(output):
    return pq.read_table(output)["doc_id"].to_pylist()


def running_processes():
    import ray  # noqa: F401, I001 (it ships psutil)
    import psutil

    return [each for each in psutil.process_iter(["status"]) if each.info["status"] != "zombie"]


def test_a_local_run_survives_killed_actors_and_matches_a_run_in_process(
    write_texts, start_annotate, faults, tmp_path
):
    path = write_texts(marks={3: "HOLD", 39: "CRASH"}, name="texts.jsonl.gz")
    out = tmp_path / "out"
    arguments = path, "-o", out, "--workers=2", "--shard-size=700"
    driver = start_annotate(*arguments, environment=faults.environment)
    os.kill(faults.held_process(), signal.SIGKILL)
    faults.release()
    shown = [line for line in driver.communicate()[0].splitlines() if "%" not in line]
    assert driver.returncode == 0, shown
    assert [line.split()[0] for line in shown] == ["Annotating", "Annotated", "1", f"{path}:"]

    annotate_collection(path, tmp_path / "plain")
    table, plain = pq.read_table(out), pq.read_table(tmp_path / "plain")
    assert table["doc_id"].to_pylist() == IDS
    assert table.drop_columns("senses")[:39].equals(plain.drop_columns("senses")[:39])
    assert "signal 9" in table["error"][39].as_py()


def test_kill_9_of_the_driver_leaves_no_process_and_the_job_can_be_finished(
    write_texts, start_annotate, faults, tmp_path, wait_until
):
    path, out = write_texts(marks={39: "HOLD"}), tmp_path / "out"
    one_cpu = faults.environment | {"RAY_OVERRIDE_RESOURCES": '{"CPU": 1}'}
    driver = start_annotate(path, "-o", out, "--workers=2", "--shard-size=700", environment=one_cpu)
    faults.held_process()
    [process] = [each for each in running_processes() if each.pid == driver.pid]
    started = set(process.children(recursive=True))
    driver.kill()
    wait_until(lambda: not started.intersection(running_processes()), seconds=45)
    assert "on 1 worker." in driver.communicate()[0]
    assert annotate_collection(path, out).new_shards == 1
    assert ids(out) == IDS


def test_a_submitted_job_from_a_working_copy_to_s3(ray_head, bucket, tmp_path):
    for name in ("jobs", "examples", "ray_wsd"):  # and none of a developer's large files
        shutil.copytree(Path(__file__).parents[2] / name, tmp_path / name)
    job = "--working-dir", tmp_path, "--", "python", "jobs/annotate.py", "examples/texts"
    refused = ray_head.submit(*job, "-o", "out")
    assert refused.returncode != 0
    assert "temporary copy" in refused.stdout

    result = ray_head.submit(*job, "-o", f"{bucket}/out", "--shard-size=500")
    assert result.returncode == 0, result.stdout
    assert "on 2 workers" in result.stdout
    manifest = json.loads(storage.read_bytes(f"{bucket}/out/_manifest.json"))
    assert (manifest["counts"]["records"], manifest["counts"]["errors"]) == (3, 0)


def test_a_workers_mistake_is_one_message_in_a_bare_job(ray_head, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "A cat."}\n{broken\n')
    job = "--", "jobs/annotate.py", tmp_path / "a.jsonl", "-o", tmp_path / "out", "--strict"
    result = ray_head.submit(*job)
    assert result.returncode != 0
    assert "Error: Bad record" in result.stdout
    assert "Traceback" not in result.stdout


OWN_PIPELINE = """
import sys, numpy, ray, ray.data
from ray_wsd import SenseTagger
from ray_wsd.distributed.actor_pool import map_on_tasks
from ray_wsd.distributed.connect import connect

with connect(sys.argv[1]):
    assert list(map_on_tasks(abs, [-2, -1])) == [2, 1]
    same = {"text": "The zebra slept.", "image": numpy.ones((2, 2))}
    rows = [{"tags": ["a"] * n, "by": {"n": n}, **same} for n in range(3)]
    pool = ray.data.ActorPoolStrategy(size=1)
    tagged = ray.data.from_items(rows).map_batches(SenseTagger, compute=pool, batch_size=2)
    tagged = tagged.materialize()
    assert tagged.take(1)[0]["image"].shape == (2, 2)
    tagged.write_parquet(sys.argv[2])
"""


def test_the_tagger_in_a_pipeline_of_ones_own(ray_head, tmp_path):
    subprocess.run([sys.executable, "-c", OWN_PIPELINE, ray_head.address, tmp_path], check=True)
    rows = sorted(
        pq.read_table(tmp_path, columns=["tags", "by", "senses"]).to_pylist(),
        key=lambda row: row["by"]["n"],
    )
    assert [row["tags"] for row in rows] == [[], ["a"], ["a", "a"]]
    assert [row["senses"][0]["lemma"] for row in rows] == ["zebra"] * 3


@pytest.mark.skipif(not os.access("/proc/self/cwd", os.R_OK), reason="needs /proc")
def test_paths_that_the_workers_do_not_share_are_refused(
    ray_head, write_texts, start_annotate, tmp_path
):
    path = write_texts()
    # The name of one folder for the driver, and of another for the workers.
    private = "/proc/self/cwd"
    for source, out in (path, f"{private}/out"), (f"{private}/{path.name}", tmp_path / "out"):
        driver = start_annotate(source, "-o", out, "--address", ray_head.address, cwd=tmp_path)
        assert f"does not share {private}" in driver.communicate()[0]
        assert driver.returncode == 1


def test_a_node_that_is_lost_while_it_holds_work(
    start_head, write_texts, start_annotate, faults, tmp_path
):
    path, out = write_texts(marks={20: "HOLD"}), tmp_path / "out"
    quick_to_notice = {
        "RAY_health_check_initial_delay_ms": "0",
        "RAY_health_check_period_ms": "500",
    }
    with start_head(
        "--num-cpus=0", "--include-dashboard=false", environment=quick_to_notice
    ) as head:
        doomed = head.add_node(environment=faults.environment)
        driver = start_annotate(path, "-o", out, "--address", head.address, "--shard-size=700")
        faults.held_process()
        before = {part: part.stat().st_mtime_ns for part in out.glob("part-*")}
        head.add_node()
        head.remove_node(doomed)
        shown = driver.communicate()[0]
    assert driver.returncode == 0, shown
    assert ids(out) == IDS
    assert before and all(part.stat().st_mtime_ns == time for part, time in before.items())


def test_gpu_workers_that_come_after_the_job_share_their_card(
    start_head, write_texts, start_annotate, faults, tmp_path, wait_until
):
    path, out = write_texts(marks={0: "HOLD"}), tmp_path / "out"
    kinds = {"head": {"resources": {"CPU": 0}}, "gpu": {"resources": {"CPU": 2, "GPU": 1}}}
    config = {"max_workers": 1, "head_node_type": "head", "available_node_types": kinds}
    with start_head("--num-cpus=0", "--include-dashboard=false") as head:
        (head.home / "ray_bootstrap_config.yaml").write_text(json.dumps(config))
        arguments = path, "-o", out, "--address", head.address, "--shard-size=700"
        driver = start_annotate(*arguments, environment={"HOME": str(head.home)})
        assert "2 workers, each with 0.5 of a GPU" in driver.stdout.readline()
        assert "Waiting" in driver.stdout.readline()
        head.add_node(cpus=2, gpus=1, environment=faults.environment)
        faults.held_process()
        wait_until(lambda: any(out.glob("part-*")))  # by the card's other actor
        faults.release()
        shown = driver.communicate()[0]
    assert driver.returncode == 0, shown
    assert ids(out) == IDS
