"""Whole runs in this process, on a corpus in which `bank` and `plant` have two senses each."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import ray_wsd
from ray_wsd.core import storage
from ray_wsd.core.errors import WsdError
from ray_wsd.model.folder import load_model, model_hash
from ray_wsd.model.training.monitor import TrainingMonitor
from ray_wsd.model.training.preparation import prepare
from ray_wsd.model.training.recipe import PRESETS
from ray_wsd.model.training.request import request_of
from ray_wsd.model.training.run import run_training, work
from ray_wsd.model.training.run_folder import RunFolder

DATA = Path(__file__).parents[1] / "data"
TRAIN, DEV = (str(DATA / f"two_words_{part}.data.xml") for part in ("train", "dev"))
TINY = replace(PRESETS["tiny"], train=(TRAIN,), dev=(DEV,))
SHORT = replace(TINY, steps=6, batch_tokens=60)


class Notes(TrainingMonitor):
    """Presses Ctrl-C at the first line that starts with `stop_at`."""

    def __init__(self, stop_at=None):
        self.lines, self._stop_at = [], stop_at

    def note(self, message):
        self.lines.append(message)
        if self._stop_at and message.startswith(self._stop_at):
            raise KeyboardInterrupt


def interrupt(recipe, output, if_exists="refuse", at="Step 2:"):
    with pytest.raises(KeyboardInterrupt):
        run_training(recipe, output, if_exists, monitor=Notes(at))


def snapshot(folder):
    return {file: storage.read_bytes(file) for file in storage.list_files(folder)}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    run_training(SHORT, folder)
    return folder


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stopped")
    interrupt(SHORT, folder)
    return folder


@pytest.fixture
def finished(unbroken, tmp_path):
    return shutil.copytree(unbroken, tmp_path / "model")


@pytest.fixture
def unfinished(stopped, tmp_path):
    return shutil.copytree(stopped, tmp_path / "model")


def test_tiny_learns_with_no_public_data(tmp_path, monkeypatch):
    for name in ("RAY_WSD_DATA", "NLTK_DATA", "RAY_WSD_MIRROR", "HF_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "nothing"))
    notes = Notes()
    run_training(TINY, tmp_path / "model", monitor=notes)

    texts = ["The bank refused the loan.", "Reeds grow on the bank of the river."]
    rows = ray_wsd.load(tmp_path / "model").annotate(texts).to_pylist()
    keys = [s["sense_key"] for row in rows for s in row["senses"] if s["lemma"] == "bank"]
    assert keys == ["bank%1:14:00::", "bank%1:17:01::"]
    assert load_model(tmp_path / "model").training["best"]["f1"] > 75  # the first sense gets 50
    assert any("two_words_train" in line and "24 sense labels" in line for line in notes.lines)
    assert not (tmp_path / "nothing").exists()


def test_a_resumed_run_gives_the_model_of_an_unbroken_one(unfinished, unbroken):
    notes = Notes()
    run_training(SHORT, unfinished, "resume", monitor=notes)
    assert "Going on from the checkpoint at step 2." in notes.lines
    assert model_hash(unfinished) == model_hash(unbroken)
    assert not list(unfinished.glob(".*"))


def test_a_run_on_s3_resumes_and_leaves_only_the_model(bucket, unbroken):
    output = f"{bucket}/model".replace("s3://", "s3://test-key:hidden-secret@")
    interrupt(SHORT, output)
    assert not any(b"hidden-secret" in data for data in snapshot(output).values())
    with pytest.raises(WsdError, match="unfinished run") as refusal:
        run_training(SHORT, output)
    assert "hidden-secret" not in str(refusal.value)

    run_training(SHORT, output, "resume")
    assert model_hash(output) == model_hash(unbroken)
    assert len(storage.list_files(output)) == len(storage.list_files(unbroken))


def test_an_unfinished_run_is_json_and_safetensors(stopped):
    files = sorted(map(storage.name_of, storage.list_files(stopped)))
    assert files == ["checkpoint.safetensors", "request.json"]


@pytest.mark.parametrize(
    ("state", "message"), [("finished", "already holds a model"), ("unfinished", "unfinished run")]
)
def test_what_is_there_is_left_alone(state, message, request):
    folder = request.getfixturevalue(state)
    before = snapshot(folder)
    with pytest.raises(WsdError, match=message):
        run_training(SHORT, folder)
    assert snapshot(folder) == before


@pytest.mark.parametrize("if_exists", ["refuse", "resume", "overwrite"])
def test_another_programs_files_are_never_replaced(tmp_path, if_exists):
    (tmp_path / "model.json").write_text('{"format": "layers-model"}')
    with pytest.raises(WsdError, match=r"holds model\.json"):
        run_training(SHORT, tmp_path, if_exists)


def test_resume_says_which_settings_changed(unfinished):
    changed = replace(SHORT, seed=1, architecture=replace(SHORT.architecture, lstm_units=8))
    with pytest.raises(WsdError, match=r"lstm_units was 32, and is now 8\n  seed was 0, and is"):
        run_training(changed, unfinished, "resume")


def test_resume_accepts_a_moved_corpus_but_not_an_edited_one(unfinished, tmp_path):
    moved = shutil.copytree(DATA, tmp_path / "moved")
    recipe = replace(SHORT, train=(str(moved / Path(TRAIN).name),))
    interrupt(recipe, unfinished, "resume", at="Going on")

    keys = moved / "two_words_train.gold.key.txt"
    keys.write_text(keys.read_text().replace("1:14:00", "1:17:01", 1))
    with pytest.raises(WsdError, match=r"content of two_words_train\.data\.xml .* has changed"):
        run_training(recipe, unfinished, "resume")


def test_resuming_a_finished_run_does_nothing_or_refuses(finished):
    before, notes = snapshot(finished), Notes()
    run_training(SHORT, finished, "resume", monitor=notes)
    assert "already finished" in notes.lines[0]
    with pytest.raises(WsdError, match="another recipe"):
        run_training(replace(SHORT, steps=7), finished, "resume")
    assert snapshot(finished) == before


def test_a_damaged_checkpoint_is_named(unfinished):
    checkpoint = unfinished / ".training/checkpoint.safetensors"
    checkpoint.write_bytes(checkpoint.read_bytes()[:1000])
    with pytest.raises(WsdError, match="checkpoint is damaged"):
        run_training(SHORT, unfinished, "resume")


def test_overwrite_keeps_the_old_model_until_the_new_one_is_saved(finished, unbroken):
    (finished / "notes.txt").write_text("mine")
    other = replace(SHORT, seed=1)
    interrupt(other, finished, "overwrite")
    assert model_hash(finished) == model_hash(unbroken)

    run_training(other, finished, "resume")
    assert load_model(finished).training["recipe"]["seed"] == 1
    assert (finished / "notes.txt").read_text() == "mine"


def test_overwrite_starts_an_unfinished_run_again(unfinished):
    notes = Notes()
    run_training(replace(SHORT, seed=1), unfinished, "overwrite", monitor=notes)
    assert any(line.startswith("Step 2:") for line in notes.lines)


def test_a_mistake_with_overwrite_costs_no_checkpoint(unfinished, tmp_path):
    (tmp_path / "broken.data.xml").write_text("<corpus><text>")
    before = snapshot(unfinished)
    with pytest.raises(WsdError):
        recipe = replace(SHORT, train=(str(tmp_path / "broken.data.xml"),))
        run_training(recipe, unfinished, "overwrite")
    assert snapshot(unfinished) == before


def test_a_model_is_not_fine_tuned_in_place(finished):
    with pytest.raises(WsdError, match="is the model to start from"):
        run_training(replace(SHORT, init=str(finished)), finished, "overwrite")


def test_a_model_names_no_path(unbroken):
    assert str(DATA) not in json.dumps(load_model(unbroken).training)


def test_a_worker_that_cannot_see_the_run_does_not_write_elsewhere(tmp_path):
    folder = RunFolder(str(tmp_path), request_of(SHORT))
    with pytest.raises(WsdError, match="mounted on every node"):
        next(work(prepare(SHORT), folder, "cpu"))
