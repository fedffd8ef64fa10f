"""Propagation on every core of this machine, or on a cluster. Ray starts only if it would help."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from ray_wsd.bulk.executor import Monitor
from ray_wsd.core import storage
from ray_wsd.distributed.address import refuse_working_copy
from ray_wsd.distributed.on_demand import RayOnDemand
from ray_wsd.distributed.placement import Resources
from ray_wsd.labels.propagation.options import PropagateOptions
from ray_wsd.labels.propagation.run import Summary, propagate_folder
from ray_wsd.labels.propagation.worker import Job, Scheduler, Task, Worker
from ray_wsd.model.folder import CONFIG_FILE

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
        self._ray, self._monitor = RayOnDemand(resources, address, monitor), monitor
        self._uses_ray = False

    def prepare(self, job: Job) -> None:
        sizes, workers = job.source.part_sizes, self._ray.resources.workers
        ray_helps = workers > 1 if workers else sum(sizes) > _IN_PROCESS_BYTES
        self._uses_ray = ray_helps or self._ray.joins_cluster
        if self._uses_ray:
            self._ray.cluster.check_output(job.output.uri)
            self._ray.cluster.check_inputs(
                [job.source.folder.part_path(n) for n in range(len(sizes))]
            )
            if job.model:
                self._ray.cluster.check_inputs([storage.join(job.model, CONFIG_FILE)])
            self._monitor.note("Propagating on Ray.")

    def run(self, job: Job, tasks: Iterable[Task]) -> Iterator[tuple[int, Any]]:
        if not self._uses_ray:
            return super().run(job, tasks)
        make_worker = partial(Worker, job)
        return chain.from_iterable(self._ray.on_actors(make_worker, wave) for wave in _waves(tasks))

    def close(self) -> None:
        self._ray.close()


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
