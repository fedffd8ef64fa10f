import numpy as np
import pytest

from ray_wsd import WsdError
from ray_wsd.corpora import locations
from ray_wsd.lexicon.english import Inflector
from ray_wsd.lexicon.wordnet import build_lexicon
from ray_wsd.model.folder import read_lexicon


@pytest.fixture(scope="module")
def lexicon():
    return read_lexicon()


@pytest.fixture(scope="module")
def wordnet():
    try:
        return locations.wordnet()
    except WsdError:
        pytest.skip("needs WordNet")


def test_the_bundled_lexicon_is_what_wordnet_gives(lexicon, wordnet):
    built = build_lexicon(wordnet)
    for name in ("entries", "senses", "synsets"):
        assert getattr(built.inventory, name).equals(getattr(lexicon.inventory, name))
    for name in ("words", "edges", "readings"):
        assert getattr(built.forms, name).equals(getattr(lexicon.forms, name))


def test_every_key_maps_to_its_synset_and_back(lexicon, wordnet):
    inventory = lexicon.inventory
    expected = {
        lemma.key(): f"{synset.offset():08d}-{synset.pos().replace('s', 'a')}"
        for synset in wordnet.all_synsets()
        for lemma in synset.lemmas()
    }
    keys = inventory.senses["key"].to_pylist()
    synsets = inventory.synsets["id"].take(inventory.sense_synsets).to_pylist()
    assert len(set(keys)) == 206_941
    # NLTK also makes up 8 keys, for synonyms that differ only in case, which WordNet's index lacks.
    assert synsets == [expected[key] for key in keys]
    assert (inventory.sense_ids(keys) == np.arange(len(keys))).all()


def test_look_ups(lexicon):
    inventory = lexicon.inventory
    assert lexicon.find_sense("00877083-v", "looked up") == ("look_up%2:32:00::", "look_up", "VERB")
    assert inventory.first_sense("Bank", "NOUN") == "bank%1:17:01::"
    assert inventory.first_sense("bank", "ADV") is None
    satellite, respelt, unknown = inventory.sense_ids(
        ["huge%5:00:01:large:00", "huge%3:00:01:large:00", "blorp%1:05:00::"]
    )
    assert satellite == respelt >= 0
    assert unknown == -1


def test_held_out_labels_leave_the_tag_counts(lexicon):
    inventory = lexicon.inventory
    (bank,) = inventory.sense_ids(["bank%1:17:01::"])
    lowered = inventory.without_counts_of(np.array([bank, bank]))
    assert lowered.senses["count"][bank].as_py() == inventory.senses["count"][bank].as_py() - 2
    assert np.flatnonzero(lowered.sense_priors != inventory.sense_priors).tolist() == [bank]


@pytest.mark.parametrize(
    ("pos", "lemma", "present", "absent"),
    [
        ("NOUN", "bos", ["boses"], ["boss"]),
        ("NOUN", "u", [], ["us"]),
        ("NOUN", "wa", [], ["was"]),
        ("NOUN", "city", ["cities"], []),
        ("NOUN", "point_of_view", ["points of view"], []),
        ("VERB", "hop", ["hops", "hopped", "hopping"], ["hoped", "hoping"]),
        ("VERB", "see", ["sees", "seeing"], ["seed"]),
        ("VERB", "take_place", ["took place", "takes place", "taking place"], []),
        ("ADJ", "happy", ["happier", "happiest"], []),
    ],
)
def test_inflections(pos, lemma, present, absent):
    inflector = Inflector(pos, [("took", "take"), ("seed", "seed")])
    forms = {" ".join(words) for words in inflector.inflections(lemma)}
    assert forms >= set(present)
    assert not forms & set(absent)
