"""Texts made ready for a network: tokens, windows, and what is known of each form."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ray_wsd.core.ragged import Ragged
from ray_wsd.lexicon.english import ACRONYMS, FUNCTION_WORDS
from ray_wsd.lexicon.forms import FormIndex
from ray_wsd.model.analyses import FormLimits
from ray_wsd.model.config import Architecture
from ray_wsd.text.characters import Shape, shape_of
from ray_wsd.text.languages import ENGLISH, JAPANESE
from ray_wsd.text.segmentation import segment, words_of
from ray_wsd.text.tokens import Tokens
from ray_wsd.text.windows import Windows, plan_windows


@dataclass(frozen=True)
class Spans:
    """Runs of tokens, in order of their first token."""

    first: np.ndarray  # (spans,)
    last: np.ndarray  # (spans,)

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, rows: np.ndarray | slice) -> Spans:
        return Spans(self.first[rows], self.last[rows])


@dataclass(frozen=True)
class Passage:
    tokens: Tokens
    sentence_offsets: np.ndarray
    windows: Windows
    # One item for each of tokens.forms:
    words: list[str]  # normalised
    shapes: np.ndarray
    nodes: np.ndarray  # in the form index, or -1
    can_have_sense: np.ndarray  # to judge by the word alone
    limits: FormLimits | None  # where the tokens come with lemmas or tags

    @classmethod
    def of(
        cls,
        texts: Sequence[str],
        index: FormIndex,
        architecture: Architecture,
        given: Sequence[str | None] | None = None,
    ) -> Passage:
        """Texts are cut in the index's language, unless `given` has their tokens: see `segment`."""
        tokens, sentences = segment(texts, index.language, given)
        windows = plan_windows(
            tokens,
            sentences,
            pack_tokens=architecture.pack_tokens,
            context_windows=architecture.context_windows,
        )
        words = words_of(tokens, index.language)
        shapes = np.fromiter(map(shape_of, tokens.forms), np.int64, len(words))
        limits = FormLimits.of(tokens.forms, tokens.analyses, index) if tokens.analyses else None
        if limits and index.language == JAPANESE:
            nodes = limits.nodes
        else:
            word_nodes = index.word_nodes
            nodes = np.array([word_nodes.get(word, -1) for word in words], np.int32)
        is_excluded = _never_have_a_sense(tokens.forms, words, shapes, index)
        if limits:
            limits = replace(limits, nodes=np.where(is_excluded, -1, limits.nodes))
        can_have_sense = index.has_readings(nodes) & ~is_excluded
        return cls(tokens, sentences, windows, words, shapes, nodes, can_have_sense, limits)

    @cached_property
    def content_forms(self) -> Ragged:
        """For each window, the forms in its core that could have a sense."""
        places = np.flatnonzero(self.can_have_sense[self.tokens.form_ids])
        offsets = np.searchsorted(places, self.windows.core_offsets)
        return Ragged(self.tokens.form_ids[places], offsets)

    def is_among(self, words: Collection[str]) -> np.ndarray:
        """(tokens,)"""
        is_listed = np.fromiter(map(words.__contains__, self.words), bool, len(self.words))
        return is_listed[self.tokens.form_ids]

    def places_in_batch(
        self, spans: Spans, windows: np.ndarray, span_rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The columns of each span's ends, where span i is in `windows[span_rows[i]]`."""
        own = windows[span_rows]
        starts, lengths = self.windows.starts[own], self.windows.lengths[own]
        return spans.first - starts, np.minimum(spans.last - starts, lengths - 1)

    def spans_by_window(self, spans: Spans) -> Ragged:
        return Ragged(
            np.arange(len(spans), dtype=np.int32),
            np.searchsorted(spans.first, self.windows.core_offsets),
        )


def _never_have_a_sense(
    forms: list[str], words: list[str], shapes: np.ndarray, index: FormIndex
) -> np.ndarray:
    """(forms,)"""
    if index.language != ENGLISH:
        return np.zeros(len(forms), bool)
    shortest = 2 if index.is_wordnet else 1
    is_function_word = [
        len(word) < shortest or (word in FUNCTION_WORDS and form not in ACRONYMS)
        for word, form in zip(words, forms, strict=True)
    ]
    return np.array(is_function_word, bool) | (index.is_wordnet & (shapes >= Shape.NUMBER))
