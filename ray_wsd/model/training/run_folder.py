"""Where a model goes. Until it is saved, `.training/` there holds the request and a checkpoint."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from safetensors import SafetensorError

from ray_wsd.core import storage
from ray_wsd.core.errors import WsdError
from ray_wsd.model.folder import CONFIG_FILE, Model, save_model
from ray_wsd.model.training.request import Request, differences, digest_of

# What to do about a model or an unfinished run that is already there.
IfExists = Literal["refuse", "resume", "overwrite"]

_STATE_FOLDER, _SCRATCH_FOLDER = ".training", ".shards"


class RunError(WsdError):
    """An output folder that holds something other than what the run may replace or resume."""


@dataclass(frozen=True)
class RunFolder:
    uri: str
    request: Request

    def __str__(self) -> str:
        return storage.redact(self.uri)

    @property
    def checkpoint(self) -> str:
        return storage.join(self.uri, f"{_STATE_FOLDER}/checkpoint.safetensors")

    @property
    def _request_file(self) -> str:
        return storage.join(self.uri, f"{_STATE_FOLDER}/request.json")

    def needs_training(self, if_exists: IfExists) -> bool:
        """Raise unless the run may go ahead. False if it is resumed, and has already finished."""
        begun, model = read_json(self._request_file), self._model_config()
        has_checkpoint = storage.exists(self.checkpoint)
        if not (model or has_checkpoint):
            refuse_other_files(self.uri)
        elif if_exists == "refuse" and has_checkpoint:
            raise RunError(
                f"{self} holds an unfinished run. Give --resume to go on with it, --overwrite to "
                "start again, or choose another folder."
            )
        elif if_exists == "refuse":
            raise RunError(
                f"{self} already holds a model. Give --overwrite to replace it, or choose "
                "another folder."
            )
        elif if_exists == "resume" and has_checkpoint:
            refuse_changes(self.uri, begun, self.request)
        elif if_exists == "resume" and begun != self.request:
            if model["training"].get("request") == digest_of(self.request):
                return False
            raise RunError(
                f"{self} holds a finished model of another recipe or other corpora, so there is "
                "nothing to resume. To train it further, give it to --init, with a new folder."
            )
        return True

    def begin(self, if_exists: IfExists) -> None:
        """A model that is there stays usable until the new one is saved."""
        if if_exists != "resume":
            storage.delete(self.checkpoint)
        storage.write_bytes(self._request_file, json.dumps(self.request, indent=2).encode())

    def check_begun(self) -> None:
        """On a node that joined late, the same path may be a folder of its own."""
        if read_json(self._request_file) != self.request:
            raise RunError(
                f"A worker does not see this run in {self}. Use an s3:// URI, or a path that is "
                "mounted on every node."
            )

    @contextmanager
    def local_checkpoint(self) -> Iterator[Path]:
        if not storage.is_remote(self.uri):
            yield Path(self.checkpoint)
            return
        with tempfile.NamedTemporaryFile(prefix="ray-wsd-") as copy:
            with storage.open_binary(self.checkpoint) as stream:
                shutil.copyfileobj(stream, copy)
            copy.flush()
            yield Path(copy.name)

    @contextmanager
    def new_checkpoint(self) -> Iterator[Path]:
        """The last one stays until this one is whole."""
        try:
            with storage.publish(self.checkpoint) as path:
                yield path
        except SafetensorError as error:  # its name for a full disk
            raise storage.StorageError(
                f"Cannot write a checkpoint in {self}: {error}. Put that right, and give --resume."
            ) from error

    def finish(self, model: Model) -> None:
        replaced = set(self._model_config().get("sha256", ()))
        training = model.training | {"request": digest_of(self.request)}
        save_model(replace(model, training=training), self.uri)
        for name in (replaced - set(self._model_config()["sha256"])) & _names(self.uri):
            storage.delete(storage.join(self.uri, name))
        self._delete(_STATE_FOLDER)  # the checkpoint first: it needs its request

    @contextmanager
    def scratch(self) -> Iterator[str]:
        """A folder that lasts as long as the block."""
        self._delete(_SCRATCH_FOLDER)  # what a killed run has left
        try:
            yield storage.join(self.uri, _SCRATCH_FOLDER)
        finally:
            self._delete(_SCRATCH_FOLDER)

    def _delete(self, name: str) -> None:
        folder = storage.join(self.uri, name)
        for file in storage.list_files(folder):
            storage.delete(file)
        if not storage.is_remote(folder):
            with suppress(OSError):  # NFS keeps open files there for a while
                Path(folder).rmdir()

    def _model_config(self) -> dict[str, Any]:
        config = read_json(storage.join(self.uri, CONFIG_FILE))
        return config if {"format_version", "sha256", "training"} <= config.keys() else {}


def output_folder(location: storage.Location) -> str:
    """The absolute name of a place that can be a folder."""
    if not str(location):
        raise RunError("The output's name is empty. Name a folder.")
    uri = storage.absolute(location)
    storage.scan(uri, recursive=False)  # raises for a web address or a missing bucket
    if storage.stat(uri):
        raise RunError(f"{storage.redact(uri)} is a file. The output must be a folder.")
    return uri


def refuse_other_files(folder: str, but: str = "") -> None:
    if others := sorted(name for name in _names(folder) - {but} if not name.startswith(".")):
        raise RunError(
            f"{storage.redact(folder)} holds {others[0]}, which is no part of a run like this "
            "one. Choose a new or empty folder."
        )


def refuse_changes(folder: str, before: Request, now: Request) -> None:
    if changes := differences(before, now):
        lines = "".join(f"\n  {change}" for change in changes)
        raise RunError(
            f"Cannot resume the run in {storage.redact(folder)}:{lines}\n"
            "Undo that, give --overwrite to start again, or choose another folder."
        )


def read_json(uri: str) -> dict[str, Any]:
    """Empty if the file is missing, or holds no JSON object."""
    with suppress(ValueError):
        content = json.loads(storage.read_bytes(uri)) if storage.stat(uri) else None
        if isinstance(content, dict):
            return content
    return {}


def _names(folder: str) -> set[str]:
    return {storage.name_of(file.uri) for file in storage.scan(folder, recursive=False)}
