import gzip
import tracemalloc

import pytest

from ray_wsd.core.errors import InputError, WsdError
from ray_wsd.corpora.catalogue import read_corpus, stream_corpus

SENTENCE = '<sentence><word surface_form="{}" wn30_key="bank%1:14:00::"/></sentence>\n'
BODY = f"<corpus><document>\n{SENTENCE}</document></corpus>"
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("declarations", "word", "message"),
    [
        (f'<!ENTITY e0 "ha">{LAUGHS}', "&e9;", "line 2: the entity 'e0' is refused"),
        ('<!ENTITY x SYSTEM "secret.txt">', "&x;", "line 2: the entity 'x' is refused"),
        ('<!ENTITY % x SYSTEM "secret.txt">%x;', "bank", "line 2: the entity 'x' is refused"),
        (f'<!ATTLIST word lemma CDATA "{"a" * 500}">', "bank", "line 2: the long default"),
        ("", "&nbsp;", "undefined entity: line 4"),
    ],
    ids=["expanding", "external", "parameter", "default", "undefined"],
)
def test_entities_are_refused_with_their_place(write, declarations, word, message):
    write("secret.txt", "bank")
    path = write("x.xml", f"<!DOCTYPE corpus [\n{declarations}]>\n{BODY.format(word)}")
    with pytest.raises(InputError, match=rf"x\.xml.*{message}"):
        read_corpus(path)


@pytest.mark.parametrize("text", ["<wf>&nbsp;</wf>", '<wf lemma="a&nbsp;b">a</wf>'])
def test_an_entity_of_an_unread_dtd_is_not_dropped_in_silence(write, text):
    xml = f'<!DOCTYPE corpus SYSTEM "x.dtd">\n<corpus><document><sentence>{text}</sentence>'
    with pytest.raises(InputError, match="line 2"):
        read_corpus(write("x.xml", xml + "</document></corpus>"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.xml", BODY[:-30], r"x\.xml is not well-formed XML.*line 2.*cut short"),
        ("x.xml", BODY + "\n<corpus>", "junk after document element: line 4"),
        ("x.xml.gz", gzip.compress(BODY.encode())[:-12], r"x\.xml\.gz: the archive is cut short"),
        ("x.csv", "text,sense\n", r"If it is not XML.*\.jsonl"),
    ],
)
def test_a_broken_file_is_explained(write, name, content, message):
    with pytest.raises(WsdError, match=message):
        read_corpus(write(name, content))


def test_an_endless_tag_is_refused(write):
    path = write("x.xml.gz", gzip.compress(BODY.format("a" * 30_000_000).encode(), 1))
    with pytest.raises(InputError, match="over the limit of 20,000,000 bytes"):
        read_corpus(path)


@pytest.mark.parametrize("encoding", ["utf8", "utf-16", "iso-8859-1"])
def test_the_declared_encoding_is_used(write, encoding):
    xml = f'<?xml version="1.0" encoding="{encoding}"?>{BODY.format("Zoë")}'
    assert read_corpus(write("x.xml", xml.encode(encoding))).documents[0].text == "Zoë"


def test_one_huge_document_is_cut_and_never_held_whole(write):
    sentences = SENTENCE.format("b" * 4999) * 2000
    stream = stream_corpus(
        write("x.xml", f'<corpus><document id="d">{sentences}</document></corpus>')
    )
    ids, words = [], 0
    tracemalloc.start()
    try:
        for document in stream:
            ids.append(document.id)
            words += [document.text[x.start : x.end] for x in document.labels].count("b" * 4999)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (ids[:3], words) == (["d", "d#2", "d#3"], 2000)
    assert peak < len(sentences) / 5
