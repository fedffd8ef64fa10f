"""Builds documents from a file's sentences, and cuts those that would not fit in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ray_wsd.core.records import LabelledDocument, Span
from ray_wsd.corpora.prose import Prose

# A longer document is cut at the end of a sentence, and its parts are d1, d1#2, d1#3...
_LONGEST_CHARACTERS = 100_000


class Draft:
    """The document being read. Add text, then its labels to `document`, then `cut_if_long`."""

    def __init__(self) -> None:
        self.number = -1  # of the document in its file
        self._id, self._cuts, self._length = "0", 0, 0
        self._clear()

    def start(self, document_id: str | None) -> Iterator[LabelledDocument]:
        """Yields the document before, if there was one."""
        yield from self.finish()
        self.number += 1
        self._id, self._cuts = document_id or str(self.number), 0

    def add_words(self, words: Sequence[str]) -> list[Span]:
        """Append a sentence of tokens, as prose."""
        spans = self._prose.add_sentence(words)
        self._length = spans[-1][1] if spans else self._length
        return spans

    def add_text(self, gap: str, text: str) -> int:
        """Append a sentence as it is, and return where it starts. Do not mix with `add_words`."""
        self._texts.append(gap + text if self._length else text)
        self._length += len(self._texts[-1])
        return self._length - len(text)

    def end_paragraph(self) -> None:
        self._prose.end_paragraph()

    def cut_if_long(self) -> Iterator[LabelledDocument]:
        if self._length > _LONGEST_CHARACTERS:
            yield from self.finish()

    def finish(self) -> Iterator[LabelledDocument]:
        if self._length:
            self._cuts += 1
            name = self._id if self._cuts == 1 else f"{self._id}#{self._cuts}"
            yield replace(self.document, id=name, text="".join(self._texts) or self._prose.text)
        self._clear()

    def _clear(self) -> None:
        self.document = LabelledDocument("", "", [])
        self._prose, self._length = Prose(), 0
        self._texts: list[str] = []
