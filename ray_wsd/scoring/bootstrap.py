"""Whether one system's lead over another is more than the luck of the test set."""

from dataclasses import dataclass

import numpy as np

from ray_wsd.scoring.outcomes import Outcomes

_RESAMPLES = 2_000


@dataclass(frozen=True)
class Gain:
    """F1 points, with a 95% interval."""

    f1: float
    low: float
    high: float


def paired_bootstrap(system: Outcomes, baseline: Outcomes, *, seed: int = 0) -> Gain:
    """The system's F1 less the baseline's. Both must cover the same instances in the same order."""
    if len(system) != len(baseline) or not len(system):
        raise ValueError(f"Cannot pair {len(system)} outcomes with {len(baseline)}.")
    random = np.random.default_rng(seed)
    samples = (random.integers(len(system), size=len(system)) for _ in range(_RESAMPLES))
    gains = [system[rows].score().f1 - baseline[rows].score().f1 for rows in samples]
    low, high = np.percentile(gains, [2.5, 97.5])
    return Gain(system.score().f1 - baseline.score().f1, float(low), float(high))
