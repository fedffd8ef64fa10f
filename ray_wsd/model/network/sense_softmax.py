"""The classic output layer: one softmax over every synset that training sees."""

import numpy as np
import torch
from torch import Tensor, nn

from ray_wsd.model.sense_scoring import seen_rows
from ray_wsd.model.weights import SENSE_BIAS, SENSE_TABLE, SYNSET_COUNTS, Weights, table_of


class SenseSoftmax(nn.Module):
    def __init__(self, counts: np.ndarray, size: int) -> None:
        """`counts` is (synsets,): how many labels each has."""
        super().__init__()
        self.synset_rows = seen_rows(counts)
        self.output = nn.Linear(size, int(np.count_nonzero(counts)))

    @torch.no_grad()
    def go_on_from(self, stored: Weights) -> None:
        """Take over a saved model's rows. Its synsets must be among these."""
        rows = torch.from_numpy(self.synset_rows[np.flatnonzero(stored[SYNSET_COUNTS])])
        self.output.weight[rows] = torch.from_numpy(table_of(stored, SENSE_TABLE)[:])
        self.output.bias[rows] = torch.from_numpy(stored[SENSE_BIAS]).float()

    def forward(self, queries: Tensor) -> Tensor:
        """(spans, size) to (spans, seen synsets) log probabilities."""
        return self.output(queries).float().log_softmax(dim=1)

    def stored(self) -> dict[str, Tensor]:
        return {SENSE_TABLE: self.output.weight.detach(), SENSE_BIAS: self.output.bias.detach()}
