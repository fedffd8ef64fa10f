"""What the BiLSTM and the transformer have in common."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ray_wsd.model.passage import Passage
from ray_wsd.text.characters import Shape

# The share of windows, for each unit of dropout, that is shown in each unusual case.
_RECASED = 0.12


class Encoded(NamedTuple):
    # A span is represented by `closing` at its last token and `opening` at its first.
    closing: Tensor  # (windows, longest, state)
    opening: Tensor  # (windows, longest, state)
    context: Tensor | None  # (windows, context)


class Encoder(nn.Module, ABC):
    state_size: int
    context_size: int

    @abstractmethod
    def describe(self, passage: Passage) -> Any:
        """The work that is done once for each distinct form."""

    @abstractmethod
    def forward(self, passage: Passage, described: Any, windows: np.ndarray) -> Encoded: ...

    @abstractmethod
    def pretrained_parameters(self) -> list[nn.Parameter]: ...

    def freeze(self, *, remember: bool) -> None:
        """Fix the pretrained part, on its final device. `remember`: windows will come again."""
        for parameter in self.pretrained_parameters():
            parameter.requires_grad_(False)

    @abstractmethod
    def to_files(self) -> dict[str, bytes]:
        """What a model folder needs, beside the weights, to build this encoder again."""


def send(array: np.ndarray, like: Tensor) -> Tensor:
    """Copy to the device of `like`. On a GPU the copy overlaps the work that is under way."""
    tensor = torch.from_numpy(np.ascontiguousarray(array))
    return tensor.pin_memory().to(like.device, non_blocking=True) if like.is_cuda else tensor


def recase(shapes: Tensor, dropout: float) -> Tensor:
    """Show a few windows as CAPITALS, A Headline, or all lower case. Shapes: (windows, longest)."""
    style = (torch.rand(len(shapes), 1, device=shapes.device) / (_RECASED * dropout + 1e-9)).floor()
    is_cased = shapes < Shape.NUMBER
    # Headlines leave some short words in lower case.
    is_raised = (shapes == Shape.LOWER) & (torch.rand(shapes.shape, device=shapes.device) < 0.85)
    shapes = shapes.masked_fill((style == 0) & is_cased, int(Shape.UPPER))
    shapes = shapes.masked_fill((style == 1) & is_raised, int(Shape.TITLE))
    return shapes.masked_fill((style == 2) & is_cased, int(Shape.LOWER))
