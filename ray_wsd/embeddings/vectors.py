"""Word vectors, the context vectors made from them, and the senses of words."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ray_wsd.core.errors import InputError
from ray_wsd.corpora.vectors import read_vectors
from ray_wsd.embeddings.words import as_word, is_content_word, is_word

_WORDS_TO_SUGGEST = 20_000


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scaled to length 1 along the last axis. Zero stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def context_vectors(table: np.ndarray, origin: np.ndarray, contexts: np.ndarray) -> np.ndarray:
    """(..., width): the direction from `origin` to the mean of each context's words.

    `contexts` is (..., places) rows of `table`, or -1. An empty context gives zero.
    """
    total = np.zeros((*contexts.shape[:-1], table.shape[1]), np.float32)
    for rows in np.moveaxis(contexts, -1, 0):
        total[rows >= 0] += table[rows[rows >= 0]] - origin
    return unit(total)


@dataclass(frozen=True)
class WordVectors:
    words: list[str]
    table: np.ndarray  # (words, width) float32
    language: str

    @classmethod
    def read(cls, path: str, language: str, needed: Container[str], first: int = 0) -> WordVectors:
        """The `needed` words and the file's `first` ones. In a cased file, bank wins over Bank."""

        def keep(rank: int, spelling: str) -> bool:
            word = as_word(spelling, language)
            return (rank < first or word in needed) and is_word(word)

        spellings, table = read_vectors(path, keep)
        rows: dict[str, int] = {}
        for row, spelling in enumerate(spellings):
            word = as_word(spelling, language)
            if word == spelling or word not in rows:
                rows[word] = row
        return cls(list(rows), table[list(rows.values())], language)

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def content_row_of(self) -> dict[str, int]:
        """The words that contexts are made of."""
        pairs = self.row_of.items()
        return {word: row for word, row in pairs if is_content_word(word, self.language)}

    def find(self, typed: str) -> str:
        """The word that a user means."""
        word = as_word(typed, self.language)
        if word not in self.row_of:
            like = get_close_matches(word, self.words[:_WORDS_TO_SUGGEST], cutoff=0.8)
            raise InputError(
                f"There is no vector for {typed!r}: the embeddings were made without it, or it "
                "was rarer than --min-count." + f" They do have {', '.join(like)}." * bool(like)
            )
        return word


class Senses(NamedTuple):
    """One word's senses, the most frequent first."""

    vectors: np.ndarray  # (senses, width)
    counts: np.ndarray  # (senses,) occurrences
    # An occurrence has the sense whose centre is nearest to its context. In decomposition, the
    # sense vectors themselves serve.
    centres: np.ndarray  # (senses, width)
    keys: tuple[str, ...] = ()  # the labels, where the senses came from labels

    @property
    def shares(self) -> np.ndarray:
        return self.counts / self.counts.sum()

    def cosines(self, contexts: np.ndarray) -> np.ndarray:
        """(contexts, senses). Rounded, so that the more frequent of two parallel senses wins."""
        return (contexts @ unit(self.centres.astype(np.float64)).T).round(6)

    def choose(self, contexts: np.ndarray) -> np.ndarray:
        return self.cosines(contexts).argmax(axis=1)


class Neighbor(NamedTuple):
    word: str
    cosine: float


@dataclass(frozen=True)
class SenseEmbeddings:
    method: str
    vectors: WordVectors
    senses: dict[str, Senses]
    window: int
    # Contexts are measured from here: the average content word, or zero in decomposition.
    origin: np.ndarray  # (width,)
    # How they were made, for the record.
    settings: dict[str, object] = field(default_factory=dict)

    def neighbors(self, word: str, count: int) -> list[list[Neighbor]]:
        """The words nearest to the word's own vector, and then to each of its senses."""
        table, row = self.vectors.table, self.vectors.row_of[word]
        queries = table[[row]]
        if word in self.senses:
            queries = np.vstack([queries, self.senses[word].vectors])
        lengths = np.maximum(np.sqrt(np.einsum("ij,ij->i", table, table)), 1e-12)
        found = []
        for cosines in unit(queries) @ table.T / lengths:
            best = [at for at in np.argsort(-cosines, kind="stable")[: count + 1] if at != row]
            words = self.vectors.words
            found.append([Neighbor(words[at], float(cosines[at])) for at in best[:count]])
        return found
