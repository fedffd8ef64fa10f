"""Supervised decomposition: a word's vector, split into sense vectors that add up to it."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from ray_wsd.bulk.executor import Monitor
from ray_wsd.core.errors import InputError
from ray_wsd.core.records import LabelledDocument
from ray_wsd.core.storage import redact
from ray_wsd.embeddings.labelled import labelled_batches
from ray_wsd.embeddings.options import DECOMPOSE, DecomposeOptions
from ray_wsd.embeddings.vectors import SenseEmbeddings, Senses, WordVectors
from ray_wsd.embeddings.words import as_word

# Vector files put their frequent words first. These are kept to serve as neighbours.
_FIRST_WORDS_KEPT = 50_000


class SenseContexts:
    """Running totals of one word's context vectors."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = defaultdict(int)
        self._sums: dict[str, np.ndarray] = {}
        self._squares: np.ndarray | float = 0.0

    def add(self, key: str, context: np.ndarray) -> None:
        context = context.astype(np.float64)
        self._counts[key] += 1
        self._sums[key] = self._sums.get(key, 0) + context
        self._squares = self._squares + context**2

    def split(self, vector: np.ndarray, margin: float) -> Senses:
        """A dimension goes whole to a sense that leads every other by `margin` standard errors.

        To lead is to have a mean context that lies further out on the side of the word's own
        value, since only then does the dimension raise that sense's cosine. Any other dimension is
        shared in proportion to the counts.
        """
        keys = sorted(self._counts, key=lambda key: (-self._counts[key], key))
        counts = np.array([self._counts[key] for key in keys])
        means = np.stack([self._sums[key] for key in keys]) / counts[:, None]  # (senses, width)
        parts = np.outer(counts / counts.sum(), np.ones(len(vector)))
        if 1 < len(keys) < counts.sum():
            within = np.maximum(self._squares - counts @ means**2, 0) / (counts.sum() - len(keys))
            reach = means * np.sign(vector)
            leaders = reach.argmax(axis=0)  # (width,)
            errors = np.sqrt(within * (1 / counts[:, None] + 1 / counts[leaders]))
            is_behind = reach.max(axis=0) - reach > margin * errors
            is_owned = is_behind.sum(axis=0) == len(keys) - 1
            parts[:, is_owned] = ~is_behind[:, is_owned]
        vectors = (parts * vector).astype(np.float32)
        return Senses(vectors, counts, vectors, tuple(keys))


def decompose(
    documents: Iterable[LabelledDocument],
    options: DecomposeOptions,
    language: str,
    monitor: Monitor,
) -> SenseEmbeddings:
    """`documents` is read twice: for the words that need vectors, and then for the contexts."""
    listed = {as_word(word, language) for word in options.words}
    lemmas: set[str] = set()
    context_words: set[str] = set()
    for batch in labelled_batches(documents, language):
        lemmas.update(each.word for each in batch.occurrences)
        context_words.update(batch.text.words)
    if not lemmas:
        raise InputError("The corpus has no word with a sense label, so nothing to decompose.")
    _refuse(listed - lemmas, "The corpus has no sense label for")
    lemmas = listed or lemmas

    vectors = WordVectors.read(options.vectors, language, lemmas | context_words, _FIRST_WORDS_KEPT)
    shown, width = redact(options.vectors), vectors.table.shape[1]
    if options.dimensions not in (None, width):
        raise InputError(
            f"{shown} has {width} dimensions, not {options.dimensions}. Leave out --dimensions."
        )
    missing = lemmas - vectors.row_of.keys()
    if listed or missing == lemmas:
        _refuse(missing, f"{shown} has no vector for")
    if missing:
        monitor.note(
            f"{len(missing):,} of {len(lemmas):,} labelled words have no vector, and get no "
            f"senses: {_some(missing)}."
        )

    lemmas, origin = lemmas - missing, np.zeros(width, np.float32)
    totals: dict[str, SenseContexts] = defaultdict(SenseContexts)
    for batch in labelled_batches(documents, language):
        contexts = batch.contexts(vectors, options.window, origin)
        for (word, label, _), context in zip(batch.occurrences, contexts, strict=True):
            if word in lemmas:
                totals[word].add(label.keys[0], context)
    senses = {
        word: own.split(vectors.table[vectors.row_of[word]], options.margin)
        for word, own in totals.items()
    }
    settings = {"vectors": shown, "margin": options.margin}
    return SenseEmbeddings(DECOMPOSE, vectors, senses, options.window, origin, settings)


def _some(words: set[str]) -> str:
    return ", ".join(map(repr, sorted(words)[:5])) + " and others" * (len(words) > 5)


def _refuse(words: set[str], fault: str) -> None:
    if words:
        raise InputError(f"{fault} {_some(words)}.")
