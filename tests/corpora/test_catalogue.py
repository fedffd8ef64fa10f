import json
import pickle
from collections import Counter

import pytest

from ray_wsd.core.errors import InputError
from ray_wsd.core.records import Corpus, Label, LabelledDocument
from ray_wsd.corpora.catalogue import corpus_files, stream_corpus
from ray_wsd.corpora.inventory_check import check_inventory, describe_strays, stray_keys
from ray_wsd.model.folder import read_inventory

ROW = json.dumps({"text": "A bank", "senses": [{"word": "bank", "sense_key": "bank%1:14:00::"}]})
FAILED = json.dumps({"text": None, "error": "no text"})
XML = "<corpus><text><sentence>{}</sentence></text></corpus>"
INSTANCE = '<instance id="t" lemma="go" pos="v">go</instance>'


@pytest.fixture
def folder(write, data):
    write("mine/a.jsonl", "\n".join([ROW, FAILED, ROW, ROW, FAILED]))
    write("mine/more/b c.xml", XML.format(INSTANCE))
    write("mine/more/b c.gold.key.txt", "t go%2:38:00::")
    for name in ("README.txt", "._a.jsonl", "_drafts/a.jsonl"):
        write(f"mine/{name}", "not a corpus")
    return data / "mine"


def test_a_folder_has_a_piece_for_each_file_that_another_process_can_read(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    pieces = pickle.dumps(stream_corpus("mine").pieces())
    monkeypatch.chdir(folder)
    ids = [[x.id for doc in piece for x in doc.labels] for piece in pickle.loads(pieces)]
    assert ids == [["a.jsonl.d0.t2", "a.jsonl.d2.t2", "a.jsonl.d3.t2"], ["more/b_c.xml.t"]]
    names = [name.rpartition("/")[2] for name in corpus_files(str(folder))]
    assert names == ["a.jsonl", "b c.xml", "b c.gold.key.txt"]


def test_batches_add_up_to_the_corpus_on_every_pass(folder):
    stream = stream_corpus(str(folder))
    batches, whole = list(stream.batches(10)), stream.read()
    assert [len(batch.documents) for batch in batches] == [2, 2]
    assert [doc for batch in batches for doc in batch.documents] == whole.documents
    total = sum((batch.unusable for batch in batches), Counter())
    assert total == whole.unusable
    assert total["row that could not be annotated"] == 2


@pytest.fixture(scope="module")
def wordnet():
    return read_inventory()


def corpus_of(*keys, **traits):
    labels = [Label(0, 1, "NOUN", tuple(own.split())) for own in keys]
    return Corpus("mine", [LabelledDocument("d", "x", labels)], **traits)


def test_a_few_stray_keys_are_counted(wordnet):
    corpus = corpus_of("bank%1:14:00::", "old%1:00:00:: go%2:38:00::", "old%1:00:00::", "")
    check_inventory(corpus, wordnet)
    note = describe_strays(stray_keys(corpus.documents, wordnet), wordnet.name)
    assert note == "1 label has no key that wordnet-3.0 knows: old%1:00:00:: (1)."


def test_another_inventory_is_refused_by_name(wordnet):
    with pytest.raises(
        InputError, match=r"mine was made for another .* wordnet-3.0 lacks 2 of the 3"
    ):
        check_inventory(corpus_of("山%09359803-n", "川%09411430-n", "go%2:38:00::"), wordnet)
    with pytest.raises(InputError, match="mine has senses of omw:jpn, not wordnet"):
        check_inventory(corpus_of("go%2:38:00::", inventory="omw:jpn"), wordnet)
