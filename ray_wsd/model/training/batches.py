"""The batch of each step. It follows from the seed alone, on every worker and after a restart."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ray_wsd.core import storage
from ray_wsd.model.training.examples import Examples
from ray_wsd.model.training.packing import unpack
from ray_wsd.model.training.recipe import Recipe


@dataclass(frozen=True)
class Shard:
    """As many examples as a worker holds at a time."""

    source: Examples | str  # or the file that holds them
    steps: int  # in each epoch
    labels: float  # of senses, in each epoch

    @classmethod
    def of(cls, examples: Examples, recipe: Recipe, file: str | None = None) -> Shard:
        steps = len(_draw(examples, recipe, np.random.default_rng(recipe.seed)))
        labels = examples.senses.by_window.lengths @ examples.repeats
        return cls(file or examples, steps, float(labels))

    def load(self) -> Examples:
        if isinstance(self.source, Examples):
            return self.source
        return unpack(Examples, storage.read_bytes(self.source))


class Batches:
    """An epoch takes the shards in a random order, and the batches of each in a random order."""

    def __init__(self, shards: list[Shard], recipe: Recipe) -> None:
        self._shards, self._recipe = shards, recipe
        self._steps = np.array([shard.steps for shard in shards])
        self.epoch_steps = int(self._steps.sum())
        self.labels_per_step = sum(shard.labels for shard in shards) / self.epoch_steps
        self._visit: tuple[int, int] | None = None

    def __getitem__(self, step: int) -> tuple[Examples, np.ndarray]:
        """A shard's examples, and windows of them."""
        epoch, number = divmod(step, self.epoch_steps)
        order = np.random.default_rng([self._recipe.seed, epoch]).permutation(len(self._shards))
        ends = self._steps[order].cumsum()
        place = int(np.searchsorted(ends, number, side="right"))
        if self._visit != (epoch, place):
            self._visit, self._examples = (epoch, place), self._shards[order[place]].load()
            random = np.random.default_rng([self._recipe.seed, epoch, 1 + place])
            self._batches = _draw(self._examples, self._recipe, random)
        # A sample of a corpus may fill a batch more or fewer than the shard has steps.
        return self._examples, self._batches[(ends[place] - 1 - number) % len(self._batches)]


def _draw(examples: Examples, recipe: Recipe, random: np.random.Generator) -> list[np.ndarray]:
    """A shard's epoch, in batches of like length. A weight of 0.3 takes a new 30% each time."""
    windows = examples.passage.windows
    order = random.permutation(len(windows))
    copies = np.diff(np.ceil(examples.repeats[order].cumsum()), prepend=0).astype(np.int64)
    shuffled = random.permutation(np.repeat(order, copies))
    longest_first = shuffled[np.argsort(-windows.lengths[shuffled], kind="stable")]
    if size := recipe.batch_sentences:
        batches = [longest_first[start : start + size] for start in range(0, len(shuffled), size)]
    else:
        batches = windows.batches(longest_first, recipe.batch_tokens)
    return [batches[number] for number in random.permutation(len(batches))]
