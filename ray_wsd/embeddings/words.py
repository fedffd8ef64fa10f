"""What counts as a word, and which words are an occurrence's context."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ray_wsd.core.errors import InputError
from ray_wsd.core.ragged import owners_of
from ray_wsd.corpora.function_words import is_function_word
from ray_wsd.text.characters import normaliser
from ray_wsd.text.languages import ENGLISH, JAPANESE
from ray_wsd.text.segmentation import Segments, words_of
from ray_wsd.text.tokens import Gap, Tokens

SENSE_ENTRY = re.compile(r"(.+)#([1-9]\d*)")

_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_LETTER = re.compile(r"[^\W\d_]")
_NEGATIONS = frozenset({"not", "n't", "can't", "won't"})
# Particles, auxiliaries and light words. Sudachi spells some of them with kanji.
_JAPANESE_FUNCTION_WORD = re.compile(
    "[ぁ-ん]{1,2}|られる|させる|為る|有る|居る|成る|無い|[此其]の|[此其]れ"
)
_UNCUT_JAPANESE = re.compile("(?=.*[ぁ-ん])[ぁ-んァ-ー一-鿿]{10}")
# A longer "sentence" that runs over several lines is a list of unpunctuated sentences.
_LONGEST_WRAPPED_SENTENCE = 100


def as_word(spelling: str, language: str) -> str:
    """As a vector file holds it. There, a space would end the word."""
    return "_".join(normaliser(language)(spelling).split())


def is_word(word: str) -> bool:
    """Not punctuation, and not to be mistaken for the name of a sense."""
    return bool(_LETTER_OR_DIGIT.search(word)) and not SENSE_ENTRY.fullmatch(word)


def is_content_word(word: str, language: str) -> bool:
    if language == ENGLISH and (is_function_word(word) or word in _NEGATIONS):
        return False
    return bool(_LETTER.search(word)) and not _JAPANESE_FUNCTION_WORD.fullmatch(word)


@dataclass(frozen=True)
class Text:
    """Several documents as words in sentences."""

    tokens: Tokens
    words: list[str]  # beside tokens.forms
    sentences: np.ndarray  # (tokens,) the number of each one's sentence

    @classmethod
    def of(cls, segments: Segments, language: str) -> Text:
        tokens, lengths = segments.tokens, np.diff(segments.sentence_offsets)
        if language != JAPANESE:
            _refuse_uncut_japanese(tokens.forms)
        sentences = owners_of(lengths)
        is_cut = (tokens.gaps == Gap.LINE) & (lengths > _LONGEST_WRAPPED_SENTENCE)[sentences]
        words = ["_".join(word.split()) for word in words_of(tokens, language)]
        return cls(tokens, words, sentences + np.cumsum(is_cut))

    def rows(self, row_of: Mapping[str, int]) -> np.ndarray:
        """(tokens,) each one's row in a table of words, or -1."""
        rows = np.array([row_of.get(word, -1) for word in self.words], np.int32)
        return rows[self.tokens.form_ids]

    def sentence_span(self, first: int, last: int, margin: int) -> tuple[int, int]:
        """The characters of the sentence around these tokens, up to `margin` tokens either side."""
        start = max(first - margin, int(np.searchsorted(self.sentences, self.sentences[first])))
        stop = np.searchsorted(self.sentences, self.sentences[last], side="right")
        end = min(last + margin, int(stop) - 1)
        return int(self.tokens.starts[start]), int(self.tokens.ends[end])


def context_rows(
    rows: np.ndarray, sentences: np.ndarray, first: np.ndarray, last: np.ndarray, window: int
) -> np.ndarray:
    """(spans, 2 * window): the nearest words on each side in the span's sentence, padded with -1.

    `rows` and `sentences` have a value for each token. A row of -1 is no context word.
    """
    usable = np.flatnonzero(rows >= 0)
    own_rows = np.pad(rows[usable], window, constant_values=-1)
    own_sentences = np.pad(sentences[usable], window, constant_values=-1)
    steps = np.arange(window)
    before = np.searchsorted(usable, first)[:, None] + steps
    after = np.searchsorted(usable, last, side="right")[:, None] + window + steps
    places = np.hstack([before, after])
    return np.where(own_sentences[places] == sentences[first, None], own_rows[places], -1)


def _refuse_uncut_japanese(forms: list[str]) -> None:
    uncut = [form for form in forms if not form.isascii() and _UNCUT_JAPANESE.match(form)]
    if sum(map(len, uncut)) > sum(map(len, forms)) / 3:
        raise InputError(
            f"The text is Japanese without spaces between its words ({uncut[0][:20]}). "
            "Give --language ja."
        )
