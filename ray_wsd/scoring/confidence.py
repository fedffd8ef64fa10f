"""Whether a system's confidence means what it says."""

from dataclasses import dataclass

import numpy as np

from ray_wsd.scoring.outcomes import Outcomes

_THRESHOLDS = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
_BINS = 10


@dataclass(frozen=True)
class Cut:
    """What is left, in percent, when answers below a confidence are thrown away."""

    threshold: float
    coverage: float
    precision: float


def precision_against_coverage(outcomes: Outcomes) -> list[Cut]:
    """A cut for each threshold that keeps any answer."""
    kept = {threshold: outcomes[outcomes.confidence >= threshold] for threshold in _THRESHOLDS}
    return [
        Cut(threshold, 100 * len(rest) / len(outcomes), rest.score().precision)
        for threshold, rest in kept.items()
        if len(rest)
    ]


def expected_calibration_error(outcomes: Outcomes) -> float | None:
    """From 0 to 1, in ten bins of equal width, over the answers that have a confidence."""
    rated = outcomes[~np.isnan(outcomes.confidence)]
    if not len(rated):
        return None
    bins = np.minimum((rated.confidence * _BINS).astype(int), _BINS - 1)
    gaps = np.bincount(bins, weights=rated.credit - rated.confidence)
    return float(np.abs(gaps).sum() / len(rated))
