"""Fetches public data into the data folder. Each file or folder appears whole or not at all."""

import os
import shutil
import sys
import tarfile
import zlib
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from filelock import FileLock
from tqdm import tqdm

from ray_wsd.core import storage
from ray_wsd.core.errors import WsdError
from ray_wsd.corpora.locations import data_folder
from ray_wsd.corpora.sources import Source, source_of

_CHUNK_BYTES = 1 << 20


class DownloadError(WsdError):
    """Public data that could not be fetched or unpacked."""


def ensure(names: Iterable[str]) -> None:
    """Download what these corpora, texts and vectors need. Other names are paths, and skipped."""
    for source in filter(None, map(source_of, names)):
        download(source)


def download(source: Source) -> bool:
    """False if it was on this machine already."""
    if source.location():
        return False
    if source.needs and not find_spec(source.needs):
        raise DownloadError(f"{source.name} needs {source.needs}: pip install 'ray-wsd[train]'.")
    folder = data_folder()
    staging = folder / f".{source.name}.partial"
    try:
        folder.mkdir(0o755, parents=True, exist_ok=True)
        with FileLock(folder / f".{source.name}.lock"):
            if source.location():  # Another process had the lock, and has fetched it.
                return False
            shutil.rmtree(staging, ignore_errors=True)  # What a killed run left.
            staging.mkdir()
            try:
                _fetch_and_unpack(source, staging)
                _move_into_place(source, staging, folder)
            finally:
                shutil.rmtree(staging)
    except OSError as error:
        raise DownloadError(
            f"Cannot put {source.name} in {folder}: {error.strerror}. "
            "RAY_WSD_DATA chooses another folder."
        ) from error
    if not source.location():
        raise DownloadError(
            f"{folder / source.paths[0]} is not {source.about}. Move it away and download again."
        )
    return True


def _fetch_and_unpack(source: Source, staging: Path) -> None:
    archive, mirror = staging / "archive", os.environ.get("RAY_WSD_MIRROR")
    try:
        for url in (source.url, *source.other_urls):
            url = storage.join(mirror, storage.name_of(url)) if mirror else url
            _fetch(url, archive, source.name)
            with ZipFile(_zipped(archive) if url.endswith(".tar.gz") else archive) as opened:
                source.unpack(opened, staging)
        for path in source.paths:
            if not (staging / path).exists():
                raise KeyError(path)
    except (BadZipFile, tarfile.TarError, zlib.error, KeyError) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise DownloadError(
            f"{storage.redact(url)} is not the archive that was expected: {fault}. Nothing was "
            "kept. Try again, or set RAY_WSD_MIRROR to a folder that holds a good copy."
        ) from error


def _zipped(tar: Path) -> Path:
    """A tar archive's plain files as a zip archive, so that there is one way to unpack."""
    target = tar.with_suffix(".zip")
    with tarfile.open(tar) as members, ZipFile(target, "w") as archive:
        for member in members:
            if member.isfile() and (file := members.extractfile(member)):
                archive.writestr(member.name, file.read())
    return target


def _fetch(url: str, target: Path, name: str) -> None:
    info = storage.stat(url)
    with (
        storage.open_binary(url) as stream,
        target.open("wb") as file,
        tqdm(
            desc=name,
            total=info.size if info else None,
            unit="B",
            unit_scale=True,
            mininterval=0.1 if sys.stderr.isatty() else 10,  # A job's log keeps every update.
        ) as progress,
    ):
        while chunk := stream.read(_CHUNK_BYTES):
            progress.update(file.write(chunk))


def _move_into_place(source: Source, staging: Path, folder: Path) -> None:
    # Whatever the umask: NLTK refuses files that another account can write.
    for entry in staging.rglob("*"):
        entry.chmod(entry.stat().st_mode & ~0o022)
    for path in map(Path, source.paths):
        for parent in reversed(path.parents):
            (folder / parent).mkdir(0o755, exist_ok=True)
        if not (folder / path).exists():
            (staging / path).rename(folder / path)
