"""How each word gets its sense: from the network, as its only one, or from the back-off."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ray_wsd.core.schema import METHODS
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.model.folder import Model
from ray_wsd.model.weights import SENSE_BIAS, SYNSET_COUNTS

BY_MODEL, MONOSEMOUS, BY_BACKOFF = map(METHODS.index, ("model", "monosemous", "backoff"))
UNANSWERED = -1
IMPOSSIBLE = -1e4  # a score; finite, so that a target of 0 times it is 0


@dataclass(frozen=True)
class SenseScoring:
    methods: np.ndarray  # (entries,) a place in METHODS, or UNANSWERED
    table_rows: np.ndarray  # (senses,) in the sense table, for the entries that the model decides
    fixed_scores: np.ndarray  # (senses,) the part of a score that no context changes

    @classmethod
    def of(cls, model: Model) -> SenseScoring:
        inventory, architecture = model.lexicon.inventory, model.architecture
        methods = np.where(inventory.is_polysemous, np.int8(BY_MODEL), np.int8(MONOSEMOUS))
        rows = inventory.sense_vector_rows
        scores = architecture.prior_weight * inventory.sense_priors
        if architecture.backoff == "model":
            return cls(methods, rows, scores)

        counts = model.weights[SYNSET_COUNTS]
        is_seen = counts[inventory.sense_synsets] > 0
        if architecture.head == "softmax":
            rows = seen_rows(counts)[inventory.sense_synsets]
            scores = np.where(is_seen, scores + model.weights[SENSE_BIAS][rows], IMPOSSIBLE)
        is_known = np.logical_or.reduceat(is_seen, inventory.entry_senses.offsets[:-1])
        is_new = inventory.is_polysemous & ~is_known
        methods[is_new] = UNANSWERED if architecture.backoff == "none" else BY_BACKOFF
        # Zipf's law, so that a back-off has a confidence and alternatives too.
        fallback = -np.log1p(_backoff_ranks(architecture.backoff, inventory, counts))
        scores = np.where(is_new[inventory.sense_entries], fallback, scores)
        return cls(methods, rows, scores.astype(np.float32))


def seen_rows(counts: np.ndarray) -> np.ndarray:
    """(synsets,) each one's place among those that training saw; any valid place for the others."""
    return (np.cumsum(counts > 0) - 1).clip(min=0)


def _backoff_ranks(backoff: str, inventory: Inventory, counts: np.ndarray) -> np.ndarray:
    """(senses,) 0 for the sense that each entry falls back on."""
    if backoff != "most-frequent":
        return inventory.sense_ranks
    supersenses = inventory.synset_supersenses
    totals = np.bincount(supersenses, counts)[supersenses[inventory.sense_synsets]]
    ranks = np.empty_like(inventory.sense_ranks)
    ranks[np.lexsort((-totals, inventory.sense_entries))] = inventory.sense_ranks
    return ranks
