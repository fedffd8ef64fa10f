import lzma

import pytest

from ray_wsd.corpora.catalogue import read_corpus
from ray_wsd.corpora.locations import data_folder

XML = """<corpus>
<document id="d1" ><paragraph><sentence wn30_key="gloss%1:10:00::" >
  <word surface_form="The" pos="DT" />
  <word surface_form="six" lemma="six" pos="CD" wn30_key="six%3:00:00:cardinal:00" id="t1" />
  <word surface_form="credit_unions" pos="NOUN" wn30_key="credit_union%1:14:00::" />
  <word surface_form="lent" lemma="lend" pos="v" wn30_key="loan%2:40:00::;lend%2:40:00::" />
  <word pos="NN" wn30_key="nothing%1:23:00::" />
  <word surface_form="money" lemma="money" pos="NN" />
  <word surface_form="." />
</sentence></paragraph><paragraph><sentence>
  <word surface_form="Jack-o&amp;apos;-lanterns" wn30_key="jack-o&amp;apos;-lantern%1:06:00::" />
  <word surface_form="are" pos="VBP" wn21_key="be%2:42:03::" />
  <word surface_form="good" pos="NN" wn30_key="good%3:00:01::" />
</sentence></paragraph></document>
<document><paragraph><sentence><word surface_form="Bye" /></sentence></paragraph></document>
</corpus>"""


def test_keys_decide_the_label_whatever_the_tag_set(write, labelled):
    corpus = read_corpus(write("x.xml.xz", lzma.compress(XML.encode())))
    first, second = corpus.documents
    assert first.text == "The six credit unions lent money.\n\nJack-o'-lanterns are good"
    assert labelled(first) == [
        ("six", "ADJ", "six%5:00:00:cardinal:00"),
        ("credit unions", "NOUN", "credit_union%1:14:00::"),
        ("lent", "VERB", "loan%2:40:00::", "lend%2:40:00::"),
        ("Jack-o'-lanterns", "NOUN", "jack-o'-lantern%1:06:00::"),
        ("good", "ADJ", "good%3:00:01::"),
    ]
    assert [(x.id, x.lemma) for x in first.labels[:3:2]] == [("t1", "six"), ("d0.s0.t3", "lend")]
    assert [first.text[start:end] for start, end in first.senseless] == ["The"]
    assert (first.id, second.id, second.text) == ("d1", "1", "Bye")
    assert corpus.unusable == {
        "word without a surface_form": 1,
        "word with keys of another WordNet, and no wn30_key": 1,
    }


def test_a_real_file_gives_every_key():
    if not (paths := sorted(data_folder().glob("ufsac/*task17*.xz"))):
        pytest.skip("needs a UFSAC file in RAY_WSD_DATA/ufsac")
    labels = [x for document in read_corpus(str(paths[0])).documents for x in document.labels]
    assert len(labels) == lzma.decompress(paths[0].read_bytes()).count(b"wn30_key=")
