"""The training loop. Under torch.distributed, each worker takes a share of each batch."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, distributed

from ray_wsd.core import storage
from ray_wsd.model.engines.torch_engine import TorchEngine, torch_device
from ray_wsd.model.folder import Model
from ray_wsd.model.training import checkpoint
from ray_wsd.model.training.batches import Batches
from ray_wsd.model.training.checkpoint import Progress, Score
from ray_wsd.model.training.preparation import Prepared
from ray_wsd.model.weights import SENSE_BIAS, SENSE_TABLE, SYNSET_COUNTS, compress

_WARM_UP_SHARE = 0.04
_LARGEST_GRADIENT = 2.0
_WEIGHT_DECAY = 0.01
# An entry's bias is a single number, which a few sightings must be able to move.
_ENTRY_BIAS_LEARNING_RATE = 0.02
_CORRECTED_BIAS_LEARNING_RATE = 0.1  # It alone can then put a reading right.


class Step(NamedTuple):
    number: int  # from 1
    loss: Tensor  # this worker's share; reading it waits for the GPU
    is_milestone: bool  # a checkpoint is due
    score: Score | None  # when one is due, on the first worker


class Trainer:
    """Iterate over `steps()`, then take `best_model()` from the first worker."""

    def __init__(self, prepared: Prepared, device: str = "cpu") -> None:
        self._recipe, self._dev = prepared.recipe, prepared.dev
        self._device = torch_device(device)
        self._objective = prepared.objective.to(self._device)
        self._is_shared = distributed.is_available() and distributed.is_initialized()
        self.rank = distributed.get_rank() if self._is_shared else 0
        self._workers = distributed.get_world_size() if self._is_shared else 1
        self._optimiser = self._new_optimiser(is_streamed=len(prepared.data.shards) > 1)
        self._scaler = torch.amp.GradScaler(enabled=self._device.type == "cuda", init_scale=1024)
        self._batches = Batches(prepared.data.shards, self._recipe)
        self._calibration = prepared.calibration
        self.progress = Progress()

        epoch_steps = self._batches.epoch_steps
        self.total_steps = self._recipe.steps or math.ceil(self._recipe.epochs * epoch_steps)
        # One divisor for all batches and workers, so that each label counts the same.
        self._labels_per_step = max(1.0, self._batches.labels_per_step)

    @property
    def kept(self) -> Score:
        """The step whose weights become the model. No dev score outweighs a user's corrections."""
        return self.progress.scores[-1] if self._recipe.corrections else self.progress.best

    def steps(self) -> Iterator[Step]:
        if self._recipe.init and self.progress.step == 0 and self.rank == 0:
            self._score()  # so that the result is never worse on dev than the start
        between = self._recipe.checkpoint_every
        for number in range(self.progress.step + 1, self.total_steps + 1):
            loss = self._learn(number - 1)
            self.progress.step = number
            is_scored = self._is_scored(number)
            score = self._score() if is_scored and self.rank == 0 else None
            yield Step(number, loss, is_scored or bool(between and number % between == 0), score)

    def save_checkpoint(self, path: Path) -> None:
        parts = self._objective, self._optimiser, self._scaler
        checkpoint.save_checkpoint(path, *parts, self.progress)

    def load_checkpoint(self, path: Path) -> None:
        parts = self._objective, self._optimiser, self._scaler
        self.progress = checkpoint.load_checkpoint(path, *parts)

    def best_model(self) -> Model:
        """The weights that scored best on dev, quantised, with calibrated confidence."""
        recipe = self._recipe
        architecture, encoder = recipe.architecture, recipe.architecture.encoder
        architecture = replace(architecture, encoder=encoder and storage.name_of(encoder))
        shown = replace(
            recipe,
            architecture=architecture,
            gloss_encoder=recipe.gloss_encoder and storage.name_of(recipe.gloss_encoder),
            train=tuple(map(storage.name_of, recipe.train)),
            weights=tuple((storage.name_of(name), weight) for name, weight in recipe.weights),
            inventory=recipe.inventory and storage.name_of(recipe.inventory),
            dev=tuple(map(storage.name_of, recipe.dev)),
            init=recipe.init and storage.name_of(recipe.init),
            senses_from=recipe.senses_from and storage.name_of(recipe.senses_from),
            vectors=recipe.vectors and storage.name_of(recipe.vectors),
        )  # A model gets shared, so it holds no paths.
        weights = self._objective.tagger.state_dict() | self.progress.best_weights
        model = Model(
            architecture,
            self._objective.lexicon,
            compress({name: value.cpu().numpy() for name, value in weights.items()}),
            self._objective.tagger.encoder.to_files(),
            training={"recipe": asdict(shown), "best": asdict(self.kept)},
        )
        model = replace(model, calibration=self._calibration)
        if recipe.corrections:
            return model
        engine = TorchEngine.load(model, str(self._device))
        if recipe.inventory and not recipe.init:  # The presets' weights were chosen for WordNet.
            model = self._dev.with_best_prior(model, engine)
        return self._dev.calibrated(model, engine)

    def _is_scored(self, number: int) -> bool:
        if every := self._recipe.evaluate_every:
            return number % every == 0 or number == self.total_steps
        count = self._recipe.evaluations
        return number * count // self.total_steps > (number - 1) * count // self.total_steps

    def _new_optimiser(self, is_streamed: bool) -> torch.optim.Optimizer:
        recipe = self._recipe
        pretrained = self._objective.tagger.encoder.pretrained_parameters()
        entry_bias = self._objective.tagger.entry_bias
        known = set(map(id, [*pretrained, entry_bias]))
        new = [p for p in self._objective.parameters() if p.requires_grad and id(p) not in known]
        bias_rate = (
            _CORRECTED_BIAS_LEARNING_RATE if recipe.corrections else _ENTRY_BIAS_LEARNING_RATE
        )
        groups = [
            {"params": new, "peak": recipe.learning_rate},
            {"params": [entry_bias], "peak": bias_rate},
        ]
        if recipe.pretrained_learning_rate > 0:
            groups.append({"params": pretrained, "peak": recipe.pretrained_learning_rate})
        else:
            self._objective.tagger.encoder.freeze(remember=not is_streamed)
        decay = _WEIGHT_DECAY if recipe.optimiser == "adamw" else 0
        return torch.optim.AdamW(groups, weight_decay=decay, fused=True)

    def _learn(self, step: int) -> Tensor:
        examples, batch = self._batches[step]
        self._objective.use(examples)
        # Seeding each step makes a resumed run the same as an unbroken one.
        seeds = np.random.SeedSequence([self._recipe.seed, step, self.rank])
        torch.manual_seed(int(seeds.generate_state(1)[0]))
        done, is_plain = (step + 0.5) / self.total_steps, self._recipe.optimiser == "adam"
        for group in self._optimiser.param_groups:
            group["lr"] = group["peak"] * (1 if is_plain else min(done / _WARM_UP_SHARE, 1 - done))

        # A worker with no share still runs a window, at no weight, to have gradients to add.
        has_share = self.rank < len(batch)
        share = batch[self.rank :: self._workers] if has_share else batch[:1]
        self._objective.train()
        with torch.autocast(self._device.type, torch.float16, enabled=self._scaler.is_enabled()):
            loss = self._objective(share) * (has_share / self._labels_per_step)
        self._optimiser.zero_grad()
        self._scaler.scale(loss).backward()
        learning = [p for p in self._objective.parameters() if p.grad is not None]
        if self._is_shared:
            for work in [distributed.all_reduce(p.grad, async_op=True) for p in learning]:
                work.wait()
        self._scaler.unscale_(self._optimiser)
        if not is_plain:
            torch.nn.utils.clip_grad_norm_(learning, _LARGEST_GRADIENT, foreach=True)
        self._scaler.step(self._optimiser)
        self._scaler.update()
        return loss.detach()

    def _score(self) -> Score:
        objective = self._objective.eval()
        weights = objective.stored()
        names = {"entry_bias", SENSE_BIAS, SYNSET_COUNTS} & weights.keys()
        beside_engine = {name: weights[name].cpu().numpy() for name in names}
        model = Model(self._recipe.architecture, objective.lexicon, beside_engine, {})
        by_corpus = self._dev.f1(model, TorchEngine(objective.tagger, weights[SENSE_TABLE]))
        score = Score(
            self.progress.step, fmean(by_corpus.values()) if by_corpus else None, by_corpus
        )
        self.progress.scores.append(score)
        if self.kept is score:
            frozen = {k for k, p in objective.tagger.named_parameters() if not p.requires_grad}
            self.progress.best_weights = {
                name: weights[name].to("cpu", copy=True) for name in weights.keys() - frozen
            }
        return score
