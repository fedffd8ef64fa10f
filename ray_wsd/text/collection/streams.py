"""Bytes as text and as lines, in bounded memory."""

import codecs
import io
from collections.abc import Iterator
from typing import IO, Any

from ray_wsd.core.schema import MAX_DOCUMENT_CHARACTERS

# A record as written: its document, with room for escapes and other fields.
MAX_RECORD_CHARACTERS = 4 * MAX_DOCUMENT_CHARACTERS
BYTE_ORDER_MARK = "\ufeff"

# Invalid bytes become a lone surrogate, which no valid text holds. That spoils one record and
# not the stream. Unlike "surrogateescape", it works for every encoding.
MARK_INVALID = "ray_wsd.mark_invalid"
codecs.register_error(MARK_INVALID, lambda error: ("\udcff", error.end))  # type: ignore[attr-defined]


def is_valid(text: str) -> bool:
    if text.isascii():
        return True
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def as_text(
    stream: IO[bytes], encoding: str, newline: str, *, head: bytes = b"", size: int | None = None
) -> IO[str]:
    """`head`, which was already read, then the rest of the stream or `size` bytes of it."""
    window = io.BufferedReader(_Window(head, stream, size))
    return io.TextIOWrapper(window, encoding, MARK_INVALID, newline)


def bounded_lines(text: IO[str]) -> Iterator[str | None]:
    """Lines with their ends. A line that is too long to hold is passed over, and gives None."""
    while line := text.readline(MAX_RECORD_CHARACTERS):
        if len(line) < MAX_RECORD_CHARACTERS:
            # Files joined with `cat` have byte-order marks in the middle.
            yield line.removeprefix(BYTE_ORDER_MARK)
            continue
        while line and not line.endswith(("\n", "\r")):
            line = text.readline(1 << 20)
        yield None


class _Window(io.RawIOBase):
    def __init__(self, head: bytes, stream: IO[bytes], size: int | None) -> None:
        self._head = io.BytesIO(head)
        self._stream = stream
        self._left = size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        wanted = len(buffer) if self._left is None else min(len(buffer), self._left)
        data = self._head.read(wanted) or self._stream.read(wanted)
        if self._left is not None:
            self._left -= len(data)
        buffer[: len(data)] = data
        return len(data)
