"""Text and tables for a terminal, in which users' text cannot act as an escape sequence."""

import shutil
import sys
import textwrap
from collections.abc import Sequence
from itertools import accumulate
from unicodedata import category, east_asian_width

import click

_GAP = "  "
_NARROWEST_WRAP = 24


def inert(text: str) -> str:
    """Control and format characters become visible escapes, such as \\x1b."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def warn(message: str | None) -> None:
    if message:
        click.echo(inert(message), err=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def width_of(text: str) -> int:
    """In a terminal's columns: two for a Chinese character, and none for a combining accent."""
    return len(text) if text.isascii() else sum(map(_letter_width, text))


def head(text: str, columns: int) -> str:
    """As much of the start as fits."""
    if text.isascii():
        return text[: max(columns, 0)]
    return text[: sum(end <= columns for end in accumulate(map(_letter_width, text)))]


def tail(text: str, columns: int) -> str:
    return head(text[::-1], columns)[::-1]


def table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Numbers go to the right of their column. In a terminal, the last column wraps."""
    cells = [list(headings), *([_spell(value) for value in row] for row in rows)]
    widths = [max(map(width_of, column)) for column in zip(*cells, strict=True)]
    aligns = [str.ljust if isinstance(value, str) else str.rjust for value in rows[0]]
    indent = sum(widths[:-1]) + len(_GAP) * (len(widths) - 1)
    room = shutil.get_terminal_size().columns - indent
    lines = []
    for row in cells:
        if sys.stdout.isatty() and _NARROWEST_WRAP <= room < len(row[-1]):
            row[-1] = ("\n" + " " * indent).join(textwrap.wrap(row[-1], room))
        columns = zip(aligns, row, widths, strict=True)
        padded = (align(cell, width + len(cell) - width_of(cell)) for align, cell, width in columns)
        lines.append(_GAP.join(padded).rstrip())
    return "\n".join(lines)


def _letter_width(letter: str) -> int:
    if category(letter) in ("Mn", "Me"):
        return 0
    return 2 if east_asian_width(letter) in ("W", "F") else 1


def _spell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    return f"{value:,}" if isinstance(value, int) else inert(str(value))
