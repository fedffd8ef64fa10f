"""The records of a file of any format. A mistake that spoils the whole file is raised early."""

import codecs
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import chain, islice
from typing import IO

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.text.collection.conllu_documents import read_conllu
from ray_wsd.text.collection.delimited import read_delimited
from ray_wsd.text.collection.discovery import STANDARD_INPUT, InputFile
from ray_wsd.text.collection.json_text import (
    has_record_per_line,
    looks_like_json,
    read_json_lines,
    read_json_values,
)
from ray_wsd.text.collection.options import ReadOptions
from ray_wsd.text.collection.parquet_rows import read_parquet
from ray_wsd.text.collection.plain_text import read_document, read_lines
from ray_wsd.text.collection.records import Fault, Record, batched, missing_key
from ray_wsd.text.collection.streams import BYTE_ORDER_MARK, MARK_INVALID, as_text
from ray_wsd.text.conllu import looks_like_conllu

LINE_READERS = {"lines": read_lines, "jsonl": read_json_lines}

_HEAD_BYTES = 1 << 18
_SAMPLE_RECORDS = 1000
_SAMPLE_CHARACTERS = 1 << 22
# Files that are not text, by their first bytes.
_SIGNATURES = {
    b"\x1f\x8b": "gzip data; give it a name that ends in .gz, or decompress it",
    b"\x28\xb5\x2f\xfd": "zstd data; give it a name that ends in .zst, or decompress it",
    b"\xfd7zXZ": "xz data; give it a name that ends in .xz, or decompress it",
    b"BZh91AY": "bzip2 data; give it a name that ends in .bz2, or decompress it",
    b"PAR1\x15": "Parquet; give --format parquet",
    b"PK\x03\x04": "a zip archive or an Office document; unpack it, or save it as text or CSV",
    b"%PDF-": "a PDF document; extract its text first",
}


def read_file(
    file: InputFile, options: ReadOptions, notes: list[str] | None = None
) -> Iterator[Record]:
    """Every record, in order. `notes` gets what the user should know about how it was read."""
    records = _records(file, options, [] if notes is None else notes)
    sample = next(batched(islice(records, _SAMPLE_RECORDS), _SAMPLE_CHARACTERS), [])
    # A file of one record is one bad record among the other files.
    if len(sample) > 1 or file.is_pipe:
        _check_sample(sample, file, options)
    yield from chain(sample, records)


def first_record(files: Sequence[InputFile], options: ReadOptions) -> Record | None:
    """The first good record, or else the first. Raises if one mistake spoils all that it tries."""
    records = chain.from_iterable(read_file(file, options) for file in files)
    bad = []
    for record in islice(records, _SAMPLE_RECORDS):
        if not record.error:
            _check_ids(chain([record], islice(records, _SAMPLE_RECORDS)), files, options)
            return record
        bad.append(record)
    if bad and all(record.fault for record in bad):
        raise _spoiled(bad[0])
    return bad[0] if bad else None


def line_layout(file: InputFile, options: ReadOptions) -> str | None:
    """The key in LINE_READERS, if the file can be cut after any newline byte."""
    if file.format == "parquet" or storage.compression_of(file.uri) or options.encoding != "utf-8":
        return None
    with _open(file) as stream:
        head = _decode(stream.read(_HEAD_BYTES), options)
    layout = _layout(file, head, options)
    return layout if layout in LINE_READERS and _newline(head) == "\n" else None


def _records(file: InputFile, options: ReadOptions, notes: list[str]) -> Iterator[Record]:
    if file.format == "parquet":
        yield from read_parquet(file, options)
        return
    with _open(file) as stream:
        head_bytes = stream.read(_HEAD_BYTES)
        if file.is_pipe and not head_bytes:  # the command before it has probably failed
            return
        try:
            head = _decode(head_bytes, options)
            not_text = _why_not_text(head_bytes, head, options)
        except UnicodeError as error:
            head, not_text = "", f"it is not {options.encoding} ({error}); correct --encoding"
        layout = _layout(file, head, options)
        if not_text:
            record = Record(file.source, 1, None, error=not_text, fault=Fault.ENCODING)
            if layout != "document":
                raise _spoiled(record)
            yield record
            return
        newline = _newline(head) if layout in LINE_READERS else ""
        text = as_text(stream, options.encoding, newline, head=head_bytes)
        if layout in LINE_READERS:
            yield from LINE_READERS[layout](text, file.source, options)
        elif layout == "document":
            if file.is_pipe and file.format is None:
                notes.append(f"{file.source}: read as one document (see --lines and --format)")
            yield from read_document(text, file.source, options)
        elif layout == "json":
            yield from read_json_values(text, file.source, options)
        elif layout == "conllu":
            yield from read_conllu(text, file.source, options)
        else:
            yield from read_delimited(text, head, file.source, options, notes)


def _open(file: InputFile) -> AbstractContextManager[IO[bytes]]:
    if file.uri == STANDARD_INPUT:
        return nullcontext(sys.stdin.buffer)
    return storage.open_binary(file.uri)


def _decode(head: bytes, options: ReadOptions) -> str:
    decoder = codecs.getincrementaldecoder(options.encoding)(MARK_INVALID)
    return decoder.decode(head).removeprefix(BYTE_ORDER_MARK)


def _layout(file: InputFile, head: str, options: ReadOptions) -> str:
    if file.format in ("csv", "tsv"):
        return "delimited"
    if file.format == "conllu" or (file.format is None and looks_like_conllu(head)):
        return "conllu"
    if file.format in ("json", "jsonl") or (file.format is None and looks_like_json(head)):
        return "jsonl" if has_record_per_line(head) else "json"
    return "lines" if options.lines else "document"


def _newline(head: str) -> str:
    return "\r" if "\r" in head[:-1] and "\n" not in head else "\n"


def _why_not_text(head_bytes: bytes, head: str, options: ReadOptions) -> str | None:
    """These would not always fail to decode, and must not be annotated as if they were text."""
    for signature, kind in _SIGNATURES.items():
        if head_bytes.startswith(signature):
            return f"it is not text but {kind}"
    if head_bytes[257:262] == b"ustar" and b"\0" in head_bytes[:257]:
        return "it is not text but a tar archive; unpack it"
    if head_bytes.startswith(codecs.BOM_UTF8) and options.encoding != "utf-8":
        return f"it is marked as UTF-8, not {options.encoding}; leave out --encoding"
    marked = head_bytes.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    start = head[:4096]
    if start.count("\0") > max(2, len(start) / 4):
        encoding = "utf-16" if marked else "utf-16-le"
        return f"it is not {options.encoding} text; if it is UTF-16, give --encoding {encoding}"
    return None


def _check_sample(sample: list[Record], file: InputFile, options: ReadOptions) -> None:
    undecodable = [record for record in sample if record.fault is Fault.ENCODING]
    if len(undecodable) > len(sample) / 2:
        raise _spoiled(undecodable[0])
    faulty = [record for record in sample if record.fault]
    if faulty and all(record.error for record in sample):
        raise _spoiled(faulty[0])
    _check_ids(sample, [file], options)


def _check_ids(sample: Iterable[Record], files: Sequence[InputFile], options: ReadOptions) -> None:
    if options.id_key is None:
        return
    plain = {file.source for file in files if file.format in ("text", "conllu")}
    without_id = None
    for record in sample:
        if record.doc_id:
            return
        if not record.error and record.source not in plain:
            without_id = without_id or record
    if without_id:
        why = missing_key("--id-key", options.id_key, list(json.loads(without_id.metadata)))
        raise InputError(f"Cannot read {without_id.source}: {why}.")


def _spoiled(record: Record) -> InputError:
    return InputError(f"Cannot read {record.source}: {record.error}.")
