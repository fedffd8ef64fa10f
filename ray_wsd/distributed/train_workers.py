"""Training workers on Ray Train. The loop adds up the gradients itself, so there is no DDP."""

import logging
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress

import ray
import ray.train
import torch
from ray.train.torch import TorchTrainer, get_device
from ray.util.queue import Empty, Queue

from ray_wsd.core.errors import WsdError
from ray_wsd.distributed.address import ClusterError, cluster_address
from ray_wsd.distributed.connect import connect
from ray_wsd.distributed.process_group import torch_config
from ray_wsd.distributed.train_placement import Compute, place_trainers
from ray_wsd.model.training.preparation import Prepared
from ray_wsd.model.training.run import Update, Workers, local_device, work
from ray_wsd.model.training.run_folder import RunFolder

_RESTARTS = 3
_PATIENCE_SECONDS = 60


class RayWorkers(Workers):
    """The driver alone reads the corpora, so the workers need to share only the output folder."""

    def __init__(self, compute: Compute, cleanup: ExitStack) -> None:
        super().__init__(compute.device)
        self._compute, self._cleanup = compute, cleanup

    def check(self, folder: RunFolder) -> None:
        wanted, cpus = self._compute, None
        if not cluster_address(wanted.address):
            wanted = Compute(wanted.workers, local_device(wanted.device))
            cpus = max(ray._private.utils.get_num_cpus(), wanted.workers or 1)
        cluster = self._cleanup.enter_context(connect(self._compute.address, cpus=cpus))
        cluster.check_output(folder.uri)
        self._placement = place_trainers(cluster.nodes(), cluster.possible_nodes(), wanted)

    def train(self, prepared: Prepared, folder: RunFolder) -> Iterator[Update]:
        count, cpus, gpus = self._placement
        each = "a GPU" if gpus else f"{cpus} CPU core" + "s" * (cpus > 1)
        yield f"Training on {count} Ray worker{'s, each' if count > 1 else ''} with {each}."
        # Beside the driver, where it outlives any worker's node.
        here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
        updates = Queue(actor_options={"num_cpus": 0, "label_selector": here})
        self._cleanup.callback(updates.shutdown, force=True)
        scratch = self._cleanup.enter_context(
            tempfile.TemporaryDirectory(prefix="ray-wsd-", ignore_cleanup_errors=True)
        )
        logging.getLogger("ray.train").setLevel(logging.ERROR)
        trainer = TorchTrainer(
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
        # Not on the main thread, where `fit` would catch Ctrl-C and exit with status 0.
        threading.Thread(target=_fit, args=(trainer, updates), daemon=True).start()
        yield from _relay(updates)


class _Started:
    """The workers are up, for the first time or after a failure."""


class _Finished:
    pass


def _fit(trainer: TorchTrainer, updates: Queue) -> None:
    outcome: _Finished | WsdError = _Finished()
    try:
        trainer.fit()
    except Exception as error:
        outcome = ClusterError(
            f"{error}\nThe workers could not finish. --resume goes on from the last checkpoint."
        )
    if ray.is_initialized():
        with suppress(Exception):  # the run has been given up, and nobody listens
            updates.put(outcome)


def _relay(updates: Queue) -> Iterator[Update]:
    has_started, deadline = False, time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            update = updates.get(timeout=1)
        except Empty:
            if not has_started and time.monotonic() > deadline:
                deadline += 10 * _PATIENCE_SECONDS
                yield "Waiting for Ray to find room for the workers."
            continue
        match update:
            case _Finished():
                return
            case WsdError():
                raise update
            case _Started() if has_started:
                yield "A worker was lost, so all have started again."
            case _Started():
                has_started = True
            case _:
                yield update


def _work_on_ray(config: dict) -> None:
    context, updates = ray.train.get_context(), config["updates"]
    torch.set_num_threads(config["threads"])
    if context.get_world_rank() == 0:
        updates.put(_Started())
    prepared, device = ray.get(config["prepared"]), "cpu"
    if ray.get_gpu_ids():
        device = str(get_device()) if torch.cuda.is_available() else "cuda"
    try:
        for update in work(prepared, config["folder"], device, context.get_world_size()):
            updates.put(update)
    except WsdError as error:  # A restart would not put it right.
        updates.put(error)
