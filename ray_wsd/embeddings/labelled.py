"""The labelled words of any corpus, and their contexts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ray_wsd.core.records import Label, LabelledDocument
from ray_wsd.core.storage import redact
from ray_wsd.corpora.catalogue import stream_corpus
from ray_wsd.corpora.senseval import is_lexical_sample, read_lexical_sample
from ray_wsd.embeddings.collection import BATCH_CHARACTERS
from ray_wsd.embeddings.vectors import WordVectors, context_vectors
from ray_wsd.embeddings.words import Text, as_word, context_rows
from ray_wsd.text.segmentation import segment


class LabelledCorpora:
    """The documents of several corpora, streamed afresh on each pass."""

    def __init__(self, names: Sequence[str], note: Callable[[str], None] = print) -> None:
        """`note` hears once of the labels that cannot be used."""
        self._names, self._note = names, note
        self._read: set[str] = set()

    def __iter__(self) -> Iterator[LabelledDocument]:
        for name in self._names:
            if is_lexical_sample(name):
                sample = read_lexical_sample(name)
                left_out = sample.unusable
                yield from sample.documents
            else:
                stream = stream_corpus(name, needs_pos=False)
                yield from stream
                left_out = stream.unusable
            if name not in self._read:
                self._read.add(name)
                for reason, count in left_out.items():
                    self._note(f"Left out of {redact(name)}: {count:,} × {reason}.")


class Occurrence(NamedTuple):
    word: str  # the lemma
    label: Label
    document: LabelledDocument


def occurrences_in(document: LabelledDocument, language: str) -> Iterator[Occurrence]:
    for label in document.labels:
        if label.keys:
            lemma = label.lemma or document.text[label.start : label.end]
            yield Occurrence(as_word(lemma, language), label, document)


@dataclass(frozen=True)
class LabelledText:
    text: Text
    occurrences: list[Occurrence]
    first: np.ndarray  # (occurrences,) tokens
    last: np.ndarray

    @classmethod
    def of(cls, documents: Sequence[LabelledDocument], language: str) -> LabelledText:
        text = Text.of(segment([document.text for document in documents], language), language)
        found = [
            (number, each)
            for number, document in enumerate(documents)
            for each in occurrences_in(document, language)
            if document.text[each.label.start : each.label.end].strip()
        ]
        spans = [(number, each.label.start, each.label.end) for number, each in found]
        first, last = text.tokens.covering(*np.array(spans, np.int64).reshape(-1, 3).T)
        return cls(text, [each for _, each in found], first, last)

    @property
    def keys(self) -> list[tuple[str, ...]]:
        return [each.label.keys for each in self.occurrences]

    def contexts(self, vectors: WordVectors, window: int, origin: np.ndarray) -> np.ndarray:
        """(occurrences, width)"""
        rows = self.text.rows(vectors.content_row_of)
        around = context_rows(rows, self.text.sentences, self.first, self.last, window)
        return context_vectors(vectors.table, origin, around)


def labelled_batches(
    documents: Iterable[LabelledDocument], language: str
) -> Iterator[LabelledText]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document.text)
        if size >= BATCH_CHARACTERS:
            yield LabelledText.of(batch, language)
            batch, size = [], 0
    if batch:
        yield LabelledText.of(batch, language)
