"""Gold corpora and annotated Parquet, brought to one form: texts, and labels as arrays."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ray_wsd.core.errors import InputError
from ray_wsd.core.ragged import Ragged, offsets_of, owners_of
from ray_wsd.core.records import POS_NAMES, Corpus
from ray_wsd.corpora.annotated import are_edited
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.model.training.recipe import SilverLabels

OVER_CAP = "over the cap for its sense"


@dataclass(frozen=True)
class LabelledTexts:
    name: str
    texts: list[str]
    places: np.ndarray  # (3, labels): text number, start, end
    pos: np.ndarray  # (labels,)
    senses: Ragged  # each label's senses, all of one entry; none if only `pos` is known
    shares: np.ndarray  # beside senses.values: a probability, or 1 for each acceptable sense
    weights: np.ndarray  # (labels,) of the sense loss; 0 skips it
    senseless: np.ndarray | None  # (3, spans); None if that is every word without a label
    uses_prior: bool
    # (labels,) random numbers, under a cap: of each sense's labels, those with the lowest stay.
    lots: np.ndarray | None = None
    unusable: Counter[str] = field(default_factory=Counter)  # by reason
    strays: Counter[str] = field(default_factory=Counter)  # by key that the inventory lacks

    @property
    def characters(self) -> int:
        return sum(map(len, self.texts))

    @property
    def usable(self) -> np.ndarray:
        """The labels that teach a sense."""
        return np.flatnonzero((self.senses.lengths > 0) & (self.weights > 0))

    def leading_senses(self, labels: np.ndarray) -> np.ndarray:
        return self.senses.values[self.senses.offsets[labels]]

    def capped(self, highest_lots: np.ndarray) -> LabelledTexts:
        """`highest_lots` is (senses,)."""
        if self.lots is None:
            return self
        rows, weights = self.usable, self.weights.copy()
        weights[rows[self.lots[rows] > highest_lots[self.leading_senses(rows)]]] = 0
        return replace(self, weights=weights)

    def split(self, characters: int) -> Iterator[LabelledTexts]:
        """Runs of whole texts of about this size, without the counts of what was left out."""
        starts = offsets_of(np.array([len(text) for text in self.texts], np.int64))[:-1]
        cuts = np.flatnonzero(np.diff(starts // characters, prepend=-1)).tolist()
        for first, stop in pairwise([*cuts, len(self.texts)]):
            shift = np.array([[first], [0], [0]])
            rows = np.arange(*np.searchsorted(self.places[0], [first, stop]))
            senseless = self.senseless
            if senseless is not None:
                senseless = (
                    senseless[:, slice(*np.searchsorted(senseless[0], [first, stop]))] - shift
                )
            yield LabelledTexts(
                self.name,
                self.texts[first:stop],
                self.places[:, rows] - shift,
                self.pos[rows],
                self.senses.take(rows),
                Ragged(self.shares, self.senses.offsets).take(rows).values,
                self.weights[rows],
                senseless,
                self.uses_prior,
                None if self.lots is None else self.lots[rows],
            )


def from_corpus(corpus: Corpus, inventory: Inventory) -> LabelledTexts:
    labels = [label for document in corpus.documents for label in document.labels]
    key_counts = np.array([len(label.keys) for label in labels], np.int64)
    senses = inventory.sense_ids([key for label in labels for key in label.keys])
    usable, _ = _of_one_entry(Ragged(senses, offsets_of(key_counts)), inventory)
    lost = np.flatnonzero((key_counts > 0) & (usable.lengths == 0))
    numbered = list(enumerate(corpus.documents))
    places = [(n, label.start, label.end) for n, doc in numbered for label in doc.labels]
    senseless = [(n, *span) for n, doc in numbered for span in doc.senseless]
    return LabelledTexts(
        corpus.name,
        [document.text for document in corpus.documents],
        np.array(places, np.int64).reshape(-1, 3).T,
        np.array([POS_NAMES.index(label.pos) for label in labels], np.int8),
        usable,
        np.ones(len(usable.values), np.float32),
        np.ones(len(labels), np.float32),
        np.array(senseless, np.int64).reshape(-1, 3).T,
        corpus.natural_frequencies,
        unusable=corpus.unusable + Counter({f"key that {inventory.name} lacks": len(lost)}),
        strays=Counter(labels[row].keys[0] for row in lost)
        + Counter(key for document in corpus.documents for key in document.unknown_keys),
    )


def from_annotations(
    name: str,
    table: pa.Table,
    inventory: Inventory,
    options: SilverLabels,
    seed: int | Sequence[int],
) -> LabelledTexts:
    """`table` has the `text` and `senses` columns of annotated Parquet."""
    spans = pc.list_flatten(table["senses"])

    def column(field: str) -> pa.ChunkedArray:
        return pc.struct_field(spans, field)

    chosen = inventory.sense_ids(column("sense_key"))
    is_edited = are_edited(spans, chosen, inventory) & (chosen >= 0)
    confidence = np.where(is_edited, 1, column("confidence").to_numpy())
    weights = np.ones(len(spans), np.float32)
    senses, shares = Ragged(chosen, np.arange(len(spans) + 1)), weights.copy()
    if options.use == "hard":
        weights[confidence <= options.threshold] = 0
    elif options.use == "weighted":
        weights *= confidence
    elif spans.type.get_field_index("alternatives") < 0:
        raise InputError(
            f"{name} has no alternatives to use as soft labels. "
            "Annotate again with --alternatives 8, or use hard or weighted labels."
        )
    else:
        lists = column("alternatives")
        pairs, counts = pc.list_flatten(lists), pc.list_value_length(lists).to_numpy()
        senses = Ragged(
            inventory.sense_ids(pc.struct_field(pairs, "sense_key")), offsets_of(counts)
        )
        shares = pc.struct_field(pairs, "probability").to_numpy()
        # An edited key takes the place of the model's first alternative, and the others go.
        replaced = senses.values.copy()
        replaced[is_edited[senses.owners]] = -1
        rows = np.flatnonzero(is_edited & (counts > 0))
        replaced[senses.offsets[rows]] = chosen[rows]
        senses = Ragged(replaced, senses.offsets)
    senses, kept = _of_one_entry(senses, inventory)
    totals = np.bincount(senses.owners, shares[kept], len(spans))
    shares = (shares[kept] / np.maximum(totals, 1e-9)[senses.owners]).astype(np.float32)

    unusable = Counter({"confidence at or below the threshold": int((weights == 0).sum())})
    unusable[f"key that {inventory.name} lacks"] = int((chosen < 0).sum())
    lots = None
    if options.cap_per_sense is not None:
        lots, rows = np.random.default_rng(seed).random(len(spans)), np.flatnonzero(weights)
        surplus = rows[~is_within_cap(chosen[rows], lots[rows], options.cap_per_sense)]
        weights[surplus] = 0
        unusable[OVER_CAP] = len(surplus)
    documents = owners_of(pc.list_value_length(table["senses"]).to_numpy())
    return LabelledTexts(
        name,
        table["text"].to_pylist(),
        np.stack([documents, column("start").to_numpy(), column("end").to_numpy()]),
        inventory.entry_pos[inventory.sense_entries[chosen]],
        senses,
        shares,
        weights,
        None,
        True,
        lots,
        +unusable,
    )


def _of_one_entry(senses: Ragged, inventory: Inventory) -> tuple[Ragged, np.ndarray]:
    """Keep each label's known senses that share the entry of the first; and say which those are."""
    known = np.flatnonzero(senses.values >= 0)
    owners, entries = senses.owners[known], inventory.sense_entries[senses.values[known]]
    is_kept = entries == entries[np.searchsorted(owners, owners)]
    counts = np.bincount(owners[is_kept], minlength=len(senses))
    return Ragged(senses.values[known[is_kept]], offsets_of(counts)), known[is_kept]


def is_within_cap(senses: np.ndarray, lots: np.ndarray, cap: int) -> np.ndarray:
    """(labels,) whether each has one of the `cap` lowest lots of its sense."""
    order = np.lexsort((lots, senses))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(senses[order], senses[order])
    return ranks < cap
