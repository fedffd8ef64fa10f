import pytest

from ray_wsd.core.errors import InputError
from ray_wsd.corpora.catalogue import read_corpus, stream_corpus


def term(lemma, pos, words, *synsets):
    span = "".join(f'<target id="{word}"/>' for word in words.split())
    senses = "".join(f'<externalRef reference="jpn-11-{synset}"/>' for synset in synsets)
    return (
        f'<term tid="t{words[1]}" lemma="{lemma}" pos="{pos}"><span>{span}</span>'
        f'<externalReferences><externalRef reference="jpn-11-{lemma}-n">{senses}</externalRef>'
        "</externalReferences></term>\n"
    )


WORDS = [(1, ""), (1, "太郎"), (1, "が"), (1, "予備"), (1, "選挙"), (2, "見"), (2, "た"), (2, "山")]
KAF = (
    '<KAF lang="jpn"><text>'
    + "".join(f'<wf wid="w{n}" sent="{sent}">{word}</wf>' for n, (sent, word) in enumerate(WORDS))
    + "</text><terms>\n"
    + term("太郎", "R.名詞", "w1")
    + term("予備選挙", "N.n", "w3 w4", "00182571-n")
    + term("見る", "V.v", "w5", "02129289-v", "02150510-v")
    + term("山", "N.n", "w7")
    + "</terms></KAF>"
)


def test_terms_become_labels_and_the_other_words_have_no_sense(write, labelled):
    (doc,) = read_corpus(write("br-a01.xml", KAF)).documents
    assert (doc.id, doc.text) == ("br-a01", "太郎が予備選挙\n見た山")
    assert labelled(doc) == [
        ("予備選挙", "NOUN", "予備選挙%00182571-n"),
        ("見", "VERB", "見る%02129289-v", "見る%02150510-v"),
        ("山", "NOUN"),
    ]
    assert [doc.text[start:end] for start, end in doc.senseless] == ["が", "た"]


def test_a_term_with_a_gap_is_counted_and_one_with_no_word_is_refused(write):
    corpus = read_corpus(write("a.xml", KAF.replace('id="w3"/', 'id="w2"/')))
    assert corpus.unusable == {"multiword that is not in one piece": 1}
    with pytest.raises(InputError, match="line 5: this term"):
        read_corpus(write("a.xml", KAF.replace('id="w7"/', 'id="w9"/')))


def test_the_splits_share_no_document(write):
    for name in ("a01", "a13", "c02"):
        write(f"jsemcor/data/br-{name}.xml", KAF)
    splits = [stream_corpus(f"jsemcor{split}") for split in (":train", ":test", ":dev", "")]
    ids = [[doc.id[3:] for doc in split] for split in splits]
    assert ids == [["a01"], ["a13"], ["c02"], ["a01", "a13", "c02"]]


def test_the_real_splits_have_their_documents(needs):
    needs("jsemcor")
    splits = [stream_corpus(f"jsemcor:{split}") for split in ("train", "dev", "test")]
    assert [len(split.pieces()) for split in splits] == [93, 11, 12]
