"""Tokenising for sense embeddings, on this machine's cores or a cluster's, if Ray would help."""

import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

from ray_wsd.bulk.executor import Monitor
from ray_wsd.bulk.plan import estimated_text_bytes
from ray_wsd.core import storage
from ray_wsd.distributed.on_demand import RayOnDemand, on_any_device
from ray_wsd.distributed.placement import Resources
from ray_wsd.embeddings.collection import Scheduler, ShardTokeniser, ShardWords
from ray_wsd.text.collection.discovery import InputFile
from ray_wsd.text.collection.shards import Shard

# About what one core gets through while Ray starts and stops.
_IN_PROCESS_BYTES = 60_000_000


class RayTokeniser(Scheduler):
    """One Ray Data stage of actors. On a cluster, every node must see `shared_folder`."""

    def __init__(
        self, workers: int | None, address: str | None, shared_folder: str, monitor: Monitor
    ) -> None:
        self._ray = RayOnDemand(Resources(workers, "cpu"), address, monitor)
        self._shared_folder = storage.absolute(shared_folder)
        self._input_bytes = 0

    def prepare(self, files: Sequence[InputFile]) -> AbstractContextManager[str]:
        self._input_bytes = estimated_text_bytes([file for file in files if not file.is_pipe])
        if not self._ray.joins_cluster:
            return super().prepare(files)
        self._ray.cluster.check_output(self._shared_folder)
        self._ray.cluster.check_inputs([file.uri for file in files if file.can_seek])
        return _staging_folder(self._shared_folder)

    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterable[Any]:
        if self._input_bytes > _IN_PROCESS_BYTES and self._ray.can_spread(items):
            return self._ray.on_tasks(function, items)
        return super().map(function, items)

    def tokenise(self, tokeniser: ShardTokeniser, shards: Sequence[Shard]) -> Iterator[ShardWords]:
        workers = self._ray.resources.workers
        is_wanted = workers > 1 if workers else sum(s.size for s in shards) > _IN_PROCESS_BYTES
        if not (self._ray.joins_cluster or (is_wanted and len(shards) > 1)):
            return super().tokenise(tokeniser, shards)
        doing = f"Tokenising {len(shards):,} shards"
        return self._ray.on_actors(partial(on_any_device, tokeniser), shards, doing)

    def close(self) -> None:
        self._ray.close()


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
