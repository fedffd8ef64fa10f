"""The output folder of a run: numbered parts, a plan, and at the end a manifest and _SUCCESS."""

import json
import re
import uuid
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ray_wsd.bulk.errors import OutputError
from ray_wsd.bulk.parts import Counts, read_footer, write_part
from ray_wsd.core import storage
from ray_wsd.core.schema import SUCCESS_FILE
from ray_wsd.text.collection.discovery import RUN_ID_FILE
from ray_wsd.text.collection.shards import STAGED_NAME

PLAN_FILE = "_plan.json"
MANIFEST_FILE = "_manifest.json"

_PART = re.compile(r"part-(\d{6,})\.parquet")
_ATTEMPT = re.compile(r"\.attempt-(\d{6,})")
_STAGED = re.compile(STAGED_NAME)
_RECORDS_OF_RUN = (SUCCESS_FILE, MANIFEST_FILE, PLAN_FILE, RUN_ID_FILE)
# What `storage.publish` leaves when its process is killed.
_DRAFT = re.compile(r"\.(.+)\.[0-9a-f]{12}\.tmp")
_REQUESTS_AT_ONCE = 8


@dataclass(frozen=True)
class OutputFolder:
    """Hold `lock.exclusive` on the folder for anything but reading and `publish_part`."""

    uri: str

    @classmethod
    def at(cls, location: storage.Location) -> "OutputFolder":
        if not str(location):
            raise OutputError("The output's name is empty. Name a folder.")
        folder = cls(storage.absolute(location))
        storage.scan(folder.uri, recursive=False)  # raises for an address that cannot be a folder
        if storage.stat(folder.uri):
            raise OutputError(f"{folder} is a file. The output must be a folder.")
        return folder

    def __str__(self) -> str:
        return storage.redact(self.uri)

    def path(self, name: str) -> str:
        return storage.join(self.uri, name)

    def part_path(self, number: int) -> str:
        return self.path(f"part-{number:06d}.parquet")

    def attempt_path(self, number: int) -> str:
        return self.path(f".attempt-{number:06d}")

    def names(self) -> set[str]:
        return {storage.name_of(file.uri) for file in storage.scan(self.uri, recursive=False)}

    def attempted(self) -> list[int]:
        """The shards that a worker began and did not finish."""
        return [int(match[1]) for name in self.names() if (match := _ATTEMPT.fullmatch(name))]

    def staged(self) -> set[str]:
        return set(filter(_STAGED.fullmatch, self.names()))

    def owns(self, uri: str) -> bool:
        name = storage.name_of(uri)
        return _is_own_name(name) and storage.resolve(uri) == storage.resolve(self.path(name))

    def other_files(self) -> list[str]:
        """Files that are not ours, and that a reader of the whole folder would trip over."""
        return sorted(
            name for name in self.names() if name[0] not in "._" and not _is_own_name(name)
        )

    def run_id(self) -> str | None:
        path = self.path(RUN_ID_FILE)
        return (
            storage.read_bytes(path).decode(errors="replace").strip()
            if storage.stat(path)
            else None
        )

    def read_plan(self) -> dict[str, Any] | None:
        """The plan of the run that the folder holds, with its "run" id."""
        plan = self._read_json(PLAN_FILE)
        return plan if plan and plan.get("run") == self.run_id() else None

    def check_replaceable(self, *, overwrite: bool) -> None:
        """Raise unless `begin` would delete only what we wrote, and what the user has given up."""
        names = self.names()
        parts = sorted(name for name in names if name.startswith("part-"))
        if RUN_ID_FILE in names:
            footers = self._footers(name for name in parts if _PART.fullmatch(name))
            foreign = [name for name, footer in footers.items() if footer and not footer[0]]
        else:
            foreign = parts + sorted(names.intersection(_RECORDS_OF_RUN))
        if foreign:
            raise OutputError(
                f"{self} holds {foreign[0]}, which is not part of a ray-wsd run there, and will "
                "not be deleted or mixed with one. Move it, or choose another folder."
            )
        if not overwrite and any(map(_PART.fullmatch, parts)):
            raise OutputError(
                f"{self} holds the parts of a run whose {PLAN_FILE} is missing or damaged. "
                "Give --overwrite to replace them, or choose another folder."
            )

    def begin(self, plan: dict[str, Any]) -> str:
        """Replace whatever run is there with a new one, and return its id."""
        run_id = uuid.uuid4().hex
        self.reopen()
        # First, so that a worker that has outlived the old run can publish no more.
        storage.write_bytes(self.path(RUN_ID_FILE), run_id.encode())
        self._delete(name for name in self.names() if _PART.fullmatch(name))
        storage.write_bytes(self.path(PLAN_FILE), json.dumps({"run": run_id, **plan}).encode())
        return run_id

    def reopen(self) -> None:
        storage.delete(self.path(SUCCESS_FILE))
        storage.delete(self.path(MANIFEST_FILE))

    def finished_parts(self, run_id: str) -> dict[int, Counts]:
        """The parts that are whole, by number. A damaged one counts as not written."""
        finished = {}
        for name, footer in self._footers(filter(_PART.fullmatch, self.names())).items():
            if footer and footer[0] != run_id:
                raise OutputError(
                    f"{self} holds {name}, which another run or program wrote. Move it away."
                )
            if footer:
                finished[int(name.removeprefix("part-").removesuffix(".parquet"))] = footer[1]
        return finished

    def publish_part(
        self, number: int, tables: Iterable[pa.Table], schema: pa.Schema, run_id: str
    ) -> Counts:
        """Write one part, whole or not at all. Writing it twice does no harm."""
        with storage.publish(self.part_path(number)) as draft:
            counts = write_part(draft, tables, schema, run_id)
            if self.run_id() != run_id:
                raise OutputError(f"{self} was deleted or overwritten while this run wrote to it.")
        return counts

    def sweep(self, *, keep: Collection[str] = ()) -> None:
        """Delete drafts, attempt markers and staged input, except the names in `keep`."""
        self._delete(name for name in self.names() if _is_temporary(name) and name not in keep)

    def finish(self, manifest: dict[str, Any], parts: int) -> None:
        missing = {
            storage.name_of(self.part_path(number)) for number in range(parts)
        } - self.names()
        if missing:
            raise OutputError(f"{min(missing)} has gone from {self}. Run the same command again.")
        self.sweep()
        storage.write_bytes(
            self.path(MANIFEST_FILE), json.dumps(manifest, indent=1).encode() + b"\n"
        )
        storage.write_bytes(self.path(SUCCESS_FILE), b"")

    def is_finished(self) -> bool:
        return all(storage.stat(self.path(name)) for name in (SUCCESS_FILE, MANIFEST_FILE))

    def _read_json(self, name: str) -> dict[str, Any] | None:
        if not storage.stat(self.path(name)):
            return None
        try:
            content = json.loads(storage.read_bytes(self.path(name)))
        except ValueError:
            return None
        return content if isinstance(content, dict) else None

    def _footers(self, names: Iterable[str]) -> dict[str, tuple[str | None, Counts] | None]:
        names = sorted(names)
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
            return dict(zip(names, threads.map(read_footer, map(self.path, names)), strict=True))

    def _delete(self, names: Iterable[str]) -> None:
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
            list(threads.map(storage.delete, map(self.path, names)))


def _is_temporary(name: str) -> bool:
    if draft := _DRAFT.fullmatch(name):
        return _is_own_name(draft[1])
    return bool(_ATTEMPT.fullmatch(name) or _STAGED.fullmatch(name))


def _is_own_name(name: str) -> bool:
    return name in _RECORDS_OF_RUN or bool(_PART.fullmatch(name)) or _is_temporary(name)
