"""A bulk run on every core of this machine, or on a cluster. Ray starts only if it would help."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from ray_wsd.bulk.executor import Executor, Monitor
from ray_wsd.bulk.options import AnnotateOptions
from ray_wsd.bulk.output import OutputFolder
from ray_wsd.bulk.run import Summary, annotate_collection
from ray_wsd.bulk.worker import Job, ShardResult, ShardWorker
from ray_wsd.core import storage
from ray_wsd.distributed.address import cluster_address, refuse_working_copy
from ray_wsd.distributed.placement import Resources, place
from ray_wsd.model.folder import CONFIG_FILE
from ray_wsd.text.collection.discovery import InputFile
from ray_wsd.text.collection.shards import Shard

if TYPE_CHECKING:
    from ray_wsd.distributed.cluster import Cluster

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
        self._resources = resources
        self._address = address
        self._joins_cluster = cluster_address(address) is not None
        self._monitor = monitor
        self._cleanup = ExitStack()
        self._input_bytes = 0

    @cached_property
    def _cluster(self) -> "Cluster":
        from ray_wsd.distributed.connect import connect

        return self._cleanup.enter_context(connect(self._address))

    def prepare(
        self, files: Sequence[InputFile], output: OutputFolder, options: AnnotateOptions
    ) -> None:
        super().prepare(files, output, options)
        self._input_bytes = sum(file.size or 0 for file in files)
        if self._joins_cluster:
            self._cluster.check_output(output.uri)
            # With a limit, the driver alone reads the input.
            self._cluster.check_inputs(
                [f.uri for f in files if f.can_seek and not options.read.limit]
            )
            if options.model:
                self._cluster.check_inputs([storage.join(options.model, CONFIG_FILE)])

    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterable[Any]:
        is_small = len(items) < 2 or self._input_bytes < _CHECK_IN_PROCESS_BYTES
        if is_small or self._resources.workers == 1 or not self._has_cpus():
            return super().map(function, items)
        from ray_wsd.distributed.actor_pool import map_on_tasks

        return map_on_tasks(function, items)

    def annotate(self, job: Job, shards: Sequence[Shard]) -> Iterator[ShardResult]:
        is_small = sum(shard.size for shard in shards) < _ANNOTATE_IN_PROCESS_BYTES
        ray_helps = len(shards) > 1 and (self._resources.workers or not is_small)
        if not (self._joins_cluster or ray_helps):
            return super().annotate(job, shards)
        results = self._annotate_on_actors(job, shards, self._cluster)
        self._cleanup.callback(results.close)
        return results

    def close(self) -> None:
        self._cleanup.close()

    def _has_cpus(self) -> bool:
        return any(group.cpus for group in self._cluster.possible_nodes())

    def _annotate_on_actors(
        self, job: Job, shards: Sequence[Shard], cluster: "Cluster"
    ) -> Generator[ShardResult, None, None]:
        from ray_wsd.distributed.actor_pool import map_on_actors

        wanted = self._resources
        placement = place(
            cluster.possible_nodes(), wanted, len(shards), can_grow=not cluster.is_local
        )
        workers = f"{placement.actors} worker" + "s" * (placement.actors > 1)
        sharing = f", each with {placement.gpus:g} of a GPU" if placement.gpus else ""
        self._monitor.note(f"Annotating {len(shards):,} shards on {workers}{sharing}.")
        if not any(node.gpus if placement.gpus else node.cpus for node in cluster.nodes()):
            self._monitor.note("Waiting for the cluster to add nodes.")
        expects_gpu = placement.gpus > 0
        make_worker = partial(ShardWorker, job)
        for result, device in map_on_actors(make_worker, shards, placement, wanted.device):
            if expects_gpu and device == "cpu":
                expects_gpu = False
                self._monitor.note(
                    "A worker uses its CPU, because PyTorch cannot use the GPU there."
                )
            yield result
