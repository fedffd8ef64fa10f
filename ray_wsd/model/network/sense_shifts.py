"""A saved model's sense vectors, of which only a few may move."""

import numpy as np
import torch
from torch import Tensor, nn

from ray_wsd.model.weights import SENSE_TABLE


class SenseShifts(nn.Module):
    table: Tensor
    slots: Tensor

    def __init__(self, table: Tensor, free_rows: np.ndarray) -> None:
        super().__init__()
        slots = np.zeros(len(table), np.int64)  # Slot 0 holds no shift, and learns none.
        slots[free_rows] = 1 + np.arange(len(free_rows))
        self.register_buffer("table", table, persistent=False)
        self.register_buffer("slots", torch.from_numpy(slots), persistent=False)
        zeros = torch.zeros(1 + len(free_rows), table.shape[1])
        self.shifts = nn.Embedding.from_pretrained(zeros, freeze=False, padding_idx=0)

    def forward(self, rows: Tensor) -> Tensor:
        """(rows,) places in the table to (rows, size)."""
        return self.table[rows] + self.shifts(self.slots[rows])

    @torch.no_grad()
    def stored(self) -> dict[str, Tensor]:
        return {SENSE_TABLE: self.table + self.shifts(self.slots)}
