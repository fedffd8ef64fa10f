"""CSV and TSV, as spreadsheets, databases and scripts write them."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any, NamedTuple

from ray_wsd.core.errors import InputError
from ray_wsd.text.collection.options import ReadOptions
from ray_wsd.text.collection.records import TOO_LONG, Fault, Record, RecordMaker, find_key
from ray_wsd.text.collection.streams import MAX_RECORD_CHARACTERS, bounded_lines, is_valid

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # for a table of one column, where commas are text
_HEADER_SEARCH_LINES = 30
_TAB_FIELD = re.compile(r'"(?:[^"]|"")*+"(?![^\t\r\n])|[^\t\r\n]+')


class Header(NamedTuple):
    lines_above: int
    names: list[str]
    dialect: dict[str, Any]


def read_delimited(
    text: IO[str], head: str, source: str, options: ReadOptions, notes: list[str]
) -> Iterator[Record]:
    """`head` is the start of `text`. A position counts the records below the header."""
    if not head.strip():
        return
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    maker = RecordMaker(source, options)
    header = _find_header(head, maker)
    if header.lines_above:
        notes.append(f"{source}: took line {header.lines_above + 1} as the header")
    names = _distinct(header.names, maker)
    text_column = names.index(find_key(options.text_key, names) or "")
    has_short_row = False
    for position, (line, cells) in enumerate(rows_below(header, text, head, source), 1):
        if isinstance(cells, str):
            record = maker.bad(position, cells, Fault.LAYOUT)
        elif len(cells) <= text_column or any(cell.strip() for cell in cells[len(names) :]):
            why = (
                f"the row has {len(cells)} fields and the header has {len(names)}; "
                "put quotes round any text that holds the separator or a line break"
            )
            record = maker.bad(position, why, Fault.LAYOUT)
        else:
            # Spreadsheets leave out empty last cells, so this need not be a fault.
            if len(cells) < len(names) and not has_short_row:
                has_short_row = True
                notes.append(
                    f"{source}: line {line} is the first with fewer fields than the header. "
                    "If its text goes on in the next line, put quotes round it"
                )
            named = zip(names, header.names, cells, strict=False)
            fields = {name: cell for name, written, cell in named if cell or written.strip()}
            record = maker.from_fields(position, fields, decoded=all(map(is_valid, cells)))
        yield record._replace(error=f"line {line}: {record.error}") if record.error else record


def rows_below(
    header: Header, text: IO[str], head: str, source: str
) -> Iterator[tuple[int, list[str] | str]]:
    """Each row of data, with its first line's number: its cells, or what is wrong."""
    lines = _Lines(
        islice(bounded_lines(text), header.lines_above + 1, None), header.lines_above + 2
    )
    separator = header.dialect["delimiter"]
    is_unquoted = separator == "\t" and _quotes_are_text(head, len(header.names))
    dialect: dict[str, Any] = dict(header.dialect)
    if is_unquoted:
        dialect["quoting"] = csv.QUOTE_NONE
    reader = csv.reader(lines, strict=True, **dialect)
    while True:
        number = lines.start_row()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except _LineTooLongError:
            yield number, TOO_LONG
            continue
        except csv.Error as error:
            if "field limit" in str(error):
                raise InputError(
                    f"Cannot read {source}: the quote that opens on line {number} does not close "
                    f"within {MAX_RECORD_CHARACTERS:,} characters. Close it, or split the text."
                ) from None
            # A stray quote must not swallow the rows that follow.
            line = lines.keep_first_line()
            if separator not in ("\t", _NO_SEPARATOR):
                yield number, "a quote is not closed, or one inside quotes is not doubled"
                continue
            cells = line.rstrip("\r\n").split(separator)
        # Files that were joined end to end repeat their header, byte order mark and all.
        is_header = len(cells) > 1 and [cells[0].lstrip("\ufeff"), *cells[1:]] == header.names
        if any(cell.strip() for cell in cells) and not is_header:
            yield number, cells


def possible_headers(lines: list[str]) -> list[Header]:
    """Each of the first lines, as each separator would cut it."""
    return [
        Header(above, next(csv.reader([line], **dialect), []), dialect)
        for above, line in enumerate(lines[:_HEADER_SEARCH_LINES])
        for dialect in (_dialect(line, each) for each in _SEPARATORS if each in line)
    ]


def _find_header(head: str, maker: RecordMaker) -> Header:
    """The first row that names the text column, and is as wide as the rows below if any is."""
    lines = io.StringIO(head, newline="").readlines()
    candidates = possible_headers(lines)
    candidates += [
        Header(above, next(csv.reader([line]), []), {"delimiter": _NO_SEPARATOR})
        for above, line in enumerate(lines[:_HEADER_SEARCH_LINES])
        if line.strip() and not any(each in line for each in _SEPARATORS)
    ]
    matching = [each for each in candidates if find_key(maker.options.text_key, each.names)]
    fitting = [each for each in matching or candidates if _fits(each, lines)]
    header = (fitting or matching or candidates or [Header(0, [], {})])[0]
    if not all(map(is_valid, header.names)):
        raise InputError(f"Cannot read {maker.source}: {maker.undecodable(0).error}.")
    maker.check_columns(header.names)
    return header


def _dialect(header_line: str, separator: str) -> dict[str, Any]:
    padded = header_line.count(separator) == header_line.count(f"{separator} ")
    return {"delimiter": separator, "skipinitialspace": padded}


def _fits(header: Header, lines: list[str]) -> bool:
    rows = islice(csv.reader(lines[header.lines_above + 1 :], **header.dialect), 50)
    widths = Counter(len(row) for row in rows if row)
    return not widths or widths.most_common(1)[0][0] == len(header.names)


def _quotes_are_text(head: str, width: int) -> bool:
    """Spreadsheets quote the fields of a TSV file, and most other programs do not."""
    for_quoting = against = 0
    for field in _TAB_FIELD.findall(head):
        if len(field) < 2 or not field[0] == field[-1] == '"':
            against += '"' in field
        elif field.count("\t") >= (width - 1) * field.count("\n") > 0:
            against += 1  # two stray quotes, with whole rows between them
        else:
            for_quoting += any(each in field[1:-1] for each in ('""', "\t", "\n"))
    return against > for_quoting


def _distinct(written: list[str], maker: RecordMaker) -> list[str]:
    names = [name.strip() for name in written]
    if names.count(text_key := find_key(maker.options.text_key, names) or "") > 1:
        raise InputError(
            f"Cannot read {maker.source}: two columns are named {text_key!r}. Rename one."
        )
    return [
        name if name and name not in names[:index] else f"{name or 'column'}_{index + 1}"
        for index, name in enumerate(names)
    ]


class _LineTooLongError(Exception):
    pass


class _Lines:
    """Lines for the CSV reader, which can be taken back as far as the start of the row."""

    def __init__(self, lines: Iterator[str | None], first_number: int) -> None:
        self._lines = lines
        self._number = first_number
        self._in_row: list[str | None] = []
        self._taken_back: deque[str | None] = deque()

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._taken_back.popleft() if self._taken_back else next(self._lines)
        self._in_row.append(line)
        if line is None:
            raise _LineTooLongError
        return line

    def start_row(self) -> int:
        self._number += len(self._in_row)
        self._in_row.clear()
        return self._number

    def keep_first_line(self) -> str:
        self._taken_back.extendleft(reversed(self._in_row[1:]))
        del self._in_row[1:]
        return self._in_row[0] or ""
