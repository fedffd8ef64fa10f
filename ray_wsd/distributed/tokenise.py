"""Tokenising for sense embeddings, on this machine's cores or a cluster's, if Ray would help."""

import shutil
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from ray_wsd.bulk.executor import Monitor
from ray_wsd.bulk.plan import estimated_text_bytes
from ray_wsd.core import storage
from ray_wsd.distributed.address import cluster_address
from ray_wsd.distributed.placement import Resources, place
from ray_wsd.embeddings.collection import Scheduler, ShardTokeniser, ShardWords
from ray_wsd.text.collection.discovery import InputFile
from ray_wsd.text.collection.shards import Shard

if TYPE_CHECKING:
    from ray_wsd.distributed.cluster import Cluster

# About what one core gets through while Ray starts and stops.
_IN_PROCESS_BYTES = 60_000_000


class RayTokeniser(Scheduler):
    """One Ray Data stage of actors. On a cluster, every node must see `shared_folder`."""

    def __init__(
        self, workers: int | None, address: str | None, shared_folder: str, monitor: Monitor
    ) -> None:
        self._resources = Resources(workers, "cpu")
        self._address, self._monitor = address, monitor
        self._shared_folder = storage.absolute(shared_folder)
        self._joins_cluster = cluster_address(address) is not None
        self._cleanup = ExitStack()
        self._checks_on_ray = False

    @cached_property
    def _cluster(self) -> "Cluster":
        from ray_wsd.distributed.connect import connect

        return self._cleanup.enter_context(connect(self._address))

    def prepare(self, files: Sequence[InputFile]) -> AbstractContextManager[str]:
        size = estimated_text_bytes([file for file in files if not file.is_pipe])
        self._checks_on_ray = size > _IN_PROCESS_BYTES and self._resources.workers != 1
        if not self._joins_cluster:
            return super().prepare(files)
        self._cluster.check_output(self._shared_folder)
        self._cluster.check_inputs([file.uri for file in files if file.can_seek])
        return _staging_folder(self._shared_folder)

    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterable[Any]:
        if len(items) < 2 or not self._checks_on_ray:
            return super().map(function, items)
        from ray_wsd.distributed.actor_pool import map_on_tasks

        if not any(group.cpus for group in self._cluster.possible_nodes()):
            return super().map(function, items)
        return map_on_tasks(function, items)

    def tokenise(self, tokeniser: ShardTokeniser, shards: Sequence[Shard]) -> Iterator[ShardWords]:
        workers = self._resources.workers
        is_wanted = workers > 1 if workers else sum(s.size for s in shards) > _IN_PROCESS_BYTES
        if not (self._joins_cluster or (is_wanted and len(shards) > 1)):
            return super().tokenise(tokeniser, shards)
        results = self._tokenise_on_actors(tokeniser, shards, self._cluster)
        self._cleanup.callback(results.close)
        return results

    def close(self) -> None:
        self._cleanup.close()

    def _tokenise_on_actors(
        self, tokeniser: ShardTokeniser, shards: Sequence[Shard], cluster: "Cluster"
    ) -> Generator[ShardWords, None, None]:
        from ray_wsd.distributed.actor_pool import map_on_actors

        nodes = cluster.possible_nodes()
        placement = place(nodes, self._resources, len(shards), can_grow=not cluster.is_local)
        workers = f"{placement.actors} worker" + "s" * (placement.actors > 1)
        self._monitor.note(f"Tokenising {len(shards):,} shards on {workers}.")
        for result, _ in map_on_actors(
            partial(_on_any_device, tokeniser), shards, placement, "cpu"
        ):
            yield result


def _on_any_device(tokeniser: ShardTokeniser, _device: str) -> ShardTokeniser:
    return tokeniser


@contextmanager
def _staging_folder(parent: str) -> Iterator[str]:
    folder = storage.join(parent, f".staging-{uuid.uuid4().hex[:12]}")
    try:
        yield folder
    finally:
        for file in storage.list_files(folder):
            storage.delete(file)
        if not storage.is_remote(folder):
            shutil.rmtree(folder, ignore_errors=True)
