"""Tables for a terminal, in which users' text cannot act as an escape sequence."""

import shutil
import sys
import textwrap
from collections.abc import Sequence

_GAP = "  "
_NARROWEST_WRAP = 24


def inert(text: str) -> str:
    """Control and format characters become visible escapes, such as \\x1b."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Numbers go to the right of their column. In a terminal, the last column wraps."""
    cells = [list(headings), *([_spell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligns = [str.ljust if isinstance(value, str) else str.rjust for value in rows[0]]
    indent = sum(widths[:-1]) + len(_GAP) * (len(widths) - 1)
    room = shutil.get_terminal_size().columns - indent
    lines = []
    for row in cells:
        if sys.stdout.isatty() and _NARROWEST_WRAP <= room < len(row[-1]):
            row[-1] = ("\n" + " " * indent).join(textwrap.wrap(row[-1], room))
        columns = zip(aligns, row, widths, strict=True)
        lines.append(_GAP.join(align(cell, width) for align, cell, width in columns).rstrip())
    return "\n".join(lines)


def _spell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    return f"{value:,}" if isinstance(value, int) else inert(str(value))
