"""Work through one Ray Data stage of actors, or through Ray tasks."""

import logging
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

import pyarrow as pa
import ray
import ray.data

from ray_wsd.bulk.devices import worker_device
from ray_wsd.bulk.errors import WorkerError
from ray_wsd.core.errors import WsdError
from ray_wsd.distributed.placement import Placement

_TASKS_AT_ONCE = 1000
# With this many items for each actor, a queued one hides Ray's latency and hardly delays the end.
_ITEMS_TO_QUEUE = 8


Worker = Callable[[Any], Any]
MakeWorker = Callable[[str], Worker]


class WorkerActor:
    """A batch is one pickled item. Keep results small: a worker writes its own output."""

    def __init__(self, make_worker: MakeWorker, device: str) -> None:
        self._make_worker = make_worker
        self._device = worker_device(device)
        self._worker: Worker | None = None

    def __call__(self, batch: pa.Table) -> pa.Table:
        items = map(pickle.loads, batch["item"].to_pylist())
        results = [pickle.dumps(_outcome(self._work, item)) for item in items]
        return pa.table({"result": results, "device": [self._device] * len(results)})

    def _work(self, item: Any) -> Any:
        # Not in the constructor, where Ray would report a mistake as a dead actor.
        if self._worker is None:
            self._worker = self._make_worker(self._device)
        return self._worker(item)


def map_on_actors(
    make_worker: MakeWorker, items: Iterable[Any], placement: Placement, device: str
) -> Iterator[tuple[Any, str]]:
    """Each result as it comes, with its device. Ray gives a dead actor's item to another.

    Each actor calls `make_worker` once, with "cpu" or "cuda".
    """
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    count = len(pickled := [pickle.dumps(item) for item in items])
    dataset = ray.data.from_items(pickled, override_num_blocks=count)
    del pickled  # the object store has them now
    dataset.context.enable_progress_bars = False
    dataset.context.execution_no_progress_timeout_s = -1  # spot machines may be long in coming
    queued = 2 if count >= _ITEMS_TO_QUEUE * placement.actors else 1
    results = dataset.map_batches(
        WorkerActor,
        fn_constructor_args=(make_worker, device),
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
            for row in pa.table(batch).to_pylist():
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
    return WorkerError(f"A Ray worker failed. Run the same command to go on.\n{error}")
