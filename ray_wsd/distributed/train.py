"""A training run on Ray Train, or in this process. Ray is imported only for the first."""

from contextlib import ExitStack

from ray_wsd.core import storage
from ray_wsd.distributed.address import refuse_working_copy
from ray_wsd.distributed.train_placement import Compute
from ray_wsd.labels.workspace import held
from ray_wsd.model.training.monitor import TrainingMonitor
from ray_wsd.model.training.recipe import Recipe
from ray_wsd.model.training.run import Workers, run_training
from ray_wsd.model.training.run_folder import IfExists, output_folder


def train(
    recipe: Recipe,
    output: storage.Location,
    if_exists: IfExists = "refuse",
    compute: Compute | None = None,
    monitor: TrainingMonitor | None = None,
) -> None:
    """What `ray-wsd train` does. It uses a Ray that the caller has started, if there is one."""
    compute, monitor = compute or Compute(), monitor or TrainingMonitor()
    refuse_working_copy(output)
    with held(output_folder(output), monitor.note), ExitStack() as cleanup:
        workers = Workers(compute.device)
        if compute.uses_ray:
            from ray_wsd.distributed.train_workers import RayWorkers

            workers = RayWorkers(compute, cleanup)
        run_training(recipe, output, if_exists, workers, monitor)
