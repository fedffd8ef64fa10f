"""A run as sentences of words, in which each label covers whole words of one sentence."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from ray_wsd.core.ragged import offsets_of
from ray_wsd.results.export.selection import Batch, Selection
from ray_wsd.results.plain_text import one_line, visible
from ray_wsd.results.rows import Rows
from ray_wsd.results.span_filter import FILTERED_FIELDS

# Text without full stops would otherwise give a sentence that no trainer can hold.
MAX_SENTENCE_WORDS = 1000
_FIELDS = ("start", "end", "lemma", "method", *FILTERED_FIELDS)


class Tag(NamedTuple):
    words: int  # how many it covers
    confidence: float
    lemma: str
    pos: str
    key: str
    synset: str
    method: str


class Sentence(NamedTuple):
    id: str  # d000.s000
    forms: list[str]
    gaps: list[str]  # the spaces before each form, then those after the last
    tags: dict[int, Tag]  # by their first word

    @property
    def follows_blank_line(self) -> bool:
        gap = self.gaps[0]
        return "\u2029" in gap or len(f"{gap}.".splitlines()) > 2

    def units(self) -> Iterator[tuple[str, Tag | None]]:
        """The forms, with those of a multiword as one."""
        word = 0
        while word < len(self.forms):
            tag, form = self.tags.get(word), self.forms[word]
            end = word + (tag.words if tag else 1)
            for later in range(word + 1, end):
                form += " " * bool(self.gaps[later]) + self.forms[later]
            yield form, tag
            word = end


class Document(NamedTuple):
    id: str  # d000: its row's number in the run, since `doc_id` may repeat
    doc_id: str
    sentences: Iterator[Sentence]


def documents_of(selection: Selection) -> Iterator[Document]:
    """Those that have a word. Use up each one's sentences before taking the next."""
    for batch in selection.batches(["doc_id", "text", "sentences", "tokens"], _FIELDS):
        yield from _Layout(batch).documents()


class _Layout:
    """Offsets here count through all the texts of a batch, end to end."""

    def __init__(self, batch: Batch) -> None:
        self._batch, rows = batch, batch.rows
        texts = [text or "" for text in rows.table["text"].to_pylist()]
        self._text = "".join(texts)
        self._text_offsets = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)))
        span_starts, span_ends = (side[batch.spans] for side in self._bounds(rows, "senses"))
        token_starts, token_ends = self._bounds(rows, "tokens")
        # A span that covers part of a token splits it.
        is_cut = np.zeros(len(self._text) + 1, bool)
        is_cut[np.concatenate([token_starts, token_ends, span_starts, span_ends])] = True
        cuts = np.flatnonzero(is_cut)
        in_token = np.searchsorted(token_starts, cuts, "right") > np.searchsorted(
            token_ends, cuts, "right"
        )
        self._starts, self._ends = cuts[in_token], cuts[np.flatnonzero(in_token) + 1]  # (words,)
        self._span_firsts = np.searchsorted(self._starts, span_starts)  # (spans,) words
        self._span_stops = np.searchsorted(self._starts, span_ends)
        self._sentence_offsets = self._cut_sentences(self._bounds(rows, "sentences")[0])

    def _bounds(self, rows: Rows, column: str) -> tuple[np.ndarray, np.ndarray]:
        items, shifts = rows.items(column), np.repeat(self._text_offsets[:-1], rows.lengths(column))
        return items.field("start").to_numpy() + shifts, items.field("end").to_numpy() + shifts

    def _cut_sentences(self, starts: np.ndarray) -> np.ndarray:
        """(sentences + 1,) the word at which each starts, then the number of words."""
        count = len(self._starts)
        opens = np.zeros(count + 1, bool)
        opens[np.searchsorted(self._starts, np.concatenate([starts, self._text_offsets]))] = True
        words = np.arange(count + 1)
        opens |= (words - np.maximum.accumulate(words * opens)) % MAX_SENTENCE_WORDS == 0
        offsets = np.flatnonzero(opens)
        # A break inside a multiword moves to its end.
        span_before = np.searchsorted(self._span_firsts, offsets)
        return np.unique(np.maximum(offsets, np.append(0, self._span_stops)[span_before]))

    def documents(self) -> Iterator[Document]:
        rows, spans, first_row = self._batch
        tags = [
            Tag(words, confidence, *labels)
            for words, confidence, labels in zip(
                (self._span_stops - self._span_firsts).tolist(),
                rows.numbers("confidence")[spans].tolist(),
                rows.strings(["lemma", "pos", "sense_key", "synset", "method"], spans),
                strict=True,
            )
        ]
        doc_ids = rows.table["doc_id"].to_pylist()
        offsets = self._sentence_offsets
        owners = np.searchsorted(self._text_offsets, self._starts[offsets[:-1]], "right") - 1
        places = zip(
            owners.tolist(),
            pairwise(offsets.tolist()),
            pairwise(np.searchsorted(self._span_firsts, offsets).tolist()),
            strict=True,
        )
        for row, own in groupby(places, lambda place: place[0]):
            name = f"d{first_row + row:03d}"
            sentences = (
                self._sentence(f"{name}.s{number:03d}", row, slice(*words), slice(*own_spans), tags)
                for number, (_, words, own_spans) in enumerate(own)
            )
            yield Document(name, one_line(visible(doc_ids[row])).strip(), sentences)

    def _sentence(self, id: str, row: int, words: slice, spans: slice, tags: list[Tag]) -> Sentence:
        starts, ends = self._starts[words].tolist(), self._ends[words].tolist()
        before, after = self._text_offsets[row : row + 2].tolist()
        if words.start:
            before = max(before, self._ends[words.start - 1])
        if words.stop < len(self._starts):
            after = min(after, self._starts[words.stop])
        text = self._text
        forms = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        if not "".join(forms).isprintable():
            forms = [one_line(visible(form)) for form in forms]
        gaps = [
            text[end:start] for end, start in zip([before, *ends], [*starts, after], strict=True)
        ]
        firsts = (self._span_firsts[spans] - words.start).tolist()
        return Sentence(id, forms, gaps, dict(zip(firsts, tags[spans], strict=True)))
