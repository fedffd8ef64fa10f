"""Mixing corpora, and streaming those that are too large to hold."""

import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from ray_wsd.bulk.run import annotate_collection
from ray_wsd.core.errors import WsdError
from ray_wsd.model.folder import model_hash
from ray_wsd.model.training.batches import Batches
from ray_wsd.model.training.data import Scratch, gather
from ray_wsd.model.training.monitor import TrainingMonitor
from ray_wsd.model.training.recipe import PRESETS, SilverLabels
from ray_wsd.model.training.run import Workers, run_training

MONEY, RIVER = "bank%1:14:00::", "bank%1:17:01::"
SMALL_SHARDS = 400


def write(path, word, keys):
    """A numbered sentence for each key."""
    rows = [
        {
            "text": f"{word} {number} went to the bank.",
            "senses": [{"word": "bank", "sense_key": key}],
        }
        for number, key in enumerate(keys)
    ]
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


@pytest.fixture
def recipe(tmp_path):
    write(tmp_path / "big/1.jsonl", "Clerk", [MONEY] * 70)
    write(tmp_path / "big/2.jsonl", "Teller", [MONEY] * 30)
    small = write(tmp_path / "small.jsonl", "Otter", [RIVER] * 4)
    corpora = (small, str(tmp_path / "big"))
    return replace(PRESETS["tiny"], train=corpora, dev=(small,), batch_tokens=50)


@pytest.fixture(params=["in memory", "in shards"])
def data_of(request, annotator, tmp_path):
    def data_of(recipe):
        if request.param == "in shards":
            recipe = replace(recipe, shard_characters=SMALL_SHARDS)
        scratch = Scratch(str(tmp_path / "shards"), Workers().spread, print)
        data = gather(recipe, annotator.model.lexicon, scratch)
        assert (len(data.shards) > 1) == (request.param == "in shards")
        return data

    return data_of


def epoch(data, recipe, number):
    """How often it takes each sentence, known by its first two words and its label's rank."""
    batches, taken = Batches(data.shards, recipe), Counter()
    for step in range(number * batches.epoch_steps, (number + 1) * batches.epoch_steps):
        examples, windows = batches[step]
        tokens, senses = examples.passage.tokens, examples.senses
        ranks = senses.targets.take(senses.by_window.take(windows).values).values.reshape(-1, 10)
        for start, rank in zip(examples.passage.windows.starts[windows], ranks, strict=True):
            words = (tokens.forms[form] for form in tokens.form_ids[start : start + 2])
            taken[*words, int(rank.argmax())] += 1
    return taken


def test_an_epoch_takes_each_sentence_once_with_its_own_label(recipe, data_of):
    data = data_of(recipe)
    expected = [("Clerk", 70, 1), ("Teller", 30, 1), ("Otter", 4, 0)]
    assert epoch(data, recipe, 1) == {
        (word, str(number), rank): 1 for word, count, rank in expected for number in range(count)
    }
    assert data.summary == [
        "small.jsonl: 28 tokens, 4 sense labels",
        "big: 700 tokens, 100 sense labels",
    ]


def test_weights_repeat_a_corpus_or_take_a_new_sample_of_it(recipe, data_of):
    recipe = replace(recipe, weights=tuple(zip(recipe.train, (3, 0.3), strict=True)))
    data = data_of(recipe)
    first, second = (epoch(data, recipe, number) for number in range(2))
    assert [count for (word, *_), count in first.items() if word == "Otter"] == [3] * 4
    assert 30 <= first.total() - 12 <= 30 + len(data.shards)
    assert len(first | second) > len(first) + 10
    assert data.summary[0] == "small.jsonl: 28 tokens, 4 sense labels, at a weight of 3"


def test_shards_mix_a_sorted_corpus(recipe, annotator, tmp_path):
    scratch = Scratch(str(tmp_path / "shards"), Workers().spread, print)
    data = gather(replace(recipe, shard_characters=600), annotator.model.lexicon, scratch)
    assert len(data.shards) > 3
    for shard in data.shards:
        assert {"Clerk", "Teller"} <= set(shard.load().passage.tokens.forms)


def test_the_cap_holds_over_all_the_parts_of_a_folder(recipe, data_of, tmp_path):
    for name in "ab":
        annotate_collection(tmp_path / "big/1.jsonl", tmp_path / "out" / name)
    silver = SilverLabels(threshold=0, cap_per_sense=5)
    data = data_of(replace(recipe, train=(str(tmp_path / "out"),), silver=silver))
    assert data.synset_counts.max() == 5
    assert "over the cap" in data.summary[0]


def test_a_streamed_run_resumes_to_the_same_model_and_leaves_no_shards(recipe, tmp_path):
    recipe = replace(recipe, shard_characters=SMALL_SHARDS, steps=12, evaluations=2)

    class StopHalfway(TrainingMonitor):
        def note(self, message):
            if "dev F1" in message:
                assert list((tmp_path / "broken/.shards").glob("shard-*"))
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_training(recipe, tmp_path / "broken", monitor=StopHalfway())
    run_training(recipe, tmp_path / "broken", "resume")
    run_training(recipe, tmp_path / "whole")
    assert model_hash(tmp_path / "broken") == model_hash(tmp_path / "whole")
    assert not list((tmp_path / "broken").glob(".*"))


def test_a_fault_late_in_a_large_corpus_leaves_nothing(recipe, tmp_path):
    (tmp_path / "big/3.xml").write_text("<corpus><document>")
    with pytest.raises(WsdError, match=r"3\.xml"):
        run_training(replace(recipe, shard_characters=SMALL_SHARDS), tmp_path / "model")
    assert not list(tmp_path.glob("model/*"))


def test_stray_keys_are_shown_and_another_inventory_is_refused(recipe, annotator, tmp_path):
    def summary(keys):
        train = (write(tmp_path / "odd.jsonl", "Clerk", keys),)
        return gather(replace(recipe, train=train), annotator.model.lexicon, None).summary

    lines = summary([MONEY] * 3 + ["bank%1:99:99::"] * 2)
    assert "3 sense labels" in lines[0]
    assert "2 labels have no key that wordnet-3.0 knows: bank%1:99:99:: (2)" in lines[1]
    with pytest.raises(WsdError, match=r"odd\.jsonl was made for another inventory"):
        summary([MONEY, "bank.n.money", "bank.n.river"])


def test_a_corpus_without_labels_is_refused(recipe, annotator, tmp_path):
    (tmp_path / "bare.jsonl").write_text('{"text": "The bank.", "senses": []}\n')
    with pytest.raises(WsdError, match=r"no usable label\.\n  bare\.jsonl: 3 tokens"):
        gather(
            replace(recipe, train=(str(tmp_path / "bare.jsonl"),)), annotator.model.lexicon, None
        )


def test_sentences_are_cut_for_training(recipe, annotator, tmp_path):
    text = "The bank, " * 60 + "at last."
    spans = [{"start": n, "end": n + 4, "sense_key": MONEY} for n in range(4, 600, 10)]
    (tmp_path / "long.jsonl").write_text(json.dumps({"text": text, "senses": spans}))
    recipe = replace(recipe, train=(str(tmp_path / "long.jsonl"),), cut_sentences=50)
    examples = gather(recipe, annotator.model.lexicon, None).shards[0].load()
    assert examples.passage.windows.lengths.tolist() == [50]
    assert np.array_equal(examples.senses.spans.first, np.arange(1, 50, 3))
