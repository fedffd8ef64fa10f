"""The words and phrases of a passage that could have a sense."""

from collections.abc import Collection

import numpy as np

from ray_wsd.core.ragged import offsets_of
from ray_wsd.lexicon.english import ACRONYMS, FUNCTION_WORDS, FUNCTION_WORDS_IN_CONTEXT
from ray_wsd.lexicon.forms import FormIndex
from ray_wsd.model.passage import Passage, Spans
from ray_wsd.text.characters import Shape
from ray_wsd.text.tokens import Gap


def find_candidates(passage: Passage, index: FormIndex) -> tuple[Spans, np.ndarray]:
    """Every word and phrase that has a reading, and its node. They may overlap."""
    form_ids, gaps = passage.tokens.form_ids, passage.tokens.gaps
    next_gaps = np.append(gaps, np.int8(Gap.PARAGRAPH))[1:]
    # A hyphen between two words is as good as a space.
    is_joint = _is_among(passage, {"-"}) & (gaps == Gap.NONE)
    is_joint &= (next_gaps == Gap.NONE) | (next_gaps == Gap.LINE)
    phrases = _phrases(passage, index, is_joint)

    # Unless the lexicon lists the pair, try it as one word: co-operate, or a line-end break.
    joints = np.flatnonzero(is_joint)
    joints = joints[~np.isin(joints - 1, phrases[0, phrases[1] == phrases[0] + 2])]
    pairs = zip(form_ids[joints - 1].tolist(), form_ids[joints + 1].tolist(), strict=True)
    joined = [passage.words[left] + passage.words[right] for left, right in pairs]
    nodes = np.array([index.word_nodes.get(w, -1) if w.isalpha() else -1 for w in joined], np.int64)
    is_function_word = np.array([word in FUNCTION_WORDS for word in joined], bool)
    rejoined = np.stack([joints - 1, joints + 1, nodes])
    rejoined = rejoined[:, index.has_readings(nodes) & ~is_function_word]

    is_word = _single_words(passage)
    broken = joints[is_function_word]  # be-cause
    is_word[broken - 1] = is_word[broken + 1] = False
    words = np.flatnonzero(is_word).astype(np.int32)
    singles = np.stack([words, words, passage.nodes[form_ids[words]]])
    found = np.concatenate([singles, phrases, rejoined], axis=1, dtype=np.int32)
    first, last, nodes = found[:, np.argsort(found[0], kind="stable")]
    return Spans(first, last), nodes


def _is_among(passage: Passage, words: Collection[str]) -> np.ndarray:
    """(tokens,)"""
    return np.array([word in words for word in passage.words], bool)[passage.tokens.form_ids]


def _single_words(passage: Passage) -> np.ndarray:
    """(tokens,) whether each could have a sense where it stands."""
    form_ids, offsets = passage.tokens.form_ids, passage.sentence_offsets
    is_word = passage.can_have_sense[form_ids]
    for words, place, neighbours in FUNCTION_WORDS_IN_CONTEXT:
        own = np.flatnonzero(_is_among(passage, words))
        # The neighbour must be in the same paragraph, and so in the same document.
        gaps = np.append(passage.tokens.gaps, np.int8(Gap.PARAGRAPH))[own + max(place, 0)]
        own = own[gaps != Gap.PARAGRAPH]
        is_word[own[_is_among(passage, neighbours)[own + place]]] = False
    # In a sentence of capitals, IT is a pronoun.
    acronyms = np.flatnonzero(is_word & _is_among(passage, {word.lower() for word in ACRONYMS}))
    is_small = np.array([not form.isupper() for form in passage.tokens.forms], bool)
    is_small &= passage.shapes < Shape.NUMBER
    has_small_letters = np.logical_or.reduceat(is_small[form_ids], offsets[:-1])
    is_word[acronyms] = has_small_letters[np.searchsorted(offsets, acronyms, side="right") - 1]
    return is_word


def _phrases(passage: Passage, index: FormIndex, is_joint: np.ndarray) -> np.ndarray:
    """(3, phrases): first, last, node."""
    form_ids = passage.tokens.form_ids
    opens_sentence = np.zeros(len(form_ids), bool)
    opens_sentence[passage.sentence_offsets[:-1]] = True
    kept = np.flatnonzero(~is_joint)
    phrases = index.find_phrases(passage.nodes[form_ids[kept]], opens_sentence[kept])
    phrases[:2] = first, last = kept[phrases[:2]]
    # A hyphen binds more tightly than a space: a 5-year-old boy is no "old boy".
    spaces = offsets_of(passage.tokens.gaps != Gap.NONE)
    is_torn = is_joint[first - 1] & (spaces[last + 1] > spaces[first + 1])
    return phrases[:, ~(is_torn & (passage.shapes[form_ids[first]] == Shape.LOWER))]
