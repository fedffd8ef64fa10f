"""Put propagated distributions back into the `senses` column."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ray_wsd.core.ragged import offsets_of
from ray_wsd.labels.propagation.nodes import as_lists, shares_of
from ray_wsd.labels.propagation.source import RowGroup
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.model import decisions


def relabelled(group: RowGroup, nodes: pa.Table, inventory: Inventory) -> tuple[pa.Table, int]:
    """The rows with the labels of those of the part's nodes that lie in them; how many differ."""
    rows = nodes["span"].to_numpy() - group.first_span
    is_here = (rows >= 0) & (rows < len(group.spans))
    if not is_here.any():
        return group.table, 0
    rows, old = rows[is_here], group.spans.take(rows[is_here])
    new = _new_spans(old, nodes.filter(is_here), inventory)
    order = np.arange(len(group.spans))
    order[rows] = len(order) + np.arange(len(rows))
    spans = pa.concat_arrays([group.spans, new]).take(order)
    offsets = offsets_of(pc.list_value_length(group.table["senses"]).to_numpy())
    place = group.table.schema.get_field_index("senses")
    field = group.table.schema.field(place)
    changed = pc.not_equal(old.field("sense_key"), new.field("sense_key")).true_count
    return group.table.set_column(place, field, as_lists(spans, offsets).cast(field.type)), changed


def _new_spans(old: pa.StructArray, nodes: pa.Table, inventory: Inventory) -> pa.StructArray:
    fields = {field.name: old.field(field.name) for field in old.type}
    lists = fields.get("alternatives")
    counts = np.ones(len(old), int) if lists is None else lists.value_lengths().to_numpy()
    options = inventory.entry_senses.take(nodes["entry"].to_numpy())
    senses, shares = decisions.top(options, shares_of(nodes).values, int(counts.max()))
    confidences = (nodes["reading"].to_numpy()[:, None] * shares).clip(max=1)  # (spans, listed)
    keys = inventory.senses["key"].chunk(0)
    synsets = inventory.synsets.take(inventory.sense_synsets[senses[:, 0]])
    fields |= {
        "sense_key": keys.take(senses[:, 0]),
        "synset": synsets["id"].combine_chunks(),
        "supersense": synsets["supersense"].cast(pa.string()).combine_chunks(),
        "confidence": pa.array(confidences[:, 0]),
        "method": pa.repeat("propagated", len(old)),
    }
    if lists is not None:
        is_listed = np.arange(senses.shape[1]) < counts[:, None]
        pairs = [keys.take(senses[is_listed]), confidences[is_listed]]
        items = pa.StructArray.from_arrays(pairs, type=lists.type.value_type)
        fields["alternatives"] = as_lists(items, offsets_of(counts)).cast(lists.type)
    return pa.StructArray.from_arrays(list(fields.values()), type=old.type)
