"""English words that have a sense elsewhere, and that their neighbours show to have none here."""

from collections.abc import Collection

import numpy as np

from ray_wsd.lexicon import english
from ray_wsd.lexicon.forms import FormIndex, reading_kind
from ray_wsd.model.passage import Passage
from ray_wsd.text.characters import Shape
from ray_wsd.text.tokens import Gap

_PLAIN_VERB = reading_kind(1, inflected=False, is_name=False, joint=0)


def function_words(passage: Passage) -> np.ndarray:
    """(tokens,)"""
    form_ids, offsets = passage.tokens.form_ids, passage.sentence_offsets
    found = np.zeros(len(form_ids), bool)
    for words, place, neighbours in english.FUNCTION_WORDS_IN_CONTEXT:
        own = np.flatnonzero(passage.is_among(words))
        found[own[_has_neighbour(passage, own, place, neighbours)]] = True
    own = np.flatnonzero(passage.is_among(english.CONTRACTIONS_OR_NOUNS))
    is_content = _has_neighbour(passage, own, -1, english.BEFORE_NOUNS)
    found[own[~(is_content | _has_neighbour(passage, own, +1, {"to"}))]] = True
    # In a sentence of capitals, IT is a pronoun.
    acronyms = np.flatnonzero(passage.is_among({word.lower() for word in english.ACRONYMS}))
    is_small = np.array([not form.isupper() for form in passage.tokens.forms], bool)
    is_small &= passage.shapes < Shape.NUMBER
    has_small_letters = np.logical_or.reduceat(is_small[form_ids], offsets[:-1])
    found[acronyms] = ~has_small_letters[np.searchsorted(offsets, acronyms, side="right") - 1]
    return found


def auxiliaries(passage: Passage, index: FormIndex) -> np.ndarray:
    """(tokens,) "going" in "going to rain", and "used" in "I used to sing". Nor is it a phrase."""
    found = np.zeros(len(passage.tokens), bool)
    going = _before_infinitive(passage, index, "going")
    is_place = _has_neighbour(passage, going, +2, english.DESTINATIONS)
    found[going[~is_place & ~_has_neighbour(passage, going, -1, english.BEFORE_GERUNDS)]] = True
    # After a noun there is no telling: "the man used to cut it", "the knife used to cut it".
    used = _before_infinitive(passage, index, "used")
    is_habit = _has_neighbour(passage, used, -1, english.BEFORE_HABITS)
    found[used[is_habit | _has_neighbour(passage, used, +2, {"be", "have"})]] = True
    return found


def _before_infinitive(passage: Passage, index: FormIndex, word: str) -> np.ndarray:
    own = np.flatnonzero(passage.is_among({word})[:-2])
    own = own[_has_neighbour(passage, own, +1, {"to"})]
    forms = passage.tokens.form_ids[own + 2]
    is_plausible = (passage.shapes[forms] != Shape.TITLE) & passage.can_have_sense[forms]
    own, forms = own[is_plausible], forms[is_plausible]
    readings = index.node_readings.take(passage.nodes[forms])
    return own[readings.owners[index.reading_kinds[readings.values] == _PLAIN_VERB]]


def _has_neighbour(
    passage: Passage, tokens: np.ndarray, place: int, words: Collection[str]
) -> np.ndarray:
    """For each of the tokens, whether one of the words is `place` on from it, in its paragraph."""
    others = (tokens + place).clip(0, len(passage.tokens) - 1)
    is_near = others == tokens + place
    is_near &= passage.tokens.gaps[np.maximum(tokens, others)] != Gap.PARAGRAPH
    forms = passage.tokens.form_ids[others].tolist()
    return is_near & np.array([passage.words[form] in words for form in forms], bool)
