"""The sense inventory, as arrays.

An *entry* is a lemma with a part of speech. Its *senses* lie side by side, first sense first.
Each sense belongs to one *synset*.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ray_wsd.core.ragged import Ragged, offsets_of, owners_of
from ray_wsd.core.records import POS_NAMES

WORDNET, OMW_PREFIX = "wordnet-3.0", "omw:"

_ENTRY_SCHEMA = pa.schema({"lemma": pa.string(), "pos": pa.int8(), "senses": pa.int32()})
_SENSE_SCHEMA = pa.schema({"key": pa.string(), "synset": pa.int32(), "count": pa.int32()})


class SenseRow(NamedTuple):
    lemma: str
    pos: int
    key: str
    synset: int
    uses: int = 0


def stored_lemma(written: str) -> str:
    """As WordNet writes its own: in lower case, with underscores for spaces."""
    return "_".join(unicodedata.normalize("NFC", written).lower().split())


@dataclass(frozen=True)
class Inventory:
    name: str
    entries: pa.Table  # lemma, pos (index into POS_NAMES), senses (how many)
    senses: pa.Table  # key, synset (row number), count (times tagged in a corpus)
    synsets: pa.Table  # id, supersense, hypernym (row number or -1), is_name, perhaps gloss

    @classmethod
    def build(cls, name: str, senses: Iterable[SenseRow], synsets: pa.Table) -> Inventory:
        """The senses of each entry keep their order."""
        rows = sorted(senses, key=lambda row: row[:2])
        entries = [(*entry, len(list(run))) for entry, run in groupby(rows, lambda row: row[:2])]
        return cls(
            name,
            pa.table(list(zip(*entries, strict=True)), schema=_ENTRY_SCHEMA),
            pa.table(list(zip(*rows, strict=True))[2:], schema=_SENSE_SCHEMA),
            synsets,
        )

    @property
    def is_wordnet(self) -> bool:
        return self.name == WORDNET

    @property
    def has_wordnet_synsets(self) -> bool:
        return self.is_wordnet or self.name.startswith(OMW_PREFIX)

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
        return self._entry_ids.get((stored_lemma(lemma), pos), -1)

    def sense_ids(self, keys: Sequence[str] | pa.Array) -> np.ndarray:
        """-1 for unknown keys. WordNet's satellite adjectives may be written %5 or %3."""
        import pyarrow.compute as pc

        def respell(keys: pa.Array) -> pa.Array:
            return pc.replace_substring(keys, "%5", "%3") if self.is_wordnet else keys

        wanted = respell(pa.array(keys, pa.string()))
        return pc.index_in(wanted, respell(self.senses["key"])).fill_null(-1).to_numpy()

    def first_sense(self, lemma: str, pos: str) -> str | None:
        entry = self.entry_id(lemma, pos)
        return None if entry < 0 else self.senses["key"][self.entry_senses.offsets[entry]].as_py()

    def glosses(self, synset_ids: Iterable[str]) -> dict[str, str]:
        """For those of the synsets that have one. WordNet's own are in its files, not here."""
        import pyarrow.compute as pc

        if "gloss" not in self.synsets.column_names:
            return {}
        wanted = pc.is_in(self.synsets["id"], pa.array(list(synset_ids), pa.string()))
        rows = self.synsets.select(["id", "gloss"]).filter(wanted).to_pylist()
        return {row["id"]: row["gloss"] for row in rows if row["gloss"]}

    def without_counts_of(self, senses: np.ndarray) -> Inventory:
        """Forget one tag for each listed sense, so that held-out labels do not leak."""
        counts = self.senses["count"].to_numpy() - np.bincount(senses, minlength=len(self.senses))
        return self.with_counts(counts.clip(min=0))

    def with_counts(self, counts: np.ndarray) -> Inventory:
        column = self.senses.schema.get_field_index("count")
        return replace(self, senses=self.senses.set_column(column, "count", pa.array(counts, "i4")))
