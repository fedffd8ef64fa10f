"""The published systems' settings, at a small size."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ray_wsd
from ray_wsd.core.records import Label, LabelledDocument
from ray_wsd.model.annotator import Annotator
from ray_wsd.model.engines.torch_engine import TorchEngine
from ray_wsd.model.folder import load_model
from ray_wsd.model.training.loop import Trainer
from ray_wsd.model.training.monitor import TrainingMonitor
from ray_wsd.model.training.overrides import override
from ray_wsd.model.training.preparation import prepare
from ray_wsd.model.training.recipe import PRESETS
from ray_wsd.model.training.run import run_training
from ray_wsd.model.weights import SENSE_TABLE, SYNSET_COUNTS, WORD_TABLE, table_of

DATA = Path(__file__).parents[1] / "data"
TRAIN, DEV = (str(DATA / f"two_words_{part}.data.xml") for part in ("train", "dev"))
MONEY, RIVER = "bank%1:14:00::", "bank%1:17:01::"
VECTORS = {"the": [1, 0, 0], "Loan": [0, 2, 0], "river": [0, 0, 3], "bank": [1, 1, 1]}


def small_vial(**changes):
    sizes = {"architecture.lstm_units": 16, "architecture.mixer_units": 16, "batch_sentences": 8}
    pace = {"vectors": None, "steps": 60, "learning_rate": 0.02, "dropout": 0.1}
    corpora = {"train": (TRAIN,), "dev": (TRAIN,)}
    return override(PRESETS["vial2018"], sizes | pace | corpora | changes)


@pytest.fixture(scope="module")
def vial(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vial")
    run_training(small_vial(), folder)
    return folder


def answer(annotator, lemma):
    document = LabelledDocument("d", lemma, [Label(0, len(lemma), "NOUN", lemma=lemma)])
    (choice,) = annotator.disambiguate([document])
    return choice and choice[0]


def test_the_softmax_learns_and_holds_only_the_synsets_seen(vial):
    model = load_model(vial)
    assert model.training["best"]["f1"] > 90
    assert model.weights[SENSE_TABLE].shape == (4, 2 * 16)
    assert model.weights[SYNSET_COUNTS].sum() == 24


def test_raw_text_is_never_cut_and_a_back_off_is_marked(vial):
    annotator = ray_wsd.load(vial)
    (senses,) = annotator.annotate("dog and " * 60 + "the bank")["senses"].to_pylist()
    first_dog = annotator.inventory.first_sense("dog", "NOUN")
    assert {(s["sense_key"], s["method"]) for s in senses[:-1]} == {(first_dog, "backoff")}
    assert senses[-1]["sense_key"] in (MONEY, RIVER)
    assert senses[-1]["method"] == "model"


def test_each_back_off(vial):
    model = load_model(vial)

    def backing_off(backoff):
        own = replace(model, architecture=replace(model.architecture, backoff=backoff))
        return Annotator(own, TorchEngine.load(own, "cpu"))

    assert answer(backing_off("first-sense"), "dog") == "dog%1:05:00::"
    # Training saw factories, which are artifacts, and no animal.
    assert answer(backing_off("most-frequent"), "dog").startswith("dog%1:06:")
    silent = backing_off("none")
    assert answer(silent, "dog") is None
    (senses,) = silent.annotate("the dog and the bank")["senses"].to_pylist()
    assert [sense["lemma"] for sense in senses] == ["bank"]


def test_a_softmax_model_goes_on_from_its_weights(vial):
    trainer = Trainer(prepare(small_vial(steps=1, learning_rate=1e-6)))
    assert next(trainer.steps()).score.f1 < 90
    trainer = Trainer(prepare(replace(small_vial(steps=1, learning_rate=1e-6), init=str(vial))))
    assert next(trainer.steps()).score.f1 > 90


def test_word_vectors_stay_as_given_and_a_run_resumes_between_dev_scores(tmp_path):
    lines = [f"{word} {' '.join(map(str, vector))}\n" for word, vector in VECTORS.items()]
    (tmp_path / "vectors.txt").write_text("".join(lines))
    recipe = small_vial(vectors=str(tmp_path / "vectors.txt"), steps=5, checkpoint_every=2)

    class StopAtTheEnd(TrainingMonitor):
        def status(self, status):
            if status.step == status.total_steps:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_training(recipe, tmp_path / "broken", monitor=StopAtTheEnd())
    notes, monitor = [], TrainingMonitor()
    monitor.note = notes.append
    run_training(recipe, tmp_path / "broken", "resume", monitor=monitor)
    assert "Going on from the checkpoint at step 4." in notes
    table = table_of(load_model(tmp_path / "broken").weights, WORD_TABLE)[1:]
    assert table == pytest.approx(np.array(list(VECTORS.values())))


@pytest.mark.parametrize("head", ["gloss", "softmax"])
def test_raganatos_options_learn_and_ignore_padding(head, tmp_path):
    options = {"architecture.lstm_layers": 2, "architecture.attention": True}
    options |= {"supersense_weight": 1.0, "pos_task": True, "steps": 40}
    tiny = replace(PRESETS["tiny"], train=(TRAIN,), dev=(TRAIN,))
    run_training(override(tiny if head == "gloss" else small_vial(), options), tmp_path)
    annotator = ray_wsd.load(tmp_path)
    assert annotator.model.training["best"]["f1"] > 90

    texts = ["The bank refused the loan.", "Reeds grow on the bank of the river, " * 3]
    places, entries = np.array([[0], [4], [8]]), np.array([0])
    alone = annotator.annotate_spans(texts[:1], places, entries, vectors=True)
    places, entries = np.array([[0, 1], [4, 0], [8, 5]]), np.array([0, 0])
    padded = annotator.annotate_spans(texts, places, entries, vectors=True)
    assert padded[0]["vector"].as_py() == pytest.approx(alone[0]["vector"].as_py(), abs=1e-4)
