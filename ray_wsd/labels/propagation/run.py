"""A whole run: sample, embed, propagate within each entry, and write the parts again."""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from ray_wsd.bulk.errors import OutputError
from ray_wsd.bulk.executor import Monitor
from ray_wsd.bulk.lock import exclusive
from ray_wsd.bulk.output import MANIFEST_FILE, OutputFolder
from ray_wsd.core import storage
from ray_wsd.core.records import Corpus
from ray_wsd.corpora import download
from ray_wsd.corpora.catalogue import read_corpus
from ray_wsd.labels.propagation.graph import Graph
from ray_wsd.labels.propagation.options import PropagateOptions
from ray_wsd.labels.propagation.sampling import Sample
from ray_wsd.labels.propagation.seeds import Seeds
from ray_wsd.labels.propagation.shuffle import Shuffle
from ray_wsd.labels.propagation.source import Source
from ray_wsd.labels.propagation.worker import Job, Scheduler, Task, Worker
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.model.folder import model_hash, read_lexicon

_NODES_PER_TASK = 20_000
_PLAN_NAMES = {
    "input": "the input",
    "seeds": "the seeds",
    "model_hash": "the model",
    "cap": "--cap",
    "graph": "the release",
}


@dataclass(frozen=True)
class Summary:
    lemmas: int  # with both seeds and occurrences; each part of speech counts apart
    seeds: int  # of those lemmas
    propagated: int  # spans
    changed: int  # those of them whose sense is not the input's


def propagate_folder(
    source: storage.Location,
    output: storage.Location,
    options: PropagateOptions,
    *,
    scheduler: Scheduler | None = None,
    monitor: Monitor | None = None,
) -> Summary:
    """Copy a finished folder of annotated Parquet, with propagated labels on a sample of spans.

    By default the work is done in this process, and Ray need not be installed.
    """
    if options.model:  # workers have another working directory
        options = replace(options, model=storage.absolute(options.model))
    return _Run(source, output, options, scheduler or Scheduler(), monitor or Monitor()).complete()


def _refuse_overlap(source: storage.Location, output: OutputFolder) -> None:
    outer, inner = sorted((f"{storage.resolve(uri)}/" for uri in (source, output.uri)), key=len)
    if inner.startswith(outer):
        relation = "is the input" if inner == outer else "and the input lie one inside the other"
        raise OutputError(f"The output {output} {relation}. Give -o a new folder beside it.")


def _read_seeds(names: tuple[str, ...], lexicon: Lexicon) -> list[Corpus]:
    download.ensure(names)
    return [read_corpus(name, lexicon=lexicon) for name in dict.fromkeys(names)]


class _Run:
    def __init__(
        self,
        source: storage.Location,
        output: storage.Location,
        options: PropagateOptions,
        scheduler: Scheduler,
        monitor: Monitor,
    ) -> None:
        self._started = time.perf_counter()
        self._options, self._scheduler, self._monitor = options, scheduler, monitor
        self._output = OutputFolder.at(output)
        _refuse_overlap(source, self._output)
        lexicon = read_lexicon(options.model)
        inventory = lexicon.inventory
        self._source = Source.at(source, inventory.name)
        self._seeds = Seeds.of(_read_seeds(options.seeds, lexicon), inventory)
        self._seed_counts = np.bincount(self._seeds.entries, minlength=len(inventory.entries))
        every_ticket = np.where(self._seed_counts > 0, np.iinfo(np.int64).max, -1)
        self._job = Job(
            self._source, self._output, options.model, model_hash(options.model), every_ticket
        )
        self._plan = {
            "job": "propagate",
            "input": self._source.run_id,
            "seeds": self._seeds.digest(),
            "model_hash": self._job.model_hash,
            "cap": options.cap,
            "graph": asdict(Graph()),
        }

    def complete(self) -> Summary:
        # Before the lock, so that a run with nothing to do writes nothing.
        if self._holds_this_run() and (summary := self._finished_summary()):
            self._monitor.note(f"The run in {self._output} has already finished.")
            return summary
        with (
            exclusive(self._output.uri, self._monitor.note) as check_hold,
            closing(self._scheduler),
        ):
            self._holds_this_run()  # again, as another driver may have been here since
            self._scheduler.prepare(self._job)
            return self._work(check_hold)

    def _holds_this_run(self) -> bool:
        """Raises if the folder holds anything that the user has not given up."""
        saved = None if self._options.overwrite else self._output.read_plan()
        if saved is None:
            self._output.check_replaceable(overwrite=self._options.overwrite)
            return False
        changes = [name for key, name in _PLAN_NAMES.items() if saved.get(key) != self._plan[key]]
        if not changes:
            self._output.check_replaceable(overwrite=True)
            return True
        is_alike = saved.get("job") == self._plan["job"]
        how = f"differs in {' and '.join(changes)}" if is_alike else "another command made"
        raise OutputError(
            f"{self._output} holds a run that {how}. "
            "Choose another output folder, or give --overwrite to replace that run."
        )

    def _finished_summary(self) -> Summary | None:
        parts = self._output.finished_parts(self._output.run_id() or "")
        if not self._output.is_finished() or len(parts) < len(self._source.part_sizes):
            return None
        try:
            manifest = json.loads(storage.read_bytes(self._output.path(MANIFEST_FILE)))
            return Summary(**manifest["propagation"]["counts"])
        except (ValueError, KeyError, TypeError):
            return None

    def _work(self, check_hold: Callable[[], None]) -> Summary:
        sizes = self._sample()
        seeds = self._seeds.take(np.flatnonzero(sizes[self._seeds.entries]))
        with closing(Shuffle()) as by_part:
            self._propagate(seeds, np.where(sizes > 0, sizes + self._seed_counts, 0), by_part)
            # An old run is deleted only once the new labels are ready.
            check_hold()
            run_id = self._output.begin(self._plan)
            changed = 0
            tasks = (
                Task(Worker.write_part, (part, by_part.take(part), run_id), size)
                for part, size in enumerate(self._source.part_sizes)
            )
            for own_changes in self._step("Writing", tasks, sum(self._source.part_sizes)):
                check_hold()
                changed += own_changes
        summary = Summary(int((sizes > 0).sum()), len(seeds.entries), int(sizes.sum()), changed)
        self._output.finish(self._manifest(summary), len(self._source.part_sizes))
        return summary

    def _sample(self) -> np.ndarray:
        """Narrow the job to the sample, and return its (entries,) sizes."""
        cap, part_sizes = self._options.cap, self._source.part_sizes
        sample = Sample(len(self._seed_counts), cap)
        tasks = (Task(Worker.draw, (part, cap), size) for part, size in enumerate(part_sizes))
        for tickets in self._step("Sampling", tasks, sum(part_sizes)):
            sample.offer(tickets)
        self._job = replace(self._job, last_tickets=sample.last_tickets())
        return sample.sizes()

    def _propagate(self, seeds: Seeds, node_counts: np.ndarray, by_part: Shuffle) -> None:
        if not node_counts.any():
            self._monitor.note("No ambiguous word of the input has a seed, so no label changes.")
            return
        # Whole entries, packed into groups of about the same number of nodes.
        groups = (np.cumsum(node_counts) - node_counts) // _NODES_PER_TASK
        embedding = [
            Task(Worker.embed_part, (part,), size)
            for part, size in enumerate(self._source.part_sizes)
        ] + [
            Task(Worker.embed_seeds, (batch, number), sum(map(len, batch.texts)))
            for number, batch in enumerate(seeds.batches())
        ]
        with closing(Shuffle()) as by_entry:
            node_bytes = 0
            for tables in self._step("Embedding", embedding, sum(task.size for task in embedding)):
                for nodes in tables:
                    by_entry.add(nodes, groups[nodes["entry"].to_numpy()])
                    node_bytes += nodes.nbytes
            numbers = np.unique(groups[node_counts > 0]).tolist()
            size = node_bytes // len(numbers)
            tasks = (Task(Worker.propagate, (by_entry.take(number),), size) for number in numbers)
            for labels in self._step("Propagating", tasks, node_bytes):
                by_part.add(labels, labels["part"].to_numpy())

    def _step(self, name: str, tasks: Iterable[Task], total_bytes: int) -> Iterator[Any]:
        self._monitor.start(name, total_bytes, 0)
        for size, result in self._scheduler.run(self._job, tasks):
            self._monitor.advance(size)
            yield result

    def _manifest(self, summary: Summary) -> dict[str, Any]:
        """The input's, which still describes the text and the other labels, and our own part."""
        model = self._options.model
        return self._source.manifest | {
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
            "propagation": {
                "input": str(self._source.folder),
                "seeds": list(map(storage.redact, self._options.seeds)),
                "model": storage.redact(model) if model else "bundled",
                "model_hash": self._job.model_hash,
                "cap": self._options.cap,
                "counts": asdict(summary),
                "seconds": round(time.perf_counter() - self._started, 2),
            },
        }
