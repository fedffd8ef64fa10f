"""The second pass over a run: a few lines for each listed sense, and a few documents.

Both are spread evenly through the run, whatever their confidence, so that they show it fairly.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ray_wsd.core.ragged import offsets_of
from ray_wsd.results.concordance import Line
from ray_wsd.results.excerpts import Excerpt, spread
from ray_wsd.results.plain_text import MASK, without_credentials
from ray_wsd.results.report.tally import Sense
from ray_wsd.results.rows import Rows
from ray_wsd.results.run import RowGroup

_LINES = 3
_LINE_WIDTH = 64
_DOCUMENTS = 4
_DOCUMENT_CHARACTERS = 700


class Piece(NamedTuple):
    """Some untagged text, then a tagged word."""

    before: str
    word: str
    key: str
    confidence: float


class Document(NamedTuple):
    doc_id: str
    pieces: list[Piece]
    rest: str
    characters: int  # of the whole text


class Samples:
    def __init__(self, senses: list[Sense], tagged_records: int) -> None:
        self.lines: dict[str, list[Line]] = defaultdict(list)
        self.documents: list[Document] = []
        self._keys = [sense.key for sense in senses]
        self._numbers = {key: number for number, key in enumerate(self._keys)}
        picks = [(n, use) for n, sense in enumerate(senses) for use in spread(sense.uses, _LINES)]
        # For each line, its sense, and how many more uses of that come before it.
        self._senses, self._uses_ahead = np.array(picks, np.int64).reshape(-1, 2).T
        self._records_ahead = np.array(spread(tagged_records, _DOCUMENTS), np.int64)

    def add(self, row_group: RowGroup) -> None:
        keyed = row_group.read(fields=["sense_key"])
        spans, keys = self._picked_spans(keyed)
        picked_rows = self._picked_rows(keyed)
        if not keys and not picked_rows:
            return
        rows = row_group.read(["doc_id", "text"], fields=["start", "end", "confidence"])
        needed = np.union1d(rows.span_rows[spans], np.array(picked_rows, np.int64))
        texts = map(without_credentials, rows.values("text", needed))
        records = dict(
            zip(needed, zip(rows.values("doc_id", needed), texts, strict=True), strict=True)
        )
        starts, ends, confidences = map(rows.numbers, ("start", "end", "confidence"))
        for span, key in zip(spans, keys, strict=True):
            doc_id, text = records[rows.span_rows[span]]
            excerpt = Excerpt.of(text, int(starts[span]), int(ends[span]), _LINE_WIDTH)
            if MASK not in excerpt.word:
                self.lines[key].append(Line(doc_id, float(confidences[span]), _tidied(excerpt)))
        for row in picked_rows:
            own = np.flatnonzero(rows.span_rows == row)[:_DOCUMENT_CHARACTERS]
            own_keys = (key for (key,) in keyed.strings(["sense_key"], own))
            numbers = (column[own].tolist() for column in (starts, ends, confidences))
            doc_id, text = records[row]
            self.documents.append(_opening(doc_id, text, zip(*numbers, own_keys, strict=True)))

    def _picked_spans(self, rows: Rows) -> tuple[np.ndarray, list[str]]:
        keys, codes = rows.coded("sense_key")
        unlisted = len(self._keys)
        senses = np.array([self._numbers.get(key, unlisted) for key in keys], np.int32)[codes]
        uses = np.bincount(senses, minlength=unlisted + 1)
        is_here = (self._uses_ahead >= 0) & (self._uses_ahead < uses[self._senses])
        places = offsets_of(uses)[self._senses[is_here]] + self._uses_ahead[is_here]
        self._uses_ahead -= uses[self._senses]
        spans = np.argsort(senses, kind="stable")[places] if len(places) else places
        return spans, [self._keys[sense] for sense in self._senses[is_here]]

    def _picked_rows(self, rows: Rows) -> list[int]:
        tagged, ahead = np.flatnonzero(rows.lengths("senses")), self._records_ahead
        self._records_ahead = ahead - len(tagged)
        return tagged[ahead[(ahead >= 0) & (ahead < len(tagged))]].tolist()


def _tidied(excerpt: Excerpt) -> Excerpt:
    """Without the broken word at an end that was cut."""
    before, word, after = excerpt
    if len(before) == _LINE_WIDTH:
        before = "… " + before.split(" ", 1)[-1]
    if len(after) == _LINE_WIDTH:
        after = after.rsplit(" ", 1)[0] + "\xa0…"
    return Excerpt(before, word, after)


def _opening(doc_id: str, text: str, tags: Iterator[tuple[int, int, float, str]]) -> Document:
    pieces: list[Piece] = []
    place = limit = 0
    for start, end, confidence, key in tags:
        if not limit:  # the first tag may be a long way in
            place = start if start > _DOCUMENT_CHARACTERS // 2 else 0
            limit = place + _DOCUMENT_CHARACTERS
        if end > limit:
            break
        if MASK not in text[start:end]:
            before = "… " if start and place == start and not pieces else text[place:start]
            pieces.append(Piece(before, text[start:end], key, confidence))
            place = end
    return Document(doc_id, pieces, text[place:] if len(text) <= limit else " …", len(text))
