"""One input record, good or bad, and batches of them as Arrow tables."""

import base64
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

import pyarrow as pa

from ray_wsd.core.errors import InputError
from ray_wsd.core.schema import MAX_DOCUMENT_CHARACTERS, READ_SCHEMA
from ray_wsd.text.collection.options import ReadOptions
from ray_wsd.text.collection.streams import is_valid

TOO_LONG = f"the record is over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters; split it"
_ROW_OVERHEAD = 32


class Fault(Enum):
    """Kinds of bad record that, when they are general, show that the whole file is misread."""

    ENCODING = auto()
    LAYOUT = auto()


class Record(NamedTuple):
    source: str
    position: int
    text: str | None
    doc_id: str | None = None
    metadata: str = "{}"
    error: str | None = None
    given: str | None = None  # its tokens, if the file has them
    fault: Fault | None = None

    @property
    def size(self) -> int:
        return len(self.text or "") + len(self.metadata) + len(self.given or "") + _ROW_OVERHEAD


class WrittenNumber(float):
    """A JSON number that remembers its spelling, in case it is an id."""

    def __init__(self, written: str) -> None:
        self.written = written


class RecordMaker:
    """Makes the records of one file. `unit` says what a position counts, for messages."""

    def __init__(self, source: str, options: ReadOptions, unit: str = "") -> None:
        self.source = source
        self.options = options
        self._unit = unit

    def bad(self, position: int, why: str, fault: Fault | None = None) -> Record:
        error = f"{self._unit} {position}: {why}" if self._unit else why
        return Record(self.source, position, None, error=error, fault=fault)

    def undecodable(self, position: int) -> Record:
        why = (
            f"the bytes are not valid {self.options.encoding}; "
            "if the file has another encoding, name it, as in --encoding cp1252"
        )
        return self.bad(position, why, Fault.ENCODING)

    def from_text(self, position: int, text: str) -> Record:
        if len(text) > MAX_DOCUMENT_CHARACTERS:
            return self.bad(position, TOO_LONG)
        if not is_valid(text):
            return self.undecodable(position)
        return Record(self.source, position, text)

    def from_fields(self, position: int, fields: dict[str, Any], *, decoded: bool) -> Record:
        """`decoded` is false if the record as written held invalid bytes."""
        text_key = find_key(self.options.text_key, fields)
        id_key = find_key(self.options.id_key or "id", fields)
        text = None if text_key is None else fields[text_key]
        doc_id = None if id_key is None else _id_text(fields[id_key])
        if doc_id is not None and not is_valid(doc_id):
            doc_id = id_key = None  # it stays in the metadata, escaped
        others = {key: value for key, value in fields.items() if key not in (text_key, id_key)}
        if not decoded:
            return self.undecodable(position)._replace(doc_id=doc_id)
        if text_key is None:
            why = missing_key("--text-key", self.options.text_key, list(fields))
            record = self.bad(position, why, Fault.LAYOUT)
        elif text is None:
            record = self.bad(position, f"there is no text: {text_key!r} is null")
        elif not isinstance(text, str):
            why = f"{text_key!r} is not a string; --text-key names the field that holds the text"
            record = self.bad(position, why, Fault.LAYOUT)
            others[text_key] = text
        elif len(text) > MAX_DOCUMENT_CHARACTERS:
            record = self.bad(position, TOO_LONG)
        elif not is_valid(text):
            record = self.bad(position, "the text holds half of a surrogate pair, such as \\ud83d")
        else:
            return Record(self.source, position, text, doc_id, _json_text(others))
        return record._replace(doc_id=doc_id, metadata=_json_text(others))

    def check_columns(self, names: Sequence[str]) -> None:
        for option, key in ("--text-key", self.options.text_key), ("--id-key", self.options.id_key):
            if key is not None and find_key(key, names) is None:
                raise InputError(f"Cannot read {self.source}: {missing_key(option, key, names)}.")


def find_key(wanted: str, names: Iterable[str]) -> str | None:
    """The name that is `wanted`, or else the first that differs only in case and padding."""
    if wanted in names:
        return wanted
    folded = wanted.strip().casefold()
    return next((name for name in names if name.strip().casefold() == folded), None)


def missing_key(option: str, key: str, names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:12]) + ", ..." * (len(names) > 12)
    return f"there is no field {key!r} among {shown or 'none'}; name the right one with {option}"


def batched(records: Iterable[Record], size: int) -> Iterator[list[Record]]:
    """Runs of records that hold about `size` characters."""
    batch: list[Record] = []
    held = 0
    for record in records:
        batch.append(record)
        held += record.size
        if held >= size:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch


def to_table(records: Sequence[Record]) -> pa.Table:
    sources, positions, texts, ids, metadata, errors, given, _ = zip(*records, strict=True)
    doc_ids = [
        doc_id or f"{source}:{position}"
        for doc_id, source, position in zip(ids, sources, positions, strict=True)
    ]
    columns = [doc_ids, sources, positions, texts, metadata, errors, given]
    return pa.table(columns, schema=READ_SCHEMA)


def _id_text(value: Any) -> str | None:
    if isinstance(value, WrittenNumber):
        return value.written
    if value is None or isinstance(value, str):
        return value or None
    if isinstance(value, bool | float | list | dict):
        return _json_text(value)
    return _plain(value)


def _json_text(value: Any) -> str:
    try:
        text = _ENCODER.encode(value)
    except ValueError:
        text = _ENCODER.encode(_without_nan(value))
    return text if is_valid(text) else text.encode("utf-8", "backslashreplace").decode()


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _plain(value: Any) -> str:
    """Parquet's dates, decimals and bytes, for which JSON has no type."""
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_plain)
