"""Shards through one Ray Data stage of actors, and the input's checks through Ray tasks."""

import logging
import pickle
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

import pyarrow as pa
import ray
import ray.data

from ray_wsd.bulk.devices import worker_device
from ray_wsd.bulk.errors import WorkerError
from ray_wsd.bulk.worker import Job, ShardResult, ShardWorker
from ray_wsd.core.errors import WsdError
from ray_wsd.distributed.placement import Placement
from ray_wsd.text.collection.shards import Shard

_TASKS_AT_ONCE = 1000
# With this many shards for each actor, a queued one hides Ray's latency and hardly delays the end.
_SHARDS_TO_QUEUE = 8


class ShardActor:
    """A batch is one pickled shard. Only its counts come back: the actor writes the part."""

    def __init__(self, job: Job, device: str) -> None:
        self._device = worker_device(device)
        self._worker = ShardWorker(job, self._device)

    def __call__(self, batch: pa.Table) -> pa.Table:
        shards = map(pickle.loads, batch["item"].to_pylist())
        results = [pickle.dumps(_outcome(self._worker, shard)) for shard in shards]
        return pa.table({"result": results, "device": [self._device] * len(results)})


def annotate_on_actors(
    job: Job, shards: Sequence[Shard], placement: Placement, device: str
) -> Iterator[tuple[ShardResult, str]]:
    """Each result as it comes, with its device. Ray gives a dead actor's shard to another."""
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    items = [pickle.dumps(shard) for shard in shards]
    dataset = ray.data.from_items(items, override_num_blocks=len(items))
    dataset.context.enable_progress_bars = False
    dataset.context.execution_no_progress_timeout_s = -1  # spot machines may be long in coming
    queued = 2 if len(shards) >= _SHARDS_TO_QUEUE * placement.actors else 1
    results = dataset.map_batches(
        ShardActor,
        fn_constructor_args=(job, device),
        batch_size=1,
        batch_format="pyarrow",
        num_cpus=placement.cpus,
        num_gpus=placement.gpus or None,
        compute=ray.data.ActorPoolStrategy(
            size=placement.actors, max_tasks_in_flight_per_actor=queued
        ),
    )
    try:
        for batch in results.iter_batches(
            batch_size=None, batch_format="pyarrow", prefetch_batches=0
        ):
            for row in batch.to_pylist():
                yield _unwrapped(pickle.loads(row["result"])), row["device"]
    except ray.exceptions.RayError as error:
        raise _failure(error) from error


def map_on_tasks(function: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
    task = ray.remote(_outcome)
    submitted = map(partial(task.remote, function), items)
    pending = deque(islice(submitted, _TASKS_AT_ONCE))
    try:
        while pending:
            yield _unwrapped(ray.get(pending.popleft()))
            pending.extend(islice(submitted, 1))
    except ray.exceptions.RayError as error:
        raise _failure(error) from error


def _outcome(function: Callable[[Any], Any], item: Any) -> Any:
    """The user's mistakes travel as values, which Ray does not wrap in tracebacks."""
    try:
        return function(item)
    except WsdError as error:
        return error


def _unwrapped(outcome: Any) -> Any:
    if isinstance(outcome, WsdError):
        raise outcome
    return outcome


def _failure(error: Exception) -> WorkerError:
    return WorkerError(f"A Ray worker failed. Finished shards are kept for the next run.\n{error}")
