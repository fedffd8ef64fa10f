"""Arrow columns straight from arrays, with no Python object for a token or a span."""

import numpy as np
import pyarrow as pa

from ray_wsd.core.ragged import offsets_of
from ray_wsd.core.records import POS_NAMES
from ray_wsd.core.schema import ALTERNATIVE, METHODS, SPAN, sense_type
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.model.decisions import NO_SENSE, Decisions
from ray_wsd.model.passage import Passage
from ray_wsd.model.sense_scoring import UNANSWERED
from ray_wsd.text.tokens import Tokens


def sentence_column(passage: Passage) -> pa.Array:
    tokens, offsets = passage.tokens, passage.sentence_offsets
    bounds = [tokens.starts[offsets[:-1]], tokens.ends[offsets[1:] - 1]]
    return by_document(tokens, offsets[:-1], pa.StructArray.from_arrays(bounds, type=SPAN))


def token_column(tokens: Tokens) -> pa.Array:
    spans = pa.StructArray.from_arrays([tokens.starts, tokens.ends], type=SPAN)
    return _lists(tokens.document_offsets, spans)


def sense_structs(
    inventory: Inventory, tokens: Tokens, decisions: Decisions, reading_confidence: np.ndarray
) -> pa.StructArray:
    entries = inventory.sense_entries[decisions.senses]
    synsets = inventory.sense_synsets[decisions.senses]
    is_unanswered = decisions.methods == UNANSWERED
    supersenses = inventory.synsets["supersense"].chunk(0).dictionary
    columns = [
        tokens.starts[decisions.first],
        tokens.ends[decisions.last],
        inventory.entries["lemma"].chunk(0).take(entries),
        pa.array(POS_NAMES).take(inventory.entry_pos[entries]),
        inventory.senses["key"].chunk(0).take(decisions.senses),
        inventory.synsets["id"].chunk(0).take(synsets),
        supersenses.take(inventory.synset_supersenses[synsets]),
        (reading_confidence * decisions.sense_probability).astype(np.float32),
        pa.array(METHODS).take(pa.array(decisions.methods, mask=is_unanswered)),
    ]
    has_alternatives, vector_size = decisions.ranked_senses.shape[1] > 0, decisions.vectors.shape[1]
    if has_alternatives:
        exists = decisions.ranked_senses != NO_SENSE  # (spans, k)
        keys = inventory.senses["key"].chunk(0).take(decisions.ranked_senses[exists])
        shares = (reading_confidence[:, None] * decisions.ranked_probabilities).astype(np.float32)
        alternatives = pa.StructArray.from_arrays([keys, shares[exists]], type=ALTERNATIVE)
        columns.append(_lists(offsets_of(exists.sum(axis=1)), alternatives))
    if vector_size:
        offsets = np.arange(len(entries) + 1) * vector_size
        columns.append(_lists(offsets, pa.array(decisions.vectors.ravel())))
    fields = sense_type(alternatives=has_alternatives, vectors=vector_size > 0)
    structs = pa.StructArray.from_arrays(columns, type=fields)
    if is_unanswered.any():
        return structs.take(pa.array(np.arange(len(structs)), mask=is_unanswered))
    return structs


def by_document(tokens: Tokens, first_tokens: np.ndarray, items: pa.Array) -> pa.Array:
    return _lists(np.searchsorted(first_tokens, tokens.document_offsets), items)


def _lists(offsets: np.ndarray, items: pa.Array) -> pa.Array:
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), items)
