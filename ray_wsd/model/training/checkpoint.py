"""The state of a run, as one safetensors file."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import safetensors.torch
from torch import Tensor, nn
from torch.amp import GradScaler
from torch.optim import Optimizer

from ray_wsd.core.errors import ModelError

FORMAT_VERSION = 1


@dataclass
class Score:
    step: int
    f1: float | None  # the mean over the dev corpora, if there are any
    by_corpus: dict[str, float]


@dataclass
class Progress:
    step: int = 0
    scores: list[Score] = field(default_factory=list)
    best_weights: dict[str, Tensor] = field(default_factory=dict)  # without the frozen ones

    @property
    def best(self) -> Score:
        """The latest of the best: it has trained longest."""
        return max(reversed(self.scores), key=lambda score: score.f1 or 0)


def save_checkpoint(
    path: Path, network: nn.Module, optimiser: Optimizer, scaler: GradScaler, progress: Progress
) -> None:
    tensors = {f"network/{name}": value for name, value in _learning(network).items()}
    tensors |= {f"best/{name}": value for name, value in progress.best_weights.items()}
    for number, state in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{number}/{name}": value for name, value in state.items()}
    metadata = {
        "format_version": str(FORMAT_VERSION),
        "step": str(progress.step),
        "scores": json.dumps([asdict(score) for score in progress.scores]),
        "scaler": json.dumps(scaler.state_dict()),
    }
    on_cpu = {name: value.cpu().contiguous() for name, value in tensors.items()}
    safetensors.torch.save_file(on_cpu, path, metadata)


def load_checkpoint(
    path: Path, network: nn.Module, optimiser: Optimizer, scaler: GradScaler
) -> Progress:
    parts: dict[str, dict[str, Tensor]] = {"network": {}, "best": {}, "optimiser": {}}
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata()
            for key in file.keys():  # noqa: SIM118
                part, _, name = key.partition("/")
                parts[part][name] = file.get_tensor(key).clone()
        if metadata["format_version"] != str(FORMAT_VERSION):
            raise ModelError("The checkpoint is from a later release. Upgrade ray-wsd.")
        for name, value in _learning(network).items():
            value.copy_(parts["network"][name])
    except (safetensors.SafetensorError, RuntimeError, KeyError) as error:
        raise ModelError(
            "The checkpoint is damaged, or belongs to another network. Start the run afresh."
        ) from error
    saved = optimiser.state_dict()
    for key, value in parts["optimiser"].items():
        number, _, name = key.partition("/")
        saved["state"].setdefault(int(number), {})[name] = value
    optimiser.load_state_dict(saved)
    if scaling := json.loads(metadata["scaler"]):  # It is empty if a CPU wrote it.
        scaler.load_state_dict(scaling)
    scores = [Score(**score) for score in json.loads(metadata["scores"])]
    return Progress(int(metadata["step"]), scores, parts["best"])


def _learning(network: nn.Module) -> dict[str, Tensor]:
    """Frozen weights, which may be most of them, come from the recipe again."""
    return {name: p.detach() for name, p in network.named_parameters() if p.requires_grad}
