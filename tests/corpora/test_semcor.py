import zipfile

import pytest

from ray_wsd.core.errors import InputError
from ray_wsd.corpora.catalogue import read_corpus
from ray_wsd.corpora.semcor import DEV_DOCUMENTS

DOCUMENT = """<contextfile><context>
<p pnum="1"><s snum="1">
<wf cmd="done" rdf="person" pos="NNP" lemma="person" wnsn="1" lexsn="1:03:00::"
    pn="person">Al_B.</wf>
<wf cmd="done" pos="VBD" ot="notag">had</wf>
<wf cmd="done" pos="RB" lemma="n't" wnsn="0" lexsn="4:02:00::">n't</wf>
<wf cmd="done" pos="VB" lemma="look_up" wnsn="1" lexsn="2:32:00::">looked_up</wf>
<wf cmd="ignore" pos="DT">the</wf>
<wf cmd="done" pos="JJ" lemma="last" wnsn="4" lexsn="5:00:00:dying(a):00">last</wf>
<wf cmd="done" pos="NN" lemma="year" wnsn="2;1" lexsn="1:28:02::;1:28:01::">year</wf>
<punc>.</punc></s></p>
<p pnum="2"><s snum="2">
<wf cmd="tag" pos="NNP">Sunday</wf>
<wf cmd="tag" pos="NNS">post_offices</wf>
<wf cmd="done" pos="VB" ot="metaphor">bloom</wf>
<wf cmd="done" pos="RB" ot="notag">oddly</wf>
</s></p></context></contextfile>"""


def test_labels_senseless_words_and_words_without_evidence(write, labelled):
    write("nltk_data/corpora/semcor/brown1/tagfiles/br-x01.xml", DOCUMENT)
    corpus = read_corpus("semcor")
    (doc,) = corpus.documents
    assert doc.text == "Al B. hadn't looked up the last year.\n\nSunday post offices bloom oddly"
    assert labelled(doc) == [
        ("n't", "ADV"),
        ("looked up", "VERB", "look_up%2:32:00::"),
        ("last", "ADJ", "last%5:00:00:dying:00"),
        ("year", "NOUN", "year%1:28:02::", "year%1:28:01::"),
        ("post offices", "NOUN"),
    ]
    assert [doc.text[start:end] for start, end in doc.senseless] == ["Al B.", "had", "the"]
    assert list(corpus.unusable.values()) == [1, 1]
    assert corpus.in_tag_counts


def test_a_zipped_copy_splits_into_train_and_dev(write):
    with zipfile.ZipFile(write("nltk_data/corpora/semcor.zip", ""), "w") as archive:
        for name in ("br-a12", "br-x01"):
            archive.writestr(f"semcor/brown1/tagfiles/{name}.xml", DOCUMENT)
    assert [doc.id for doc in read_corpus("semcor:dev").documents] == ["br-a12"]
    assert [doc.id for doc in read_corpus("semcor:train").documents] == ["br-x01"]


def test_a_damaged_file_is_named(write):
    write("nltk_data/corpora/semcor/br-x01.xml", DOCUMENT[:200])
    with pytest.raises(InputError, match=r"br-x01.xml is damaged.*line \d"):
        read_corpus("semcor")


def test_the_real_dev_documents_are_fully_tagged(needs):
    needs("semcor")
    documents = read_corpus("semcor:dev").documents
    assert {doc.id for doc in documents} == DEV_DOCUMENTS
    for doc in documents:
        assert sum(label.pos == "NOUN" and bool(label.keys) for label in doc.labels) > 200
