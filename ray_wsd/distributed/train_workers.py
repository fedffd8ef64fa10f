"""Training workers on Ray Train. The loop adds up the gradients itself, so there is no DDP."""

import logging
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from typing import Any

import ray
import ray.train
import torch
from ray._private.utils import get_num_cpus
from ray.train.torch import TorchTrainer, get_device
from ray.util.queue import Empty, Queue

from ray_wsd.core.errors import WsdError
from ray_wsd.distributed.address import ClusterError, cluster_address
from ray_wsd.distributed.connect import connect
from ray_wsd.distributed.on_demand import on_any_device
from ray_wsd.distributed.placement import Resources, place
from ray_wsd.distributed.process_group import torch_config
from ray_wsd.distributed.train_placement import Compute, place_trainers
from ray_wsd.model.network.transformer import TransformerEncoder
from ray_wsd.model.training.monitor import TrainingMonitor
from ray_wsd.model.training.preparation import Prepared
from ray_wsd.model.training.run import Workers, local_device, work
from ray_wsd.model.training.run_folder import RunFolder

_RESTARTS = 3
_STARTED = None  # what the first worker says each time that it starts
_PATIENCE_SECONDS = 60


class RayWorkers(Workers):
    """They need to share only the output folder: the driver reads what they cannot see."""

    def __init__(self, compute: Compute, cleanup: ExitStack) -> None:
        super().__init__(compute.device)
        self._compute, self._cleanup = compute, cleanup

    def check(self, folder: RunFolder) -> None:
        wanted, cpus = self._compute, None
        if not cluster_address(wanted.address):  # Workers may outnumber the cores, for a trial.
            wanted = Compute(wanted.workers, local_device(wanted.device))
            cpus = max(int(get_num_cpus()), wanted.workers or 1)
        cluster = self._cleanup.enter_context(connect(self._compute.address, cpus=cpus))
        cluster.check_output(folder.uri)
        self._cluster = cluster
        self._placement = place_trainers(cluster.nodes(), cluster.possible_nodes(), wanted)

    def spread(
        self, function: Callable[[Any], Any], items: Sequence[Any], reads: Sequence[str]
    ) -> Iterator[Any]:
        """One Ray Data stage, on the CPUs that are up."""
        from ray_wsd.distributed.actor_pool import map_on_actors

        try:
            self._cluster.check_inputs(reads)
            placement = place(
                self._cluster.nodes(), Resources(None, "cpu"), len(items), can_grow=False
            )
        except ClusterError:
            return super().spread(function, items, reads)
        results = map_on_actors(partial(on_any_device, function), items, placement, "cpu")
        return (result for result, _device in results)

    def train(self, prepared: Prepared, folder: RunFolder, monitor: TrainingMonitor) -> None:
        count, cpus, gpus = self._placement
        each = "a GPU" if gpus else f"{cpus} CPU core" + "s" * (cpus > 1)
        monitor.note(f"Training on {count} Ray worker{'s, each' * (count > 1)} with {each}.")
        # Beside the driver, where it outlives any worker's node.
        here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
        updates = Queue(actor_options={"num_cpus": 0, "label_selector": here})
        self._cleanup.callback(updates.shutdown, force=True)
        scratch = self._cleanup.enter_context(
            tempfile.TemporaryDirectory(prefix="ray-wsd-", ignore_cleanup_errors=True)
        )
        logging.getLogger("ray.train").setLevel(logging.ERROR)
        trainer = _StoppableTrainer(
            _work_on_ray,
            train_loop_config={
                "prepared": ray.put(prepared),
                "folder": folder,
                "threads": max(int(cpus), 1),
                "updates": updates,
            },
            torch_config=torch_config(count, gpus > 0, scratch),
            scaling_config=ray.train.ScalingConfig(
                num_workers=count, use_gpu=gpus > 0, resources_per_worker={"CPU": cpus}
            ),
            # Checkpoints go to the run's folder instead, where a run without Ray finds them too.
            run_config=ray.train.RunConfig(
                storage_path=scratch, failure_config=ray.train.FailureConfig(_RESTARTS)
            ),
        )
        _fit(trainer, updates, monitor)


class _StoppableTrainer(TorchTrainer):
    _controller = None

    def _register_sigint_handler(self, controller: Any) -> None:
        """Ray's handler would turn Ctrl-C into exit status 0."""
        self._controller = controller

    def stop(self) -> None:
        """The workers end with their controller."""
        if self._controller:
            ray.kill(self._controller)


def _fit(trainer: _StoppableTrainer, updates: Queue, monitor: TrainingMonitor) -> None:
    is_over = threading.Event()
    with ThreadPoolExecutor(1) as thread:
        relay = thread.submit(_relay, updates, is_over, monitor)
        relay.add_done_callback(lambda _: trainer.stop())
        try:
            trainer.fit()
        except (ray.train.TrainingFailedError, ray.exceptions.RayError) as error:
            is_over.set()
            raise relay.exception() or ClusterError(
                f"{error}\nThe workers could not finish. --resume goes on from the last checkpoint."
            ) from None
        finally:
            is_over.set()
            trainer.stop()
        relay.result()


def _relay(updates: Queue, is_over: threading.Event, monitor: TrainingMonitor) -> None:
    """Show what the first worker says, and raise what any worker has found wrong."""
    has_started, deadline = False, time.monotonic() + _PATIENCE_SECONDS
    while not (is_over.is_set() and updates.empty()):
        try:
            update = updates.get(timeout=0.5)
        except Empty:
            if not has_started and time.monotonic() > deadline:
                deadline += 10 * _PATIENCE_SECONDS
                monitor.note("Waiting for Ray to start the workers. Other jobs may hold the room.")
            continue
        if isinstance(update, WsdError):
            raise update
        if update is not _STARTED:
            monitor.show(update)
        elif has_started:
            monitor.note("A worker was lost, so all have started again.")
        has_started = True


def _work_on_ray(config: dict[str, Any]) -> None:
    context, updates = ray.train.get_context(), config["updates"]
    torch.set_num_threads(config["threads"])
    if context.get_world_rank() == 0:
        updates.put(_STARTED)
    prepared, device = _received(config["prepared"]), "cpu"
    if ray.get_gpu_ids():
        device = str(get_device()) if torch.cuda.is_available() else "cuda"
    try:
        for update in work(prepared, config["folder"], device, context.get_world_size()):
            updates.put(update)
    except WsdError as error:  # A restart would not put it right.
        updates.put(error)


def _received(reference: ray.ObjectRef) -> Prepared:
    prepared: Prepared = ray.get(reference)
    tagger = prepared.objective.tagger
    if isinstance(sent := tagger.encoder, TransformerEncoder):
        # A Hugging Face model gives its hidden states only in a process that has constructed it.
        tagger.encoder = TransformerEncoder.from_files(sent.to_files(), prepared.recipe.dropout)
        tagger.encoder.load_state_dict(sent.state_dict())
    return prepared
