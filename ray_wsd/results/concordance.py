"""A word's occurrences in context, grouped by sense. The lines wait on disk, not in memory."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import compress, count
from typing import IO, NamedTuple

import numpy as np

from ray_wsd.bulk.executor import Monitor
from ray_wsd.core.errors import InputError
from ray_wsd.lexicon.inventory import stored_lemma
from ray_wsd.results.excerpts import Excerpt, spread
from ray_wsd.results.rows import Rows
from ray_wsd.results.run import RowGroup, Run
from ray_wsd.results.span_filter import FILTERED_FIELDS, SpanFilter

_SHOWN_FIELDS = ("start", "end", *FILTERED_FIELDS)
_BYTES_IN_MEMORY = 16_000_000


class Line(NamedTuple):
    doc_id: str
    confidence: float
    excerpt: Excerpt


@dataclass
class SenseGroup:
    key: str
    synset: str
    pos: str
    count: int = 0
    chunks: list[int] = field(default_factory=list)  # where its lines lie in the temporary file


class Concordance:
    def __init__(self, store: IO[bytes], span_filter: SpanFilter, width: int) -> None:
        self._store, self._filter, self._width = store, span_filter, width
        self._groups: dict[str, SenseGroup] = {}
        self.occurrences = 0  # before the filter
        self.is_by_spelling = False

    @property
    def groups(self) -> list[SenseGroup]:
        """The most frequent first."""
        return sorted(self._groups.values(), key=lambda group: (-group.count, group.key))

    def lines(self, group: SenseGroup, limit: int | None = None) -> Iterator[Line]:
        """In the order of the input. With a limit, they are spread evenly over it."""
        lines = (line for chunk in group.chunks for line in self._read(chunk))
        if limit is None:
            return lines
        return compress(lines, map(set(spread(group.count, limit)).__contains__, count()))

    def add(self, row_group: RowGroup, is_found: np.ndarray) -> None:
        if not is_found.any():
            return
        self.occurrences += int(is_found.sum())
        rows = row_group.read(["doc_id", "text"], fields=_SHOWN_FIELDS)
        spans = np.flatnonzero(is_found & self._filter.keeps(rows))
        senses = rows.strings(["sense_key", "synset", "pos"], spans)
        by_sense: dict[tuple[str, ...], list[Line]] = {}
        for sense, line in zip(senses, self._lines_of(rows, spans), strict=True):
            by_sense.setdefault(sense, []).append(line)
        for (key, synset, pos), lines in by_sense.items():
            group = self._groups.setdefault(key, SenseGroup(key, synset, pos))
            group.count += len(lines)
            group.chunks.append(self._store.tell())
            self._store.write(json.dumps(lines).encode() + b"\n")

    def _lines_of(self, rows: Rows, spans: np.ndarray) -> Iterator[Line]:
        doc_ids = rows.values("doc_id", rows.span_rows[spans])
        excerpts = (Excerpt.of(*place, self._width) for place in rows.places(spans))
        return map(Line, doc_ids, rows.numbers("confidence")[spans].tolist(), excerpts)

    def _read(self, chunk: int) -> Iterator[Line]:
        self._store.seek(chunk)
        for doc_id, confidence, excerpt in json.loads(self._store.readline()):
            yield Line(doc_id, confidence, Excerpt(*excerpt))


@contextmanager
def concordance_of(
    run: Run, word: str, span_filter: SpanFilter, width: int, monitor: Monitor
) -> Iterator[Concordance]:
    """The spans whose lemma is `word` or, if there are none, those that are spelled that way."""
    lemma = stored_lemma(word)
    if not lemma:
        raise InputError("The word is empty. Give a lemma, such as bank.")
    with tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY) as store:
        concordance = Concordance(store, span_filter, width)
        for row_group in run.row_groups("Searching", monitor):
            concordance.add(row_group, row_group.read(fields=["lemma"]).has("lemma", [lemma]))
        if not concordance.occurrences:
            concordance.is_by_spelling = True
            for row_group in run.row_groups("Searching", monitor):
                concordance.add(row_group, _is_spelled(row_group, lemma))
        yield concordance


def _is_spelled(row_group: RowGroup, spelling: str) -> np.ndarray:
    rows = row_group.read(["text"], fields=["start", "end"])
    lengths = rows.numbers("end") - rows.numbers("start")
    # Between the words of a multiword, there may be any number of spaces.
    is_found = lengths >= len(spelling) if "_" in spelling else lengths == len(spelling)
    spans = np.flatnonzero(is_found)
    is_found[spans] = [stored_lemma(word) == spelling for word in rows.words(spans)]
    return is_found
