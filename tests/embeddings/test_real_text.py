"""Checks on real text."""

import json
import re
from pathlib import Path

import pytest

from ray_wsd.corpora.senseval import read_lexical_sample
from ray_wsd.corpora.sources import source_of
from ray_wsd.corpora.unlabelled import read_texts
from ray_wsd.embeddings import folder
from ray_wsd.embeddings.evaluation import induced_senses
from ray_wsd.embeddings.labelled import LabelledText
from ray_wsd.embeddings.new_senses import find_new_senses


def needs(name):
    return pytest.mark.skipif(not source_of(name).location(), reason=f"needs the download {name}")


@needs("state_union")
def test_mssg_pulls_two_merged_words_apart_with_default_settings(run, tmp_path):
    text = "\n\n".join(text for _, text in list(read_texts("state_union"))[-12:])
    (tmp_path / "text.txt").write_text(re.sub(r"(?i)\b(tax|weapons)\b", "taxweapons", text))
    run("train", tmp_path / "text.txt", "--senses", 2, "-o", tmp_path / "out")
    shown = run("neighbors", tmp_path / "out", "taxweapons", "--top", 10, "--json").stdout
    _, *senses = json.loads(shown)
    tax = {"relief", "credit", "credits", "cut", "cuts", "income", "taxes", "marriage", "penalty"}
    weapons = {"nuclear", "chemical", "biological", "mass", "destruction", "missiles"}
    near = [{each["word"] for each in sense["neighbors"]} for sense in senses]
    found = sorted((len(own & tax) >= 2, len(own & weapons) >= 2) for own in near)
    assert found == [(False, True), (True, False)], near
    assert min(sense["share"] for sense in senses) > 0.25


@needs("senseval")
def test_a_sense_of_line_that_is_hidden_from_the_labels_is_listed_as_new(run, tmp_path):
    examples = read_lexical_sample("senseval:line").documents
    text = "\n\n".join(example.text for example in examples)
    (tmp_path / "text.txt").write_text(re.sub(r"\blines\b", "line", text))
    arguments = "--method=np-mssg", "--words=line", "--dimensions=32", "--epochs=10"
    run("train", tmp_path / "text.txt", *arguments, "-o", tmp_path / "out")
    embeddings = folder.load(tmp_path / "out")

    hidden = [example for example in examples if example.labels[0].keys == ("product",)]
    known = [example for example in examples if example.labels[0].keys != ("product",)]
    found = find_new_senses(embeddings, known, tolerance=0.5)
    chosen = induced_senses(embeddings, "line", LabelledText.of(hidden, "en"))
    caught = sum(chosen.count(new.sense) for new in found)
    assert caught > len(hidden) / 2
    assert caught > 5 * sum(new.labelled for new in found)
    assert find_new_senses(embeddings, examples, tolerance=0.5) == []


def test_a_first_try_on_the_examples_works(run, tmp_path):
    run("train", Path(__file__).parents[2] / "examples/texts", "-o", tmp_path)
    assert "bank#1" in run("neighbors", tmp_path, "bank").stdout
