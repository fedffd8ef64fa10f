"""Labelled text, as every corpus reader yields it. Offsets count code points."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

POS_NAMES = ("NOUN", "VERB", "ADJ", "ADV")

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Label:
    """A content word or multiword, and what its corpus knows about it."""

    start: int
    end: int
    pos: str
    # Any one of these is right. Empty if the corpus gives the part of speech alone.
    keys: tuple[str, ...] = ()
    # What a benchmark hands to the system under test.
    lemma: str | None = None
    id: str | None = None


@dataclass(frozen=True, slots=True)
class LabelledDocument:
    """Prose as a person would type it. Words in neither list give no evidence."""

    id: str
    text: str
    labels: list[Label]
    # Spans known to have no sense: function words, auxiliaries, names that the inventory lacks.
    senseless: list[Span] = field(default_factory=list)
    # The keys of labels that were left out, since nothing tells their part of speech.
    unknown_keys: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Corpus:
    name: str
    documents: list[LabelledDocument]
    # Labels that the reader had to leave out, by reason.
    unusable: Counter[str] = field(default_factory=Counter)
    # False where each sense gets its turn however rare it is, as in a dictionary's examples.
    natural_frequencies: bool = True
    # True where WordNet's tag counts already include these labels.
    in_tag_counts: bool = False
    # The name of the inventory that the corpus says it was made with, if it says.
    inventory: str | None = None


# Reads one file, and counts the labels that it leaves out. It can be pickled.
Part = Callable[[Counter[str]], Iterable[LabelledDocument]]


@dataclass(slots=True)
class CorpusStream:
    """A corpus that is read anew, a document at a time, whenever it is iterated over."""

    name: str
    parts: Sequence[Part]
    natural_frequencies: bool = True
    in_tag_counts: bool = False
    inventory: str | None = None
    # Of the latest pass, so far.
    unusable: Counter[str] = field(default_factory=Counter, init=False)

    def __iter__(self) -> Iterator[LabelledDocument]:
        self.unusable = Counter()
        for part in self.parts:
            yield from part(self.unusable)

    def pieces(self) -> list[CorpusStream]:
        """A stream for each file, so that several processes can share the reading."""
        return [replace(self, parts=[part]) for part in self.parts]

    def batches(self, characters: int) -> Iterator[Corpus]:
        """Whole documents, about this much text at a time. The `unusable` counts add up."""
        documents: list[LabelledDocument] = []
        size = 0
        reported: Counter[str] = Counter()
        for document in self:
            if size >= characters:
                yield self._corpus(documents, self.unusable - reported)
                documents, size, reported = [], 0, self.unusable.copy()
            documents.append(document)
            size += len(document.text)
        yield self._corpus(documents, self.unusable - reported)

    def read(self) -> Corpus:
        documents = list(self)
        return self._corpus(documents, self.unusable)

    def _corpus(self, documents: list[LabelledDocument], unusable: Counter[str]) -> Corpus:
        traits = self.natural_frequencies, self.in_tag_counts, self.inventory
        return Corpus(self.name, documents, unusable, *traits)
