import subprocess
import sys
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ray_wsd import WsdError
from ray_wsd.core.records import Label, LabelledDocument
from ray_wsd.core.schema import MAX_DOCUMENT_CHARACTERS, MODEL_HASH_KEY
from ray_wsd.model.folder import model_hash

PIECES = [*"new york city hall take place in of up - . 's".split(), " ", " ", " ", "\n", "é"]  # noqa: SIM905


def test_loading_imports_neither_ray_nor_torch():
    script = (
        "import sys, ray_wsd; ray_wsd.load().annotate(['Dogs bark.']);"
        "print(sorted({'ray', 'torch', 'nltk'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_onnx_runtime_starts_no_telemetry(tmp_path):
    """When it does, it stores a device id and a queue of events in the home folder."""
    script = "import ray_wsd; ray_wsd.load().annotate(['Dogs bark.'])"
    subprocess.run([sys.executable, "-c", script], env={"HOME": str(tmp_path)}, check=True)
    assert list(tmp_path.iterdir()) == []


def test_every_text_gets_a_row(annotator):
    too_long = "a" * (MAX_DOCUMENT_CHARACTERS + 1)
    table = annotator.annotate(iter(["Dogs bark.", "", None, 7, "bad \ud800", too_long, "Cats"]))
    table.validate(full=True)
    assert table.schema.metadata[MODEL_HASH_KEY].decode() == model_hash()
    assert table["doc_id"].to_pylist() == list("0123456")
    assert table["error"].is_valid().to_pylist() == [False, False, True, True, True, True, False]
    assert [len(senses) for senses in table["senses"]] == [2, 0, 0, 0, 0, 0, 1]
    assert annotator.annotate([]).schema == table.schema


def test_one_string_is_one_text(annotator):
    assert annotator.annotate("Dogs bark.").equals(annotator.annotate(pa.array(["Dogs bark."])))


@pytest.mark.parametrize("texts", [{"text": ["bank"]}, pa.table({"text": ["bank"]}), b"bank"])
def test_a_table_is_not_mistaken_for_texts(annotator, texts):
    with pytest.raises(WsdError, match="annotate takes strings"):
        annotator.annotate(texts)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_many_short_sentences_take_little_memory():
    script = (
        "import ray_wsd; ray_wsd.load().annotate(['Works. Good. ' * 50_000]);"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    assert int(subprocess.check_output([sys.executable, "-c", script])) < 900_000  # kB


def test_batch_mates_do_not_change_a_result(annotator, prose, agreement):
    alone = pa.concat_tables(annotator.annotate([text]) for text in prose)
    together = annotator.annotate(prose)
    assert together["tokens"].equals(alone["tokens"])
    assert together["sentences"].equals(alone["sentences"])
    assert agreement(together, alone) >= 0.999


def test_neighbouring_sentences_are_context(annotator):
    def money_share(before):
        senses = annotator.annotate([f"{before} We saw the bank."], alternatives=20)["senses"]
        shares = {a["sense_key"]: a["probability"] for a in senses[0][-1]["alternatives"].as_py()}
        return shares["bank%1:14:00::"]

    assert money_share("Loans, deposits and mortgages cost money.") > money_share(
        "The river ran past reeds, mud and willows."
    )


def test_alternatives_and_vectors(annotator):
    table = annotator.annotate(["The zebra ran to the bank."], alternatives=3, vectors=True)
    table.validate(full=True)
    zebra, *_, bank = table["senses"][0].as_py()
    shares = [alternative["probability"] for alternative in bank["alternatives"]]
    assert bank["alternatives"][0] == {"sense_key": bank["sense_key"], "probability": shares[0]}
    assert shares[0] == bank["confidence"]
    assert shares == sorted(shares, reverse=True)
    assert (len(shares), len(zebra["alternatives"])) == (3, 1)
    assert sum(shares) <= 1
    assert len(bank["vector"]) == annotator.model.architecture.query_size
    assert not np.allclose(bank["vector"], zebra["vector"])


def test_disambiguate_keeps_to_the_given_lemma(annotator):
    labels = [
        Label(7, 12, "NOUN", lemma="blorp"),
        Label(2, 5, "NOUN", lemma="saw"),
        Label(1, 2, "NOUN", lemma="space"),
    ]
    unknown, saw, no_token = annotator.disambiguate(
        [LabelledDocument("d", "I saw blorps.", labels)]
    )
    assert unknown is None
    assert no_token is None
    assert saw[0].startswith("saw%1")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=30).map(" ".join) | st.text(), max_size=3)
)
def test_spans_are_ordered_whole_tokens_that_never_overlap(annotator, texts):
    rows = annotator.annotate(texts).to_pylist()
    assert [row["text"] for row in rows] == texts
    for row in rows:
        senses = row["senses"]
        assert all(one["end"] <= other["start"] for one, other in pairwise(senses))
        assert {sense["start"] for sense in senses} <= {token["start"] for token in row["tokens"]}
        assert {sense["end"] for sense in senses} <= {token["end"] for token in row["tokens"]}
        assert all(0 <= sense["confidence"] <= 1 for sense in senses)


@pytest.mark.parametrize("unit", [" ", "a.", "a-", "a@", "www.", "'", "x", "\u0301"])
def test_degenerate_text_is_annotated(annotator, unit):
    table = annotator.annotate([unit * 50_000 + " The zebra slept."])
    assert "zebra" in [sense["lemma"] for sense in table["senses"][0].as_py()]
