"""Labelled text, as every corpus reader yields it. Offsets count code points."""

from collections import Counter
from dataclasses import dataclass, field

POS_NAMES = ("NOUN", "VERB", "ADJ", "ADV")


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
    senseless: list[tuple[int, int]] = field(default_factory=list)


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
