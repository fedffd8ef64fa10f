"""The two steps of the label loop. Each goes on from where it stopped, and is done only once."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext

from ray_wsd.bulk.executor import Executor, Monitor
from ray_wsd.bulk.options import AnnotateOptions
from ray_wsd.bulk.run import Summary, annotate_collection
from ray_wsd.model.training.monitor import TrainingMonitor
from ray_wsd.model.training.recipe import Recipe, SilverLabels
from ray_wsd.model.training.run import Workers, local_device, run_training
from ray_wsd.text.collection.options import ReadOptions

NewMonitor = Callable[[], AbstractContextManager[Monitor]]

_SOFT_ALTERNATIVES = 8


class Steps:
    """Does them in this process. A subclass spreads them over others."""

    def __init__(
        self,
        device: str = "auto",
        monitor: TrainingMonitor | None = None,
        new_annotation_monitor: NewMonitor = lambda: nullcontext(Monitor()),
    ) -> None:
        self.monitor = monitor or TrainingMonitor()
        self._device, self._new_annotation_monitor = device, new_annotation_monitor

    def check(self, folder: str, texts: Sequence[str]) -> None:
        """Called before the long work. Raises if the workers cannot use these places."""
        local_device(self._device)

    def train(self, recipe: Recipe, output: str) -> None:
        run_training(recipe, output, "resume", Workers(self._device), self.monitor)

    def label(
        self, texts: Sequence[str], read: ReadOptions, model: str, use: SilverLabels, output: str
    ) -> None:
        """Annotate with all that training will need."""
        alternatives = _SOFT_ALTERNATIVES if use.use == "soft" else 0
        options = AnnotateOptions(model=model, read=read, alternatives=alternatives)
        with self._new_annotation_monitor() as monitor:
            counts = self._annotate(texts, output, options, monitor).counts
        self.monitor.note(f"Labelled {counts.senses:,} senses in {counts.tokens:,} tokens.")
        if counts.errors:
            self.monitor.note(f"Bad records left out: {counts.errors:,}. {counts.first_errors[0]}")

    def _annotate(
        self, texts: Sequence[str], output: str, options: AnnotateOptions, monitor: Monitor
    ) -> Summary:
        executor = Executor(local_device(self._device))
        return annotate_collection(texts, output, options, executor=executor, monitor=monitor)
