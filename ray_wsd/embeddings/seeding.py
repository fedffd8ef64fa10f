"""MSSG's first centres: spherical k-means over a sample of each word's contexts."""

import numpy as np

from ray_wsd.embeddings.vectors import unit

_STARTS = 4
_SWEEPS = 8


class ContextSample:
    """An even sample of each sense word's contexts, as rows of the vocabulary."""

    def __init__(self, words: int, size: int, window: int) -> None:
        self.contexts = np.full((words, size, 2 * window), -1, np.int32)
        self.seen = np.zeros(words, np.int64)

    def add(self, owners: np.ndarray, contexts: np.ndarray, random: np.random.Generator) -> None:
        """Reservoir sampling, for all the words at once."""
        order = np.argsort(owners, kind="stable")
        owners, size = owners[order], self.contexts.shape[1]
        arrivals = self.seen[owners] + np.arange(len(owners)) - np.searchsorted(owners, owners)
        slots = np.where(arrivals < size, arrivals, random.integers(arrivals + 1))
        is_kept = slots < size
        self.contexts[owners[is_kept], slots[is_kept]] = contexts[order[is_kept]]
        np.add.at(self.seen, owners, 1)


def cluster(points: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """(words, count, width) the sum of each cluster, in the best of a few runs.

    `points` is (words, sample, width) unit vectors, or zero where a word has fewer. A word with
    under `count` distinct points is left with sums of zero.
    """
    runs = np.stack([_k_means(points, count, random) for _ in range(_STARTS)])
    # The length of a cluster's sum is the total cosine of its points with their centre.
    best = np.linalg.norm(runs, axis=-1).sum(axis=-1).argmax(axis=0)
    return runs[best, np.arange(len(points))]


def _k_means(points: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    words = np.arange(len(points))
    sums = np.zeros((len(points), count, points.shape[2]), np.float32)
    # As in k-means++, each start is drawn in proportion to its distance from those before it.
    distances = np.where(points.any(axis=-1), 2.0, 0.0)  # (words, sample)
    for number in range(count):
        drawn = (distances / random.exponential(size=distances.shape)).argmax(axis=1)
        sums[:, number] = points[words, drawn]
        distances = np.minimum(distances, 1 - (points @ sums[:, number, :, None])[..., 0])
    for _ in range(_SWEEPS):
        nearest = (points @ unit(sums).transpose(0, 2, 1)).argmax(axis=-1)  # (words, sample)
        sums = (nearest[:, None] == np.arange(count)[:, None]).astype(np.float32) @ points
    return sums
