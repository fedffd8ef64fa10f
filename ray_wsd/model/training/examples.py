"""Training texts as one passage, with their labels laid over our own tokens."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ray_wsd.core.ragged import Ragged, offsets_of
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.model.passage import Passage, Spans
from ray_wsd.model.training.choices import Choices, PlacedLabels, reading_choices, sense_choices
from ray_wsd.model.training.labelled_texts import LabelledTexts
from ray_wsd.model.training.recipe import Recipe
from ray_wsd.text.windows import Windows


@dataclass(frozen=True)
class Examples:
    passage: Passage
    readings: Choices
    senses: Choices
    uses_prior: np.ndarray  # (windows,)
    repeats: np.ndarray  # (windows,) how often an epoch takes each; 0 if it teaches nothing
    tokens: np.ndarray  # how many each of the labelled texts brought


def build_examples(
    corpora: list[LabelledTexts], weights: list[float], lexicon: Lexicon, recipe: Recipe
) -> Examples:
    texts = [text for corpus in corpora for text in corpus.texts]
    passage = Passage.of(texts, lexicon.forms, recipe.architecture)
    first_texts = offsets_of(np.array([len(corpus.texts) for corpus in corpora]))
    first_tokens = passage.tokens.document_offsets[first_texts]
    labels = _place_labels(passage, corpora, first_texts, lexicon.inventory)

    readings = reading_choices(passage, lexicon, labels, corpora, first_texts, recipe.corrections)
    # A word with one sense teaches nothing, unless other words' senses compete with it.
    monosemous = recipe.architecture.backoff != "model" or recipe.supersense_weight > 0
    senses = sense_choices(passage, lexicon.inventory, labels, recipe.balance, monosemous)
    if recipe.cut_sentences:
        passage = replace(passage, windows=_cut(passage.windows, recipe.cut_sentences))
        readings, senses = readings.within(passage), senses.within(passage)

    is_useful = readings.by_window.lengths + senses.by_window.lengths > 0
    owners = np.searchsorted(first_tokens, passage.windows.core_offsets[:-1], side="right") - 1
    return Examples(
        passage,
        readings,
        senses,
        np.array([corpus.uses_prior for corpus in corpora])[owners],
        np.array(weights, np.float64)[owners] * is_useful,
        np.diff(first_tokens),
    )


def synset_counts(examples: Examples, inventory: Inventory) -> np.ndarray:
    """(synsets,) how many labels speak for each."""
    options = inventory.entry_senses.take(examples.senses.sources).values
    synsets = inventory.sense_synsets[options[examples.senses.targets.values > 0]]
    return np.bincount(synsets, minlength=len(inventory.synsets)).astype(np.int32)


def _cut(windows: Windows, tokens: int) -> Windows:
    """One window for each sentence, which reads its first tokens alone."""
    kept = np.flatnonzero(windows.starts == windows.core_offsets[:-1])
    offsets = np.append(windows.starts[kept], windows.core_offsets[-1])
    neighbours = np.searchsorted(kept, windows.neighbours[:, kept])
    return Windows(offsets, offsets[:-1], np.minimum(np.diff(offsets), tokens), neighbours)


def _place_labels(
    passage: Passage, corpora: list[LabelledTexts], first_texts: np.ndarray, inventory: Inventory
) -> PlacedLabels:
    documents, starts, ends = np.hstack([corpus.places for corpus in corpora])
    documents = documents + np.repeat(first_texts[:-1], [len(corpus.pos) for corpus in corpora])
    first, last = passage.tokens.covering(documents, starts, ends)
    order = np.flatnonzero(first <= last)
    order = order[np.lexsort((last[order], first[order]))]
    offsets = offsets_of(np.concatenate([corpus.senses.lengths for corpus in corpora]))
    senses = Ragged(np.concatenate([c.senses.values for c in corpora]), offsets).take(order)
    entries = np.full(len(order), -1)
    entries[senses.owners] = inventory.sense_entries[senses.values]
    return PlacedLabels(
        Spans(first, last)[order],
        np.concatenate([corpus.pos for corpus in corpora])[order],
        entries,
        senses,
        Ragged(np.concatenate([corpus.shares for corpus in corpora]), offsets).take(order).values,
        np.concatenate([corpus.weights for corpus in corpora])[order],
    )
