"""The steps of the label loop on Ray: Ray Data annotates, and Ray Train trains."""

from collections.abc import Sequence

from ray_wsd.bulk.executor import Monitor
from ray_wsd.bulk.options import AnnotateOptions
from ray_wsd.bulk.run import Summary
from ray_wsd.distributed.address import cluster_address
from ray_wsd.distributed.annotate import annotate
from ray_wsd.distributed.placement import Resources
from ray_wsd.distributed.train import train
from ray_wsd.distributed.train_placement import Compute, place_trainers
from ray_wsd.labels.steps import NewMonitor, Steps
from ray_wsd.model.training.monitor import TrainingMonitor
from ray_wsd.model.training.recipe import Recipe


class RaySteps(Steps):
    """Each step starts or joins Ray for itself, so a cluster can shrink in between."""

    def __init__(
        self, compute: Compute, monitor: TrainingMonitor, new_annotation_monitor: NewMonitor
    ) -> None:
        super().__init__(compute.device, monitor, new_annotation_monitor)
        self._compute = compute

    def check(self, folder: str, texts: Sequence[str]) -> None:
        if not cluster_address(self._compute.address):
            super().check(folder, texts)
            return
        from ray_wsd.distributed.connect import connect

        with connect(self._compute.address) as cluster:
            cluster.check_output(folder)
            cluster.check_inputs(texts)
            place_trainers(cluster.nodes(), cluster.possible_nodes(), self._compute)

    def train(self, recipe: Recipe, output: str) -> None:
        train(recipe, output, "resume", self._compute, self.monitor)

    def _annotate(
        self, texts: Sequence[str], output: str, options: AnnotateOptions, monitor: Monitor
    ) -> Summary:
        wanted = self._compute
        resources = Resources(wanted.workers, wanted.device)
        return annotate(
            texts, output, options, resources=resources, address=wanted.address, monitor=monitor
        )
