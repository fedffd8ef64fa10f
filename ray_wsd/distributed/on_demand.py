"""Ray for a job that may not need it. It is imported and started at its first use."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ray_wsd.bulk.executor import Monitor
from ray_wsd.distributed.address import cluster_address
from ray_wsd.distributed.placement import Resources, place

if TYPE_CHECKING:
    from ray_wsd.distributed.actor_pool import MakeWorker
    from ray_wsd.distributed.cluster import Cluster


class RayOnDemand:
    def __init__(self, resources: Resources, address: str | None, monitor: Monitor) -> None:
        self.resources, self._address, self._monitor = resources, address, monitor
        self.joins_cluster = cluster_address(address) is not None
        self._cleanup = ExitStack()

    @cached_property
    def cluster(self) -> "Cluster":
        from ray_wsd.distributed.connect import connect

        return self._cleanup.enter_context(connect(self._address))

    def can_spread(self, items: Sequence[Any]) -> bool:
        """Whether tasks would share the items out. Ask last, since it may start Ray."""
        if len(items) < 2 or self.resources.workers == 1:
            return False
        return any(group.cpus for group in self.cluster.possible_nodes())

    def on_tasks(self, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterable[Any]:
        from ray_wsd.distributed.actor_pool import map_on_tasks

        return map_on_tasks(function, items)

    def on_actors(
        self, make_worker: "MakeWorker", items: Sequence[Any], doing: str | None = None
    ) -> Iterator[Any]:
        """One Ray Data stage, with its results in any order. `doing` starts a note to the user."""
        results = self._results(make_worker, items, doing, self.cluster)
        self._cleanup.callback(results.close)  # before Ray itself ends
        return results

    def close(self) -> None:
        self._cleanup.close()

    def _results(
        self, make_worker: "MakeWorker", items: Sequence[Any], doing: str | None, cluster: "Cluster"
    ) -> Generator[Any, None, None]:
        from ray_wsd.distributed.actor_pool import map_on_actors

        wanted, note = self.resources, self._monitor.note
        placement = place(
            cluster.possible_nodes(), wanted, len(items), can_grow=not cluster.is_local
        )
        if doing:
            workers = f"{placement.actors} worker" + "s" * (placement.actors > 1)
            sharing = f", each with {placement.gpus:g} of a GPU" if placement.gpus else ""
            note(f"{doing} on {workers}{sharing}.")
        if not any(node.gpus if placement.gpus else node.cpus for node in cluster.nodes()):
            note("Waiting for the cluster to add nodes.")
        expects_gpu = placement.gpus > 0
        for result, device in map_on_actors(make_worker, items, placement, wanted.device):
            if expects_gpu and device == "cpu":
                expects_gpu = False
                note("A worker uses its CPU, because PyTorch cannot use the GPU there.")
            yield result


def on_any_device(worker: Callable[[Any], Any], _device: str) -> Callable[[Any], Any]:
    """With `partial`, a maker of a worker that needs no GPU."""
    return worker
