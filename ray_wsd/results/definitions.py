"""What a sense means: its inventory's gloss, WordNet's definition, or else its synonyms."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError, ModelError
from ray_wsd.core.ragged import offsets_of
from ray_wsd.corpora.locations import Folder, wordnet_folder
from ray_wsd.corpora.wordnet_files import look_up_definitions
from ray_wsd.lexicon.inventory import OMW_PREFIX, WORDNET, Inventory
from ray_wsd.model.folder import read_inventory

if TYPE_CHECKING:
    from ray_wsd.results.run import Run

_BROADER_WORDS = 3


class Definitions:
    def __init__(self, name: str, inventory: Inventory | None) -> None:
        """`name` is the inventory's. Without its model, WordNet is the only source."""
        self._name, self._inventory = name, inventory
        self.uses_wordnet = name == WORDNET or name.startswith(OMW_PREFIX)
        self._wordnet: Folder | None = None
        if self.uses_wordnet:
            with suppress(InputError):
                self._wordnet = wordnet_folder()

    @classmethod
    def for_run(cls, run: Run, model: str | None) -> Definitions:
        if model is None:
            return cls(run.inventory, None)
        inventory = read_inventory(model)
        if inventory.name != run.inventory:
            raise ModelError(
                f"{storage.redact(run.uri)} has senses of {run.inventory}, and the model "
                f"{storage.redact(model)} has those of {inventory.name}. "
                "Give --model the one that wrote the run."
            )
        return cls(run.inventory, inventory)

    @property
    def are_synonyms(self) -> bool:
        """Whether `of` has no definitions to give."""
        synsets = self._inventory.synsets if self._inventory else pa.table({})
        has_glosses = "gloss" in synsets.column_names and synsets["gloss"].null_count < len(synsets)
        return self._wordnet is None and not has_glosses

    @property
    def advice(self) -> str | None:
        """How to get the definitions that are missing."""
        if self.uses_wordnet and self._wordnet is None:
            return "For definitions, run `ray-wsd download wordnet`."
        if not self.uses_wordnet and self._inventory is None:
            return (
                f"Definitions are left out, as the senses are those of {self._name}. "
                "To see them, give --model the model that wrote the run."
            )
        return None

    def of(self, synset_ids: Collection[str]) -> dict[str, str]:
        """For those of the synsets that have one."""
        if not self.are_synonyms:
            found = look_up_definitions(self._wordnet, synset_ids) if self._wordnet else {}
            return found | (self._inventory.glosses(synset_ids) if self._inventory else {})
        if self._inventory or self.uses_wordnet:  # the bundled model has all WordNet's synsets
            return _synonyms(self._inventory or read_inventory(), synset_ids)
        return {}


def _synonyms(inventory: Inventory, synset_ids: Collection[str]) -> dict[str, str]:
    """As in "bank (broader: slope, incline, side)", with the words most used that way first."""
    ids, hypernyms = inventory.synsets["id"], inventory.synsets["hypernym"].to_numpy()
    senses = np.lexsort((-inventory.senses["count"].to_numpy(), inventory.sense_synsets))
    offsets = offsets_of(np.bincount(inventory.sense_synsets, minlength=len(ids)))

    def words(synset: int, most: int | None = None) -> str:
        entries = inventory.sense_entries[senses[offsets[synset] : offsets[synset + 1]][:most]]
        return ", ".join(inventory.entries["lemma"].take(entries).to_pylist()).replace("_", " ")

    found = {}
    is_wanted = pc.is_in(ids, pa.array(list(synset_ids), pa.string()))
    for synset in np.flatnonzero(is_wanted).tolist():
        broader = words(hypernyms[synset], _BROADER_WORDS) if hypernyms[synset] >= 0 else ""
        found[ids[synset].as_py()] = words(synset) + f" (broader: {broader})" * bool(broader)
    return found
