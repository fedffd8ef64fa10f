import gzip
from collections import Counter

import pytest

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.corpora.catalogue import read_corpus
from ray_wsd.corpora.key_files import read_keys, write_keys

XML = """<?xml version="1.0" encoding="UTF-8" ?>
<corpus lang="en"><text id="d0"><sentence id="d0.s0">
<wf>``</wf><instance id="t0" lemma="credit_union" pos="NOUN">Credit unions</instance>
<instance id="t1" lemma="lend" pos="VERB">lend</instance><wf>,</wf><wf>``</wf><wf>Zoë</wf>
<instance id="t2" lemma="say" pos="VERB">said</instance><wf>.</wf>
</sentence></text></corpus>"""
GOLD = "t0 credit_union%1:14:00::\nt1 lend%2:40:00:: lend%2:30:00::\nt9 be%2:42:03::\n"


def test_instances_get_their_gold_keys_and_mismatches_are_counted(write, labelled):
    write("x.gold.key.txt", GOLD)
    corpus = read_corpus(write("x.data.xml", XML))
    (doc,) = corpus.documents
    assert (corpus.name, doc.text) == ("x", '"Credit unions lend," Zoë said.')
    assert labelled(doc) == [
        ("Credit unions", "NOUN", "credit_union%1:14:00::"),
        ("lend", "VERB", "lend%2:40:00::", "lend%2:30:00::"),
        ("said", "VERB"),
    ]
    assert (doc.labels[0].id, doc.labels[0].lemma) == ("t0", "credit_union")
    assert list(corpus.unusable.values()) == [1, 1]


def test_a_compressed_corpus_on_s3_finds_its_keys(bucket):
    storage.write_bytes(f"{bucket}/x.data.xml.gz", gzip.compress(XML.encode()))
    write_keys(f"{bucket}/x.gold.key.txt", {"t2": ["say%2:32:00::"], "t1": []})
    (doc,) = read_corpus(f"{bucket}/x.data.xml.gz").documents
    assert [label.keys for label in doc.labels] == [(), (), ("say%2:32:00::",)]


@pytest.mark.parametrize(
    ("xml", "gold", "message"),
    [
        (XML[:-20], GOLD, r"not well-formed XML.*line \d"),
        ("", GOLD, "not well-formed XML"),
        (XML.replace("UTF-8", "klingon"), GOLD, "klingon"),
        ("<html/>", GOLD, "starts with <html>"),
        (XML.replace('"t1"', '"t0"'), GOLD, "'t0' occurs twice"),
        (XML.replace('"NOUN"', '"NN"'), GOLD, "one of NOUN, VERB, ADJ, ADV"),
        (XML, "other be%2:42:03::", "belong together"),
        (XML, GOLD + "t2,say%2:32:00::", "line 4"),
        (XML, "t1 lend%2:40:00::,lend%2:30:00::", "line 1"),
        (XML, GOLD.encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_input_is_explained(write, xml, gold, message):
    with pytest.raises(InputError, match=message):
        read_corpus(write("x.xml", xml), write("keys", gold))


def test_missing_things_are_explained(write):
    with pytest.raises(InputError, match="--gold"):
        read_corpus(write("x.data.xml", XML))
    with pytest.raises(InputError, match="ray-wsd download ALL"):
        read_corpus("ALL")
    with pytest.raises(InputError, match="neither a file nor one of semcor"):
        read_corpus("semcore")
    with pytest.raises(InputError, match="holds its own labels"):
        read_corpus("semcor", write("keys", GOLD))


def test_key_files_as_people_save_them(write):
    path = write("keys", "\ufeffa\tgo%2:38:00:: \r\n\r\nb\r\na  go%2:30:04:: go%2:38:00::")
    assert read_keys(path) == {"a": ("go%2:38:00::", "go%2:30:04::")}


def test_the_real_benchmark_has_its_published_counts(needs):
    needs("ALL")
    counts = Counter(label.pos for doc in read_corpus("ALL").documents for label in doc.labels)
    assert counts == {"NOUN": 4300, "VERB": 1652, "ADJ": 955, "ADV": 346}


def test_task_7_has_bare_words_and_senseval_keys(write, labelled):
    write("dataset21.test.key", "d1 d1.s1.t1 ill%3:00:01:: ill%5:00:00:bad:00 !! lemma=Ill#a\r\n")
    xml = """<?xml version="1.0" encoding="utf8" ?>
<!DOCTYPE corpus SYSTEM "coarse-all-words.dtd">
<corpus><text id="d1"><sentence id="d1.s1">
Zoë\nis\n``\n<instance id="d1.s1.t1" lemma="Ill" pos="a">ill</instance>\n''\n.
</sentence></text></corpus>"""
    (doc,) = read_corpus(write("eng-coarse-all-words.xml", xml)).documents
    assert (doc.text, doc.labels[0].lemma) == ('Zoë is "ill".', "ill")
    assert labelled(doc) == [("ill", "ADJ", "ill%3:00:01::", "ill%5:00:00:bad:00")]


def test_a_key_file_holds_the_keys_of_a_numbered_table(write):
    assert read_keys(write("x.key", "a bank%verb%1\n")) == {"a": ("bank%verb%1",)}
    with pytest.raises(InputError, match="with spaces between"):
        read_keys(write("x.key", "a bank%verb%1,bank%verb%2\n"))
