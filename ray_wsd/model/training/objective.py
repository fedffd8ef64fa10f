"""The loss on a batch of windows."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from ray_wsd.core.ragged import Ragged
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.model.decisions import NO_SENSE, ReadingOptions
from ray_wsd.model.network.encoder import send
from ray_wsd.model.network.sense_shifts import SenseShifts
from ray_wsd.model.network.sense_softmax import SenseSoftmax
from ray_wsd.model.network.sense_vectors import SenseVectors
from ray_wsd.model.network.tagger import Tagger
from ray_wsd.model.passage import Spans
from ray_wsd.model.sense_scoring import IMPOSSIBLE
from ray_wsd.model.training.choices import Choices
from ray_wsd.model.training.examples import Examples
from ray_wsd.model.training.recipe import Recipe
from ray_wsd.model.weights import SYNSET_COUNTS

SenseHead = SenseVectors | SenseSoftmax | SenseShifts
# A correction is learnt at this probability. To push on would only disturb the word's other uses.
_SURE_ENOUGH = 0.75


class Objective(nn.Module):
    """Everything that training changes."""

    examples: Examples

    def __init__(
        self,
        tagger: Tagger,
        sense_head: SenseHead,
        lexicon: Lexicon,
        synset_counts: np.ndarray,
        recipe: Recipe,
    ) -> None:
        super().__init__()
        self.tagger, self.sense_head = tagger, sense_head
        self.lexicon, self._recipe = lexicon, recipe
        self._synset_counts = synset_counts
        self._least_loss = -math.log(_SURE_ENOUGH) if recipe.corrections else -math.inf
        tagger.readings_train_encoder = recipe.pos_task
        if recipe.supersense_weight:
            classes = int(lexicon.inventory.synset_supersenses.max()) + 1
            self.supersenses = nn.Linear(tagger.query_size, classes)

    def stored(self) -> dict[str, Tensor]:
        """The weights that a model keeps. Call it in eval mode."""
        weights = self.tagger.state_dict() | self.sense_head.stored()
        if self._recipe.architecture.backoff != "model":
            weights[SYNSET_COUNTS] = torch.from_numpy(self._synset_counts)
        return weights

    def use(self, examples: Examples) -> None:
        """Take windows from these from now on."""
        if examples is not getattr(self, "examples", None):
            self.examples = examples
            self._described = self.tagger.encoder.describe(examples.passage)

    def forward(self, windows: np.ndarray) -> Tensor:
        """The sum of the weighted losses of every known reading and sense."""
        readings, senses = self.examples.readings, self.examples.senses
        own_readings, own_senses = readings.by_window.take(windows), senses.by_window.take(windows)
        read, sensed = readings.spans[own_readings.values], senses.spans[own_senses.values]
        first, last = np.append(read.first, sensed.first), np.append(read.last, sensed.last)
        rows = np.append(own_readings.owners, own_senses.owners)
        # Most spans have both choices, and go through the head once.
        distinct, places = np.unique(np.stack([rows, first, last]), axis=1, return_inverse=True)
        scores, queries = self.tagger(
            self.examples.passage, self._described, windows, Spans(*distinct[1:]), distinct[0]
        )
        of_readings, of_senses = send(places.ravel(), scores).split([len(read), len(sensed)])
        logits = self._reading_logits(own_readings.values, scores.index_select(0, of_readings))
        uses_prior = self.examples.uses_prior[windows][own_senses.owners]
        return _loss(readings, own_readings.values, logits, self._least_loss) + self._sense_loss(
            own_senses.values, queries.index_select(0, of_senses), uses_prior
        )

    def _sense_loss(self, rows: np.ndarray, queries: Tensor, uses_prior: np.ndarray) -> Tensor:
        senses, inventory = self.examples.senses, self.lexicon.inventory
        options = inventory.entry_senses.take(senses.sources[rows])
        synsets = inventory.sense_synsets[options.values]

        def loss_over(log_probabilities: Tensor, classes: np.ndarray) -> Tensor:
            """(rows, all classes), and the class of each option."""
            places = send(options.owners * log_probabilities.shape[1] + classes, queries)
            own = log_probabilities.flatten().index_select(0, places)
            return _loss(senses, rows, own, normalise=False)

        if isinstance(self.sense_head, SenseSoftmax):
            loss = loss_over(self.sense_head(queries), self.sense_head.synset_rows[synsets])
        else:
            logits = self._sense_logits(options, queries, uses_prior)
            loss = _loss(senses, rows, logits, self._least_loss)
        if weight := self._recipe.supersense_weight:
            guesses = self.supersenses(queries).float().log_softmax(dim=1)
            loss = loss + weight * loss_over(guesses, inventory.synset_supersenses[synsets])
        return loss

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

    def _sense_logits(self, options: Ragged, queries: Tensor, uses_prior: np.ndarray) -> Tensor:
        """(options,) from (rows, query). Only each word's own senses are scored."""
        inventory, owners = self.lexicon.inventory, options.owners
        # A word's only sense may have no vector. Any will do, as its probability is 1.
        vector_rows = inventory.sense_vector_rows[options.values].clip(min=0)
        needed, places = np.unique(vector_rows, return_inverse=True)
        vectors = self.sense_head(send(needed, queries))  # (needed, query)
        owners_there, places_there = send(np.stack([owners, places]), queries)
        products = queries.index_select(0, owners_there) * vectors.index_select(0, places_there)
        priors = inventory.sense_priors[options.values] * uses_prior[owners]
        priors *= self._recipe.architecture.prior_weight
        return products.float().sum(dim=1) + send(priors, queries)


def _loss(
    choices: Choices,
    rows: np.ndarray,
    logits: Tensor,
    least: float = -math.inf,
    normalise: bool = True,
) -> Tensor:
    """Cross-entropy with a distribution; with several acceptable answers, -log of their total.

    Without `normalise`, the logits are log probabilities. A loss below `least` teaches nothing.
    """
    targets: Ragged = choices.targets.take(rows)
    width, owners = int(targets.lengths.max(initial=1)), targets.owners
    places = owners * width + np.arange(len(owners)) - targets.offsets[owners]
    places_there = send(places, logits)

    def padded(values: Tensor, filler: float) -> Tensor:
        grid = values.new_full((len(rows) * width,), filler)
        return grid.index_copy(0, places_there, values).view(len(rows), width)

    log_probabilities = padded(logits, IMPOSSIBLE)  # (rows, width)
    if normalise:
        log_probabilities = log_probabilities.log_softmax(dim=1)
    shares = padded(send(targets.values, logits).float(), 0)
    any_of = log_probabilities.masked_fill(shares == 0, IMPOSSIBLE).logsumexp(dim=1)
    losses = -torch.where(shares.sum(dim=1) > 1.5, any_of, (shares * log_probabilities).sum(dim=1))
    return (losses.clamp(min=least) * send(choices.weights[rows], logits)).sum()
