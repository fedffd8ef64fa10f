"""A whole training run, from a recipe to a saved model, apart from its scheduler."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from ray_wsd.core import storage
from ray_wsd.corpora import download
from ray_wsd.model.engines.torch_engine import torch_device
from ray_wsd.model.training import corrections
from ray_wsd.model.training.checkpoint import Score
from ray_wsd.model.training.data import Scratch
from ray_wsd.model.training.dev_sets import FEWEST_TO_FIT
from ray_wsd.model.training.loop import Trainer
from ray_wsd.model.training.monitor import Status, TrainingMonitor, Update
from ray_wsd.model.training.preparation import Prepared, prepare
from ray_wsd.model.training.recipe import Recipe
from ray_wsd.model.training.request import public_data, request_of
from ray_wsd.model.training.run_folder import IfExists, RunError, RunFolder, output_folder

_SECONDS_BETWEEN_UPDATES = 0.5


class Workers:
    """One worker, in this process. A subclass has them elsewhere."""

    def __init__(self, device: str = "auto") -> None:
        self._device = device

    def check(self, folder: RunFolder) -> None:
        """Called before the long work. Raises if the workers cannot do it."""
        self._device = local_device(self._device)

    def preparing_device(self) -> str:
        """Where this process embeds the glosses."""
        return "cuda" if self._device != "cpu" and torch.cuda.is_available() else "cpu"

    def spread(
        self, function: Callable[[Any], Any], items: Sequence[Any], reads: Sequence[str]
    ) -> Iterator[Any]:
        """Prepare large corpora. The results may come in any order."""
        return map(function, items)

    def train(self, prepared: Prepared, folder: RunFolder, monitor: TrainingMonitor) -> None:
        processor = "CPU" if self._device == "cpu" else "GPU"
        monitor.note(f"Training in this process, on the {processor}.")
        for update in work(prepared, folder, self._device):
            monitor.show(update)


def local_device(wanted: str) -> str:
    if wanted == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    return str(torch_device(wanted))


def run_training(
    recipe: Recipe,
    output: storage.Location,
    if_exists: IfExists = "refuse",
    workers: Workers | None = None,
    monitor: TrainingMonitor | None = None,
) -> None:
    workers, monitor = workers or Workers(), monitor or TrainingMonitor()
    folder = RunFolder(output_folder(output), request_of(recipe))
    if recipe.init and storage.resolve(recipe.init) == storage.resolve(folder.uri):
        raise RunError(
            f"{folder} is the model to start from. Choose another folder for the new one."
        )
    if recipe.corrections and not recipe.init:
        raise RunError("Corrections need a model to correct. Give --init bundled, or a folder.")
    if not folder.needs_training(if_exists):
        monitor.note(f"The run in {folder} has already finished.")
        return
    workers.check(folder)
    download.ensure(public_data(recipe))
    monitor.note("Preparing the corpora and the network.")
    with folder.scratch() as scratch:
        place = Scratch(scratch, workers.spread, monitor.note)
        prepared = prepare(recipe, place, workers.preparing_device())
        for line in prepared.data.summary:
            monitor.note(f"  {line}")
        folder.begin(if_exists)
        workers.train(prepared, folder, monitor)
    if recipe.corrections:
        for line in corrections.outcome(recipe, folder.uri):
            monitor.note(line)


def work(prepared: Prepared, folder: RunFolder, device: str, workers: int = 1) -> Iterator[Update]:
    """What each worker does, from the last checkpoint on. The first one reports and saves."""
    folder.check_begun()
    trainer = Trainer(prepared, device)
    if storage.exists(folder.checkpoint):
        with folder.local_checkpoint() as path:
            trainer.load_checkpoint(path)
    if trainer.rank > 0:
        for _ in trainer.steps():
            pass
        return

    progress = trainer.progress
    if progress.step:
        yield f"Going on from the checkpoint at step {progress.step:,}."
    yield Status(progress.step, trainer.total_steps, None)
    scores_shown, last_update = len(progress.scores), time.monotonic()
    for step in trainer.steps():
        if step.is_milestone or time.monotonic() - last_update > _SECONDS_BETWEEN_UPDATES:
            yield Status(step.number, trainer.total_steps, float(step.loss) * workers)
            last_update = time.monotonic()
        if step.is_milestone:
            with folder.new_checkpoint() as path:
                trainer.save_checkpoint(path)
        yield from (_describe(own) for own in progress.scores[scores_shown:] if own.by_corpus)
        scores_shown = len(progress.scores)
    folder.finish(model := trainer.best_model())
    if trainer.kept.by_corpus:
        yield f"Kept the weights of step {trainer.kept.step:,}, with dev F1 {trainer.kept.f1:.2f}."
    if (weight := model.architecture.prior_weight) != prepared.recipe.architecture.prior_weight:
        yield f"Raised the prior's weight to {weight:g}, which scores better on dev."
    if model.calibration is prepared.calibration and not prepared.recipe.init:
        yield (
            "The model's confidence is not calibrated, and may be too high. That takes "
            f"{FEWEST_TO_FIT} dev labels that it finds in raw text."
        )


def _describe(score: Score) -> str:
    parts = ", ".join(f"{name} {f1:.2f}" for name, f1 in score.by_corpus.items())
    line = f"Step {score.step:,}: dev F1 {score.f1:.2f}"
    return f"{line} ({parts})" if len(score.by_corpus) > 1 else line
