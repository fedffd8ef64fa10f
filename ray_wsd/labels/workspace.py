"""The folder of a job of several steps: what it was asked to do, and a folder for each step."""

import json
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from ray_wsd.bulk.lock import LOCK_FILE, exclusive
from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.storage.failures import explained
from ray_wsd.model.training.recipe import Recipe
from ray_wsd.model.training.request import CONTENTS, Request, digest_of
from ray_wsd.model.training.run_folder import (
    IfExists,
    RunError,
    read_json,
    refuse_changes,
    refuse_other_files,
)
from ray_wsd.text.collection.discovery import InputFile, discover
from ray_wsd.text.collection.options import ReadOptions
from ray_wsd.text.collection.reader import first_record

_STEP_FOLDER = re.compile(r"model|gold|round-\d+|teacher|text|labels")


@dataclass(frozen=True)
class Workspace:
    uri: str
    job: str

    def path(self, name: str) -> str:
        return storage.join(self.uri, name)

    def find_texts(self, inputs: Sequence[str], read: ReadOptions) -> list[InputFile]:
        """The user's files, tried now so that a wrong key does not show after hours of training."""
        files = discover(inputs, read, self.uri).files
        if pipes := [file.source for file in files if file.is_pipe]:
            raise InputError(f"{pipes[0]} can be read only once. Save the text in a file.")
        if first_record(files, read) is None:
            raise InputError(f"There are no records in {files[0].source}.")
        return files

    def begin(self, request: Request, if_exists: IfExists, inputs: Iterable[str]) -> None:
        """`inputs` are the places that the job reads, which must not be among those it writes."""
        shown, saved = storage.redact(self.uri), self.path(f"_{self.job}.json")
        for name in inputs:
            if f"{storage.resolve(name)}/".startswith(f"{storage.resolve(self.uri)}/"):
                raise RunError(f"{storage.redact(name)} is in the output. Give -o a new folder.")
        before = read_json(saved)
        if not (before and self._step_folders()):
            refuse_other_files(self.uri, but=storage.name_of(saved))
            if strangers := self._step_folders():
                raise RunError(f"{shown} already holds {min(strangers)}. Choose a new folder.")
        elif if_exists == "refuse":
            raise RunError(
                f"{shown} holds an earlier run. Give --resume to go on with it, --overwrite to "
                "start again, or choose another folder."
            )
        elif if_exists == "resume":
            refuse_changes(self.uri, before, request)
        else:
            for name in self._step_folders():
                _delete_folder(self.path(name))
        storage.write_bytes(saved, json.dumps(request, indent=2).encode())

    def _step_folders(self) -> set[str]:
        """Those that hold work: a step that failed at once leaves only its request."""
        prefix = self.uri.rstrip("/") + "/"
        files = [uri.removeprefix(prefix) for uri in storage.list_files(self.uri)]
        names = {file.partition("/")[0] for file in files if not file.endswith("/request.json")}
        return set(filter(_STEP_FOLDER.fullmatch, names))


@contextmanager
def held(folder: str, note: Callable[[str], None]) -> Iterator[None]:
    """Keep other runs out, and leave nothing behind: a model's folder gets copied and shared."""
    is_new = not storage.exists(folder)
    with exclusive(folder, note):
        try:
            yield
        finally:
            if not storage.is_remote(folder):
                with suppress(OSError):
                    Path(folder, LOCK_FILE).unlink()
                    if is_new:
                        Path(folder).rmdir()  # only if it is empty


def places_read(recipe: Recipe) -> list[str]:
    names = [*recipe.train, *recipe.dev, recipe.init, recipe.vectors, recipe.architecture.encoder]
    names += [recipe.inventory, recipe.senses_from]
    return [name for name in names if name and storage.exists(name)]


def with_texts(request: Request, files: Sequence[InputFile], read: ReadOptions) -> Request:
    versions = {file.source: [file.size, file.version] for file in files}
    contents = request[CONTENTS] | {"the text": digest_of(versions)}
    return request | asdict(read) | {CONTENTS: contents}


def _delete_folder(folder: str) -> None:
    if storage.is_remote(folder):
        for file in storage.list_files(folder):
            storage.delete(file)
        return
    with explained("delete", folder):
        if Path(folder).is_symlink():
            Path(folder).unlink()
        else:
            shutil.rmtree(folder)
