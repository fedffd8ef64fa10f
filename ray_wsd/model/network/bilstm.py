"""The BiLSTM encoder, with summaries of each window and of the windows around it."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ray_wsd.core.ragged import offsets_of, ranges
from ray_wsd.model.config import CONTEXT_SPREAD, Architecture
from ray_wsd.model.network.encoder import Encoded, Encoder, recase, send
from ray_wsd.model.passage import Passage
from ray_wsd.model.vocabulary import TRAIT_ROWS, TRAIT_SIZE, Vocabulary


class BiLstmEncoder(Encoder):
    def __init__(
        self, vocabulary: Vocabulary, vectors: Tensor, architecture: Architecture, dropout: float
    ) -> None:
        super().__init__()
        self._vocabulary, self._architecture, self._dropout = vocabulary, architecture, dropout
        units, input_size = architecture.lstm_units, vectors.shape[1]
        self.state_size, self.context_size = units, 0
        self.words = nn.Embedding.from_pretrained(vectors, freeze=False)
        if not architecture.words_only:
            self.traits = nn.Embedding(TRAIT_ROWS, TRAIT_SIZE)
            nn.init.normal_(self.traits.weight, std=0.1)
            input_size, self.context_size = input_size + TRAIT_SIZE, 2 * input_size
        # Two one-way LSTMs need no packing to ignore padding, and so keep the fused kernels.
        self.rightward = nn.LSTM(input_size, units, batch_first=True)
        self.leftward = nn.LSTM(input_size, units, batch_first=True)
        self.upper_rightward, self.upper_leftward = (
            nn.ModuleList(
                nn.LSTM(2 * units, units, batch_first=True)
                for _ in range(architecture.lstm_layers - 1)
            )
            for _direction in range(2)
        )
        if architecture.attention:
            self.attention = nn.Linear(2 * units, 1, bias=False)
            self.context_size += 2 * units

    def describe(self, passage: Passage) -> np.ndarray:
        return self._vocabulary.describe(passage)

    def pretrained_parameters(self) -> list[nn.Parameter]:
        return list(self.words.parameters())

    def to_files(self) -> dict[str, bytes]:
        return self._vocabulary.to_files()

    def forward(self, passage: Passage, described: np.ndarray, windows: np.ndarray) -> Encoded:
        form_ids = passage.tokens.form_ids[passage.windows.padded_tokens(windows)]
        rows = send(described[form_ids], self.words.weight)  # (windows, longest, 5)
        inputs = self._inputs(rows)
        lengths = send(passage.windows.lengths[windows], inputs)
        steps = torch.arange(inputs.shape[1], device=inputs.device)
        mirror = (lengths[:, None] - 1 - steps) % len(steps)  # reverses; padding stays last

        def reverse(states: Tensor) -> Tensor:
            return states.gather(1, mirror[..., None].expand_as(states))

        def read(rightward: nn.Module, leftward: nn.Module, below: Tensor) -> tuple[Tensor, Tensor]:
            return rightward(below)[0], reverse(leftward(reverse(below))[0])

        states = read(self.rightward, self.leftward, inputs)  # two of (windows, longest, units)
        for layer in zip(self.upper_rightward, self.upper_leftward, strict=True):
            below = functional.dropout(torch.cat(states, dim=2), self._dropout, self.training)
            states = read(*layer, below)

        summaries = []
        if not self._architecture.words_only:
            summaries.append(self._context(passage, described[:, 0], windows))
        if self._architecture.attention:
            summaries.append(self._attend(torch.cat(states, dim=2), steps >= lengths[:, None]))
        return Encoded(*states, torch.cat(summaries, dim=1) if summaries else None)

    def _inputs(self, rows: Tensor) -> Tensor:
        """(windows, longest, input)"""
        words, shapes, others = rows[..., 0], rows[..., 1], rows[..., 2:]
        if self._architecture.words_only:
            return self.words(words)
        if self.training:
            shapes = recase(shapes, self._dropout)
            # Hide some words, so that the network learns what to make of an unknown one.
            words = words * (torch.rand(words.shape, device=words.device) >= self._dropout / 10)
        traits = self.traits(shapes) + self.traits(others).sum(dim=2)
        inputs = torch.cat([self.words(words), traits], dim=2)
        return functional.dropout(inputs, self._dropout, self.training)

    def _attend(self, states: Tensor, is_padding: Tensor) -> Tensor:
        """(windows, longest, 2 × units) to their weighted means, (windows, 2 × units)."""
        scores = self.attention(states.tanh()).masked_fill(is_padding[..., None], -torch.inf)
        return (scores.softmax(dim=1) * states).sum(dim=1)

    @torch.no_grad()
    def _context(self, passage: Passage, word_rows: np.ndarray, windows: np.ndarray) -> Tensor:
        """(windows, 2 × vector): the direction of its own content words, and of its neighbours'."""
        content, table = passage.content_forms, self.words.weight
        first, stop = passage.windows.neighbours[:, windows]
        # For each window, three runs of content words: before it, inside it, after it.
        bounds = content.offsets[np.column_stack([first, windows, windows + 1, stop])]
        lengths = np.diff(bounds).ravel()
        words = word_rows[content.values[ranges(bounds[:, :-1].ravel(), lengths)]]
        bags = send(offsets_of(lengths)[:-1], table)
        sums = functional.embedding_bag(send(words, table), table, bags, mode="sum").float()
        before, own, after = sums.view(len(windows), 3, -1).unbind(dim=1)
        around = before + after
        if self.training:  # Users also tag single sentences.
            around *= torch.rand(len(windows), 1, device=table.device) >= self._dropout
        directions = [functional.normalize(summary, eps=1e-3) for summary in (own, around)]
        return torch.cat(directions, dim=1).to(table.dtype) * table.shape[1] ** 0.5 * CONTEXT_SPREAD
