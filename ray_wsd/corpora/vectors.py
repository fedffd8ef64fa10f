"""Word vectors in GloVe's text format and word2vec's text and binary formats."""

import codecs
import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import IO

import numpy as np

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.storage import redact
from ray_wsd.corpora.locations import data_file

VECTOR_FILES = {"glove": "glove.6B.300d.txt", "spacy": "vectors.300d.txt"}

Keep = Callable[[int, str], bool]
_Rows = Iterator[tuple[str, np.ndarray]]

_BINARY_NAME = re.compile(r"\.bin(\.\w+)?$")
_HEADER = re.compile(rb"\s*(\d+)\s+(\d+)\s*")


def read_vectors(path_or_name: str, keep: Keep) -> tuple[list[str], np.ndarray]:
    """The words for which `keep(rank, word)` holds, and their (words, width) float32 vectors.

    Ranks start at 0. A repeated word keeps its first vector. `.bin` marks the binary format.
    """
    path = path_or_name
    if path in VECTOR_FILES:
        path = str(data_file(VECTOR_FILES[path], path))
    read_rows = _binary_rows if _BINARY_NAME.search(storage.name_of(path)) else _text_rows
    vectors: dict[str, np.ndarray] = {}
    with storage.open_binary(path) as file:
        for word, vector in read_rows(file, path, keep):
            vectors.setdefault(word, vector)
    if not vectors:
        raise InputError(f"{redact(path)} has a vector for none of the words that are needed.")
    return list(vectors), np.stack(list(vectors.values()))


def _text_rows(file: IO[bytes], path: str, keep: Keep) -> _Rows:
    lines: Iterator[tuple[int, bytes]]
    lines = ((number, line) for number, line in enumerate(file, 1) if not line.isspace())
    number, first = next(lines, (1, b""))
    first = first.removeprefix(codecs.BOM_UTF8)
    if header := _HEADER.fullmatch(first):
        promised, width = map(int, header.groups())
    else:
        promised, width = None, len(first.split()) - 1
        lines = chain([(number, first)], lines)
    if width < 1:
        raise _bad_line(path, number, first, "a word and its numbers, with spaces between")
    rank = -1
    for rank, (number, line) in enumerate(lines):
        try:
            word = line.split(None, 1)[0].decode()
            if not keep(rank, word):
                continue
            fields = line.split()
            # GloVe 840B has a few entries with spaces in them, which no token can match.
            if len(fields) > width + 1 and not _is_number(fields[-width - 1]):
                continue
            vector = np.array(fields[1:], np.float32)
        except ValueError as error:
            raise _bad_line(path, number, line, f"a UTF-8 word and {width} numbers") from error
        if len(vector) != width or not np.isfinite(vector).all():
            raise _bad_line(path, number, line, f"a word and {width} finite numbers")
        yield word, vector
    if promised not in (None, rank + 1):
        raise InputError(
            f"{redact(path)} has {rank + 1:,} vectors, but its first line promises {promised:,}. "
            "Get the whole file, or correct that line."
        )


def _binary_rows(file: IO[bytes], path: str, keep: Keep) -> _Rows:
    first = file.readline(100)
    if not (header := _HEADER.fullmatch(first)):
        raise _bad_line(path, 1, first, "word2vec's header: the number of words and their width")
    count, width = map(int, header.groups())
    for rank in range(count):
        spelling = bytearray()
        while (byte := file.read(1)) not in (b" ", b""):
            spelling += byte
        numbers = file.read(4 * width)
        if len(numbers) < 4 * width:
            raise InputError(
                f"{redact(path)} ends within vector {rank + 1:,} of {count:,}. Get the whole file."
            )
        # word2vec cuts long words at a byte limit, sometimes within a character.
        word = spelling.lstrip(b"\n").decode(errors="replace")
        if keep(rank, word):
            vector = np.frombuffer(numbers, "<f4")
            if not np.isfinite(vector).all():
                raise InputError(f"{redact(path)}: vector {rank + 1:,} ({word!r}) is not finite.")
            yield word, vector
    if file.read(16).strip():
        raise InputError(
            f"{redact(path)} goes on after the {count:,} binary vectors that its first line "
            "promises. If it is text, give it a name that does not end in .bin."
        )


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _bad_line(path: str, number: int, line: bytes, expected: str) -> InputError:
    return InputError(
        f"{redact(path)}, line {number}: expected {expected}, but found {len(line.split())} "
        f"fields that start {line[:40].decode(errors='replace')!r}. Vectors must be GloVe or "
        "word2vec text in UTF-8, or word2vec binary in a file named *.bin."
    )
