"""What the bundled model makes of text as people write it: one test for each kind of fault."""

import pytest


@pytest.fixture(scope="module")
def tag(annotator):
    def tag(text):
        senses = annotator.annotate([text])["senses"][0].as_py()
        return {text[sense["start"] : sense["end"]]: sense for sense in senses}

    return tag


@pytest.mark.parametrize(
    ("text", "surface", "lemma", "pos"),
    [
        ("The geese flew south.", "geese", "goose", "NOUN"),
        ("She brought a cake.", "brought", "bring", "VERB"),
        ("He dropped a glass on the grass.", "grass", "grass", "NOUN"),
        ("They saw the comet.", "saw", "see", "VERB"),
        ("He cut the plank with a rusty saw.", "saw", "saw", "NOUN"),
        ("Today is hotter than yesterday.", "hotter", "hot", "ADJ"),
        ("Painting fences takes time.", "fences", "fence", "NOUN"),
        ("Two police officers arrived.", "police officers", "police_officer", "NOUN"),
        ("She finally gave up.", "gave up", "give_up", "VERB"),
        (
            "They raised interest\r\n   rates again.",
            "interest\r\n   rates",
            "interest_rate",
            "NOUN",
        ),
        ("We ate ice\xa0cream.", "ice\xa0cream", "ice_cream", "NOUN"),
        ("A well‑known author spoke.", "well‑known", "well-known", "ADJ"),
        ("It is a good exam-\nple of this.", "exam-\nple", "example", "NOUN"),
        ("A 40-year-old woman spoke.", "woman", "woman", "NOUN"),
        ("He moved to New York City.", "New York City", "new_york_city", "NOUN"),
        ("FARMERS SELL HORSES AS PRICES FALL", "HORSES", "horse", "NOUN"),
        ("Farmers Sell Their Horses as Prices Fall", "Sell", "sell", "VERB"),
        ("‘Cats,’ she said—“they won’t listen…”", "listen", "listen", "VERB"),
        ("We met at the cafe\u0301.", "cafe\u0301", "cafe", "NOUN"),
        ("The ﬁsh swam.", "ﬁsh", "fish", "NOUN"),
        ("\ufeff👩‍👩‍👧 The\u2003rabbits\u200b ran.\u2028Stop.", "rabbits", "rabbit", "NOUN"),
    ],
)
def test_lemma_and_part_of_speech(tag, text, surface, lemma, pos):
    sense = tag(text)[surface]
    assert (sense["lemma"], sense["pos"]) == (lemma, pos)


@pytest.mark.parametrize(
    ("text", "tagged"),
    [
        ("He put it in a box for us.", {"put", "box"}),
        ("They have been eating.", {"eating"}),
        ("She will sing, and he can dance.", {"sing", "dance"}),
        ("It was stolen.", {"stolen"}),
        ("Dogs don't fly.", {"Dogs", "fly"}),
        ("Read https://example.org/dog/food or ask cat@example.org.", {"Read", "ask"}),
        ("Visit bit.ly/money &amp; <br/> [relax](docs/river.md)", {"Visit", "relax"}),
        ("It doesn't matter, and I don´t care.", {"matter", "care"}),
        ("The letter was written by him-\nself.", {"letter", "written"}),
        ("I have to meet a friend of mine.", {"meet", "friend"}),
        ("I cant sing and she wont dance.", {"sing", "dance"}),
        ("He laughed, as was his wont.", {"laughed", "was", "wont"}),
        ("It is going to rain.", {"rain"}),
        ("I used to sing.", {"sing"}),
        ("Knives are used to cut.", {"Knives", "used", "cut"}),
        ("They closed the mine.", {"closed", "mine"}),
        ("GIVE IT TO US", {"GIVE"}),
        ("They funded R&D.", {"funded"}),
        ("The snorfle melted.", {"melted"}),
        ("Mrs. Tarquina Baker laughed.", {"laughed"}),
        ("… 42 — ?!", set()),
    ],
)
def test_only_content_words_get_a_sense(tag, text, tagged):
    assert set(tag(text)) - {"Mrs."} == tagged


@pytest.mark.parametrize(
    ("text", "surface", "sense_key"),
    [
        ("The bank raised its interest rate on loans.", "bank", "bank%1:14:00::"),
        ("Reeds grew along the bank of the stream.", "bank", "bank%1:17:01::"),
        ("Water the plant, or its leaves will wilt.", "plant", "plant%1:03:00::"),
        ("They closed the plant and fired its workers.", "plant", "plant%1:06:01::"),
    ],
)
def test_context_decides_the_sense(tag, text, surface, sense_key):
    sense = tag(text)[surface]
    assert (sense["sense_key"], sense["method"]) == (sense_key, "model")


def test_a_word_with_one_sense(tag):
    sense = tag("A giraffe walked by.")["giraffe"]
    assert 0.9 < sense.pop("confidence") <= 1
    assert sense == {
        "start": 2,
        "end": 9,
        "lemma": "giraffe",
        "pos": "NOUN",
        "sense_key": "giraffe%1:05:00::",
        "synset": "02439033-n",
        "supersense": "noun.animal",
        "method": "monosemous",
    }


def test_a_phrase_does_not_cross_a_paragraph(tag):
    assert {"credit", "cards"} <= set(tag("She took the credit\n\ncards lay on the table"))


def test_a_sentence_without_end_is_tagged_throughout(annotator):
    text = "the farmer paid with a credit card and " * 3_000 + "a zebra"
    lemmas = [sense["lemma"] for sense in annotator.annotate([text])["senses"][0].as_py()]
    assert lemmas.count("farmer") == lemmas.count("credit_card") == 3_000
    assert lemmas[-1] == "zebra"
