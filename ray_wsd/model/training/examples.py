"""Labels laid over our own tokens, as the two kinds of choice that the network learns."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ray_wsd.core.errors import InputError
from ray_wsd.core.ragged import Ragged, offsets_of, ranges
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.model.config import Architecture
from ray_wsd.model.decisions import NO_SENSE, ReadingOptions
from ray_wsd.model.passage import Passage, Spans
from ray_wsd.model.training.labelled_texts import LabelledTexts


@dataclass(frozen=True)
class Choices:
    """Spans whose right answer is known. Nothing else gives a loss."""

    spans: Spans
    sources: np.ndarray  # (spans,) the node whose readings, or the entry whose senses, compete
    targets: Ragged  # over those options: probabilities, or 1 for each acceptable one
    weights: np.ndarray  # (spans,)
    by_window: Ragged


@dataclass(frozen=True)
class Examples:
    passage: Passage
    readings: Choices
    senses: Choices
    uses_prior: np.ndarray  # (windows,)
    epoch: np.ndarray  # the windows of one epoch, each as often as its corpus was named
    summary: list[str]  # a line for each corpus


@dataclass(frozen=True)
class _Labels:
    """The labels of all corpora that touch a token, in token order."""

    spans: Spans
    pos: np.ndarray
    entries: np.ndarray  # -1 where only `pos` is known
    senses: Ragged
    shares: np.ndarray
    weights: np.ndarray


def build_examples(
    corpora: list[LabelledTexts],
    repeats: list[int],
    lexicon: Lexicon,
    architecture: Architecture,
    balance: float,
) -> Examples:
    texts = [text for corpus in corpora for text in corpus.texts]
    passage = Passage.of(texts, lexicon.forms, architecture)
    first_texts = offsets_of(np.array([len(corpus.texts) for corpus in corpora]))
    first_tokens = passage.tokens.document_offsets[first_texts]
    labels = _place_labels(passage, corpora, first_texts, lexicon.inventory)

    is_senseless = np.zeros(len(passage.tokens), bool)
    for number, corpus in enumerate(corpora):
        if corpus.senseless is None:
            is_senseless[first_tokens[number] : first_tokens[number + 1]] = True
        else:
            documents, starts, ends = corpus.senseless
            first, last = passage.tokens.covering(documents + first_texts[number], starts, ends)
            is_senseless[ranges(first, (last - first + 1).clip(min=0))] = True
    readings = _reading_choices(passage, lexicon, labels, is_senseless)
    senses = _sense_choices(passage, lexicon.inventory, labels, balance)

    useful = np.flatnonzero(readings.by_window.lengths + senses.by_window.lengths)
    if not len(useful):
        lines = "".join(f"\n  {_describe(corpus, 0)}" for corpus in corpora)
        raise InputError(f"The training corpora hold no usable label.{lines}")
    owners = np.searchsorted(first_tokens, passage.windows.core_offsets[:-1], side="right") - 1
    return Examples(
        passage,
        readings,
        senses,
        np.array([corpus.uses_prior for corpus in corpora])[owners],
        np.repeat(useful, np.array(repeats)[owners[useful]]),
        list(map(_describe, corpora, np.diff(first_tokens))),
    )


def _describe(corpus: LabelledTexts, tokens: int) -> str:
    usable = int(((corpus.senses.lengths > 0) & (corpus.weights > 0)).sum())
    reasons = "; ".join(f"{n:,} {reason}" for reason, n in Counter(corpus.unusable).most_common())
    line = f"{corpus.name}: {tokens:,} tokens, {usable:,} sense labels"
    return f"{line} (not used: {reasons})" if reasons else line


def _place_labels(
    passage: Passage, corpora: list[LabelledTexts], first_texts: np.ndarray, inventory: Inventory
) -> _Labels:
    documents, starts, ends = np.hstack([corpus.places for corpus in corpora])
    documents = documents + np.repeat(first_texts[:-1], [len(corpus.pos) for corpus in corpora])
    first, last = passage.tokens.covering(documents, starts, ends)
    order = np.flatnonzero(first <= last)
    order = order[np.lexsort((last[order], first[order]))]
    offsets = offsets_of(np.concatenate([corpus.senses.lengths for corpus in corpora]))
    senses = Ragged(np.concatenate([c.senses.values for c in corpora]), offsets).take(order)
    entries = np.full(len(order), -1)
    entries[senses.owners] = inventory.sense_entries[senses.values]
    return _Labels(
        Spans(first, last)[order],
        np.concatenate([corpus.pos for corpus in corpora])[order],
        entries,
        senses,
        Ragged(np.concatenate([corpus.shares for corpus in corpora]), offsets).take(order).values,
        np.concatenate([corpus.weights for corpus in corpora])[order],
    )


def _reading_choices(
    passage: Passage, lexicon: Lexicon, labels: _Labels, is_senseless: np.ndarray
) -> Choices:
    spans, nodes = passage.candidates(lexicon.forms)
    sizes = labels.spans.last - labels.spans.first + 1
    token_labels = np.full(len(passage.tokens), -1)
    token_labels[ranges(labels.spans.first, sizes)] = np.repeat(np.arange(len(sizes)), sizes)
    is_senseless = is_senseless & (token_labels < 0)

    def at(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return np.append(values, -1)[rows]  # -1 where the row is -1

    own = token_labels[spans.first]  # (spans,)
    is_inside_label = (own >= 0) & (own == token_labels[spans.last])
    is_label = (at(labels.spans.first, own) == spans.first) & (
        at(labels.spans.last, own) == spans.last
    )
    # A phrase is known to be no unit only if the corpus has settled each of its words otherwise.
    is_open = passage.can_have_sense[passage.tokens.form_ids] & ~is_senseless
    is_open &= at(labels.entries, token_labels) < 0
    open_before = offsets_of(is_open)
    is_refused = ~is_inside_label & (open_before[spans.last + 1] == open_before[spans.first])

    options = ReadingOptions.of(lexicon.forms, spans, nodes).entries
    owners = options.owners
    entries, pos = at(labels.entries, own)[owners], at(labels.pos, own)[owners]
    fits = np.where(
        entries >= 0, options.values == entries, lexicon.inventory.entry_pos[options.values] == pos
    )
    targets = np.where(options.values == NO_SENSE, is_refused[owners], is_label[owners] & fits)
    known = np.unique(owners[targets])
    return Choices(
        spans[known],
        nodes[known],
        Ragged(targets.astype(np.float16), options.offsets).take(known),
        np.ones(len(known), np.float32),
        passage.spans_by_window(spans[known]),
    )


def _sense_choices(
    passage: Passage, inventory: Inventory, labels: _Labels, balance: float
) -> Choices:
    is_open = (labels.entries >= 0) & inventory.is_polysemous[labels.entries]
    rows = np.flatnonzero(is_open & (labels.weights > 0))
    entries, senses = labels.entries[rows], labels.senses.take(rows)
    shares = Ragged(labels.shares, labels.senses.offsets).take(rows).values
    offsets = offsets_of(inventory.entry_senses.lengths[entries])
    targets = np.zeros(offsets[-1], np.float16)
    targets[offsets[senses.owners] + inventory.sense_ranks[senses.values]] = shares

    # Balancing moves weight between the senses of an entry, and leaves the entry's total alone.
    leading = senses.values[senses.offsets[:-1]]
    boosts = np.bincount(leading)[leading] ** -float(balance)
    boosts *= np.bincount(entries)[entries] / np.bincount(entries, boosts)[entries]
    return Choices(
        labels.spans[rows],
        entries,
        Ragged(targets, offsets),
        (labels.weights[rows] * boosts).astype(np.float32),
        passage.spans_by_window(labels.spans[rows]),
    )
