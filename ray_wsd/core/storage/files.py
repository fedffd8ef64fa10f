"""Open, list and publish files, wherever they are."""

import io
import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from stat import S_ISDIR
from types import ModuleType
from typing import IO, Any, BinaryIO, cast

from ray_wsd.core.storage.failures import StorageError, explained
from ray_wsd.core.storage.uris import (
    WEB_SCHEMES,
    FileInfo,
    Location,
    compression_of,
    is_remote,
    local_path,
    redact,
    scheme_of,
)

_BUFFER_BYTES = 1 << 16
_WEB_TIMEOUT_SECONDS = 60


def stat(uri: Location) -> FileInfo | None:
    """The size and version of a file, or None if there is no file (a folder is none)."""
    with explained("read", uri):
        if scheme_of(uri) in WEB_SCHEMES:
            return _stat_web(str(uri))
        if is_remote(uri):
            return _s3(uri).stat(str(uri))
        path = local_path(uri)
        try:
            status = path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return None if S_ISDIR(status.st_mode) else _local_info(str(path), status)


def exists(uri: Location) -> bool:
    """Whether there is a file or a folder of that name."""
    with explained("read", uri):
        if not is_remote(uri):
            return local_path(uri).exists()
        if stat(uri) is not None:
            return True
        return scheme_of(uri) not in WEB_SCHEMES and any(_s3(uri).scan(str(uri)))


def scan(folder: Location, *, recursive: bool = True) -> list[FileInfo]:
    """Every file in a folder and below it, in order of name. A missing folder has none."""
    with explained("list", folder):
        if is_remote(folder):
            return sorted(_s3(folder).scan(str(folder), recursive=recursive))
        path = local_path(folder)
        return sorted(_scan_local(str(path), recursive, frozenset())) if path.is_dir() else []


def list_files(folder: Location) -> list[str]:
    """The full names of what `scan` finds."""
    return [file.uri for file in scan(folder)]


def open_binary(uri: Location, *, decompress: bool = True) -> BinaryIO:
    """Open for reading, decompressing .gz, .zst, .bz2 and .xz. Reads raise StorageError too."""
    with explained("read", uri):
        layers = [_open_stored(uri)]
        if decompress and (compression := compression_of(uri)):
            from smart_open.compression import compression_wrapper

            layers.insert(0, compression_wrapper(layers[0], "rb", compression))
        return io.BufferedReader(_ExplainedStream(layers, uri), _BUFFER_BYTES)


def read_bytes(uri: Location) -> bytes:
    """The file as it is stored, without decompression."""
    with explained("read", uri), _open_stored(uri) as stream:
        return stream.read()


@contextmanager
def publish(uri: Location) -> Iterator[Path]:
    """Yield a local path to write. On success it appears at `uri` whole, else not at all."""
    with explained("write", uri):
        if is_remote(uri):
            store = _s3(uri)
            with tempfile.TemporaryDirectory(prefix="ray-wsd-") as folder:
                yield Path(folder, "upload")
                store.upload(Path(folder, "upload"), str(uri))
            return
        path = local_path(uri)
        if path.is_dir():
            raise StorageError(f"Cannot write {path}: it is a folder. Name a file.")
        if path.exists() and not path.is_file():  # never replace /dev/stdout or a pipe
            yield path
            return
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name[:50]}.{uuid.uuid4().hex[:12]}.tmp")
        try:
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def write_bytes(uri: Location, data: bytes) -> None:
    with publish(uri) as path:
        path.write_bytes(data)


def delete(uri: Location) -> None:
    """Remove one file, if it is there."""
    with explained("delete", uri):
        if is_remote(uri):
            _s3(uri).delete(str(uri))
        else:
            local_path(uri).unlink(missing_ok=True)


def _s3(uri: Location) -> ModuleType:
    scheme = scheme_of(uri)
    if scheme in WEB_SCHEMES:
        raise StorageError(f"{redact(uri)} is a web address, which can only be read as one file.")
    if scheme not in ("s3", "s3a"):
        raise StorageError(f"{scheme}:// is not supported. Use a local path, s3:// or https://.")
    from ray_wsd.core.storage import s3

    return s3


def _open_stored(uri: Location) -> IO[bytes]:
    if scheme_of(uri) in WEB_SCHEMES:
        import smart_open.http

        return cast(IO[bytes], smart_open.http.open(str(uri), "rb", timeout=_WEB_TIMEOUT_SECONDS))
    if is_remote(uri):
        return _s3(uri).open_object(str(uri))
    return local_path(uri).open("rb")


def _stat_web(uri: str) -> FileInfo | None:
    import requests

    # Not HEAD: a signed URL is good for GET alone.
    headers = {"Accept-Encoding": "identity"}
    with requests.get(uri, headers=headers, stream=True, timeout=_WEB_TIMEOUT_SECONDS) as reply:
        if reply.status_code == 404:
            return None
        reply.raise_for_status()
        size = reply.headers.get("Content-Length")
        version = reply.headers.get("ETag") or reply.headers.get("Last-Modified", "")
        return FileInfo(uri, int(size) if size else None, version)


def _local_info(path: str, status: os.stat_result) -> FileInfo:
    return FileInfo(path, status.st_size, str(status.st_mtime_ns))


def _scan_local(folder: str, recursive: bool, ancestors: frozenset[str]) -> Iterator[FileInfo]:
    real = os.path.realpath(folder)
    if real in ancestors:  # a symbolic link back up
        return
    with explained("list", folder), os.scandir(folder) as listing:
        entries = list(listing)
    for entry in entries:
        if entry.is_dir():
            if recursive:
                yield from _scan_local(entry.path, recursive, ancestors | {real})
            continue
        try:
            yield _local_info(entry.path, entry.stat())
        except FileNotFoundError:
            if entry.is_symlink():  # broken: list it, so that reading it names the fault
                yield FileInfo(entry.path, 0, "")


class _ExplainedStream(io.RawIOBase):
    """Reads the first of a stack of streams, and closes them all."""

    def __init__(self, layers: list[IO[bytes]], uri: Location) -> None:
        self._layers = layers
        self._uri = uri

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._layers[-1].seekable()

    def readinto(self, buffer: Any) -> int:
        with explained("read", self._uri):
            data = self._layers[0].read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        with explained("read", self._uri):
            return self._layers[0].seek(offset, whence)

    def tell(self) -> int:
        return self._layers[0].tell()

    def close(self) -> None:
        for layer in self._layers:
            layer.close()
        super().close()
