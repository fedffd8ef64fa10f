"""Propagation on every core of this machine, or on a cluster. Ray starts only if it would help."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from ray_wsd.bulk.executor import Monitor
from ray_wsd.core import storage
from ray_wsd.distributed.address import cluster_address, refuse_working_copy
from ray_wsd.distributed.placement import Resources, place
from ray_wsd.labels.propagation.options import PropagateOptions
from ray_wsd.labels.propagation.run import Summary, propagate_folder
from ray_wsd.labels.propagation.worker import Job, Scheduler, Task, Worker
from ray_wsd.model.folder import CONFIG_FILE

if TYPE_CHECKING:
    from ray_wsd.distributed.cluster import Cluster

# Of Parquet: about what one core gets through while Ray starts the actors of four steps.
_IN_PROCESS_BYTES = 15_000_000
# A Dataset's items are all in the driver at once, so a step that carries more takes several.
_WAVE_BYTES = 400_000_000


def propagate(
    source: storage.Location,
    output: storage.Location,
    options: PropagateOptions,
    *,
    resources: Resources | None = None,
    address: str | None = None,
    monitor: Monitor | None = None,
) -> Summary:
    """What `ray-wsd propagate` does. It uses a Ray that the caller has started, if there is one."""
    refuse_working_copy(output)
    monitor = monitor or Monitor()
    scheduler = RayScheduler(resources or Resources(), address, monitor)
    return propagate_folder(source, output, options, scheduler=scheduler, monitor=monitor)


class RayScheduler(Scheduler):
    """Each step is one Ray Data stage of actors."""

    def __init__(self, resources: Resources, address: str | None, monitor: Monitor) -> None:
        super().__init__(resources.device)
        self._resources, self._address, self._monitor = resources, address, monitor
        self._cleanup = ExitStack()
        self._uses_ray = False

    @cached_property
    def _cluster(self) -> "Cluster":
        from ray_wsd.distributed.connect import connect

        return self._cleanup.enter_context(connect(self._address))

    def prepare(self, job: Job) -> None:
        sizes, workers = job.source.part_sizes, self._resources.workers
        ray_helps = workers > 1 if workers else sum(sizes) > _IN_PROCESS_BYTES
        self._uses_ray = ray_helps or cluster_address(self._address) is not None
        if self._uses_ray:
            self._cluster.check_output(job.output.uri)
            self._cluster.check_inputs([job.source.folder.part_path(n) for n in range(len(sizes))])
            if job.model:
                self._cluster.check_inputs([storage.join(job.model, CONFIG_FILE)])
            self._monitor.note("Propagating on Ray.")

    def run(self, job: Job, tasks: Iterable[Task]) -> Iterator[tuple[int, Any]]:
        if not self._uses_ray:
            return super().run(job, tasks)
        results = self._run_on_actors(job, tasks)
        self._cleanup.callback(results.close)
        return results

    def close(self) -> None:
        self._cleanup.close()

    def _run_on_actors(self, job: Job, tasks: Iterable[Task]) -> Generator[Any, None, None]:
        from ray_wsd.distributed.actor_pool import map_on_actors

        nodes, can_grow = self._cluster.possible_nodes(), not self._cluster.is_local
        for wave in _waves(tasks):
            placement = place(nodes, self._resources, len(wave), can_grow=can_grow)
            results = map_on_actors(partial(Worker, job), wave, placement, self._resources.device)
            for result, _device in results:
                yield result


def _waves(tasks: Iterable[Task]) -> Iterator[list[Task]]:
    wave, size = [], 0
    for task in tasks:
        wave.append(task)
        size += task.table_bytes
        if size > _WAVE_BYTES:
            yield wave
            wave, size = [], 0
    if wave:
        yield wave
