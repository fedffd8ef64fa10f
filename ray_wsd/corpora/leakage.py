"""Keeps evaluation sentences out of training text, however either was tokenised or cased."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain

from ray_wsd.corpora.catalogue import read_corpus

EVALUATION_CORPORA = ("ALL", "semcor:dev")

_RUN_LENGTH = 8
_WORD = re.compile(r"[^\W_]+")
_TOKENISED_GAP = re.compile(r" (?=n['’]t\b)|(?<=\bcan) (?=not\b)|-[lr][rsc]b-")
_SENTENCE_END = re.compile(
    r"(?<!\b[a-z])(?<!\bmr)(?<!\bms)(?<!\bdr)(?<!\bst)(?<!\bmrs)[.!?][\"'”’)]*\s+|\n\s*\n",
    re.IGNORECASE,
)


class EvaluationFilter:
    """Removes each sentence that equals an evaluation sentence or shares 8 running words with one.

    It errs towards removal: a stock phrase of that length takes its sentence with it.
    """

    def __init__(self, evaluation_texts: Iterable[str]) -> None:
        self.removed_sentences = 0
        self._sentences: set[tuple[str, ...]] = set()
        self._runs: set[tuple[str, ...]] = set()
        for text in evaluation_texts:
            sentences = [_words(sentence) for sentence in _split_sentences(text)]
            self._sentences.update(filter(None, sentences))
            self._runs.update(_runs(sentences))

    @classmethod
    def of_corpora(cls, names: Iterable[str] = EVALUATION_CORPORA) -> "EvaluationFilter":
        return cls(document.text for name in names for document in read_corpus(name).documents)

    def clean(self, texts: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
        """The (id, text) pairs without evaluation sentences. Texts left empty are dropped."""
        for name, text in texts:
            sentences = _split_sentences(text)
            leaked = self._leaked([_words(sentence) for sentence in sentences])
            self.removed_sentences += len(leaked)
            kept = "".join(part for place, part in enumerate(sentences) if place not in leaked)
            if kept := kept.strip():
                yield name, kept

    def _leaked(self, sentences: list[tuple[str, ...]]) -> set[int]:
        leaked = {place for place, words in enumerate(sentences) if words in self._sentences}
        # Runs cross sentence ends, since two copies of a text may be punctuated differently.
        ends = list(accumulate(map(len, sentences)))
        for start, run in enumerate(_runs(sentences)):
            if run in self._runs:
                first, last = bisect_right(ends, start), bisect_right(ends, start + len(run) - 1)
                leaked.update(range(first, last + 1))
        return leaked


def _split_sentences(text: str) -> list[str]:
    """Pieces that join to the whole text again."""
    cuts = [match.end() for match in _SENTENCE_END.finditer(text)]
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]


def _words(sentence: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(_TOKENISED_GAP.sub("", sentence.lower())))


def _runs(sentences: list[tuple[str, ...]]) -> Iterator[tuple[str, ...]]:
    words = list(chain.from_iterable(sentences))
    return zip(*(words[shift:] for shift in range(_RUN_LENGTH)), strict=False)
