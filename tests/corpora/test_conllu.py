import pytest

from ray_wsd.core.errors import InputError
from ray_wsd.corpora.catalogue import read_corpus
from ray_wsd.corpora.labelling import OF_ANOTHER_WORD
from ray_wsd.model.folder import read_lexicon


def conllu(*lines):
    rows = (line.split() if line[:1].isdigit() else None for line in lines)
    return "\n".join(
        "\t".join([*row[:4], *"_____", row[4]]) if row else line
        for row, line in zip(rows, lines, strict=True)
    )


TEXT = conllu(
    "# newdoc id = a",
    "1 Apple _ PROPN Sense=None",
    "2 gave _ _ Sense=give_up%2:41:00::,give_up%2:40:00::|SenseWords=2",
    "3 up _ _ SpaceAfter=No",
    "4 . _ _ _",
    "",
    r"1 Banken Bank NOUN Confidence=0.5|Sense=seat\c\s1",
    "",
    "# newdoc id = b",
    "1 Bye _ _ _",
)


def test_senses_are_read_from_misc(write, labelled):
    first, second = read_corpus(write("x.conllu", TEXT)).documents
    assert (first.id, first.text, second.text) == ("a", "Apple gave up. Banken", "Bye")
    assert labelled(first) == [
        ("gave up", "VERB", "give_up%2:41:00::", "give_up%2:40:00::"),
        ("Banken", "NOUN", "seat, 1"),
    ]
    assert ([x.lemma for x in first.labels], first.senseless) == (["give_up", "bank"], [(0, 5)])


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("Sense", "sense"),
        ("=", " = "),
        ("|", " "),
        ("\tSense", "\t_Sense"),
        ("::,", ":: , "),
        ("\tSense=None", "\tNote=a sense=b|Sense=None|Gloss=no sense=c"),
    ],
)
def test_labels_as_people_type_them(write, clean, typed):
    text = TEXT.replace("SpaceAfter=No", "_")
    expected = read_corpus(write("x.conllu", text)).documents
    assert read_corpus(write("y.conllu", text.replace(clean, typed))).documents == expected


def test_a_key_of_another_word_is_left_out_and_counted(write):
    path = write("x.conllu", conllu("1 river river NOUN Sense=bank%1:17:01::"))
    corpus = read_corpus(path, lexicon=read_lexicon())
    assert (corpus.documents[0].labels, corpus.unusable) == ([], {OF_ANOTHER_WORD: 1})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (TEXT.replace("_\tSense=None", "Sense=None\t_"), "line 2: Sense belongs in MISC"),
        (TEXT.replace("Words=2", "Words=4"), "line 3: SenseWords is '4'"),
        (TEXT.replace("3\tup", "3 up"), "line 4: CoNLL-U has 10 fields"),
        (TEXT.replace("Bye", "Tschüß").encode("cp1252"), "line 10: this is not UTF-8"),
    ],
)
def test_bad_input_is_explained(write, content, message):
    with pytest.raises(InputError, match=message):
        read_corpus(write("x.conllu", content))
