"""A bulk run on every core of this machine, or on a cluster. Ray starts only if it would help."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from ray_wsd.bulk.executor import Executor, Monitor
from ray_wsd.bulk.options import AnnotateOptions
from ray_wsd.bulk.output import OutputFolder
from ray_wsd.bulk.run import Summary, annotate_collection
from ray_wsd.bulk.worker import Job, ShardResult, ShardWorker
from ray_wsd.core import storage
from ray_wsd.distributed.address import refuse_working_copy
from ray_wsd.distributed.on_demand import RayOnDemand
from ray_wsd.distributed.placement import Resources
from ray_wsd.model.folder import CONFIG_FILE
from ray_wsd.text.collection.discovery import InputFile
from ray_wsd.text.collection.shards import Shard

# About what one core gets through while Ray starts.
_ANNOTATE_IN_PROCESS_BYTES = 5_000_000
_CHECK_IN_PROCESS_BYTES = 200_000_000


def annotate(
    inputs: storage.Location | Sequence[storage.Location],
    output: storage.Location,
    options: AnnotateOptions | None = None,
    *,
    resources: Resources | None = None,
    address: str | None = None,
    monitor: Monitor | None = None,
) -> Summary:
    """What `ray-wsd annotate` does. It uses a Ray that the caller has started, if there is one."""
    refuse_working_copy(output)
    monitor = monitor or Monitor()
    executor = RayExecutor(resources or Resources(), address, monitor)
    return annotate_collection(inputs, output, options, executor=executor, monitor=monitor)


class RayExecutor(Executor):
    def __init__(self, resources: Resources, address: str | None, monitor: Monitor) -> None:
        super().__init__("cuda" if resources.device == "cuda" else "cpu")
        self._ray = RayOnDemand(resources, address, monitor)
        self._input_bytes = 0

    def prepare(
        self, files: Sequence[InputFile], output: OutputFolder, options: AnnotateOptions
    ) -> None:
        super().prepare(files, output, options)
        self._input_bytes = sum(file.size or 0 for file in files)
        if self._ray.joins_cluster:
            self._ray.cluster.check_output(output.uri)
            # With a limit, the driver alone reads the input.
            self._ray.cluster.check_inputs(
                [f.uri for f in files if f.can_seek and not options.read.limit]
            )
            if options.model:
                self._ray.cluster.check_inputs([storage.join(options.model, CONFIG_FILE)])

    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterable[Any]:
        if self._input_bytes >= _CHECK_IN_PROCESS_BYTES and self._ray.can_spread(items):
            return self._ray.on_tasks(function, items)
        return super().map(function, items)

    def annotate(self, job: Job, shards: Sequence[Shard]) -> Iterator[ShardResult]:
        is_small = sum(shard.size for shard in shards) < _ANNOTATE_IN_PROCESS_BYTES
        ray_helps = len(shards) > 1 and (self._ray.resources.workers or not is_small)
        if not (self._ray.joins_cluster or ray_helps):
            return super().annotate(job, shards)
        doing = f"Annotating {len(shards):,} shards"
        return self._ray.on_actors(partial(ShardWorker, job), shards, doing)

    def close(self) -> None:
        self._ray.close()
