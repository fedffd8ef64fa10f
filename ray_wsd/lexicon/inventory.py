"""The sense inventory, as arrays.

An *entry* is a lemma with a part of speech. Its *senses* lie side by side, first sense first.
Each sense belongs to one *synset*.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from ray_wsd.core.ragged import Ragged, offsets_of, owners_of
from ray_wsd.core.records import POS_NAMES


@dataclass(frozen=True)
class Inventory:
    name: str
    entries: pa.Table  # lemma, pos (index into POS_NAMES), senses (how many)
    senses: pa.Table  # key, synset (row number), count (times tagged in a corpus)
    synsets: pa.Table  # id, supersense, hypernym (row number or -1), is_name

    @cached_property
    def entry_pos(self) -> np.ndarray:
        return self.entries["pos"].to_numpy()

    @cached_property
    def entry_senses(self) -> Ragged:
        return Ragged(np.arange(len(self.senses)), offsets_of(self.entries["senses"].to_numpy()))

    @cached_property
    def is_polysemous(self) -> np.ndarray:
        """(entries,)"""
        return self.entry_senses.lengths > 1

    @cached_property
    def sense_entries(self) -> np.ndarray:
        return owners_of(self.entry_senses.lengths)

    @cached_property
    def sense_ranks(self) -> np.ndarray:
        """(senses,) 0 for an entry's first sense."""
        return self.entry_senses.values - self.entry_senses.offsets[self.sense_entries]

    @cached_property
    def sense_synsets(self) -> np.ndarray:
        return self.senses["synset"].to_numpy()

    @cached_property
    def synset_supersenses(self) -> np.ndarray:
        """(synsets,) a small number for each supersense."""
        return self.synsets["supersense"].combine_chunks().indices.to_numpy()

    @cached_property
    def contested_synsets(self) -> np.ndarray:
        """The synsets of polysemous entries, in order. Only these need a vector."""
        is_contested = np.zeros(len(self.synsets), bool)
        is_contested[self.sense_synsets[self.is_polysemous[self.sense_entries]]] = True
        return np.flatnonzero(is_contested)

    @cached_property
    def sense_vector_rows(self) -> np.ndarray:
        """(senses,) the place of each sense's synset in `contested_synsets`, or -1."""
        rows = np.full(len(self.synsets), -1)
        rows[self.contested_synsets] = np.arange(len(self.contested_synsets))
        return rows[self.sense_synsets]

    @cached_property
    def sense_priors(self) -> np.ndarray:
        """(senses,) an unnormalised log probability, from tag count and rank."""
        counts = self.senses["count"].to_numpy()
        return (0.5 * np.log1p(counts) - 0.3 * np.log1p(self.sense_ranks)).astype(np.float32)

    @cached_property
    def _entry_ids(self) -> dict[tuple[str, str], int]:
        names = (POS_NAMES[pos] for pos in self.entry_pos)
        pairs = zip(self.entries["lemma"].to_pylist(), names, strict=True)
        return {pair: entry for entry, pair in enumerate(pairs)}

    def entry_id(self, lemma: str, pos: str) -> int:
        """-1 if the inventory lacks it."""
        return self._entry_ids.get((lemma.lower().replace(" ", "_"), pos), -1)

    def sense_ids(self, keys: Sequence[str] | pa.Array) -> np.ndarray:
        """-1 for unknown keys. Satellite adjectives may be written %5 or %3."""
        import pyarrow.compute as pc

        def respell(keys: pa.Array) -> pa.Array:
            return pc.replace_substring(keys, "%5", "%3")

        wanted = respell(pa.array(keys, pa.string()))
        return pc.index_in(wanted, respell(self.senses["key"])).fill_null(-1).to_numpy()

    def first_sense(self, lemma: str, pos: str) -> str | None:
        entry = self.entry_id(lemma, pos)
        return None if entry < 0 else self.senses["key"][self.entry_senses.offsets[entry]].as_py()

    def synset_id(self, sense_key: str) -> str:
        return self.synsets["id"][self._synset_of(sense_key)].as_py()

    def synonyms(self, sense_key: str) -> list[str]:
        """The lemmas of this sense's synset, its own included."""
        members = np.flatnonzero(self.sense_synsets == self._synset_of(sense_key))
        return [self.entries["lemma"][entry].as_py() for entry in self.sense_entries[members]]

    def without_counts_of(self, senses: np.ndarray) -> Inventory:
        """Forget one tag for each listed sense, so that held-out labels do not leak."""
        counts = self.senses["count"].to_numpy() - np.bincount(senses, minlength=len(self.senses))
        column = self.senses.schema.get_field_index("count")
        remaining = pa.array(counts.clip(min=0), pa.int32())
        return replace(self, senses=self.senses.set_column(column, "count", remaining))

    def _synset_of(self, sense_key: str) -> int:
        sense = self.senses["key"].index(sense_key).as_py()
        if sense < 0:
            raise KeyError(sense_key)
        return int(self.sense_synsets[sense])
