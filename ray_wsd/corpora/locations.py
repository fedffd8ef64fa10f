"""Where public data lies on this machine. Finding it does not import NLTK, which is slow."""

from __future__ import annotations

import os
import sys
import warnings
import zipfile
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ray_wsd.core.errors import InputError

if TYPE_CHECKING:
    from nltk.corpus.reader import WordNetCorpusReader

Folder = Path | zipfile.Path

# Debian rebuilds WordNet 3.0 with other offsets. This is a synset that moves.
_PRINCETON_PROBE = ("data.verb", 877083, b"look_up")


def data_folder() -> Path:
    """Where `ray-wsd download` puts things."""
    if chosen := os.environ.get("RAY_WSD_DATA"):
        return Path(chosen).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "ray-wsd"


def not_downloaded(name: str) -> InputError:
    return InputError(f"{name} is not on this machine. Get it with `ray-wsd download {name}`.")


def data_file(relative: str, download_name: str) -> Path:
    path = data_folder() / relative
    if not path.exists():
        raise not_downloaded(download_name)
    return path


def nltk_folders() -> list[Path]:
    """NLTK_DATA, then our own downloads, then the places where NLTK looks by default."""
    chosen = [folder for folder in os.environ.get("NLTK_DATA", "").split(os.pathsep) if folder]
    prefixes = [Path(sys.prefix, part) for part in ("", "share", "lib")]
    if os.name == "nt":
        prefixes += map(Path, [os.environ.get("APPDATA", "C:\\"), "C:\\", "D:\\", "E:\\"])
    else:
        prefixes += map(Path, ["/usr/share", "/usr/local/share", "/usr/lib", "/usr/local/lib"])
    return [
        *(Path(folder).expanduser() for folder in chosen),
        *(prefix / "nltk_data" for prefix in [data_folder(), Path.home(), *prefixes]),
    ]


def nltk_corpus_copies(name: str) -> list[Folder]:
    """Each copy of one of NLTK's corpora, unpacked or zipped, in order of preference."""
    copies: list[Folder] = []
    for root in nltk_folders():
        folder, archive = root / "corpora" / name, root / "corpora" / f"{name}.zip"
        if folder.is_dir():
            copies.append(folder)
        elif zipfile.is_zipfile(archive):
            copies.append(zipfile.Path(archive, f"{name}/"))
    return copies


def nltk_corpus(name: str) -> Folder:
    copies = nltk_corpus_copies(name)
    if not copies:
        raise not_downloaded(name)
    return copies[0]


def files_in(folder: Folder, suffix: str) -> list[Folder]:
    """The files in and below a folder, in the same order whether it is zipped or not."""
    found = []
    entries: list[Folder] = list(folder.iterdir())
    for entry in sorted(entries, key=lambda entry: entry.name):
        if entry.is_dir():
            found += files_in(entry, suffix)
        elif entry.name.endswith(suffix):
            found.append(entry)
    return found


def wordnet_folder() -> Folder:
    """The files of Princeton's own build of WordNet 3.0."""
    copies = nltk_corpus_copies("wordnet")
    for folder in copies:
        if _is_princeton_3_0(folder):
            return folder
    if not copies:
        raise not_downloaded("wordnet")
    raise InputError(
        f"{copies[0]} is not Princeton's build of WordNet 3.0: its synsets have other offsets, as "
        "in other versions and in Debian's wordnet-base. Run `ray-wsd download wordnet`."
    )


def wordnet() -> WordNetCorpusReader:
    """NLTK's reader for Princeton WordNet 3.0, in English only."""
    return _open_wordnet(str(wordnet_folder()))


@cache
def _open_wordnet(location: str) -> WordNetCorpusReader:
    import nltk.data
    from nltk.corpus.reader import WordNetCorpusReader

    class EnglishWordNet(WordNetCorpusReader):
        def map_wn(self, version: str = "wordnet") -> None:
            """The map from 3.0 to itself takes seconds to build, and serves other languages."""

    path = Path(location).resolve()
    zipped = not path.is_dir()
    # NLTK reads only below its data path.
    nltk.data.path.append(str(path.parent.parent if zipped else path))
    try:
        if zipped:
            root = nltk.data.ZipFilePathPointer(str(path.parent), "wordnet/")
        else:
            root = nltk.data.FileSystemPathPointer(str(path))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The multilingual functions")
            return EnglishWordNet(root, None)
    except PermissionError as error:
        raise InputError(
            f"NLTK will not read WordNet in {location}: {error}. If other accounts can write to "
            "these files, `chmod -R go-w` on them puts that right."
        ) from error


def _is_princeton_3_0(folder: Folder) -> bool:
    name, offset, lemma = _PRINCETON_PROBE
    if not (folder / name).is_file():
        return False
    with (folder / name).open("rb") as file:
        file.seek(offset)
        line = file.readline()
    return line.startswith(b"%08d " % offset) and lemma in line
