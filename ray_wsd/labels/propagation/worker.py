"""The tasks of a propagation run. Any scheduler can hand them out, and repeat one that is lost."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from ray_wsd.bulk.output import OutputFolder
from ray_wsd.core.errors import ModelError
from ray_wsd.labels.propagation import graph, nodes, sampling
from ray_wsd.labels.propagation.relabel import relabelled
from ray_wsd.labels.propagation.seeds import Seeds
from ray_wsd.labels.propagation.source import RowGroup, Source
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.model.annotator import Annotator
from ray_wsd.model.folder import read_inventory

_KEYS = "senses.list.element.sense_key"
_LABEL_FIELDS = ("start", "end", "sense_key", "confidence", "alternatives")


@dataclass(frozen=True)
class Job:
    """What every worker of a step needs to know."""

    source: Source
    output: OutputFolder
    model: str | None
    model_hash: str
    # (entries,) the highest ticket that is sampled, or -1. See `sampling`.
    last_tickets: np.ndarray


class Worker:
    """Loads the model once, if a task needs it."""

    def __init__(self, job: Job, device: str = "cpu") -> None:
        self._job, self._device = job, device

    def __call__(self, task: Task) -> tuple[int, Any]:
        return task.size, task.work(self, *task.arguments)

    def draw(self, part: int, cap: int) -> np.ndarray:
        """The part's tickets that could be in the sample."""
        found = [np.zeros(0, np.int64)]
        for group in self._job.source.row_groups(part, [_KEYS]):
            found.append(self._sampled(group, part)[1])
        return sampling.lowest_of_each_entry(np.concatenate(found), cap)

    def embed_seeds(self, seeds: Seeds, batch: int) -> list[pa.Table]:
        return [nodes.seed_nodes(self._annotator, seeds, batch)]

    def embed_part(self, part: int) -> list[pa.Table]:
        columns = ["text", *(f"senses.list.element.{field}" for field in _LABEL_FIELDS)]
        tables = []
        for group in self._job.source.row_groups(part, columns):
            rows, tickets = self._sampled(group, part)
            if len(rows):
                entries = sampling.entries_of(tickets)
                tables.append(nodes.span_nodes(self._annotator, group, part, rows, entries))
        return tables

    def propagate(self, whole_entries: pa.Table) -> pa.Table:
        return graph.propagate_nodes(whole_entries, graph.Graph())

    def write_part(self, part: int, labels: pa.Table | None, run_id: str) -> int:
        """Returns how many senses have changed."""
        source, changes = self._job.source, []

        def tables() -> Iterator[pa.Table]:
            for group in source.row_groups(part):
                table, changed = (
                    relabelled(group, labels, self._inventory) if labels else (group.table, 0)
                )
                changes.append(changed)
                yield table
            source.check_unchanged()

        self._job.output.publish_part(part, tables(), source.schema(), run_id)
        return sum(changes)

    def _sampled(self, group: RowGroup, part: int) -> tuple[np.ndarray, np.ndarray]:
        """Rows of `group.spans`, and their tickets."""
        senses = self._inventory.sense_ids(group.spans.field("sense_key"))
        entries = self._inventory.sense_entries[senses]
        tickets = sampling.draw_tickets(entries, part, group.first_span)
        rows = np.flatnonzero((senses >= 0) & (tickets <= self._job.last_tickets[entries]))
        return rows, tickets[rows]

    @cached_property
    def _inventory(self) -> Inventory:
        return read_inventory(self._job.model)

    @cached_property
    def _annotator(self) -> Annotator:
        annotator = Annotator.load(self._job.model, device=self._device)
        if annotator.model.hash != self._job.model_hash:
            raise ModelError(
                f"A worker found the model {annotator.model.hash}, and this run uses "
                f"{self._job.model_hash}. Install the same release on every node."
            )
        return annotator


@dataclass(frozen=True)
class Task:
    work: Callable[..., Any]  # a method of Worker
    arguments: tuple[Any, ...]
    size: int  # its share of the step, in bytes

    @property
    def table_bytes(self) -> int:
        """How much data travels with it."""
        return sum(each.nbytes for each in self.arguments if isinstance(each, pa.Table))


class Scheduler:
    """Does the tasks in this process. A subclass spreads them over others."""

    def __init__(self, device: str = "cpu") -> None:
        self._device = "cuda" if device == "cuda" else "cpu"

    def prepare(self, job: Job) -> None:
        """Called once there is work to do. Raises if the workers cannot do it."""

    def run(self, job: Job, tasks: Iterable[Task]) -> Iterator[tuple[int, Any]]:
        """Give each task to a Worker, and yield the results in any order."""
        return map(Worker(job, self._device), tasks)

    def close(self) -> None:
        """Stop the workers."""
