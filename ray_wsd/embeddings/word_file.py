"""A corpus, tokenised once and kept on disk as four bytes a word."""

from __future__ import annotations

import os
import tempfile
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple, Self

import numpy as np

from ray_wsd.embeddings.words import Text, is_word

# Blocks are shuffled in each epoch, and shared out among the threads.
_BLOCK_NUMBERS = 10_000
_NUMBER_BYTES = 4
_SENTENCE_END = 0


class NumberedText(NamedTuple):
    """Word n of `words` is the number n + 1, and 0 ends a sentence."""

    words: list[str]
    numbers: np.ndarray  # int32

    @classmethod
    def of(cls, texts: Iterable[Text]) -> NumberedText:
        number_of: dict[str, int] = {}
        runs = [np.zeros(0, np.int32)]
        for text in texts:
            for word in text.words:
                if word not in number_of and is_word(word):
                    number_of[word] = len(number_of) + 1
            numbers = text.rows(number_of)
            is_kept = numbers > 0
            ends = np.flatnonzero(np.diff(text.sentences[is_kept], append=-1)) + 1
            runs.append(np.insert(numbers[is_kept], ends, _SENTENCE_END))
        return cls(list(number_of), np.concatenate(runs))


class Vocabulary(NamedTuple):
    words: list[str]  # the most frequent first
    counts: np.ndarray  # (words,)
    rows: np.ndarray  # for each number in the file, its place in `words`, or -1


class Block(NamedTuple):
    shard: int
    start: int
    size: int


class WordFile:
    """Memory holds each distinct word and its count. The file goes when this is closed."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(prefix="ray-wsd-words-")  # noqa: SIM115
        self._number_of: dict[str, int] = {}
        self._counts: Counter[str] = Counter()
        self._blocks: list[Block] = []
        self.word_count = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self._file.close()

    def add(self, shard: int, text: NumberedText) -> None:
        """Shards may come in any order. Their numbers decide the order of the blocks."""
        number_of = self._number_of
        numbers = [number_of.setdefault(word, len(number_of) + 1) for word in text.words]
        counts = np.bincount(text.numbers, minlength=len(text.words) + 1)[1:]
        self._counts.update(dict(zip(text.words, counts.tolist(), strict=True)))
        self.word_count += int(counts.sum())
        start, size = self._file.tell() // _NUMBER_BYTES, len(text.numbers)
        self._file.write(np.array([_SENTENCE_END, *numbers], np.int32)[text.numbers].tobytes())
        self._file.flush()
        self._blocks += [
            Block(shard, start + offset, min(_BLOCK_NUMBERS, size - offset))
            for offset in range(0, size, _BLOCK_NUMBERS)
        ]

    @property
    def blocks(self) -> list[Block]:
        return sorted(self._blocks)

    def vocabulary(
        self, min_count: int, always: Container[str], read_as: Mapping[str, str]
    ) -> Vocabulary:
        """`read_as` counts one word as another. Words in `always` are kept however rare."""
        counts = self._counts.copy()
        for word, other in read_as.items():
            moved = counts.pop(word, 0)
            counts[other] += moved
        words = [word for word, n in counts.items() if n >= (1 if word in always else min_count)]
        words.sort(key=lambda word: (-counts[word], word))
        row_of = {word: row for row, word in enumerate(words)}
        rows = [-1, *(row_of.get(read_as.get(word, word), -1) for word in self._number_of)]
        return Vocabulary(words, np.array([counts[w] for w in words]), np.array(rows, np.int32))

    def read(self, block: Block, vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
        """The row and the sentence of each word that the vocabulary has. Threads may share it."""
        data = os.pread(
            self._file.fileno(), block.size * _NUMBER_BYTES, block.start * _NUMBER_BYTES
        )
        numbers = np.frombuffer(data, np.int32)
        rows = vocabulary.rows[numbers]
        return rows[rows >= 0], np.cumsum(numbers == _SENTENCE_END, dtype=np.int32)[rows >= 0]
