"""Self-training and distillation, in this process."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from ray_wsd.cli.main import main
from ray_wsd.core import storage
from ray_wsd.corpora.catalogue import read_corpus
from ray_wsd.corpora.sources import SOURCES
from ray_wsd.labels.schedules import stages
from ray_wsd.labels.self_training import SelfTraining, self_train
from ray_wsd.labels.steps import Steps
from ray_wsd.model.folder import load_model, model_hash
from ray_wsd.model.training.monitor import TrainingMonitor
from ray_wsd.model.training.recipe import PRESETS
from ray_wsd.model.training.run import run_training

DATA = Path(__file__).parents[1] / "data"
TRAIN, DEV = (str(DATA / f"two_words_{part}.data.xml") for part in ("train", "dev"))
TINY = replace(PRESETS["tiny"], train=(TRAIN,), dev=(DEV,), steps=40, evaluations=1)
OPTIONS = ["--preset", "tiny", "--set", "steps=3", "--train", TRAIN, "--dev", DEV, "--no-ray"]
TEXTS = [
    "The bank wants its loan back. They keep their money in a bank.",  # the second is in DEV
    "Willows shade the bank of the river.",
    "Workers left the steel plant.",
    "The plant lost its leaves.",
]


class StopAt(TrainingMonitor):
    def __init__(self, start=None):
        self.lines, self._start = [], start

    def note(self, message):
        self.lines.append(message)
        if self._start and message.startswith(self._start):
            raise KeyboardInterrupt


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def trained_on(folder):
    return load_model(folder).training["recipe"]["train"]


@pytest.fixture
def text(tmp_path):
    path = tmp_path / "text.jsonl"
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS))
    return str(path)


@pytest.fixture(scope="module")
def good_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("good")
    run_training(TINY, folder)
    return str(folder)


def test_the_stages_of_each_schedule():
    gold = replace(PRESETS["default"], train=("gold",))

    def outline(schedule):
        own = stages(schedule, gold, "silver", "start")
        return [(r.train, r.init, r.learning_rate < gold.learning_rate) for r in own]

    assert outline("union") == [(("gold", "silver"), None, False)]
    assert outline("gold-then-silver") == [(("silver",), "start", True)]
    assert outline("silver-then-gold") == [(("silver",), None, False), (("gold",), None, True)]


def test_a_round_that_does_not_help_is_dropped_and_ends_the_run(good_model, text, tmp_path):
    harmful = replace(TINY, init=good_model, learning_rate=5.0, steps=3)
    notes = StopAt()
    job = SelfTraining(harmful, [text], rounds=3)
    result = self_train(job, tmp_path / "out", steps=Steps(monitor=notes))
    assert "Keeping the starting model" in notes.lines[-1]
    assert model_hash(result) == model_hash(good_model)
    assert not (tmp_path / "out/round-2").exists()


def test_a_round_that_helps_is_kept_and_labels_the_next(text, tmp_path):
    run_training(replace(TINY, steps=1), tmp_path / "weak")
    job = SelfTraining(replace(TINY, init=str(tmp_path / "weak")), [text])
    result = self_train(job, tmp_path / "out")
    first = tmp_path / "out/round-1/model-1"
    assert trained_on(first) == ["two_words_train.data.xml", "labels"]
    assert model_hash(result) != model_hash(tmp_path / "weak")
    manifest = json.loads((tmp_path / "out/round-2/labels/_manifest.json").read_text())
    assert manifest["model_hash"] == model_hash(first)


def test_self_training_on_s3_resumes_between_steps(text, bucket):
    job = SelfTraining(replace(TINY, steps=3), [text], schedule="silver-then-gold", rounds=1)
    with pytest.raises(KeyboardInterrupt):
        self_train(job, bucket, steps=Steps(monitor=StopAt("Round 1: training on two_words")))

    notes = StopAt()
    self_train(job, bucket, "resume", Steps(monitor=notes))
    assert sum(line.startswith("Preparing") for line in notes.lines) == 1
    assert trained_on(f"{bucket}/round-1/model-1") == ["labels"]
    assert load_model(f"{bucket}/round-1/model-2").training["recipe"]["init"] == "model-1"
    assert model_hash(f"{bucket}/model")


def test_an_earlier_run_is_neither_replaced_nor_mixed_unasked(good_model, text, tmp_path):
    output = tmp_path / "out"
    command = ["self-train", text, *OPTIONS, "--init", good_model, "--rounds", 1, "-o", output]
    assert run(*command, "--schedule", "gold-then-silver").stdout.endswith(f"{output}/model\n")
    (output / "notes.txt").write_text("mine")

    assert "holds an earlier run" in run(*command).output
    assert "schedule was gold-then-silver, and is now union" in run(*command, "--resume").output
    assert "is in the output" in run(*command, "--overwrite", "--init", output / "model").output
    Path(text).write_text('{"text": "A bank."}\n')
    assert "the content of the text has changed" in run(*command, "--resume").output

    assert run(*command, "--overwrite").exit_code == 0
    assert len(trained_on(output / "round-1/model-1")) == 2
    assert (output / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("self-train --text-key body", "body"),
        ("self-train --schedule mixed", "Unknown schedule"),
        ("self-train --rounds 0", "1 or more"),
        (
            "self-train --init bundled --set corrections=true --set pretrained_learning_rate=0",
            "Corrections cannot",
        ),
        ("self-train --text -", "can be read only once"),
        ("distil --collections wikipedia", "not one of the collections"),
        ("distil --teacher nowhere", "not a model folder"),
        ("distil --teacher nowhere --teacher-set epochs=1", "trained already"),
    ],
)
def test_a_mistake_shows_before_any_training(arguments, message, text, tmp_path):
    result = run(*arguments.split(), *OPTIONS, "--text", text, "-o", tmp_path / "out")
    assert result.exit_code != 0
    assert message in result.output
    assert not (tmp_path / "out").exists()


def test_a_folder_of_the_users_own_is_not_overwritten(text, tmp_path):
    (tmp_path / "out/text").mkdir(parents=True)
    (tmp_path / "out/text/mine.txt").write_text("mine")
    result = run("self-train", text, *OPTIONS, "-o", tmp_path / "out", "--overwrite")
    assert "already holds text" in result.output
    assert (tmp_path / "out/text/mine.txt").exists()


def distil(text, output, *arguments):
    own = ["--collections", "none", "--text", text, "--hold-out", DEV, "--labels", "soft"]
    return run("distil", *OPTIONS, *own, "-o", output, *arguments)


def test_distillation_trains_labels_and_trains_and_can_redo_the_student(text, tmp_path):
    output = tmp_path / "out"
    teacher = ["--teacher-preset", "tiny", "--teacher-set", "steps=4"]
    assert distil(text, output, *teacher).stdout == f"The model is in {output}/model\n"
    labels = pq.read_table(output / "labels")
    gold = [document.text for document in read_corpus(TRAIN).documents]
    assert labels["text"].to_pylist() == [*gold, "The bank wants its loan back.", *TEXTS[1:]]
    assert max(len(s["alternatives"]) for row in labels["senses"].to_pylist() for s in row) == 8
    assert trained_on(output / "model") == ["two_words_train.data.xml", "labels"]

    assert load_model(output / "model").training["recipe"]["senses_from"] == "teacher"

    shutil.rmtree(output / "model")
    before = storage.scan(output / "teacher"), storage.scan(output / "labels")
    assert distil(text, output, *teacher, "--resume", "--seed", 1).exit_code == 0
    assert (storage.scan(output / "teacher"), storage.scan(output / "labels")) == before
    assert load_model(output / "model").training["recipe"]["seed"] == 1


def test_a_gloss_encoder_that_the_user_names_is_not_passed_over(good_model, text, tmp_path):
    if not SOURCES["wordnet"].location():
        pytest.skip("needs `ray-wsd download wordnet`")
    (tmp_path / "no-encoder").mkdir()
    own = ["--teacher", good_model, "--set", f"gloss_encoder={tmp_path / 'no-encoder'}"]
    result = distil(text, tmp_path / "out", *own)
    assert result.exit_code == 1
    assert "no-encoder" in result.output.splitlines()[-1]


def test_distillation_from_a_given_teacher_counts_bad_records(good_model, text, tmp_path):
    with Path(text).open("a") as file:
        file.write("{broken\n")
    result = distil(text, tmp_path / "out", "--teacher", good_model)
    assert "Bad records left out: 1." in result.output
    manifest = json.loads((tmp_path / "out/labels/_manifest.json").read_text())
    assert manifest["model_hash"] == model_hash(good_model)
    assert not (tmp_path / "out/teacher").exists()


def test_another_student_may_use_the_labels_in_another_way(good_model, text, tmp_path):
    output, teacher = tmp_path / "out", ["--teacher", good_model]
    assert distil(text, output, *teacher, "--labels", "hard").exit_code == 0
    shutil.rmtree(output / "model")
    assert distil(text, output, *teacher, "--resume").exit_code == 0
    assert load_model(output / "model").training["recipe"]["silver"]["use"] == "soft"
