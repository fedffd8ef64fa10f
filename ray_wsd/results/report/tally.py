"""The first pass over a run: its counts, which grow with the inventory and not with the text."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ray_wsd.results.rows import Rows
from ray_wsd.results.run import RowGroup

BINS = 20
_ERRORS_SHOWN = 25
# In float32, as confidences are stored, so that a bin agrees with --min-confidence.
_INNER_EDGES = (np.arange(1, BINS) / BINS).astype(np.float32)
_SENSE_FIELDS = ("sense_key", "lemma", "pos", "synset", "supersense")


class Sense(NamedTuple):
    key: str
    lemma: str
    pos: str
    synset: str
    supersense: str
    uses: int
    confidence_sum: float
    is_ambiguous: bool  # its lemma has other senses, whether or not the run uses them


@dataclass
class Word:
    """A lemma with a part of speech."""

    lemma: str
    pos: str
    senses: list[Sense]  # the most frequent first

    @property
    def uses(self) -> int:
        return sum(sense.uses for sense in self.senses)


class Tally:
    def __init__(self) -> None:
        self.records = self.tagged_records = self.errors = self.tokens = self.tags = 0
        self.first_errors: list[dict[str, Any]] = []
        self.histograms: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(BINS, np.int64))
        self.confidence_sums = np.zeros(BINS)
        self.source_folder: str | None = None  # what every input's name starts with, to a slash
        self._numbers: dict[str, int] = {}
        self._labels: list[tuple[str, ...]] = []
        self._sums = np.zeros((3, 0))  # for each sense: uses, confidence, uses with a choice

    def add(self, row_group: RowGroup) -> None:
        rows = row_group.read(
            ["source", "error", "tokens.list.element.end"],
            fields=[*_SENSE_FIELDS, "confidence", "method"],
        )
        self.records += len(rows)
        self.tagged_records += int(np.count_nonzero(rows.lengths("senses")))
        self.tokens += int(rows.lengths("tokens").sum())
        self.tags += len(rows.spans)
        for source in rows.table["source"].unique().to_pylist():
            folder = source if self.source_folder is None else self.source_folder
            while folder and not (folder.endswith("/") and source.startswith(folder)):
                folder = folder[:-1]
            self.source_folder = folder
        if errors := len(rows) - rows.table["error"].null_count:
            self._add_errors(errors, row_group)

        confidences = rows.numbers("confidence")
        bins = np.searchsorted(_INNER_EDGES, confidences, "right")
        self.confidence_sums += np.bincount(bins, confidences, BINS)
        methods, method_codes = rows.coded("method")
        for code, method in enumerate(methods):
            self.histograms[method] += np.bincount(bins[method_codes == code], minlength=BINS)

        senses, has_choice = self._sense_numbers(rows), ~rows.has("method", ["monosemous"])
        known = len(self._labels)
        self._sums = np.pad(self._sums, [(0, 0), (0, known - self._sums.shape[1])])
        self._sums += [np.bincount(senses, own, known) for own in (None, confidences, has_choice)]

    def _sense_numbers(self, rows: Rows) -> np.ndarray:
        """(spans,) A sense gets its number when it is first seen."""
        keys, codes = rows.coded("sense_key")
        a_span_of = np.full(len(keys), -1)
        a_span_of[codes] = np.arange(len(codes))
        is_new = np.array([key not in self._numbers for key in keys], bool) & (a_span_of >= 0)
        for labels in rows.strings(_SENSE_FIELDS, a_span_of[is_new]):
            self._numbers[labels[0]] = len(self._labels)
            self._labels.append(labels)
        return np.array([self._numbers.get(key, -1) for key in keys], np.int64)[codes]

    def _add_errors(self, errors: int, row_group: RowGroup) -> None:
        self.errors += errors
        if room := _ERRORS_SHOWN - len(self.first_errors):
            table = row_group.read(["doc_id", "source", "position", "error"]).table
            self.first_errors += table.filter(table["error"].is_valid())[:room].to_pylist()

    def senses(self) -> list[Sense]:
        """The most frequent first."""
        senses = (
            Sense._make([*labels, int(uses), confidence, chosen > 0])
            for labels, (uses, confidence, chosen) in zip(
                self._labels, self._sums.T.tolist(), strict=True
            )
        )
        return sorted(senses, key=lambda sense: (-sense.uses, sense.key))


def ambiguous_words(senses: list[Sense]) -> list[Word]:
    """The most frequent first."""
    by_entry = defaultdict(list)
    for sense in senses:
        if sense.is_ambiguous:
            by_entry[sense.lemma, sense.pos].append(sense)
    words = (Word(*entry, own) for entry, own in by_entry.items())
    return sorted(words, key=lambda word: (-word.uses, word.lemma, word.pos))


def uses_by(field: str, senses: list[Sense]) -> list[tuple[str, int]]:
    uses: Counter[str] = Counter()
    for sense in senses:
        uses[getattr(sense, field)] += sense.uses
    return uses.most_common()
