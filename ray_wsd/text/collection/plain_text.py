"""Plain text: a file is a document, or each line is."""

from collections.abc import Iterator
from typing import IO

from ray_wsd.core.schema import MAX_DOCUMENT_CHARACTERS
from ray_wsd.text.collection.options import ReadOptions
from ray_wsd.text.collection.records import TOO_LONG, Record, RecordMaker
from ray_wsd.text.collection.streams import BYTE_ORDER_MARK, bounded_lines


def read_document(text: IO[str], source: str, options: ReadOptions) -> Iterator[Record]:
    maker = RecordMaker(source, options)
    document = text.read(MAX_DOCUMENT_CHARACTERS + 2).removeprefix(BYTE_ORDER_MARK)
    if len(document) > MAX_DOCUMENT_CHARACTERS:
        yield maker.bad(1, f"{TOO_LONG}, or give --lines if each line is a document")
    else:
        yield maker.from_text(1, document)


def read_lines(
    text: IO[str], source: str, options: ReadOptions, first_line: int = 1
) -> Iterator[Record]:
    maker = RecordMaker(source, options, "line")
    for number, line in enumerate(bounded_lines(text), first_line):
        if line is None:
            yield maker.bad(number, TOO_LONG)
        elif line.strip():
            yield maker.from_text(number, line.rstrip("\r\n"))
