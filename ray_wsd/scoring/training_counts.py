"""How often training corpora use each sense: for a baseline, and to tell what is unseen."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ray_wsd.core.records import Label, LabelledDocument
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.scoring.answers import Answer


@dataclass(frozen=True)
class TrainingCounts:
    inventory: Inventory
    counts: np.ndarray  # (senses,) A label with several keys is shared among them.

    @classmethod
    def of(cls, documents: Iterable[LabelledDocument], inventory: Inventory) -> TrainingCounts:
        shares: dict[str, float] = defaultdict(float)
        for document in documents:
            for label in document.labels:
                for key in label.keys:
                    shares[key] += 1 / len(label.keys)
        senses, weights = inventory.sense_ids(list(shares)), np.array(list(shares.values()))
        known = senses >= 0
        return cls(inventory, np.bincount(senses[known], weights[known], len(inventory.senses)))

    def most_frequent_senses(self, instances: Sequence[Label]) -> list[Answer]:
        """A tie, and so an unseen word, goes to the sense that the inventory lists first."""
        answers, keys = [], self.inventory.senses["key"]
        for label in instances:
            senses = self._senses_of(label)
            if senses.start == senses.stop:
                answers.append(Answer())
            else:
                best = senses.start + int(self.counts[senses].round(6).argmax())
                answers.append(Answer((keys[best].as_py(),)))
        return answers

    def is_unseen_word(self, instances: Sequence[Label]) -> np.ndarray:
        """Whether training never labels the lemma in that part of speech."""
        return np.array([not self.counts[self._senses_of(x)].any() for x in instances], bool)

    def is_unseen_sense(self, instances: Sequence[Label]) -> np.ndarray:
        """Whether training never uses any of the gold keys."""
        keys = list({key for label in instances for key in label.keys})
        senses = zip(keys, self.inventory.sense_ids(keys), strict=True)
        seen = {key for key, sense in senses if sense >= 0 and self.counts[sense]}
        return np.array([seen.isdisjoint(label.keys) for label in instances], bool)

    def _senses_of(self, label: Label) -> slice:
        entry = self.inventory.entry_id(label.lemma or "", label.pos)
        offsets = self.inventory.entry_senses.offsets
        return slice(int(offsets[entry]), int(offsets[entry + 1])) if entry >= 0 else slice(0, 0)
