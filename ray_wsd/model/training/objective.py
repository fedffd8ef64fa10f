"""The loss on a batch of windows."""

import numpy as np
import torch
from torch import Tensor, nn

from ray_wsd.core.ragged import Ragged
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.model.decisions import NO_SENSE, ReadingOptions
from ray_wsd.model.network.encoder import send
from ray_wsd.model.network.sense_vectors import SenseVectors
from ray_wsd.model.network.tagger import Tagger
from ray_wsd.model.passage import Spans
from ray_wsd.model.training.choices import Choices
from ray_wsd.model.training.examples import Examples

_IMPOSSIBLE = -1e4  # finite, so that a target of 0 times it is 0


class Objective(nn.Module):
    """Everything that training changes."""

    def __init__(
        self,
        tagger: Tagger,
        sense_vectors: SenseVectors,
        examples: Examples,
        lexicon: Lexicon,
        prior_weight: float,
    ) -> None:
        super().__init__()
        self.tagger, self.sense_vectors = tagger, sense_vectors
        self.examples, self.lexicon, self._prior_weight = examples, lexicon, prior_weight
        self._described = tagger.encoder.describe(examples.passage)

    def forward(self, windows: np.ndarray) -> Tensor:
        """The sum of the weighted losses of every known reading and sense."""
        readings, senses = self.examples.readings, self.examples.senses
        own_readings, own_senses = readings.by_window.take(windows), senses.by_window.take(windows)
        read, sensed = readings.spans[own_readings.values], senses.spans[own_senses.values]
        spans = Spans(np.append(read.first, sensed.first), np.append(read.last, sensed.last))
        rows = np.append(own_readings.owners, own_senses.owners)
        scores, queries = self.tagger(self.examples.passage, self._described, windows, spans, rows)
        uses_prior = self.examples.uses_prior[windows][own_senses.owners]
        reading_logits = self._reading_logits(own_readings.values, scores[: len(read)])
        sense_logits = self._sense_logits(own_senses.values, queries[len(read) :], uses_prior)
        return _loss(readings, own_readings.values, reading_logits) + _loss(
            senses, own_senses.values, sense_logits
        )

    def _reading_logits(self, rows: np.ndarray, scores: Tensor) -> Tensor:
        """(options,) from (rows, READING_SCORES)."""
        readings = self.examples.readings
        options = ReadingOptions.of(
            self.lexicon.forms, readings.spans[rows], readings.sources[rows]
        )
        places = options.entries.owners * scores.shape[1] + options.kinds
        places_there, entries = send(np.stack([places, options.entries.values]), scores)
        bias = self.tagger.entry_bias.index_select(0, entries.clamp(min=0)) * (entries != NO_SENSE)
        return scores.flatten().index_select(0, places_there).float() + bias

    def _sense_logits(self, rows: np.ndarray, queries: Tensor, uses_prior: np.ndarray) -> Tensor:
        """(options,) from (rows, query). Only each word's own senses are scored."""
        inventory = self.lexicon.inventory
        options = inventory.entry_senses.take(self.examples.senses.sources[rows])
        owners = options.owners
        needed, places = np.unique(inventory.sense_vector_rows[options.values], return_inverse=True)
        vectors = self.sense_vectors(send(needed, queries))  # (needed, query)
        owners_there, places_there = send(np.stack([owners, places]), queries)
        products = queries.index_select(0, owners_there) * vectors.index_select(0, places_there)
        priors = self._prior_weight * inventory.sense_priors[options.values] * uses_prior[owners]
        return products.float().sum(dim=1) + send(priors, queries)


def _loss(choices: Choices, rows: np.ndarray, logits: Tensor) -> Tensor:
    """Cross-entropy with a distribution; with several acceptable answers, -log of their total."""
    targets: Ragged = choices.targets.take(rows)
    width, owners = int(targets.lengths.max(initial=1)), targets.owners
    places = owners * width + np.arange(len(owners)) - targets.offsets[owners]
    places_there = send(places, logits)

    def padded(values: Tensor, filler: float) -> Tensor:
        grid = values.new_full((len(rows) * width,), filler)
        return grid.index_copy(0, places_there, values).view(len(rows), width)

    log_probabilities = padded(logits, _IMPOSSIBLE).log_softmax(dim=1)  # (rows, width)
    shares = padded(send(targets.values, logits).float(), 0)
    any_of = log_probabilities.masked_fill(shares == 0, _IMPOSSIBLE).logsumexp(dim=1)
    losses = -torch.where(shares.sum(dim=1) > 1.5, any_of, (shares * log_probabilities).sum(dim=1))
    return (losses * send(choices.weights[rows], logits)).sum()
