"""A model on disk: a self-contained, checked folder of safetensors, JSON and Arrow files."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import safetensors.numpy

from ray_wsd.core import storage
from ray_wsd.core.errors import ModelError
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.model.config import Architecture, Calibration
from ray_wsd.model.weights import Weights
from ray_wsd.text.languages import ENGLISH

FORMAT_VERSION = 1
BUNDLED_MODEL = Path(__file__).parents[1] / "bundled"
CONFIG_FILE = "model.json"
_WEIGHTS_FILE = "weights.safetensors"

Location = str | PathLike[str] | None  # None is the bundled model


@dataclass(frozen=True)
class Model:
    architecture: Architecture
    lexicon: Lexicon
    weights: Weights
    encoder_files: dict[str, bytes]  # the vocabulary, or a transformer's tokeniser and settings
    calibration: Calibration = field(default_factory=Calibration)
    training: dict[str, Any] = field(default_factory=dict)  # the recipe and its dev scores
    hash: str = "unsaved"


def save_model(model: Model, folder: str | PathLike[str]) -> None:
    files = model.lexicon.to_files() | model.encoder_files
    files[_WEIGHTS_FILE] = safetensors.numpy.save(model.weights)
    config = {
        "format_version": FORMAT_VERSION,
        "inventory": model.lexicon.inventory.name,
        "language": model.lexicon.language,
        "architecture": asdict(model.architecture),
        "calibration": asdict(model.calibration),
        "training": model.training,
        "encoder_files": sorted(model.encoder_files),
        "sha256": {name: sha256(data).hexdigest() for name, data in sorted(files.items())},
    }
    # Last, so that a folder with this file is whole.
    files[CONFIG_FILE] = json.dumps(config, indent=2).encode() + b"\n"
    for name, data in files.items():
        storage.write_bytes(storage.join(fspath(folder), name), data)


def load_model(location: Location = None) -> Model:
    folder = _Folder(location)
    return Model(
        Architecture(**folder.config["architecture"]),
        folder.lexicon(),
        safetensors.numpy.load(folder.read(_WEIGHTS_FILE)),
        {name: folder.read(name) for name in folder.config["encoder_files"]},
        Calibration(**folder.config["calibration"]),
        folder.config["training"],
        folder.hash,
    )


def read_lexicon(location: Location = None) -> Lexicon:
    return _Folder(location).lexicon()


def read_inventory(location: Location = None) -> Inventory:
    return read_lexicon(location).inventory


def model_hash(location: Location = None) -> str:
    """Check every file of a model, and return the hash that identifies it."""
    folder = _Folder(location)
    for name in folder.config["sha256"]:
        folder.read(name)
    return folder.hash


class _Folder:
    def __init__(self, location: Location) -> None:
        self._uri = fspath(BUNDLED_MODEL if location is None else location)
        self._name = storage.redact(self._uri)
        if not storage.exists(storage.join(self._uri, CONFIG_FILE)):
            raise ModelError(
                f"{self._name} is not a model folder: it has no {CONFIG_FILE}. Give a folder "
                "that `ray-wsd train` wrote, or name no model to use the bundled one."
            )
        data = storage.read_bytes(storage.join(self._uri, CONFIG_FILE))
        try:
            self.config = json.loads(data)
            version = self.config["format_version"]
        except (ValueError, KeyError, TypeError) as error:
            raise self._damaged(CONFIG_FILE) from error
        if version != FORMAT_VERSION:
            raise ModelError(
                f"The model in {self._name} has format {version}, and this release reads format "
                f"{FORMAT_VERSION}. Upgrade ray-wsd."
            )
        # The settings include every other file's digest.
        self.hash = sha256(json.dumps(self.config, sort_keys=True).encode()).hexdigest()[:16]
        self.language: str = self.config.get("language", ENGLISH)

    def read(self, name: str) -> bytes:
        uri = storage.join(self._uri, name)
        data = storage.read_bytes(uri) if storage.exists(uri) else b""
        if sha256(data).hexdigest() != self.config["sha256"].get(name):
            raise self._damaged(name)
        return data

    def lexicon(self) -> Lexicon:
        return Lexicon.from_files(self.config["inventory"], self.language, self.read)

    def _damaged(self, name: str) -> ModelError:
        return ModelError(
            f"{name} in the model {self._name} is missing or damaged. Copy the whole folder again."
        )
