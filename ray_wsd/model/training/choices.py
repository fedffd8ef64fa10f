"""The two kinds of choice that the network learns: a span's reading, and an entry's sense."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ray_wsd.core.ragged import Ragged, offsets_of, owners_of, ranges
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.model.candidates import find_candidates
from ray_wsd.model.decisions import NO_SENSE, ReadingOptions
from ray_wsd.model.passage import Passage, Spans
from ray_wsd.model.training.labelled_texts import LabelledTexts
from ray_wsd.text.characters import Shape


@dataclass(frozen=True)
class Choices:
    """Spans whose right answer is known. Nothing else gives a loss."""

    spans: Spans
    sources: np.ndarray  # (spans,) the node whose readings, or the entry whose senses, compete
    targets: Ragged  # over those options: probabilities, or 1 for each acceptable one
    weights: np.ndarray  # (spans,)
    by_window: Ragged

    def within(self, passage: Passage) -> Choices:
        """Those that the windows of this passage read to their end."""
        windows = passage.windows
        ends = (windows.starts + windows.lengths)[windows.of_tokens(self.spans.first)]
        rows = np.flatnonzero(self.spans.last < ends)
        spans, targets = self.spans[rows], self.targets.take(rows)
        by_window = passage.spans_by_window(spans)
        return Choices(spans, self.sources[rows], targets, self.weights[rows], by_window)


@dataclass(frozen=True)
class PlacedLabels:
    """The labels of all corpora that touch a token, in token order."""

    spans: Spans
    pos: np.ndarray
    entries: np.ndarray  # -1 where only `pos` is known
    senses: Ragged
    shares: np.ndarray
    weights: np.ndarray


def reading_choices(
    passage: Passage,
    lexicon: Lexicon,
    labels: PlacedLabels,
    corpora: list[LabelledTexts],
    first_texts: np.ndarray,
    are_corrections: bool,
) -> Choices:
    tokens, inventory = passage.tokens, lexicon.inventory
    spans, nodes = find_candidates(passage, lexicon.forms)
    options = ReadingOptions.of(lexicon.forms, spans, nodes).entries
    owners, is_phrase = options.owners, spans.last > spans.first
    token_corpora = owners_of(np.diff(tokens.document_offsets[first_texts]))

    own, is_label = _owners(spans, labels.spans, len(tokens))
    entries, pos = _at(labels.entries, own)[owners], _at(labels.pos, own)[owners]
    fits = np.where(
        entries >= 0, options.values == entries, inventory.entry_pos[options.values] == pos
    )
    # A dictionary shows every rare phrase in use, and never the same words by chance.
    is_natural = np.array([corpus.uses_prior for corpus in corpora])[token_corpora[spans.first]]
    is_label &= is_natural | ~is_phrase

    token_labels = _token_owners(labels.spans, len(tokens))
    senseless = _senseless_spans(passage, corpora, first_texts)
    is_senseless = np.array([corpus.senseless is None for corpus in corpora])[token_corpora]
    is_senseless = (is_senseless | (_token_owners(senseless, len(tokens)) >= 0)) & (
        token_labels < 0
    )
    # A phrase is known to be no unit only if the corpus has settled each of its words otherwise.
    is_settled = is_senseless | (_at(labels.entries, token_labels) >= 0)
    open_before = offsets_of(passage.can_have_sense[tokens.form_ids] & ~is_settled)
    is_inside_label = (own >= 0) & (own == token_labels[spans.last])
    is_refused = ~is_inside_label & (open_before[spans.last + 1] == open_before[spans.first])

    # SemCor often calls Dallas or Abraham Lincoln a mere name, though WordNet has both.
    # A surname alone is more likely to be somebody else's.
    is_name, is_person = _first_sense_is_name(inventory)
    is_known = is_name[options.values] & (is_phrase[owners] | ~is_person[options.values])
    is_known_name = np.bincount(owners, is_known & (options.values != NO_SENSE), len(spans)) > 0
    # Only a capital within a sentence marks a name.
    is_known_name &= passage.shapes[tokens.form_ids[spans.first]] != Shape.LOWER
    is_known_name &= is_phrase | ~np.isin(spans.first, passage.sentence_offsets)
    is_refused &= ~(is_known_name & _owners(spans, senseless, len(tokens))[1])
    if are_corrections:  # Each overrules whatever else the model would put there.
        marked_before = offsets_of(is_senseless | (token_labels >= 0))
        is_refused = ~is_inside_label & (marked_before[spans.last + 1] > marked_before[spans.first])

    targets = np.where(options.values == NO_SENSE, is_refused[owners], is_label[owners] & fits)
    known = np.flatnonzero(np.bincount(owners[targets]))
    return Choices(
        spans[known],
        nodes[known],
        Ragged(targets.astype(np.float16), options.offsets).take(known),
        np.ones(len(known), np.float32),
        passage.spans_by_window(spans[known]),
    )


def sense_choices(
    passage: Passage, inventory: Inventory, labels: PlacedLabels, balance: float, monosemous: bool
) -> Choices:
    """`monosemous`: keep the labels of words with one sense too."""
    is_open = (labels.entries >= 0) & (inventory.is_polysemous[labels.entries] | monosemous)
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


def _senseless_spans(
    passage: Passage, corpora: list[LabelledTexts], first_texts: np.ndarray
) -> Spans:
    places = [np.zeros((3, 0), np.int64)]
    for corpus, first_text in zip(corpora, first_texts, strict=False):
        if corpus.senseless is not None:
            places.append(corpus.senseless + np.array([[first_text], [0], [0]]))
    first, last = passage.tokens.covering(*np.hstack(places))
    return Spans(first, last)[np.flatnonzero(first <= last)]


def _first_sense_is_name(inventory: Inventory) -> tuple[np.ndarray, np.ndarray]:
    """(entries,) whether it is a name, and whether it is a person."""
    synsets = inventory.synsets.take(inventory.sense_synsets[inventory.entry_senses.offsets[:-1]])
    return synsets["is_name"].to_numpy(), synsets["supersense"].to_numpy() == "noun.person"


def _token_owners(spans: Spans, tokens: int) -> np.ndarray:
    """(tokens,) the span that each token is in, or -1."""
    sizes = spans.last - spans.first + 1
    owners = np.full(tokens, -1)
    owners[ranges(spans.first, sizes)] = owners_of(sizes)
    return owners


def _owners(spans: Spans, others: Spans, tokens: int) -> tuple[np.ndarray, np.ndarray]:
    """For each span, the other that holds its first token or -1, and whether they are the same."""
    own = _token_owners(others, tokens)[spans.first]
    return own, (_at(others.first, own) == spans.first) & (_at(others.last, own) == spans.last)


def _at(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """-1 where the row is -1."""
    return np.append(values, -1)[rows]
