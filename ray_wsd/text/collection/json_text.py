"""JSON: a record on each line, an array of records, or objects spread over several lines."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from ray_wsd.core.errors import InputError
from ray_wsd.text.collection.options import ReadOptions
from ray_wsd.text.collection.records import TOO_LONG, Fault, Record, RecordMaker, WrittenNumber
from ray_wsd.text.collection.streams import (
    BYTE_ORDER_MARK,
    MAX_RECORD_CHARACTERS,
    bounded_lines,
    is_valid,
)


class _RepeatedFieldError(ValueError):
    pass


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise _RepeatedFieldError(Counter(name for name, _ in pairs).most_common(1)[0][0])
    return fields


_new_decoder = partial(
    json.JSONDecoder, parse_float=WrittenNumber, parse_constant=lambda _: None, strict=False
)
_DECODER, _WARY_DECODER = _new_decoder(), _new_decoder(object_pairs_hook=_without_repeats)
_SEPARATORS = re.compile(rf"[\s,{BYTE_ORDER_MARK}]*")
_STARTS_AS_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_OBJECT_ON_A_LINE = re.compile(r"^\{.+\}[ \r]*$", re.MULTILINE)
_NOT_AN_OBJECT = "the record is not a JSON object"
_READ_CHARACTERS = 1 << 20
_LONGEST_TOKEN = 32


def looks_like_json(head: str) -> bool:
    return _STARTS_AS_JSON.match(head) is not None


def has_record_per_line(head: str) -> bool:
    """Judged by the content, since .json files hold lines and .jsonl files arrays."""
    if len(_OBJECT_ON_A_LINE.findall(head)) > 1:  # whatever the first line holds
        return True
    head = head.strip()
    first_line, *rest = re.split(r"[\r\n]", head, maxsplit=1)
    if first_line.strip() in ("{", "["):
        return False
    try:
        end = _DECODER.raw_decode(head)[1]
    except (ValueError, RecursionError):  # broken, or longer than the head
        return not head.startswith("[")
    return end <= len(first_line) and (bool(rest) or not head.startswith("["))


def read_json_lines(
    text: IO[str], source: str, options: ReadOptions, first_line: int = 1
) -> Iterator[Record]:
    maker = RecordMaker(source, options, "line")
    for number, line in enumerate(bounded_lines(text), first_line):
        if line is None:
            yield maker.bad(number, TOO_LONG)
        elif line := line.strip():
            yield _from_line(maker, _decoder_for(options), number, line)


def _decoder_for(options: ReadOptions) -> json.JSONDecoder:
    return _WARY_DECODER if options.refuses_repeated_fields else _DECODER


def _from_line(maker: RecordMaker, decoder: json.JSONDecoder, number: int, line: str) -> Record:
    try:
        value = decoder.decode(line.removesuffix(","))
    except (ValueError, RecursionError) as error:
        if not is_valid(line):
            return maker.undecodable(number)
        return maker.bad(number, _broken(error, line), Fault.LAYOUT)
    if not isinstance(value, dict):
        return maker.bad(number, _NOT_AN_OBJECT, Fault.LAYOUT)
    return maker.from_fields(number, value, decoded=is_valid(line))


def read_json_values(text: IO[str], source: str, options: ReadOptions) -> Iterator[Record]:
    """The items of an array, which may be plain strings, or one object after another."""
    maker = RecordMaker(source, options, "record")
    scanner = _Scanner(text, _decoder_for(options))
    in_array = of_strings = False
    position = 0
    while character := scanner.next_character():
        if character == ("]" if in_array else "["):
            in_array = not in_array
            scanner.place += 1
            continue
        position += 1
        try:
            value, written = scanner.value()
        except (ValueError, RecursionError) as error:
            why = TOO_LONG if scanner.is_overfull() else _broken(error, scanner.buffer)
            why = f"line {scanner.line_of(error)}: {why}"
            if position == 1 and not in_array and scanner.is_one_object():
                yield Record(source, 1, None, error=why, fault=Fault.LAYOUT)
                return
            # Where the next record starts cannot be known.
            raise InputError(f"Cannot read {source}: {why}. Mend the file there.") from None
        of_strings |= position == 1 and isinstance(value, str)
        if of_strings and isinstance(value, str):
            value = {options.text_key: value}
        if isinstance(value, dict):
            yield maker.from_fields(position, value, decoded=is_valid(written))
        else:
            yield maker.bad(position, _NOT_AN_OBJECT, Fault.LAYOUT)
    if in_array:
        raise InputError(
            f"Cannot read {source}: the array has no closing bracket, so the file is probably "
            "cut short. Export or copy it again."
        )


def _broken(error: Exception, written: str) -> str:
    if isinstance(error, _RepeatedFieldError):
        return f"one object has the field {str(error)[:40]!r} twice; merge them, or make two"
    if not isinstance(error, json.JSONDecodeError):
        return "broken JSON (it is nested too deeply, or a number is too long)"
    near = written[max(0, error.pos - 15) : error.pos + 15]
    return f"broken JSON ({error.msg.removesuffix(' at')} near {near!r})"


class _Scanner:
    """Takes one JSON value at a time from a stream."""

    def __init__(self, text: IO[str], decoder: json.JSONDecoder) -> None:
        self._text, self._decoder = text, decoder
        self._lines_dropped = 0
        self.buffer = ""
        self.place = 0

    def next_character(self) -> str:
        while True:
            self.place = _SEPARATORS.match(self.buffer, self.place).end()  # type: ignore[union-attr]
            if self.place < len(self.buffer) or not self._read_more():
                return self.buffer[self.place : self.place + 1]

    def value(self) -> tuple[Any, str]:
        """The next value, and how it was written."""
        while True:
            try:
                value, end = self._decoder.raw_decode(self.buffer, self.place)
            except json.JSONDecodeError as error:
                # Only an error at the end, or in a string that runs to it, may be for lack of text.
                is_early = error.pos < len(self.buffer) - _LONGEST_TOKEN
                if is_early and not error.msg.startswith("Unterminated"):
                    raise
                if self.is_overfull() or not self._read_more():
                    raise
                continue
            # A number at the very end of the buffer may go on.
            if end < len(self.buffer) or not self._read_more():
                start, self.place = self.place, end
                return value, self.buffer[start:end]

    def line_of(self, error: Exception) -> int:
        return (
            self._lines_dropped + self.buffer.count("\n", 0, getattr(error, "pos", self.place)) + 1
        )

    def is_overfull(self) -> bool:
        return len(self.buffer) - self.place > MAX_RECORD_CHARACTERS

    def is_one_object(self) -> bool:
        """Whether the stream has ended, and no line of it starts a second object."""
        return self.buffer.find("\n{", self.place) < 0 and not self._text.read(1)

    def _read_more(self) -> bool:
        more = self._text.read(max(_READ_CHARACTERS, len(self.buffer) - self.place))
        if more:
            self._lines_dropped += self.buffer.count("\n", 0, self.place)
            self.buffer, self.place = self.buffer[self.place :] + more, 0
        return bool(more)
