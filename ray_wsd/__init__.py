"""Tag each content word of a text with its WordNet sense."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING, Any

from ray_wsd.core.errors import WsdError

if TYPE_CHECKING:
    from ray_wsd.bulk.sense_tagger import SenseTagger
    from ray_wsd.model.annotator import Annotator

__all__ = ["SenseTagger", "WsdError", "load"]


def load(model: str | PathLike[str] | None = None, *, device: str = "cpu") -> Annotator:
    """Load the bundled model, or the model folder at a path or URI, on "cpu" or "cuda"."""
    from ray_wsd.model.annotator import Annotator

    return Annotator.load(model, device=device)


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `ray-wsd --help` need not load NumPy and Arrow."""
    if name != "SenseTagger":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ray_wsd.bulk.sense_tagger import SenseTagger

    return SenseTagger
