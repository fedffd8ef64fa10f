"""Occurrences as rows of a table, each with its context vector and its senses' probabilities.

entry    the lemma and part of speech
part     the input's part; seeds have a negative number for each of their batches
span     its number in that part or batch
reading  the confidence that the span, lemma and part of speech are right
shares   given that, the probability of each of the entry's senses
vector   the context vector
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ray_wsd.core.ragged import Ragged, offsets_of
from ray_wsd.labels.propagation.seeds import Seeds
from ray_wsd.labels.propagation.source import RowGroup
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.model.annotator import Annotator

_TINY = 1e-12
_JUST_UNDER = 0.99


def seed_nodes(annotator: Annotator, seeds: Seeds, batch: int) -> pa.Table:
    """Where a seed allows several senses, the model divides its weight among them."""
    inventory = annotator.inventory
    answers = _answers(annotator, seeds.texts, seeds.places, seeds.entries)
    rows = np.flatnonzero(answers.is_valid())
    entries, senses, answers = seeds.entries[rows], seeds.senses.take(rows), answers.take(rows)
    allowed = _over_all_senses(inventory, entries, senses, np.ones(len(senses.values)))
    weights = _stated_shares(inventory, entries, answers).values * (allowed.values > 0)
    shares = weights / np.bincount(allowed.owners, weights)[allowed.owners]
    readings = np.ones(len(rows))
    return _table(entries, -1 - batch, rows, readings, Ragged(shares, allowed.offsets), answers)


def span_nodes(
    annotator: Annotator, group: RowGroup, part: int, rows: np.ndarray, entries: np.ndarray
) -> pa.Table:
    """For these rows of `group.spans`. Only their sentences go through the network."""
    inventory, spans = annotator.inventory, group.spans.take(rows)
    documents = pc.list_parent_indices(group.table["senses"]).to_numpy()[rows]
    needed, numbers = np.unique(documents, return_inverse=True)
    texts = group.table["text"].take(needed).to_pylist()
    places = np.stack([numbers, spans.field("start"), spans.field("end")])
    answers = _answers(annotator, texts, places, entries)
    readings, shares = starting_shares(
        _stated_shares(inventory, entries, spans),
        _stated_shares(inventory, entries, answers),
        annotator.model.calibration.ceiling,
    )
    return _table(entries, part, group.first_span + rows, readings, shares, answers)


def starting_shares(stored: Ragged, own: Ragged, ceiling: float) -> tuple[np.ndarray, Ragged]:
    """Split the stored confidences into P(reading), and P(sense) for all senses given the reading.

    `stored` is 0 for senses that the input does not list. Our own model fills those in, but never
    above a listed one, since the input may be from a better model. If it is from the same model,
    this is exactly that model's distribution.
    """
    owners, starts, is_listed = stored.owners, stored.offsets[:-1], stored.values > 0

    def total(values: np.ndarray) -> np.ndarray:
        return np.maximum(np.add.reduceat(values, starts), _TINY)

    believed = own.values / total(own.values)[owners]
    listed = total(stored.values)
    readings = np.maximum(np.minimum(listed / total(believed * is_listed), ceiling), listed)
    known = stored.values / readings[owners]
    rest = believed * ((1 - listed / readings) / total(believed * ~is_listed))[owners]
    least = np.minimum.reduceat(np.where(is_listed, known, 1), starts)
    shares = np.where(is_listed, known, np.minimum(rest, _JUST_UNDER * least[owners]))
    # What the limit cut off is doubt about the label, and must not turn into confidence.
    return readings * total(shares), Ragged(shares / total(shares)[owners], stored.offsets)


def shares_of(nodes: pa.Table) -> Ragged:
    lengths = pc.list_value_length(nodes["shares"]).to_numpy()
    return Ragged(pc.list_flatten(nodes["shares"]).to_numpy(), offsets_of(lengths))


def as_lists(values: pa.Array | np.ndarray, offsets: Sequence[int] | np.ndarray) -> pa.ListArray:
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), values)


def _answers(
    annotator: Annotator, texts: list[str], places: np.ndarray, entries: np.ndarray
) -> pa.StructArray:
    most = int(annotator.inventory.entry_senses.lengths[entries].max())
    return annotator.annotate_spans(texts, places, entries, alternatives=most, vectors=True)


def _stated_shares(inventory: Inventory, entries: np.ndarray, spans: pa.StructArray) -> Ragged:
    """The confidence in each of each span's senses, or 0 where none is given."""
    if spans.type.get_field_index("alternatives") < 0:
        keys, shares = spans.field("sense_key"), spans.field("confidence")
        offsets = np.arange(len(spans) + 1)
    else:
        keys, shares = spans.field("alternatives").flatten().flatten()
        offsets = offsets_of(spans.field("alternatives").value_lengths().to_numpy())
    senses = Ragged(inventory.sense_ids(keys), offsets)
    return _over_all_senses(inventory, entries, senses, np.maximum(shares.to_numpy(), _TINY))


def _over_all_senses(
    inventory: Inventory, entries: np.ndarray, senses: Ragged, shares: np.ndarray
) -> Ragged:
    offsets = offsets_of(inventory.entry_senses.lengths[entries])
    values = np.zeros(offsets[-1])
    np.add.at(values, offsets[senses.owners] + inventory.sense_ranks[senses.values], shares)
    return Ragged(values, offsets)


def _table(
    entries: np.ndarray,
    part: int,
    spans: np.ndarray,
    readings: np.ndarray,
    shares: Ragged,
    answers: pa.StructArray,
) -> pa.Table:
    vectors = answers.field("vector")
    halved = vectors.flatten().to_numpy().astype(np.float16)
    return pa.table(
        {
            "entry": entries.astype(np.int32),
            "part": np.full(len(entries), part, np.int32),
            "span": spans.astype(np.int32),
            "reading": readings.astype(np.float32),
            "shares": as_lists(shares.values.astype(np.float32), shares.offsets),
            "vector": as_lists(halved, offsets_of(vectors.value_lengths().to_numpy())),
        }
    )
