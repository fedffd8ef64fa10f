"""Gold corpora and annotated Parquet, brought to one form: texts, and labels as arrays."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ray_wsd.core.errors import InputError
from ray_wsd.core.ragged import Ragged, offsets_of, owners_of
from ray_wsd.core.records import POS_NAMES, Corpus
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.model.training.recipe import SilverLabels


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
    unusable: Counter[str]


def from_corpus(corpus: Corpus, inventory: Inventory) -> LabelledTexts:
    labels = [label for document in corpus.documents for label in document.labels]
    key_counts = np.array([len(label.keys) for label in labels], np.int64)
    senses = inventory.sense_ids([key for label in labels for key in label.keys])
    usable, _ = _of_one_entry(Ragged(senses, offsets_of(key_counts)), inventory)
    lost = int(((key_counts > 0) & (usable.lengths == 0)).sum())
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
        corpus.unusable + Counter({f"key that {inventory.name} lacks": lost}),
    )


def from_annotations(
    name: str, table: pa.Table, inventory: Inventory, options: SilverLabels, seed: int
) -> LabelledTexts:
    """`table` has the `text` and `senses` columns of annotated Parquet."""
    spans = pc.list_flatten(table["senses"])

    def column(field: str) -> pa.ChunkedArray:
        return pc.struct_field(spans, field)

    chosen = inventory.sense_ids(column("sense_key"))
    confidence = column("confidence").to_numpy()
    weights = np.ones(len(spans), np.float32)
    senses, shares = Ragged(chosen, np.arange(len(spans) + 1)), weights.copy()
    if options.use == "hard":
        weights[confidence <= options.threshold] = 0
    elif options.use == "weighted":
        weights *= confidence
    elif spans.type.get_field_index("alternatives") < 0:
        raise InputError(
            f"{name} has no alternatives to use as soft labels. "
            "Annotate again with --alternatives 4, or use hard or weighted labels."
        )
    else:
        lists = column("alternatives")
        pairs, counts = pc.list_flatten(lists), pc.list_value_length(lists).to_numpy()
        senses = Ragged(
            inventory.sense_ids(pc.struct_field(pairs, "sense_key")), offsets_of(counts)
        )
        shares = pc.struct_field(pairs, "probability").to_numpy()
    senses, kept = _of_one_entry(senses, inventory)
    totals = np.bincount(senses.owners, shares[kept], len(spans))
    shares = (shares[kept] / np.maximum(totals, 1e-9)[senses.owners]).astype(np.float32)

    unusable = Counter({"confidence at or below the threshold": int((weights == 0).sum())})
    unusable[f"key that {inventory.name} lacks"] = int((chosen < 0).sum())
    if options.cap_per_sense is not None:
        surplus = _beyond_cap(chosen, np.flatnonzero(weights), options.cap_per_sense, seed)
        weights[surplus] = 0
        unusable["over the cap for its sense"] = len(surplus)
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
        +unusable,
    )


def _of_one_entry(senses: Ragged, inventory: Inventory) -> tuple[Ragged, np.ndarray]:
    """Keep each label's known senses that share the entry of the first; and say which those are."""
    known = np.flatnonzero(senses.values >= 0)
    owners, entries = senses.owners[known], inventory.sense_entries[senses.values[known]]
    is_kept = entries == entries[np.searchsorted(owners, owners)]
    counts = np.bincount(owners[is_kept], minlength=len(senses))
    return Ragged(senses.values[known[is_kept]], offsets_of(counts)), known[is_kept]


def _beyond_cap(senses: np.ndarray, labels: np.ndarray, cap: int, seed: int) -> np.ndarray:
    shuffled = np.random.default_rng(seed).permutation(labels)
    grouped = shuffled[np.argsort(senses[shuffled], kind="stable")]
    ranks = np.arange(len(grouped)) - np.searchsorted(senses[grouped], senses[grouped])
    return grouped[ranks >= cap]
