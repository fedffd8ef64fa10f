"""From a network's scores to decisions: each span's reading, its sense, and which spans stand."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from ray_wsd.core.ragged import Ragged, offsets_of, ranges
from ray_wsd.lexicon.forms import FormIndex
from ray_wsd.model.config import NO_PHRASE_SENSE, NO_WORD_SENSE
from ray_wsd.model.passage import Spans

NO_SENSE = -1


@dataclass(frozen=True)
class ReadingOptions:
    """For each span: "no sense" first, then every entry that its words can be a form of."""

    entries: Ragged
    kinds: np.ndarray  # beside entries.values: the network's score that speaks for each

    @classmethod
    def of(cls, index: FormIndex, spans: Spans, nodes: np.ndarray) -> ReadingOptions:
        readings = index.node_readings.take(nodes)
        starts = readings.offsets[:-1]
        entries = np.insert(index.reading_entries[readings.values], starts, NO_SENSE)
        refusals = np.where(spans.first == spans.last, NO_WORD_SENSE, NO_PHRASE_SENSE)
        kinds = np.insert(index.reading_kinds[readings.values], starts, refusals)
        return cls(Ragged(entries, offsets_of(readings.lengths + 1)), kinds)


@dataclass(frozen=True)
class Decisions:
    """One row for each span that has a sense."""

    first: np.ndarray
    last: np.ndarray
    senses: np.ndarray
    methods: np.ndarray  # a place in METHODS, or UNANSWERED
    reading_probability: np.ndarray  # of this span, lemma and part of speech
    sense_probability: np.ndarray  # given the reading
    ranked_senses: np.ndarray  # (spans, k) the likeliest, padded with NO_SENSE
    ranked_probabilities: np.ndarray  # (spans, k) given the reading
    vectors: np.ndarray  # (spans, query), or (spans, 0) unless asked for

    def __getitem__(self, rows: np.ndarray) -> Decisions:
        return Decisions(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def concatenate(cls, parts: list[Decisions]) -> Decisions:
        columns = ([getattr(part, field.name) for part in parts] for field in fields(cls))
        return cls(*map(np.concatenate, columns))


def softmax(scores: Ragged) -> np.ndarray:
    """Within each row. No row is empty."""
    starts, owners = scores.offsets[:-1], scores.owners
    weights = np.exp(scores.values - np.maximum.reduceat(scores.values, starts)[owners])
    return weights / np.add.reduceat(weights, starts)[owners]


def argmax(scores: Ragged) -> np.ndarray:
    """For each row, the place in `scores.values` of its first largest value."""
    starts = scores.offsets[:-1]
    largest = np.repeat(np.maximum.reduceat(scores.values, starts), scores.lengths)
    places = np.flatnonzero(scores.values >= largest)
    return places[np.searchsorted(places, starts)]


def top(options: Ragged, probabilities: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """(rows, count) options and their probabilities, likeliest first."""
    senses = np.full((len(options), count), NO_SENSE, np.int32)
    shares = np.zeros((len(options), count), np.float32)
    if count:
        owners = options.owners
        order = np.lexsort((-probabilities, owners))
        ranks = np.arange(len(order)) - options.offsets[owners]
        kept = ranks < count
        senses[owners[kept], ranks[kept]] = options.values[order[kept]]
        shares[owners[kept], ranks[kept]] = probabilities[order[kept]]
    return senses, shares


def without_overlaps(decisions: Decisions, tokens: int) -> Decisions:
    """Longer phrases win over shorter ones, likelier over less likely, and phrases over words."""
    first, last = decisions.first, decisions.last
    phrases = np.flatnonzero(last > first)
    sizes = (last - first + 1)[phrases]
    claims = np.bincount(ranges(first[phrases], sizes), minlength=tokens)
    is_disputed = np.maximum.reduceat(claims[ranges(first[phrases], sizes)], offsets_of(sizes)[:-1])
    stands = np.ones(len(first), bool)
    # Disputes are rare, so they can afford a loop.
    disputed = phrases[is_disputed > 1]
    is_taken = np.zeros(tokens, bool)
    order = np.lexsort((-decisions.reading_probability[disputed], (first - last)[disputed]))
    for row in disputed[order]:
        own = is_taken[first[row] : last[row] + 1]
        stands[row] = not own.any()
        own |= stands[row]
    is_taken[ranges(first[phrases[stands[phrases]]], sizes[stands[phrases]])] = True
    return decisions[np.flatnonzero(stands & ((last > first) | ~is_taken[first]))]
