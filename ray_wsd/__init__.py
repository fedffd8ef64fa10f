"""Tag each content word of a text with its WordNet sense."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING

from ray_wsd.core.errors import WsdError

if TYPE_CHECKING:
    from ray_wsd.model.annotator import Annotator

__all__ = ["WsdError", "load"]


def load(model: str | PathLike[str] | None = None, *, device: str = "cpu") -> Annotator:
    """Load the bundled model, or the model folder at a path or URI, on "cpu" or "cuda"."""
    from ray_wsd.model.annotator import Annotator

    return Annotator.load(model, device=device)
