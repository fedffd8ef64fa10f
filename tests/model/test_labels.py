"""How labels, gold or annotated, become the choices that training learns from."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
import torch

from ray_wsd.bulk.run import annotate_collection
from ray_wsd.core.errors import InputError
from ray_wsd.core.records import Corpus, Label, LabelledDocument
from ray_wsd.model.decisions import NO_SENSE, ReadingOptions
from ray_wsd.model.training.data import gather
from ray_wsd.model.training.examples import build_examples
from ray_wsd.model.training.labelled_texts import from_annotations, from_corpus
from ray_wsd.model.training.objective import _loss
from ray_wsd.model.training.recipe import Recipe, SilverLabels

RIVER, MONEY = "bank%1:17:01::", "bank%1:14:00::"
TEXT = "They will take place mats to the bank and make a deposit in the bank."


@pytest.fixture(scope="module")
def lexicon(annotator):
    return annotator.model.lexicon


def span(text, words):
    return text.index(words), text.index(words) + len(words)


def gold(lexicon, *documents, balance=0.0):
    labelled = from_corpus(Corpus("gold", list(documents)), lexicon.inventory)
    return build_examples([labelled], [1], lexicon, Recipe(balance=balance))


def surfaces(examples, choices, text):
    tokens = examples.passage.tokens
    bounds = zip(tokens.starts[choices.spans.first], tokens.ends[choices.spans.last], strict=True)
    return [text[start:end] for start, end in bounds]


def test_only_what_a_corpus_settles_gives_a_loss(lexicon):
    labels = [
        Label(*span(TEXT, "take"), "VERB", ("take%2:38:09::",)),
        Label(
            *span(TEXT, "place mats"),
            "NOUN",
            (lexicon.inventory.first_sense("place_mat", "NOUN"),),
        ),
        Label(*span(TEXT, "bank"), "NOUN", (MONEY,)),
        Label(*span(TEXT, "deposit"), "NOUN", ("deposit%1:99:99::",)),
    ]
    examples = gold(lexicon, LabelledDocument("d", TEXT, labels, [span(TEXT, "will")]))
    assert surfaces(examples, examples.senses, TEXT) == ["take", "bank"]

    readings = examples.readings
    options = ReadingOptions.of(lexicon.forms, readings.spans, readings.sources).entries
    right = options.values[readings.targets.values == 1]
    entry = lexicon.inventory.entry_id
    assert dict(zip(surfaces(examples, readings, TEXT), right, strict=True)) == {
        "will": NO_SENSE,
        "take place": NO_SENSE,
        "take": entry("take", "VERB"),
        "place mats": entry("place_mat", "NOUN"),
        "bank": entry("bank", "NOUN"),
        "deposit": entry("deposit", "NOUN"),
    }


def test_a_name_that_wordnet_has_is_not_taught_as_senseless(lexicon):
    text = "May I say that Mr. Houston was met in Dallas by Russell and Abraham Lincoln?"
    senseless = ("May", "Mr. Houston", "was", "Dallas", "Russell", "Abraham Lincoln")
    names = [span(text, words) for words in senseless]
    examples = gold(lexicon, LabelledDocument("d", text, [], names))
    refused = set(surfaces(examples, examples.readings, text))
    assert refused >= {"May", "Houston", "was", "Russell"}
    assert not refused & {"Dallas", "Abraham Lincoln"}


def banks(*key_lists):
    return [LabelledDocument("d", "bank", [Label(0, 4, "NOUN", keys)]) for keys in key_lists]


def test_any_of_several_keys_is_right(lexicon):
    senses = gold(lexicon, *banks((RIVER, MONEY))).senses
    logits = torch.zeros(len(senses.targets.values))
    assert _loss(senses, np.array([0]), logits) == pytest.approx(-np.log(2 / len(logits)))
    logits[1] = 30
    assert _loss(senses, np.array([0]), logits) == pytest.approx(0, abs=1e-6)


def test_balance_moves_weight_to_rare_senses(lexicon):
    weights = gold(lexicon, *banks(*[(RIVER,)] * 3, (MONEY,)), balance=1.0).senses.weights
    assert weights == pytest.approx([2 / 3, 2 / 3, 2 / 3, 2])


@pytest.fixture(scope="module")
def annotated(annotator):
    return annotator.annotate([TEXT] * 5, alternatives=3)


def silver(lexicon, table, **options):
    return from_annotations("out", table, lexicon.inventory, SilverLabels(**options), seed=0)


def test_each_use_of_annotated_labels(lexicon, annotated):
    spans = [sense for senses in annotated["senses"].to_pylist() for sense in senses]
    confidence = np.array([sense["confidence"] for sense in spans])
    threshold = float(np.median(confidence))
    hard = silver(lexicon, annotated, threshold=threshold)
    assert hard.weights.tolist() == (confidence > threshold).tolist()
    assert hard.texts == [TEXT] * 5
    assert silver(lexicon, annotated, use="weighted").weights == pytest.approx(confidence)

    soft = silver(lexicon, annotated, use="soft")
    assert soft.senses.lengths.tolist() == [len(sense["alternatives"]) for sense in spans]
    assert np.bincount(soft.senses.owners, soft.shares) == pytest.approx(1)

    capped = silver(lexicon, annotated, threshold=0, cap_per_sense=2)
    _, counts = np.unique(capped.senses.values[capped.weights > 0], return_counts=True)
    assert counts.tolist() == [2] * len({sense["sense_key"] for sense in spans})


@pytest.mark.parametrize("use", ["hard", "weighted", "soft"])
def test_an_edited_key_is_certain(lexicon, annotated, use):
    rows, key = annotated.slice(0, 1).to_pylist(), "bank%1:17:00::"
    rows[0]["senses"][-1] |= {"sense_key": key, "confidence": 0.1}
    labels = silver(lexicon, pa.Table.from_pylist(rows, annotated.schema), use=use)
    assert labels.senses.lengths[-1] == labels.weights[-1] == labels.shares[-1] == 1
    assert labels.senses.values[-1:] == lexicon.inventory.sense_ids([key])


def test_soft_labels_need_alternatives(lexicon, annotator):
    with pytest.raises(InputError, match="--alternatives"):
        silver(lexicon, annotator.annotate([TEXT]), use="soft")


def test_a_folder_is_read_only_if_finished_and_of_the_same_inventory(tmp_path, lexicon):
    (tmp_path / "in.jsonl").write_text('{"text": "Dogs bark."}\n{"text": "Cats"}\nbroken\n')
    out = tmp_path / "out"
    annotate_collection(tmp_path / "in.jsonl", out)
    recipe = Recipe(train=(str(out),))
    (shard,) = gather(recipe, lexicon, None).shards
    assert shard.load().passage.tokens.forms == ["Dogs", "bark", ".", "Cats"]
    other = replace(lexicon, inventory=replace(lexicon.inventory, name="other"))
    with pytest.raises(InputError, match=r"out has senses of wordnet-3\.0, not other"):
        gather(recipe, other, None)
    (out / "_SUCCESS").unlink()
    with pytest.raises(InputError, match="has not finished"):
        gather(recipe, lexicon, None)
