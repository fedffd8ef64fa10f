"""Training on a Ray that the command starts for itself."""

import signal
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import ray  # noqa: F401 (it ships psutil)

from ray_wsd.model.folder import load_model
from ray_wsd.model.training.data import Scratch
from ray_wsd.model.training.monitor import TrainingMonitor
from ray_wsd.model.training.preparation import prepare
from ray_wsd.model.training.recipe import PRESETS
from ray_wsd.model.training.run import Workers, run_training

psutil = pytest.importorskip("psutil")

DATA = Path(__file__).parents[1] / "data"
TRAIN, DEV = (str(DATA / f"two_words_{part}.data.xml") for part in ("train", "dev"))


def recipe_and_command(output, **settings):
    command = ["ray-wsd", "train", "--preset", "tiny", "--train", TRAIN, DEV, "--dev", DEV]
    command += [f"--set={name}={value}" for name, value in settings.items()]
    recipe = replace(PRESETS["tiny"], train=(TRAIN, DEV), dev=(DEV,), **settings)
    return recipe, [*command, "--workers", "2", "--device", "cpu", "-o", output]


def test_two_workers_make_the_same_update_as_one(tmp_path):
    # Some batches have an odd number of windows, so the shares are unequal.
    settings = {"batch_tokens": 45, "dropout": 0.0, "evaluations": 1}
    # Ray Data reads the second corpus and builds the shards, and the workers stream them.
    settings |= {"shard_characters": 180, "steps": 8}
    recipe, command = recipe_and_command(tmp_path / "two", **settings)
    result = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    ours = ("Preparing", "  two_words", "Training on 2 Ray workers", "Waiting", "Step ", "Kept")
    ours += ("The corpora are large", "Building", "The model's confidence")
    assert "Building" in result.stderr
    assert [line for line in result.stderr.splitlines() if not line.startswith(ours)] == []
    run_training(recipe, tmp_path / "one")

    scratch = Scratch(str(tmp_path / "shards"), Workers().spread, print)
    start = prepare(recipe, scratch).objective.tagger.state_dict()
    one, two = (load_model(tmp_path / name).weights for name in ("one", "two"))
    names = [name for name in start if name in one and one[name].dtype.kind == "f"]
    before, one, two = (
        np.concatenate([np.asarray(weights[name], np.float32).ravel() for name in names])
        for weights in (start, one, two)
    )
    assert np.linalg.norm(two - one) < 0.01 * np.linalg.norm(one - before)


class StopAt(TrainingMonitor):
    def __init__(self, start):
        self._start = start

    def note(self, message):
        if message.startswith(self._start):
            raise KeyboardInterrupt(message)


def test_a_run_outlives_a_killed_worker_and_ctrl_c_and_moves_between_ray_and_none(tmp_path):
    recipe, command = recipe_and_command(tmp_path, steps=1_000_000, evaluations=200_000)
    with pytest.raises(KeyboardInterrupt):
        run_training(recipe, tmp_path, monitor=StopAt("Step 5: dev"))

    with subprocess.Popen(
        [*command, "--resume"],
        stderr=subprocess.PIPE,
        text=True,
    ) as driver:

        def number_after(start):
            line = next(line for line in driver.stderr if line.startswith(start))
            return int(line.removeprefix(start).strip(".\n").replace(",", ""))

        try:
            assert number_after("Going on from the checkpoint at step ") == 5
            next(line for line in driver.stderr if line.startswith("Step 10: dev"))
            family = psutil.Process(driver.pid).children(recursive=True)
            workers = [each for each in family if each.name().startswith("ray::RayTrainW")]
            assert len(workers) == 2
            addresses = {link.laddr.ip for each in workers for link in each.net_connections()}
            assert addresses <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
            workers[1].kill()
            next(line for line in driver.stderr if line.startswith("A worker was lost"))
            restart = number_after("Going on from the checkpoint at step ")
            assert restart >= 10
            next(line for line in driver.stderr if "dev F1" in line)
            family = psutil.Process(driver.pid).children(recursive=True)
        finally:
            driver.send_signal(signal.SIGINT)
            last_words = driver.stderr.read()
    assert driver.returncode == 130, last_words
    assert last_words.endswith(f"--resume -o {tmp_path}\n")
    psutil.wait_procs(family, timeout=30)
    assert not [p for p in family if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]

    with pytest.raises(KeyboardInterrupt) as stop:
        run_training(recipe, tmp_path, "resume", monitor=StopAt("Going on"))
    assert int(str(stop.value).split()[-1].strip(".").replace(",", "")) > restart
