"""Names of files. Nothing here opens one."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

Location = str | os.PathLike[str]

COMPRESSIONS = (".gz", ".zst", ".bz2", ".xz")
WEB_SCHEMES = ("http", "https")

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://")
# An S3 secret may hold slashes. A bucket's name cannot hold the colon that comes before it.
_S3_CREDENTIALS = re.compile(r"(?<=://)[^/:@]+:[^@]*@")
_WEB_CREDENTIALS = re.compile(r"(?<=://)[^/]*@")


class FileInfo(NamedTuple):
    uri: str
    size: int | None  # None where a web server does not say
    version: str  # changes when the file does: its modification time or ETag


def scheme_of(uri: Location) -> str:
    match = _SCHEME.match(os.fspath(uri))
    return match[1].lower() if match else "file"


def is_remote(uri: Location) -> bool:
    return scheme_of(uri) != "file"


def local_path(uri: Location) -> Path:
    text = os.fspath(uri)
    if match := _SCHEME.match(text):
        text = unquote(text[match.end() :]).removeprefix("localhost")
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser fails on "~$draft")


def absolute(uri: Location) -> str:
    """A name that means the same from any working directory. file:// becomes a plain path."""
    if is_remote(uri):
        return os.fspath(uri)
    path = local_path(uri).absolute()
    # Dropping ".." by hand is wrong after a symbolic link.
    return str(path.resolve() if ".." in path.parts else path)


def resolve(uri: Location) -> str:
    """One spelling for each place, for comparing names. It follows symbolic links."""
    return redact(uri).rstrip("/") if is_remote(uri) else os.path.realpath(local_path(uri))


def join(folder: Location, name: str) -> str:
    if is_remote(folder):
        return f"{os.fspath(folder).rstrip('/')}/{name}"
    return str(local_path(folder) / name)


def redact(uri: Location) -> str:
    """The name without a password, key or signed query, fit for logs and output."""
    text = os.fspath(uri)
    scheme = scheme_of(text)
    if scheme == "file":
        return text
    if scheme in WEB_SCHEMES:
        return _WEB_CREDENTIALS.sub("", re.split("[?#]", text)[0], count=1)
    return _S3_CREDENTIALS.sub("", text, count=1)


def name_of(uri: Location) -> str:
    return redact(uri).rstrip("/").rpartition("/")[2]


def compression_of(uri: Location) -> str | None:
    name = name_of(uri).lower()
    return next((suffix for suffix in COMPRESSIONS if name.endswith(suffix)), None)
