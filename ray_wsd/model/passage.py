"""Texts made ready for a network: tokens, windows, and the spans that could have a sense."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ray_wsd.core.ragged import Ragged
from ray_wsd.lexicon.english import ACRONYMS, FUNCTION_WORDS
from ray_wsd.lexicon.forms import FormIndex
from ray_wsd.model.config import Architecture
from ray_wsd.text.characters import Shape, normalise, shape_of
from ray_wsd.text.sentences import sentence_offsets
from ray_wsd.text.tokens import Gap, Tokens, tokenise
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
    can_have_sense: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[str], index: FormIndex, architecture: Architecture) -> Passage:
        tokens = tokenise(texts)
        sentences = sentence_offsets(tokens)
        windows = plan_windows(
            tokens,
            sentences,
            pack_tokens=architecture.pack_tokens,
            context_windows=architecture.context_windows,
        )
        words = list(map(normalise, tokens.forms))
        shapes = np.fromiter(map(shape_of, tokens.forms), np.int64, len(words))
        word_nodes = index.word_nodes
        nodes = np.array([word_nodes.get(word, -1) for word in words], np.int32)
        is_function_word = [
            word in FUNCTION_WORDS and form not in ACRONYMS
            for word, form in zip(words, tokens.forms, strict=True)
        ]
        can_have_sense = (
            index.has_readings(nodes) & ~np.array(is_function_word, bool) & (shapes < Shape.NUMBER)
        )
        return cls(tokens, sentences, windows, words, shapes, nodes, can_have_sense)

    @cached_property
    def content_forms(self) -> Ragged:
        """For each window, the forms in its core that could have a sense."""
        places = np.flatnonzero(self.can_have_sense[self.tokens.form_ids])
        offsets = np.searchsorted(places, self.windows.core_offsets)
        return Ragged(self.tokens.form_ids[places], offsets)

    def candidates(self, index: FormIndex) -> tuple[Spans, np.ndarray]:
        """Every word and phrase that has a reading, and its node. They may overlap."""
        form_ids = self.tokens.form_ids
        words = np.flatnonzero(self.can_have_sense[form_ids])
        found = np.concatenate(
            [np.stack([words, words, self.nodes[form_ids[words]]]), self._phrases(index)],
            axis=1,
            dtype=np.int32,
        )
        first, last, nodes = found[:, np.argsort(found[0], kind="stable")]
        return Spans(first, last), nodes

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

    def _phrases(self, index: FormIndex) -> np.ndarray:
        """(3, phrases): first, last, node. A hyphen between two words is as good as a space."""
        form_ids, gaps = self.tokens.form_ids, self.tokens.gaps
        is_joint = np.array([word == "-" for word in self.words], bool)[form_ids]
        next_gaps = np.append(gaps[1:], Gap.PARAGRAPH)[: len(gaps)]
        is_joint &= (gaps == Gap.NONE) & np.isin(next_gaps, (Gap.NONE, Gap.LINE))
        opens_sentence = np.zeros(len(gaps), bool)
        opens_sentence[self.sentence_offsets[:-1]] = True
        kept = np.flatnonzero(~is_joint)
        phrases = index.find_phrases(self.nodes[form_ids[kept]], opens_sentence[kept])
        phrases[:2] = kept[phrases[:2]]

        # Unless the lexicon lists the pair, try it as one word: co-operate, or a line-end break.
        joints = np.flatnonzero(is_joint)
        joints = joints[~np.isin(joints - 1, phrases[0, phrases[1] == phrases[0] + 2])]
        pairs = zip(form_ids[joints - 1].tolist(), form_ids[joints + 1].tolist(), strict=True)
        joined = (self.words[left] + self.words[right] for left, right in pairs)
        nodes = np.array(
            [index.word_nodes.get(word, -1) if word.isalpha() else -1 for word in joined], np.int64
        )
        rejoined = np.stack([joints - 1, joints + 1, nodes])[:, index.has_readings(nodes)]
        return np.concatenate([phrases, rejoined], axis=1)
