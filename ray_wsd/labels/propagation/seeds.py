"""The gold labels that propagation starts from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

import numpy as np

from ray_wsd.core.errors import InputError
from ray_wsd.core.ragged import Ragged, offsets_of
from ray_wsd.core.records import Corpus
from ray_wsd.labels.propagation.sampling import stratified
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.model.training.labelled_texts import from_corpus

SEEDS_PER_ENTRY = 1_000
_BATCH_CHARACTERS = 500_000


@dataclass(frozen=True)
class Seeds:
    """Labels of polysemous entries, in the order of their texts."""

    texts: list[str]
    places: np.ndarray  # (3, seeds): text number, start, end
    entries: np.ndarray  # (seeds,)
    senses: Ragged  # any one of these is right

    @classmethod
    def of(cls, corpora: Sequence[Corpus], inventory: Inventory) -> Seeds:
        parts = [from_corpus(corpus, inventory) for corpus in corpora]
        for part in parts:
            if not inventory.is_polysemous[inventory.sense_entries[part.senses.values]].any():
                raise InputError(
                    f"{part.name} labels no word that has several senses in {inventory.name}, "
                    "so it gives no seeds. Leave it out, or give --model a model for its senses."
                )
        first_texts = offsets_of(np.array([len(part.texts) for part in parts]))
        places = np.hstack([part.places for part in parts])
        places[0] += np.repeat(first_texts[:-1], [len(part.senses) for part in parts])
        offsets = offsets_of(np.concatenate([part.senses.lengths for part in parts]))
        senses = Ragged(np.concatenate([part.senses.values for part in parts]), offsets)
        entries = np.full(len(senses), -1)
        entries[senses.owners] = inventory.sense_entries[senses.values]
        seeds = cls([text for part in parts for text in part.texts], places, entries, senses)
        seeds = seeds.take(np.flatnonzero((entries >= 0) & inventory.is_polysemous[entries]))
        return seeds.take(stratified(seeds.senses, seeds.entries, SEEDS_PER_ENTRY))

    def take(self, rows: np.ndarray) -> Seeds:
        """These seeds, with only the texts that they are in."""
        places = self.places[:, rows]
        needed, places[0] = np.unique(places[0], return_inverse=True)
        texts = [self.texts[number] for number in needed]
        return Seeds(texts, places, self.entries[rows], self.senses.take(rows))

    def batches(self) -> list[Seeds]:
        starts = offsets_of(np.array([len(text) for text in self.texts], np.int64))
        numbers = starts[self.places[0]] // _BATCH_CHARACTERS
        return [self.take(np.flatnonzero(numbers == number)) for number in np.unique(numbers)]

    def digest(self) -> str:
        digest = sha256("\0".join(self.texts).encode())
        for array in (self.places, self.senses.offsets, self.senses.values):
            digest.update(array.astype("<i8").tobytes())
        return digest.hexdigest()[:16]
