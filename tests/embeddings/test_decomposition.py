import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from ray_wsd.bulk.run import annotate_collection
from ray_wsd.embeddings import folder
from ray_wsd.embeddings.decomposition import SenseContexts

VECTORS = arrays(np.float32, 6, elements=st.floats(-10, 10, width=32))


def split(vector, examples, margin):
    totals = SenseContexts()
    for key, context in examples:
        totals.add(key, np.array(context))
    return totals.split(np.array(vector, np.float32), margin)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(VECTORS, st.lists(st.tuples(st.sampled_from("abcd"), VECTORS), min_size=1), st.floats(0, 5))
def test_sense_vectors_add_up_to_the_word_vector(vector, examples, margin):
    senses = split(vector, examples, margin)
    assert np.allclose(senses.vectors.sum(axis=0), vector, atol=1e-5)
    assert senses.counts.sum() == len(examples)


def test_a_dimension_goes_to_the_sense_that_leads_there_and_is_otherwise_shared():
    usual = [("usual", [0.1 * n, 0.1 * n, n]) for n in (-1, 0, 1)]
    senses = split([2, -2, 4], [*usual, ("rare", [5, 5, 0.1])], margin=2)
    assert senses.keys == ("usual", "rare")
    assert senses.vectors.tolist() == [[0, -2, 3], [2, 0, 1]]


def test_a_cased_vector_file_is_split_by_a_lexical_sample(run, write_sample, topics, tmp_path):
    sample = write_sample(tmp_path / "bank.xml", river=10, money=30)
    lines = [f"{word.title()} 1 0.{n} 0.1" for n, word in enumerate(sorted(topics["river"]))]
    lines += [f"{word} 0.{n} 1 0.1" for n, word in enumerate(sorted(topics["money"]))]
    (tmp_path / "glove.txt").write_text("\n".join(["Bank 9 9 9", "bank 3 2 0", *lines]))
    run("train", sample, "--method=decompose", "--vectors", tmp_path / "glove.txt", "-o", tmp_path)
    assert (
        "\nbank 3 2 0\nbank#1 0 2 0\nbank#2 3 0 0\n"
        in f"\n{(tmp_path / 'vectors.txt').read_text()}"
    )
    _, money, river = json.loads(run("neighbors", tmp_path, "bank", "--json").stdout)
    assert (money["label"], money["share"], river["label"]) == ("money", 0.75, "river")
    assert {near["word"] for near in river["neighbors"]} == topics["river"]


def test_annotated_parquet_splits_our_own_vectors(run, mssg, tmp_path):
    lines = ["We fished from the muddy bank of the river.", "She deposited money in the bank."]
    (tmp_path / "text.txt").write_text("\n\n".join(lines * 2))
    annotate_collection(tmp_path / "text.txt", tmp_path / "tagged")
    arguments = "--method=decompose", "--vectors", mssg / "vectors.txt", "-o", tmp_path / "out"
    assert "have no vector" in run("train", tmp_path / "tagged", *arguments).stderr
    embeddings = folder.load(tmp_path / "out")
    assert set(embeddings.senses["bank"].keys) == {"bank%1:17:01::", "bank%1:14:00::"}
    for word, senses in embeddings.senses.items():
        whole = embeddings.vectors.table[embeddings.vectors.row_of[word]]
        assert np.allclose(senses.vectors.sum(axis=0), whole, atol=1e-6)


@pytest.mark.parametrize(
    ("vectors", "arguments", "message"),
    [
        ("bank 1 2 3\nriver 1 2\n", [], "line 2: expected a word and 3"),
        ("bank 1 2 3\n", ["--dimensions", 200], "has 3 dimensions, not 200"),
        ("river 1 2 3\n", [], "has no vector for 'bank'"),
        ("bank 1 2 3\n", ["--words", "river"], "no sense label for 'river'"),
        ("bank 1 2 3\n", ["--epochs", 3], "no effect with --method decompose"),
    ],
)
def test_bad_input_gets_a_message(run, write_sample, tmp_path, vectors, arguments, message):
    sample = write_sample(tmp_path / "bank.xml", river=2, money=2)
    (tmp_path / "glove.txt").write_text(vectors)
    arguments = [*arguments, "--method=decompose", "--vectors", tmp_path / "glove.txt"]
    assert message in run("train", sample, *arguments, "-o", tmp_path / "out", fails=True)


def test_the_input_vectors_are_never_replaced(run, mssg):
    arguments = "--method=decompose", "--vectors", mssg / "vectors.txt", "-o", mssg, "--overwrite"
    assert "would replace the input" in run("train", "semcor", *arguments, fails=True)
