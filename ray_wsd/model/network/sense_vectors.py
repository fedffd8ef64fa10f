"""Sense vectors during training. They share parts, so that unseen senses get a score too."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.model.weights import SENSE_TABLE


class SenseVectors(nn.Module):
    """A projection of the anchor + the supersense's vector + its own + half its hypernym's own.

    An anchor is a gloss embedding, or the sense's vector in the model that training starts from.
    """

    anchors: Tensor
    classes: Tensor
    hypernyms: Tensor

    def __init__(self, inventory: Inventory, anchors: Tensor, size: int, dropout: float) -> None:
        super().__init__()
        self._dropout = dropout
        contested = inventory.contested_synsets
        # Names get classes of their own, so that a capital letter can point to them.
        is_name = inventory.synsets["is_name"].to_numpy()
        classes = (2 * inventory.synset_supersenses.astype(np.int64) + is_name)[contested]
        hypernyms = inventory.synsets["hypernym"].to_numpy()[contested]
        hypernyms = np.where(hypernyms < 0, contested, hypernyms)
        owners = np.concatenate([contested, np.setdiff1d(hypernyms, contested)])
        own_rows = np.zeros(len(inventory.synsets), np.int64)
        own_rows[owners] = np.arange(len(owners))

        self.register_buffer("anchors", anchors, persistent=False)  # (contested, anchor)
        self.register_buffer("classes", torch.from_numpy(classes), persistent=False)
        self.register_buffer("hypernyms", torch.from_numpy(own_rows[hypernyms]), persistent=False)
        self.projection = nn.Linear(anchors.shape[1], size, bias=False)
        if anchors.shape[1] == size:
            nn.init.eye_(self.projection.weight)
        elif anchors.shape[1] > size:
            nn.init.orthogonal_(self.projection.weight)  # which keeps the angles, roughly
        self.of_class = nn.Parameter(torch.zeros(int(classes.max()) + 1, size))
        self.own = nn.Parameter(torch.zeros(len(owners), size))

    def forward(self, rows: Tensor) -> Tensor:
        """(rows,) places in `contested_synsets` to (rows, size)."""
        both = functional.embedding(torch.stack([rows, self.hypernyms[rows]]), self.own)
        own, inherited = functional.dropout(both, min(2.5 * self._dropout, 0.5), self.training)
        shared = functional.embedding(self.classes[rows], self.of_class)
        return self.projection(self.anchors[rows]) + shared + own + 0.5 * inherited

    @torch.no_grad()
    def stored(self) -> dict[str, Tensor]:
        """The one table that inference needs."""
        return {SENSE_TABLE: self(torch.arange(len(self.anchors), device=self.anchors.device))}
