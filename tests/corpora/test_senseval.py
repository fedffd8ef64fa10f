import pytest

from ray_wsd.core.errors import InputError
from ray_wsd.corpora.senseval import is_lexical_sample, read_lexical_sample

SAMPLE = """<?xml version="1.0"?>
<corpus lang="english"><lexelt item="bank.n">
<instance id="b1"><answer instance="b1" senseid="river"/><answer instance="b1" senseid="slope"/>
<context>
Reeds &amp; mud lined the <head>banks</head>, far from the <head>bank</head>.
</context></instance>
<instance id="b2"><context>
 <wf pos="DT">the</wf> <head> <wf pos="NN">bank</wf></head> <wf>'s</wf> <wf>loan</wf> <wf>.</wf>
</context></instance>
</lexelt></corpus>"""


def summary(corpus):
    return [
        (each.text, each.text[label.start : label.end], label.lemma, label.pos, label.keys)
        for each in corpus.documents
        for label in each.labels
    ]


def test_answers_come_from_the_xml_or_a_key_file(tmp_path):
    path = tmp_path / "sample.xml"
    path.write_text(SAMPLE)
    assert is_lexical_sample(str(path))
    assert read_lexical_sample(str(path)).unusable == {"instance with no answer": 1}
    (tmp_path / "sample.key").write_bytes(b"\xef\xbb\xbfbank.n b2 money !! a remark\r\n\r\n")
    first = "Reeds & mud lined the banks, far from the bank."
    assert summary(read_lexical_sample(str(path))) == [
        (first, "banks", "bank", "NOUN", ("river", "slope")),
        ("the bank's loan.", "bank", "bank", "NOUN", ("money",)),
    ]


def test_other_corpora_are_not_lexical_samples(tmp_path):
    (tmp_path / "a.xml").write_text("<corpus><text><sentence/></text></corpus>")
    (tmp_path / "a.jsonl").write_text('{"text": "<corpus><lexelt item>"}')
    names = [str(tmp_path / "a.xml"), str(tmp_path / "a.jsonl"), str(tmp_path), "semcor"]
    assert not any(map(is_lexical_sample, names))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("head>", "b>", "'b1' has no <context> with a <head>"),
        ("bank.n", "bank", "as in line.n"),
        ("senseid", "sense", "sample.key"),
        ("&amp;", "&", "not well-formed XML.*line 5"),
    ],
)
def test_faults_are_named(tmp_path, old, new, message):
    (tmp_path / "sample.xml").write_text(SAMPLE.replace(old, new))
    with pytest.raises(InputError, match=message):
        read_lexical_sample(str(tmp_path / "sample.xml"))
