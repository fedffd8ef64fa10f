"""From what the user typed (files, folders, globs, URIs, "-") to a list of files."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.text.collection.options import ReadOptions

STANDARD_INPUT = "-"
# A folder that holds this file is the output of a run.
RUN_ID_FILE = "_ray_wsd_run"

_FORMAT_OF_SUFFIX = {
    ".txt": "text",
    ".text": "text",
    ".md": "text",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".conllu": "conllu",
}
_WILDCARD = re.compile(r"[*?[]")


class InputFile(NamedTuple):
    uri: str  # may hold credentials: never save or show it
    source: str
    format: str | None  # None where the name does not tell, and the first bytes decide
    size: int | None
    version: str
    is_pipe: bool = False  # can be read once, and only by this process

    @property
    def can_seek(self) -> bool:
        """Whether a worker can open the stored bytes again, at any place."""
        return not self.is_pipe and not storage.scheme_of(self.uri).startswith("http")


@dataclass
class Collection:
    files: list[InputFile] = field(default_factory=list)
    # What was passed over in folders, with the reason.
    skipped: dict[str, str] = field(default_factory=dict)


def discover(
    inputs: Sequence[storage.Location], options: ReadOptions, output: str | None = None
) -> Collection:
    """Each file once, in the order given. Nothing in the `output` folder is picked up."""
    collection = Collection()
    found: dict[str, InputFile] = {}
    for name in inputs:
        files = list(_expand(os.fspath(name), options, output, collection.skipped))
        found.update((file.uri, file) for file in files)
    repeats: Counter[str] = Counter()
    for file in found.values():
        collection.skipped.pop(file.source, None)
        repeats[file.source] += 1
        if repeats[file.source] > 1:  # web addresses that differ only in their query
            file = file._replace(source=f"{file.source}#{repeats[file.source]}")
        collection.files.append(file)
    if not collection.files:
        skipped = "".join(f" {name} is {why}." for name, why in [*collection.skipped.items()][:3])
        raise InputError(
            f"There is no file to read in {', '.join(map(storage.redact, inputs))}.{skipped} "
            "With --format, files are read whatever their extension."
        )
    return collection


def _expand(
    name: str, options: ReadOptions, output: str | None, skipped: dict[str, str]
) -> Iterator[InputFile]:
    if name == STANDARD_INPUT:
        yield InputFile(name, "stdin", options.format, None, "", is_pipe=True)
        return
    if not name:
        raise InputError("An input's name is empty. Name a file or a folder.")
    uri = storage.absolute(name)
    if info := storage.stat(uri):
        yield _input_file(info, options)
    elif storage.scheme_of(uri).startswith("http"):
        raise InputError(f"The server has no {storage.redact(uri)}.")
    elif storage.exists(uri):
        yield from _folder(uri, options, output, skipped)
    elif _WILDCARD.search(storage.redact(name)):
        matches = [match for match in _glob(name) if not _is_within(match.uri, output)]
        if not matches:
            raise InputError(f"No file matches {storage.redact(name)}.")
        for match in matches:
            if match.size is None:
                yield from _folder(match.uri, options, output, skipped)
            else:
                yield _input_file(match, options)
    else:
        raise InputError(f"There is no file or folder {storage.redact(name)}.")


def _folder(
    folder: str, options: ReadOptions, output: str | None, skipped: dict[str, str]
) -> Iterator[InputFile]:
    if output and storage.resolve(folder) == storage.resolve(output):
        raise InputError(
            f"{storage.redact(folder)} is both an input and the output. Give -o a new folder."
        )
    prefix = folder.rstrip("/") + "/"
    files = storage.scan(folder)
    outputs = {file.uri.rpartition("/")[0] for file in files if file.uri.endswith(RUN_ID_FILE)}
    parents = {file.uri.rpartition("/")[0] for file in files}
    in_output = set()
    if not _is_within(folder, output):
        in_output = {parent for parent in parents if _is_within(parent, output)}
    for file in files:
        parent, _, name = file.uri.rpartition("/")
        parts = file.uri.removeprefix(prefix).split("/")
        hidden = next((n for n, part in enumerate(parts) if part.startswith((".", "__MACOSX"))), -1)
        if parent in in_output:
            if parent not in outputs and hidden < 0:
                skipped[_source(file.uri)] = "in the output folder"
        elif hidden >= 0:
            skipped[_source(prefix + "/".join(parts[: hidden + 1]))] = "hidden"
        elif parent in outputs and name.startswith(("part-", "_")):
            skipped[_source(parent)] = "the output of another run"
        elif name in ("_SUCCESS", "_metadata", "_common_metadata"):
            skipped[_source(file.uri)] = "a marker"
        elif not (options.format or _suffix(file.uri) in ("", *_FORMAT_OF_SUFFIX)):
            skipped[_source(file.uri)] = "not of a known format"
        elif (found := _input_file(file, options)).is_pipe:
            skipped[_source(file.uri)] = "not a regular file"
        else:
            yield found


def _glob(pattern: str) -> Iterator[storage.FileInfo]:
    """Matching files, and local folders with a size of None."""
    if not storage.is_remote(pattern):
        pattern = storage.absolute(pattern) if pattern.startswith(("file:", "~")) else pattern
        for path in sorted(glob.glob(pattern, recursive=True)):  # noqa: PTH207
            uri = storage.absolute(path)
            yield storage.stat(uri) or storage.FileInfo(uri, None, "")
        return
    folder = _WILDCARD.split(pattern)[0].rpartition("/")[0]
    wanted = pattern[len(folder) + 1 :].split("/")
    for file in storage.scan(folder):
        if _matches(file.uri[len(folder) + 1 :].split("/"), wanted):
            yield file


def _matches(parts: list[str], pattern: list[str]) -> bool:
    if not parts or not pattern:
        return not pattern  # what is left lies in a folder that matched
    if parts[0].startswith(".") and not pattern[0].startswith("."):
        return False
    if pattern[0] == "**":
        return _matches(parts, pattern[1:]) or _matches(parts[1:], pattern)
    return fnmatchcase(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])


def _input_file(info: storage.FileInfo, options: ReadOptions) -> InputFile:
    kind = options.format or _FORMAT_OF_SUFFIX.get(_suffix(info.uri))
    if not storage.is_remote(info.uri):
        by_descriptor = info.uri.startswith(("/dev/stdin", "/dev/fd/", "/proc/self/fd/"))
        if by_descriptor or (not info.size and info.version and not Path(info.uri).is_file()):
            return InputFile(info.uri, _source(info.uri), kind, None, "", is_pipe=True)
    return InputFile(info.uri, _source(info.uri), kind, info.size, info.version)


def _suffix(uri: str) -> str:
    """The extension under any compression. A number, as in "corpus.001", is none."""
    name = storage.name_of(uri).lower().removesuffix(storage.compression_of(uri) or "")
    suffix = PurePosixPath(name).suffix
    return "" if suffix[1:].isdigit() else suffix


def _source(uri: str) -> str:
    # A file's name is bytes, and need not be valid UTF-8.
    stored = storage.redact(uri).encode("utf-8", "surrogateescape")
    return stored.decode("utf-8", "backslashreplace")


def _is_within(uri: str, folder: str | None) -> bool:
    return folder is not None and f"{storage.resolve(uri)}/".startswith(
        f"{storage.resolve(folder)}/"
    )
