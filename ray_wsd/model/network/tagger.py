"""An encoder and the head that turns its states into decisions about spans."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ray_wsd.model.config import (
    MIXER_CEILING,
    NO_PHRASE_SENSE,
    NO_WORD_SENSE,
    READING_SCORES,
    Architecture,
)
from ray_wsd.model.folder import Model
from ray_wsd.model.network.bilstm import BiLstmEncoder
from ray_wsd.model.network.encoder import Encoder, send
from ray_wsd.model.network.transformer import TransformerEncoder
from ray_wsd.model.passage import Passage, Spans
from ray_wsd.model.vocabulary import Vocabulary
from ray_wsd.model.weights import SENSE_BIAS, SENSE_TABLE, SYNSET_COUNTS, WORD_TABLE, expand


class Tagger(nn.Module):
    """Gives each span a score for each kind of reading, and a query to match senses against."""

    def __init__(
        self, encoder: Encoder, architecture: Architecture, entries: int, dropout: float
    ) -> None:
        super().__init__()
        self.encoder, self._dropout = encoder, dropout
        # For the softmax head, a span's states are its query, and the layers here give readings.
        self._is_plain = architecture.head == "softmax"
        self.readings_train_encoder = True  # Only that head can do without.
        plain_size = 2 * encoder.state_size + encoder.context_size
        self.query_size = plain_size if self._is_plain else architecture.query_size
        # Each input feeds the hidden layer, and also the query directly.
        self._sizes = [architecture.mixer_units, 0 if self._is_plain else self.query_size]
        self.from_states = nn.Linear(2 * encoder.state_size, sum(self._sizes))
        if encoder.context_size:
            self.from_context = nn.Linear(encoder.context_size, sum(self._sizes), bias=False)
        self.from_mixer = nn.Linear(self._sizes[0], READING_SCORES + self._sizes[1])
        self.entry_bias = nn.Parameter(torch.zeros(entries))

    @torch.no_grad()
    def start_from_similarity(self, gloss_projection: Tensor) -> None:
        """Project states as glosses are, (query, state): their likeness means something already."""
        self.from_states.weight[self._sizes[0] :] = 0.08 * gloss_projection.repeat(1, 2)

    @torch.no_grad()
    def expect_senses(self) -> None:
        """Start by tagging whatever the lexicon lists. A small corpus may show no phrase at all."""
        self.from_mixer.weight[:READING_SCORES] = 0
        self.from_mixer.bias[:READING_SCORES] = 0
        self.from_mixer.bias[[NO_WORD_SENSE, NO_PHRASE_SENSE]] = -2

    @classmethod
    def restore(cls, model: Model, dropout: float = 0.0) -> tuple[Tagger, Tensor]:
        """The network in float32, and its (synsets with a vector, query) sense table."""
        weights = {name: torch.from_numpy(array) for name, array in expand(model.weights).items()}
        encoder: Encoder
        if model.architecture.encoder:
            encoder = TransformerEncoder.from_files(model.encoder_files, dropout)
        else:
            vocabulary = Vocabulary.from_files(model.encoder_files, model.lexicon)
            encoder = BiLstmEncoder(vocabulary, weights[WORD_TABLE], model.architecture, dropout)
        tagger = cls(encoder, model.architecture, len(model.lexicon.inventory.entries), dropout)
        sense_table = weights.pop(SENSE_TABLE)
        others = (SENSE_BIAS, SYNSET_COUNTS)
        tagger.load_state_dict({name: weights[name] for name in weights if name not in others})
        return tagger, sense_table

    def forward(
        self,
        passage: Passage,
        described: Any,
        windows: np.ndarray,
        spans: Spans,
        span_rows: np.ndarray,
    ) -> tuple[Tensor, Tensor]:
        """(spans, READING_SCORES) and (spans, query). Span i is in `windows[span_rows[i]]`."""
        closing, opening, context = self.encoder(passage, described, windows)
        places = np.stack([span_rows, *passage.places_in_batch(spans, windows, span_rows)])
        rows, first, last = send(places, closing)
        offsets = rows * closing.shape[1]
        states = torch.cat(
            [
                closing.flatten(0, 1).index_select(0, offsets + last),
                opening.flatten(0, 1).index_select(0, offsets + first),
            ],
            dim=1,
        )  # (spans, 2 × state)
        states, context = self._drop(states), None if context is None else self._drop(context)
        if not self._is_plain:
            return self._mix(states, context, rows)
        queries = states if context is None else torch.cat([states, context[rows]], dim=1)
        if not self.readings_train_encoder:
            states, context = states.detach(), None if context is None else context.detach()
        return self._mix(states, context, rows)[0], queries

    def _mix(self, states: Tensor, context: Tensor | None, rows: Tensor) -> tuple[Tensor, Tensor]:
        mixed = self.from_states(states)
        if context is not None:
            mixed = mixed + self.from_context(context).index_select(0, rows)
        hidden, direct = mixed.split(self._sizes, dim=1)
        outputs = self.from_mixer(self._drop(hidden.clamp(0, MIXER_CEILING)))
        return outputs[:, :READING_SCORES], outputs[:, READING_SCORES:] + direct

    def _drop(self, values: Tensor) -> Tensor:
        return functional.dropout(values, self._dropout, self.training)
