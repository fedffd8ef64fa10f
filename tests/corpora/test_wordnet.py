import shutil
import zipfile

import pytest

from ray_wsd.core.errors import InputError
from ray_wsd.corpora import locations
from ray_wsd.corpora.catalogue import read_corpus
from ray_wsd.corpora.wordnet_files import look_up_definitions

# A miniature with Princeton's offset for "look up", which is how the build is recognised.
MINIATURE = {
    "data.verb": " " * 877082
    + '\n00877083 32 v 02 look_up 0 consult 0 000 | seek in a book; "I looked up a word"; '
    + '"She consults it"; "look it up"\n',
    "data.noun": '00000000 05 n 01 Goose 0 000 | a bird that says "honk"; "two geese"- A. Poet\n',
    "data.adj": '00000000 00 s 01 happy(a) 0 000 | glad; "the happiest day"\n',
    "data.adv": "",
    "index.sense": "look_up%2:32:00:: 00877083 1 0\nconsult%2:32:00:: 00877083 1 0\n"
    "consult%2:41:00:: 00000009 2 0\ngoose%1:05:00:: 00000000 1 0\n"
    "happy%5:00:00:glad:00 00000000 1 0\n",
    "noun.exc": "geese goose\n",
    **dict.fromkeys(["verb.exc", "adj.exc", "adv.exc"], ""),
}


@pytest.fixture
def miniature(write):
    for name, text in MINIATURE.items():
        write(f"nltk_data/corpora/wordnet/{name}", text)


def test_examples_are_labelled_at_their_inflected_synonym(miniature, labelled):
    corpus = read_corpus("wordnet-examples")
    assert {doc.text: labelled(doc) for doc in corpus.documents} == {
        "two geese": [("geese", "NOUN", "goose%1:05:00::")],
        "I looked up a word": [("looked up", "VERB", "look_up%2:32:00::")],
        "She consults it": [("consults", "VERB", "consult%2:32:00::")],
        "the happiest day": [("happiest", "ADJ", "happy%5:00:00:glad:00")],
    }
    assert corpus.unusable.total() == 1
    assert not corpus.natural_frequencies


def test_only_polysemous_words_get_a_definition_document(miniature, labelled):
    (doc,) = read_corpus("wordnet-definitions").documents
    assert doc.text == "consult: seek in a book"
    assert labelled(doc) == [("consult", "VERB", "consult%2:32:00::")]


def test_definitions_come_from_a_zipped_copy_too(write):
    with zipfile.ZipFile(write("nltk_data/corpora/wordnet.zip", ""), "w") as archive:
        for name, text in MINIATURE.items():
            archive.writestr(f"wordnet/{name}", text)
    found = look_up_definitions(locations.wordnet_folder(), ["00877083-v", "00000000-a"])
    assert found == {"00877083-v": "seek in a book", "00000000-a": "glad"}


def test_another_build_is_refused_or_passed_over(write, data, monkeypatch):
    write("debian/corpora/wordnet/data.verb", " " * 18 + MINIATURE["data.verb"])
    monkeypatch.setenv("NLTK_DATA", str(data / "debian"))
    with pytest.raises(InputError, match=r"not Princeton's build.*ray-wsd download wordnet"):
        locations.wordnet()
    write("nltk_data/corpora/wordnet/data.verb", MINIATURE["data.verb"])
    assert locations.wordnet_folder() == data / "nltk_data/corpora/wordnet"


@pytest.mark.parametrize("zipped", [False, True])
def test_nltk_opens_the_real_wordnet_outside_its_own_path(needs, tmp_path, monkeypatch, zipped):
    needs("wordnet")
    corpora = tmp_path / "elsewhere/corpora"
    (corpora / "wordnet").mkdir(parents=True)
    for file in locations.files_in(locations.wordnet_folder(), ""):
        (corpora / "wordnet" / file.name).write_bytes(file.read_bytes())
    if zipped:
        with zipfile.ZipFile(corpora / "wordnet.zip", "w") as archive:
            for file in (corpora / "wordnet").iterdir():
                archive.write(file, f"wordnet/{file.name}")
        shutil.rmtree(corpora / "wordnet")
    monkeypatch.setenv("NLTK_DATA", str(corpora.parent))
    assert locations.wordnet().lemma_from_key("look_up%2:32:00::").synset().offset() == 877083
