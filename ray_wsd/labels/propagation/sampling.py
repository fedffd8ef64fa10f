"""An even sample of each entry's occurrences, in memory that does not grow with the input.

Each span draws a *ticket*: its entry in the high bits and a seeded random number in the low ones.
The sample is the `cap` lowest tickets of each entry, whatever the order in which parts are read.
"""

import numpy as np

from ray_wsd.core.ragged import Ragged

_RANDOM_BITS = 40
_TICKETS_BETWEEN_CUTS = 4_000_000


def draw_tickets(entries: np.ndarray, part: int, first_span: int) -> np.ndarray:
    numbers = np.random.default_rng([part, first_span]).integers(
        1 << _RANDOM_BITS, size=len(entries)
    )
    return entries.astype(np.int64) << _RANDOM_BITS | numbers


def entries_of(tickets: np.ndarray) -> np.ndarray:
    return tickets >> _RANDOM_BITS


def lowest_of_each_entry(tickets: np.ndarray, cap: int) -> np.ndarray:
    ordered = np.sort(tickets)
    return ordered[_ranks(entries_of(ordered)) < cap]


class Sample:
    def __init__(self, entries: int, cap: int) -> None:
        self._entries, self._cap = entries, cap
        self._tickets = [np.zeros(0, np.int64)]
        self._waiting = 0

    def offer(self, tickets: np.ndarray) -> None:
        self._tickets.append(tickets)
        self._waiting += len(tickets)
        if self._waiting > _TICKETS_BETWEEN_CUTS:
            self._cut()

    def sizes(self) -> np.ndarray:
        """(entries,)"""
        return np.bincount(entries_of(self._cut()), minlength=self._entries)

    def last_tickets(self) -> np.ndarray:
        """(entries,) A span is in the sample if its ticket is no higher. -1 admits none."""
        tickets, last = self._cut(), np.full(self._entries, -1)
        np.maximum.at(last, entries_of(tickets), tickets)
        return last

    def _cut(self) -> np.ndarray:
        self._tickets = [lowest_of_each_entry(np.concatenate(self._tickets), self._cap)]
        self._waiting = 0
        return self._tickets[0]


def stratified(senses: Ragged, entries: np.ndarray, cap: int) -> np.ndarray:
    """Up to `cap` labels of each entry, in order: senses keep their shares, and none is lost."""
    leading = senses.values[senses.offsets[:-1]]
    shuffled = np.random.default_rng(0).permutation(len(leading))
    by_sense = shuffled[np.argsort(leading[shuffled], kind="stable")]
    depths = _ranks(leading[by_sense]) / np.bincount(leading)[leading[by_sense]]
    by_entry = by_sense[np.lexsort((depths, entries[by_sense]))]
    return np.sort(by_entry[_ranks(entries[by_entry]) < cap])


def _ranks(ordered: np.ndarray) -> np.ndarray:
    """Each value's place among its equals."""
    starts = np.flatnonzero(np.diff(ordered, prepend=-1))
    return np.arange(len(ordered)) - np.repeat(starts, np.diff(starts, append=len(ordered)))
