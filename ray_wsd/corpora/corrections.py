"""Text with labelled spans, as people write it: JSON lines, or rows of ours that were edited."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.records import POS_NAMES, LabelledDocument, Span
from ray_wsd.corpora.labelling import NO_SENSE, OF_ANOTHER_WORD, Labeller
from ray_wsd.corpora.placing import BadSpanError, Recounts, check_offsets, only_place_of, quote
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


class _CorpusOptions(ReadOptions):
    refuses_repeated_fields = True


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
        except BadSpanError as error:
            raise InputError(f"{record.source}, {unit} {record.position}: {error}") from None
        yield document
    if number < 0:
        raise _misread(f"{file.source} is empty")


def _has_lines(file: InputFile) -> bool:
    with storage.open_binary(file.uri) as stream:
        return has_record_per_line(stream.read(_HEAD_BYTES).decode("utf-8-sig", "replace"))


def _records(file: InputFile) -> Iterator[Record]:
    try:
        yield from read_file(file, _CorpusOptions())
    except InputError as error:
        raise _misread(str(error)) from None


def _misread(why: str) -> InputError:
    why = _ADVICE.sub("", why).rstrip(".")
    return InputError(f"{why}. A corpus is UTF-8, with records like {_EXAMPLE}")


def _spans_of(fields: dict[str, Any]) -> list[dict[str, Any]]:
    if (key := find_key("senses", fields)) is None:
        raise BadSpanError(f'there is no "senses" field. Write records like {_EXAMPLE}')
    spans = fields[key] or []
    if not isinstance(spans, list) or not all(isinstance(span, dict) for span in spans):
        raise BadSpanError(f'"senses" is not a list of objects. Write records like {_EXAMPLE}')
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
            raise BadSpanError(
                f"{quote(text, before)} and {quote(text, after)} overlap. Keep one of them; "
                'for several right senses, make "sense_key" a list.'
            )
    recounts = Recounts(text)
    for place, span in placed:
        surface, ids = text[slice(*place)], _sense_ids(span, quote(text, place))
        if [own.lower() for own in ids] == [NO_SENSE]:
            document.senseless.append(place)
            continue
        lemma, pos = _string(span, "lemma"), _pos_of(span)
        if other := labeller.other_lemma(ids, surface, lemma, pos):
            if not span.get("word"):
                _refuse_miscount(recounts, place, ids, labeller)
            if not (ids := labeller.for_word(ids, surface, other)):
                # A corpus that a program has converted may have a few of these among millions.
                if span.get("start") is not None:
                    unusable[OF_ANOTHER_WORD] += 1
                    continue
                raise BadSpanError(
                    f"{surface[:40]!r} is no form of {other!r}, whose key it has. Correct the key, "
                    f'or if it is meant, add "lemma": "{other}".'
                )
        labeller.add(document, surface, place, ids, lemma, pos, f"{prefix}.t{place[0]}")
        if span.get("sense_key") and _synset_differs(span, ids, surface, labeller):
            unusable["synset that differs from the sense_key beside it, which was used"] += 1


def _refuse_miscount(recounts: Recounts, place: Span, ids: list[str], labeller: Labeller) -> None:
    for how, word in recounts.words_at(place):
        if not labeller.other_lemma(ids, word, None, None):
            raise BadSpanError(
                f"{quote(recounts.text, place)} does not go with its key. The offsets seem to "
                f"{how}, which gives {word[:40]!r}. Count the text's own characters."
            )


def _sense_ids(span: dict[str, Any], shown: str) -> list[str]:
    # A blanked key does not fall back on the synset, which may be the answer that was rejected.
    written = span.get("sense_key", span.get("synset"))
    ids = written if isinstance(written, list) else [written]
    if not ids or not all(type(own) in (str, int) and str(own).strip() for own in ids):
        raise BadSpanError(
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
        raise BadSpanError(f"the pos {written!r} is not one of {', '.join(POS_NAMES)}.")
    return pos


def _string(span: dict[str, Any], name: str) -> str | None:
    return None if span.get(name) is None else str(span[name]).strip() or None


def _place_of(span: dict[str, Any], text: str) -> Span:
    word = _string(span, "word")
    if word and span.get("start") is None and span.get("end") is None:
        return only_place_of(word, text)
    start, end = _offset(span, "start"), _offset(span, "end")
    check_offsets(text, start, end, word)
    return start, end


def _offset(span: dict[str, Any], name: str) -> int:
    # A table that has gaps in a column of integers turns them all into floats.
    if not (match := re.fullmatch(r"(-?[0-9]{1,18})(\.0+)?", _string(span, name) or "")):
        raise BadSpanError(
            f'a span\'s "{name}" is {json.dumps(span.get(name))[:40]}. Give "start" and "end" as '
            'whole numbers, or give the "word".'
        )
    return int(match[1])
