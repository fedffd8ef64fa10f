"""The words and phrases of a passage that could have a sense."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ray_wsd.core.ragged import offsets_of
from ray_wsd.lexicon.english import FUNCTION_WORDS
from ray_wsd.lexicon.forms import FormIndex, pos_of
from ray_wsd.model.analyses import OPEN
from ray_wsd.model.compounds import find_compounds
from ray_wsd.model.function_words import auxiliaries, function_words
from ray_wsd.model.passage import Passage, Spans
from ray_wsd.text.characters import Shape
from ray_wsd.text.languages import ENGLISH, UNSPACED
from ray_wsd.text.tokens import Gap

if TYPE_CHECKING:
    from ray_wsd.model.decisions import ReadingOptions


def find_candidates(passage: Passage, index: FormIndex) -> tuple[Spans, np.ndarray]:
    """Every word and phrase that has a reading, and its node. They may overlap."""
    form_ids, limits = passage.tokens.form_ids, passage.limits
    form_nodes = limits.nodes if limits else np.where(passage.can_have_sense, passage.nodes, -1)
    is_word = (form_nodes >= 0)[form_ids]
    if index.language in UNSPACED:
        longer = find_compounds(passage, index)
    else:
        longer, broken = _phrases_and_joined_words(passage, index)
        is_word[broken] = False
    if index.language == ENGLISH:
        is_auxiliary = auxiliaries(passage, index)
        is_word &= ~(is_auxiliary | function_words(passage))
        longer = longer[:, ~is_auxiliary[longer[0]]]
    words = np.flatnonzero(is_word).astype(np.int32)
    singles = np.stack([words, words, form_nodes[form_ids[words]]])
    found = np.concatenate([singles, longer], axis=1, dtype=np.int32)
    first, last, nodes = found[:, np.argsort(found[0], kind="stable")]
    return Spans(first, last), nodes


def ruled_out(passage: Passage, spans: Spans, options: ReadingOptions) -> np.ndarray:
    """The places among the options that a single word's given lemma or tag contradicts."""
    if (limits := passage.limits) is None:
        return np.zeros(0, np.int64)
    owners = options.entries.owners
    forms = passage.tokens.form_ids[spans.first][owners]  # (options,)
    entries, pos = limits.entries[forms], limits.pos[forms]
    is_wrong = (entries != OPEN) & (entries != options.entries.values)
    is_wrong |= (pos != OPEN) & (pos != pos_of(options.kinds))
    refusals = options.entries.offsets[:-1]
    is_wrong[refusals] = limits.has_sense[forms[refusals]]
    return np.flatnonzero(is_wrong & (spans.first == spans.last)[owners])


def _phrases_and_joined_words(passage: Passage, index: FormIndex) -> tuple[np.ndarray, np.ndarray]:
    """(3, spans): first, last, node. Also the tokens that are only pieces of a function word."""
    form_ids, gaps = passage.tokens.form_ids, passage.tokens.gaps
    next_gaps = np.append(gaps, np.int8(Gap.PARAGRAPH))[1:]
    # A hyphen between two words is as good as a space.
    is_joint = passage.is_among({"-"}) & (gaps == Gap.NONE)
    is_joint &= (next_gaps == Gap.NONE) | (next_gaps == Gap.LINE)
    phrases = _phrases(passage, index, passage.nodes, is_joint)
    if passage.limits and index.language != ENGLISH:  # English phrases are listed inflected.
        of_lemmas = _phrases(passage, index, passage.limits.lemma_nodes, is_joint)
        phrases = np.hstack([phrases, of_lemmas])
        phrases = phrases[:, np.unique(phrases[:2], axis=1, return_index=True)[1]]

    # Unless the lexicon lists the pair, try it as one word: co-operate, or a line-end break.
    joints = np.flatnonzero(is_joint)
    joints = joints[~np.isin(joints - 1, phrases[0, phrases[1] == phrases[0] + 2])]
    pairs = zip(form_ids[joints - 1].tolist(), form_ids[joints + 1].tolist(), strict=True)
    joined = [passage.words[left] + passage.words[right] for left, right in pairs]
    nodes = np.array([index.word_nodes.get(w, -1) if w.isalpha() else -1 for w in joined], np.int64)
    is_function_word = np.array([word in FUNCTION_WORDS for word in joined], bool)
    is_function_word &= index.language == ENGLISH
    rejoined = np.stack([joints - 1, joints + 1, nodes])
    rejoined = rejoined[:, index.has_readings(nodes) & ~is_function_word]
    broken = joints[is_function_word]  # be-cause
    return np.hstack([phrases, rejoined]), np.concatenate([broken - 1, broken + 1])


def _phrases(
    passage: Passage, index: FormIndex, form_nodes: np.ndarray, is_joint: np.ndarray
) -> np.ndarray:
    """(3, phrases): first, last, node."""
    form_ids = passage.tokens.form_ids
    opens_sentence = np.zeros(len(form_ids), bool)
    opens_sentence[passage.sentence_offsets[:-1]] = True
    kept = np.flatnonzero(~is_joint)
    word_nodes = np.where(form_nodes < len(index.words), form_nodes, -1)
    phrases = index.find_phrases(word_nodes[form_ids[kept]], opens_sentence[kept])
    phrases[:2] = first, last = kept[phrases[:2]]
    # A hyphen binds more tightly than a space: a 5-year-old boy is no "old boy".
    spaces = offsets_of(passage.tokens.gaps != Gap.NONE)
    is_torn = is_joint[first - 1] & (spaces[last + 1] > spaces[first + 1])
    return phrases[:, ~(is_torn & (passage.shapes[form_ids[first]] == Shape.LOWER))]
