"""Which spans a concordance or an export keeps. By default, all of them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ray_wsd.core.errors import InputError

if TYPE_CHECKING:
    import numpy as np

    from ray_wsd.results.rows import Rows

FILTERED_FIELDS = ("pos", "sense_key", "synset", "confidence")


@dataclass(frozen=True)
class SpanFilter:
    senses: tuple[str, ...] = ()  # sense keys or synsets
    pos: tuple[str, ...] = ()
    min_confidence: float = 0.0
    max_confidence: float = 1.0

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= self.max_confidence <= 1:
            raise InputError(
                f"No confidence is from {self.min_confidence:g} to {self.max_confidence:g}. "
                "Give bounds from 0 to 1, with --min-confidence no more than --max-confidence."
            )

    def keeps(self, rows: Rows) -> np.ndarray:
        """(spans,) for rows that have the FILTERED_FIELDS."""
        # NumPy compares in float32, as stored, so a confidence of 0.9 passes a bound of 0.9.
        confidences = rows.numbers("confidence").clip(0, 1)
        kept = ~((confidences < self.min_confidence) | (confidences > self.max_confidence))
        if self.pos:
            kept &= rows.has("pos", self.pos)
        if self.senses:
            kept &= rows.has("sense_key", self.senses) | rows.has("synset", self.senses)
        return kept
