"""How much of a score, or of one system's lead over another, is the luck of the test set.

Instances with the same outcome are interchangeable, so a resample only has to count each kind.
"""

from dataclasses import dataclass

import numpy as np

from ray_wsd.scoring.outcomes import Outcomes

_RESAMPLES = 10_000


@dataclass(frozen=True)
class Gain:
    """F1 points, with a 95% interval."""

    f1: float
    low: float
    high: float
    # How often swapping the systems' answers at random gives as large a gap, either way.
    p_value: float


def f1_interval(outcomes: Outcomes, *, seed: int = 0) -> tuple[float, float]:
    """The middle 95% of F1 over resamples of the instances."""
    if not len(outcomes):
        return 0.0, 0.0
    kinds, counts = _kinds(outcomes)
    samples = _resampled(counts, np.random.default_rng(seed))
    return _middle(_f1(samples @ kinds[0], len(outcomes)))


def paired_bootstrap(system: Outcomes, baseline: Outcomes, *, seed: int = 0) -> Gain:
    """The system's F1 less the baseline's. Both must cover the same instances in the same order."""
    size = len(system)
    if size != len(baseline) or not size:
        raise ValueError(f"Cannot pair {size} outcomes with {len(baseline)}.")
    random = np.random.default_rng(seed)
    (own, other), counts = _kinds(system, baseline)
    gain = system.score().f1 - baseline.score().f1
    samples = _resampled(counts, random)
    low, high = _middle(_f1(samples @ own, size) - _f1(samples @ other, size))

    moved = random.binomial(counts, 0.5, (_RESAMPLES, len(counts))) @ (other - own)
    by_chance = _f1(counts @ own + moved, size) - _f1(counts @ other - moved, size)
    as_large = int((np.abs(by_chance) >= abs(gain) - 1e-9).sum())
    return Gain(gain, low, high, (as_large + 1) / (_RESAMPLES + 1))


def _kinds(*systems: Outcomes) -> tuple[np.ndarray, np.ndarray]:
    """(systems, kinds, 2) credit and whether answered; and (kinds,) how many instances."""
    columns = np.column_stack([part for own in systems for part in (own.credit, own.answered)])
    kinds, counts = np.unique(columns, axis=0, return_counts=True)
    return kinds.reshape(len(kinds), len(systems), 2).swapaxes(0, 1), counts


def _resampled(counts: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """(resamples, kinds)"""
    return random.multinomial(counts.sum(), counts / counts.sum(), _RESAMPLES)


def _f1(totals: np.ndarray, instances: int) -> np.ndarray:
    """`totals` is (resamples, 2): credit, and instances answered."""
    return 200 * totals[:, 0] / (totals[:, 1] + instances)


def _middle(values: np.ndarray) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)
