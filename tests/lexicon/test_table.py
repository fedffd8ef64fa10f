import pytest

from ray_wsd.core.errors import InputError
from ray_wsd.corpora.labelling import Labeller
from ray_wsd.lexicon.learning import learn_from_labels
from ray_wsd.lexicon.omw import build_omw_lexicon
from ray_wsd.lexicon.table import build_table_lexicon, read_table
from ray_wsd.model.folder import read_lexicon
from ray_wsd.model.inventories import load_lexicon

CLEAN = """lemma,pos,sense_id,gloss
mouse,noun,007,"a rodent, small"
mouse,noun,input device,
pointing device,noun,input device,what moves a cursor
run,verb,r%5,
run,verb,r%3,
"""
HEADER, BODY = CLEAN.split("\n", 1)
TSV = CLEAN.replace(",", "\t").replace('"a rodent\t small"', "a rodent, small")


@pytest.fixture(scope="module")
def wordnet():
    return read_lexicon()


@pytest.fixture
def save(tmp_path):
    def save(text):
        path = tmp_path / "senses.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return str(path)

    return save


def lemmas_of(lexicon, *words):
    forms = lexicon.forms.all_forms()
    lemmas = lexicon.inventory.entries["lemma"].to_pylist()
    return {lemmas[form.entry] for form in forms if form.words == words}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n") + ",,,\r\n",
        "My senses\n\n" + CLEAN,
        TSV,
        TSV.replace("\t", ";"),
        TSV.split("\n", 1)[1],
        "\n" + BODY,
        " Word ,Part of Speech,Sense ID,Definition\n" + BODY.replace("noun", "N."),
        "id," + CLEAN.replace("\n", "\n1,").removesuffix("1,"),
        CLEAN.replace(",\n", "\n").replace("mouse", "Mouse"),
    ],
)
def test_a_table_as_people_save_it(save, text):
    expected = read_table(save(CLEAN))
    assert expected[0] == ("mouse", 0, "007", "a rodent, small", ())
    assert read_table(save(text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "in,preposition,x\n", "line 7: 'preposition' is not a part of speech"),
        (CLEAN + ",noun,x\n", "line 7 has no lemma"),
        (CLEAN.replace('"', ""), "line 2 has 5 fields"),
        ("a,b,c\n" + BODY, "names the columns"),
        (CLEAN + "mouse,noun,007,a black eye\n", "line 7 .* as line 2 does with another gloss"),
        (CLEAN + 'a,n,1,"b\nc,n,2,a 3"\n', "opens a quote"),
        ("", "names the columns"),
        (HEADER, "no senses"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("dog,n,d\ncat,n,c\n", "nothing to learn"),
        ("Schloss,n,a\nSchloss,n,b\nBank,n,c\n", "--language"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(save, text, message):
    with pytest.raises(InputError, match=message):
        load_lexicon(save(text))


def test_an_english_table(save):
    lexicon = load_lexicon(save(CLEAN + "blog,verb,b\nretweet,verb,t\n"))
    inventory = lexicon.inventory
    assert lemmas_of(lexicon, "mice") == {"mouse"}
    assert lemmas_of(lexicon, "ran") == lemmas_of(lexicon, "running") == {"run"}
    assert lemmas_of(lexicon, "retweeted") == {"retweet"}
    assert lemmas_of(lexicon, "pointing", "devices") == {"pointing_device"}
    assert inventory.first_sense("mouse", "NOUN") == "007"
    assert len(set(inventory.sense_ids(["r%5", "r%3"]))) == 2
    assert inventory.glosses(["input device", "r%5"]) == {"input device": "what moves a cursor"}

    assert lexicon.find_sense("input device", "Mice") == ("mouse%input device", "mouse", "NOUN")
    assert lexicon.find_sense("input device", "it", "pointing device").lemma == "pointing_device"
    assert lexicon.find_sense("input device", "ran") is None


def test_sense_numbers_make_no_synonyms(save, wordnet):
    rows = read_table(save("bank,n,1\nbank,n,2\nbank,v,1\nbass,n,1\nbass,n,2\nbass,n,3\n"))
    lexicon = build_table_lexicon(rows, "de", wordnet)
    assert len(lexicon.inventory.synsets) == 6
    assert lexicon.find_sense("2", "bass").key == "bass%2"
    assert lexicon.find_sense("1", "bank", pos="VERB").key == "bank%verb%1"


def test_another_language_gets_only_the_forms_that_it_lists_or_shows(save, wordnet):
    rows = read_table(save("lemma,pos,id,forms\nBank,n,sitz,Bänke|Bänken\nBank,n,geld\nRad,n,r\n"))
    lexicon = build_table_lexicon(rows, "de", wordnet)
    assert {form.words[0] for form in lexicon.forms.all_forms()} == {
        "bank",
        "bänke",
        "bänken",
        "rad",
    }
    taught = learn_from_labels(lexicon, [("Banken", "geld"), ("Bank", "geld"), ("Haus", "stray")])
    assert lemmas_of(taught, "banken") == lemmas_of(taught, "bänke") == {"bank"}
    assert taught.inventory.senses["count"].to_pylist() == [0, 2, 0]


def test_a_wordnet_of_another_language(wordnet):
    lines = [
        "# A wordnet\tjpn\n",
        "09213565-n\tjpn:def\t0\t水辺の土地\n",
        "09213565-n\teng:def\t0\tsloping land\n",
        "02787772-n\tjpn:lemma\tバンク\n",
        "09213565-n\tjpn:lemma\tバンク\n",
        "00785962-v\tjpn:lemma\t調査+する\n",
        "01387319-s\tlemma\t巨大\n",
        "02439033-n\tjpn:lemma\tGAP!\n",
    ]
    lexicon = build_omw_lexicon("jpn", lines, wordnet.inventory)
    assert (lexicon.inventory.name, lexicon.language) == ("omw:jpn", "ja")
    assert lexicon.inventory.senses["key"].to_pylist() == [
        "バンク%09213565-n",  # English uses this synset more
        "バンク%02787772-n",
        "巨大%01387319-a",
        "調査%00785962-v",
    ]
    assert lexicon.inventory.glosses(["09213565-n"]) == {"09213565-n": "水辺の土地"}
    assert lexicon.find_sense("00785962-v", "調査").key == "調査%00785962-v"
    assert lexicon.find_sense("00785962-v", "investigate") is None


def test_a_number_names_only_the_labelled_words_own_sense(save, wordnet):
    many = "".join(f"word{n},n,1\nword{n},n,2\n" for n in range(60))
    rows = read_table(save(many + "mouse,n,1\nmouse,n,2\nmouse,n,3\nmouse,v,1\nbank,n,2\n"))
    lexicon = build_table_lexicon(rows, "en", wordnet)
    assert len(lexicon.inventory.synsets) == len(rows)  # though bank has lost its sense 1
    assert lexicon.find_sense("3", "mice").key == "mouse%3"
    assert lexicon.find_sense("2", "mice").key == "mouse%2"
    assert lexicon.find_sense("1", "mouse", pos="VERB").key == "mouse%verb%1"
    assert lexicon.find_sense("3", "bank") is None
    assert lexicon.find_sense("1", "bank") is None


@pytest.mark.parametrize("ids", ["a b", "I II", "1.1 1.2", "1a 1b", "n.01 n.02", "1. 2."])
def test_other_ways_to_number_senses_make_no_synonyms(save, wordnet, ids):
    table = "".join(f"{lemma},n,{own}\n" for lemma in ("bank", "mouse") for own in ids.split())
    assert len(build_table_lexicon(read_table(save(table)), "en", wordnet).inventory.synsets) == 4


def test_a_gloss_may_have_several_lines(save):
    assert len(read_table(save(CLEAN + 'bank,n,b,"a firm\ne.g., a, b, c"\n'))) == 6


def test_ids_that_count_within_a_part_of_speech_are_no_numbering(save, wordnet):
    rows = read_table(save("car,n,n1\nauto,n,n1\nbank,n,n2\nrun,v,v1\nsprint,v,v1\n"))
    assert len(build_table_lexicon(rows, "en", wordnet).inventory.synsets) == 3


def test_an_unlisted_form_may_be_spelt_like_a_lemma_of_another_class(save, wordnet):
    rows = read_table(save("stehen,v,upright\nStand,n,stall\nTisch,n,table\n"))
    labeller = Labeller(build_table_lexicon(rows, "de", wordnet))
    assert labeller.checked(["upright"], "stand", None, None) == ["upright"]
    assert labeller.checked(["table"], "Stand", None, None) == []


def test_nltks_names_for_synsets_are_no_numbering(save, wordnet):
    table = "car,n,car.n.01\nauto,n,car.n.01\ndog,n,dog.n.01\nhound,n,dog.n.01\n"
    assert len(build_table_lexicon(read_table(save(table)), "en", wordnet).inventory.synsets) == 2


def test_ids_with_a_gloss_for_each_lemma_make_no_synonyms(save, wordnet):
    table = "bank,n,old,shore\nbank,n,new,firm\nmouse,n,old,rodent\nmouse,n,new,device\n"
    inventory = build_table_lexicon(read_table(save(table)), "en", wordnet).inventory
    assert inventory.glosses(["mouse%old"]) == {"mouse%old": "rodent"}


def test_ids_are_the_same_as_floats_and_with_accents_apart(save):
    assert read_table(save("a,n,1.0\na,n,2.0\n")) == read_table(save("a,n,1\na,n,2\n"))
    assert read_table(save("a,n,cafe\u0301\n")) == read_table(save("a,n,café\n"))


@pytest.mark.parametrize(
    ("word", "lemma"),
    [
        ("Häuser", "haus"),
        ("Zuges", "zug"),
        ("geht", "gehen"),
        ("高く", "高い"),
        ("lief", None),
        ("ging", None),
        ("stellt", None),
    ],
)
def test_a_number_goes_to_an_unlisted_form_only_if_its_spelling_is_clear(
    save, wordnet, word, lemma
):
    lemmas = ("Haus", "Häuschen", "Zug", "高い", "liefern", "gehen", "Stelle")
    rows = read_table(save("".join(f"{own},n,2\n{own},n,1\n" for own in lemmas) + "stellen,v,2\n"))
    sense = build_table_lexicon(rows, "de", wordnet).find_sense("2", word)
    assert (sense and sense.lemma) == lemma
