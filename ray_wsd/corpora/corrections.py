"""Text with labelled spans, as people write it: JSON lines, or rows of ours that were edited."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.records import POS_NAMES, LabelledDocument, Span
from ray_wsd.corpora.labelling import NO_SENSE, Labeller
from ray_wsd.corpora.sense_keys import POS_OF_LETTER
from ray_wsd.text.collection.discovery import InputFile
from ray_wsd.text.collection.json_text import has_record_per_line
from ray_wsd.text.collection.options import ReadOptions
from ray_wsd.text.collection.reader import read_file
from ray_wsd.text.collection.records import Record, find_key

_EXAMPLE = '{"text": "The bank shut.", "senses": [{"word": "bank", "sense_key": "bank%1:14:00::"}]}'
# The reader of raw text advises options that only `annotate` has.
_ADVICE = re.compile(r"; [^;]*--(text-key|encoding|format)\b[^;]*$")
_HEAD_BYTES = 1 << 18
_NEGATION = re.compile(r"n['’ʼ]t\b", re.IGNORECASE)


class _BadSpanError(Exception):
    pass


def read_corrections(
    path: str, kind: str, labeller: Labeller, unusable: Counter[str]
) -> Iterator[LabelledDocument]:
    """`kind` is jsonl or parquet."""
    file = InputFile(path, storage.redact(path), kind, None, "")
    unit = "row" if kind == "parquet" else "line" if _has_lines(file) else "record"
    number = -1
    for number, record in enumerate(_records(file)):
        fields = json.loads(record.metadata)
        if record.text is None and fields.get("error"):
            unusable["row that could not be annotated"] += 1
            continue
        if record.error or record.text is None:
            raise _misread(f"{record.source}, {record.error}")
        name = record.doc_id or str(fields.get("doc_id") or record.position)
        document = LabelledDocument(name, record.text, [])
        try:
            _add_spans(document, _spans_of(fields), f"d{number}", labeller, unusable)
        except _BadSpanError as error:
            raise InputError(f"{record.source}, {unit} {record.position}: {error}") from None
        yield document
    if number < 0:
        raise _misread(f"{file.source} is empty")


def _has_lines(file: InputFile) -> bool:
    with storage.open_binary(file.uri) as stream:
        return has_record_per_line(stream.read(_HEAD_BYTES).decode("utf-8-sig", "replace"))


def _records(file: InputFile) -> Iterator[Record]:
    try:
        yield from read_file(file, ReadOptions())
    except InputError as error:
        raise _misread(str(error)) from None


def _misread(why: str) -> InputError:
    why = _ADVICE.sub("", why).rstrip(".")
    return InputError(f"{why}. A corpus is UTF-8, with records like {_EXAMPLE}")


def _spans_of(fields: dict[str, Any]) -> list[dict[str, Any]]:
    if (key := find_key("senses", fields)) is None:
        raise _BadSpanError(f'there is no "senses" field. Write records like {_EXAMPLE}')
    spans = fields[key] or []
    if not isinstance(spans, list) or not all(isinstance(span, dict) for span in spans):
        raise _BadSpanError(f'"senses" is not a list of objects. Write records like {_EXAMPLE}')
    return [{name.strip().lower(): value for name, value in span.items()} for span in spans]


def _add_spans(
    document: LabelledDocument,
    spans: list[dict[str, Any]],
    prefix: str,
    labeller: Labeller,
    unusable: Counter[str],
) -> None:
    text = document.text
    placed = sorted(((_place_of(span, text), span) for span in spans), key=lambda pair: pair[0])
    for (before, _), (after, _) in pairwise(placed):
        if after[0] < before[1]:
            raise _BadSpanError(
                f"{_quote(text, before)} and {_quote(text, after)} overlap. Keep one of them; "
                'for several right senses, make "sense_key" a list.'
            )
    for place, span in placed:
        surface, ids = text[slice(*place)], _sense_ids(span, _quote(text, place))
        if [own.lower() for own in ids] == [NO_SENSE]:
            document.senseless.append(place)
            continue
        lemma, pos = _string(span, "lemma"), _pos_of(span)
        labeller.add(document, surface, place, ids, lemma, pos, f"{prefix}.t{place[0]}")
        if span.get("sense_key") and _synset_differs(span, ids, surface, labeller):
            unusable["synset that differs from the sense_key beside it, which was used"] += 1


def _sense_ids(span: dict[str, Any], shown: str) -> list[str]:
    # A blanked key does not fall back on the synset, which may be the answer that was rejected.
    written = span.get("sense_key", span.get("synset"))
    ids = written if isinstance(written, list) else [written]
    if not ids or not all(type(own) in (str, int) and str(own).strip() for own in ids):
        raise _BadSpanError(
            f'{shown} has no "sense_key". Give a key, a list of keys, or "{NO_SENSE}" for a word '
            "that has no sense. If you do not know, leave the span out."
        )
    return [str(own).strip() for own in ids]


def _synset_differs(span: dict[str, Any], ids: list[str], surface: str, labeller: Labeller) -> bool:
    synset, sense = _string(span, "synset"), labeller.find(ids[0], surface, None, None)
    if not (synset and sense and labeller.lexicon):
        return False
    return labeller.find(synset, surface, *sense[1:]) != sense


def _pos_of(span: dict[str, Any]) -> str | None:
    written = _string(span, "pos")
    pos = written and POS_OF_LETTER.get(written, written.upper())
    if pos and pos not in POS_NAMES:
        raise _BadSpanError(f"the pos {written!r} is not one of {', '.join(POS_NAMES)}.")
    return pos


def _string(span: dict[str, Any], name: str) -> str | None:
    return None if span.get(name) is None else str(span[name]).strip() or None


def _place_of(span: dict[str, Any], text: str) -> Span:
    word = _string(span, "word")
    if word and span.get("start") is None and span.get("end") is None:
        return _only_place_of(word, text)
    start, end = _offset(span, "start"), _offset(span, "end")
    if not 0 <= start < end <= len(text):
        raise _BadSpanError(
            f"{start} to {end} is no span of a text of {len(text)} characters. Count characters "
            'from 0, and put "end" just after the word.'
        )
    if (word and text[start:end] != word) or not _is_whole(text, start, end):
        raise _BadSpanError(
            f"{_quote(text, (start, end))} is not {repr(word) if word else 'a whole word'}. Count "
            'characters from 0, not bytes, and put "end" just after the word. If the text was '
            "edited, its offsets have moved."
        )
    return start, end


def _offset(span: dict[str, Any], name: str) -> int:
    # A table that has gaps in a column of integers turns them all into floats.
    if not (match := re.fullmatch(r"(-?[0-9]{1,18})(\.0+)?", _string(span, name) or "")):
        raise _BadSpanError(
            f'a span\'s "{name}" is {json.dumps(span.get(name))[:40]}. Give "start" and "end" as '
            'whole numbers, or give the "word".'
        )
    return int(match[1])


def _only_place_of(word: str, text: str) -> Span:
    spans = (match.span() for match in re.finditer(re.escape(word), text))
    found = list(islice((span for span in spans if _is_whole(text, *span)), 2))
    if not found:
        raise _BadSpanError(f"the text has no word {word[:40]!r}. Spell it as the text does.")
    if len(found) > 1:
        raise _BadSpanError(
            f"{word[:40]!r} is at {found[0][0]} to {found[0][1]}, and again at {found[1][0]} to "
            f'{found[1][1]}. Say which with "start" and "end".'
        )
    return found[0]


def _is_whole(text: str, start: int, end: int) -> bool:
    """Offsets that count from 1, or count bytes, nearly always cut a word or take in a space."""
    if text[start].isspace() or text[end - 1].isspace() or _is_inside_word(text, start):
        return False
    return not _is_inside_word(text, end)


def _is_inside_word(text: str, place: int) -> bool:
    """Only scripts with two cases count, since those put spaces between their words."""
    pair = text[max(place - 1, 0) : place + 1]
    is_cased = len(pair) == 2 and all(letter.lower() != letter.upper() for letter in pair)
    return is_cased and not _NEGATION.match(text, place)


def _quote(text: str, span: Span) -> str:
    return f"{text[slice(*span)][:40]!r} ({span[0]} to {span[1]})"
