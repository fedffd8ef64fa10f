import json
from itertools import product

import pytest

from ray_wsd.bulk.options import AnnotateOptions
from ray_wsd.bulk.run import annotate_collection

RIVER, MONEY = "bank%1:17:01::", "bank%1:14:00::"
PLACES = {
    RIVER: "{} fished from the muddy bank of the {} river",
    MONEY: "{} took a loan from the bank to pay the {} bill",
}
PEOPLE = ("He", "She", "We", "They", "I", "You")
SIZES = ("big", "small", "old", "new", "long")


@pytest.fixture(scope="session")
def write_seeds(tmp_path_factory):
    """write_seeds({sentence: key}) gives a corpus in which each "bank" has that key."""

    def write(labelled):
        folder = tmp_path_factory.mktemp("seeds")
        texts, keys = [], []
        for number, (sentence, key) in enumerate(labelled.items()):
            target = f'<instance id="d{number}.s0.t0" lemma="bank" pos="NOUN">bank</instance>'
            words = (target if word == "bank" else f"<wf>{word}</wf>" for word in sentence.split())
            texts.append(f'<text id="d{number}"><sentence>{"".join(words)}</sentence></text>')
            keys.append(f"d{number}.s0.t0 {key}\n")
        (folder / "x.data.xml").write_text(f"<corpus>{''.join(texts)}</corpus>")
        (folder / "x.gold.key.txt").write_text("".join(keys))
        return str(folder / "x.data.xml")

    return write


@pytest.fixture(scope="session")
def sentences():
    """Sixty, each with the sense of its "bank"."""
    return {
        frame.format(person, size): key
        for person, size in product(PEOPLE, SIZES)
        for key, frame in PLACES.items()
    }


@pytest.fixture(scope="session")
def seeds(write_seeds, sentences):
    return write_seeds(dict(list(sentences.items())[:20]))


@pytest.fixture(scope="session")
def texts(tmp_path_factory, sentences):
    lines = [json.dumps({"id": "007", "text": f"😀 {text}.", "n": 1}) for text in sentences]
    path = tmp_path_factory.mktemp("texts") / "texts.jsonl"
    path.write_text("\n".join([*lines[:30], "{broken", '{"text": ""}', *lines[30:]]))
    return path


@pytest.fixture(scope="session")
def annotated(tmp_path_factory, texts):
    """A finished folder of several parts, with alternatives and vectors. Do not change it."""
    folder = tmp_path_factory.mktemp("annotated") / "out"
    annotate_collection(
        texts, folder, AnnotateOptions(alternatives=3, vectors=True, shard_size=2000)
    )
    return folder
