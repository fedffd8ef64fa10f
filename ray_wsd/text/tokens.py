"""Tokens with exact offsets. One regular expression cuts; the rest is done once for each form."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, TypeVar

import numpy as np

from ray_wsd.core.ragged import offsets_of
from ray_wsd.text.characters import APOSTROPHES, MARKS, SPACES

# These never end a sentence.
TITLES = "Mr|Mrs|Ms|Messrs|Dr|Prof|Rev|Hon|Gen|Gov|Sen|Rep|Col|Lt|Capt|Sgt|Mt|vs|cf"
_ABBREVIATIONS = (
    "St|Jr|Sr|Inc|Corp|Co|Ltd|Bros|Ave|Blvd|Dept|Jan|Feb|Aug|Sept|Oct|Nov|Dec|Calif|Ph\\.D|etc|al"
)
# After an abbreviation's full stop, these show that a new sentence has begun.
OPENERS = "The|A|An|I|It|He|She|We|They|You|This|That|These|There|But|And|In|If|When|What|His|Her"

_LETTER = rf"(?:[^\W_ʼ]|[{MARKS}])"
_CLITIC = rf"[{APOSTROPHES}](?i:s|re|ve|ll|d|m)(?!{_LETTER})"
_NEGATION = rf"[nN][{APOSTROPHES}][tT]\b"
_PATH = rf"[^{SPACES}<>\"“”]*[\w/=#]"
_HOST = r"\w[\w-]{0,62}+(?:\.[\w-]{1,63}+){0,4}?"
ADDRESSES = "|".join(
    [
        rf"(?i:(?:https?|ftp|file|s3)://|www\.){_PATH}",
        r"\w[\w.+-]{0,63}+@[\w-]++(?:\.[\w-]++)+",
        rf"{_HOST}\.(?:[a-z]{{2,6}}/{_PATH}|(?:com|org|net|edu|gov|io|uk|info)\b)",
    ]
)
_TOKEN = "|".join(
    [
        r"[A-Za-z]++(?=[ ,\n])|,",  # most tokens, without trying the rest
        ADDRESSES,
        r"[@#][^\W\d]\w*|[A-Z]{1,3}&[A-Z]{1,3}\b",
        # Left-over markup: entities, bare tags, and the targets of Markdown links.
        r"&#?\w{2,8};|</?[A-Za-z]\w{0,9} ?/?>|(?<=\])\([^\s()]{1,500}+\)",
        r"(?:[A-Za-z]\.){2,}+",
        rf"(?:{TITLES}|{TITLES.upper()}|{_ABBREVIATIONS}|mrs?|dr)\.|(?:No|Fig|Vol|pp?)\.(?= ?\d)",
        rf"[A-HJ-Z]\.(?=\s(?!(?:{OPENERS})\b(?!\.))[A-Z])",  # an initial
        r"\d++(?:[.,:]\d++)+",
        rf"(?i:ca|wo|sha|ai){_NEGATION}|{_NEGATION}|[A-Za-z]{{2,6}}(?={_NEGATION})",
        rf"(?<=[\w.{MARKS}]){_CLITIC}",
        rf"{_LETTER}++(?:(?:_++|(?!{_CLITIC})[{APOSTROPHES}]){_LETTER}++)*+",
        r"\.{2,}+|-{2,}+|''|``",
        r"(?s:.)",
    ]
)
# A piece is a token and the space before it. Pieces tile the text, so lengths give offsets.
ENGLISH_PIECE = re.compile(f"[{SPACES}]*+(?:{_TOKEN})")


class Gap(IntEnum):
    """What comes before a token."""

    NONE = 0
    SPACE = 1
    LINE = 2
    PARAGRAPH = 3


class Analysis(NamedTuple):
    """What a file or a morphological analyser says of a token."""

    lemma: str | None = None
    upos: str | None = None
    standard: str | None = None  # the lemma's standard spelling: 行う for 行なう


AnalysedToken = tuple[int, int, Analysis]  # start, end


@dataclass(frozen=True)
class Tokens:
    """The tokens of several documents, end to end."""

    forms: list[str]  # the spellings; one comes again only with another analysis
    form_ids: np.ndarray  # (tokens,)
    starts: np.ndarray  # (tokens,) code points into the token's own document
    ends: np.ndarray  # (tokens,)
    gaps: np.ndarray  # (tokens,) Gap; PARAGRAPH at the start of a document
    document_offsets: np.ndarray  # (documents + 1,)
    analyses: list[Analysis] | None = None  # beside the forms

    @classmethod
    def concatenate(cls, parts: Sequence[Tokens]) -> Tokens:
        forms: _Numbering[tuple[str, Analysis]] = _Numbering()
        form_ids = []
        for part in parts:
            pairs = zip(part.forms, part.analyses or [Analysis()] * len(part.forms), strict=True)
            form_ids.append(np.fromiter(map(forms.__getitem__, pairs), np.int32)[part.form_ids])
        return cls(
            [form for form, _ in forms],
            np.concatenate(form_ids),
            np.concatenate([part.starts for part in parts]),
            np.concatenate([part.ends for part in parts]),
            np.concatenate([part.gaps for part in parts]),
            offsets_of(np.concatenate([np.diff(part.document_offsets) for part in parts])),
            [analysis for _, analysis in forms],
        )

    def __len__(self) -> int:
        return len(self.form_ids)

    def documents_of(self, tokens: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.document_offsets, tokens, side="right") - 1

    def covering(
        self, documents: np.ndarray, starts: np.ndarray, ends: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The first and last token that each character span touches; last < first if none."""
        own = self.documents_of(np.arange(len(self))) << 32
        wanted = documents.astype(np.int64) << 32
        first = np.searchsorted(own + self.ends, wanted + starts, side="right")
        return first, np.searchsorted(own + self.starts, wanted + ends) - 1


_Key = TypeVar("_Key")


class _Numbering(dict[_Key, int]):
    def __missing__(self, key: _Key) -> int:
        number = self[key] = len(self)
        return number


def tokenise(texts: Sequence[str], pattern: re.Pattern[str] = ENGLISH_PIECE) -> Tokens:
    pieces: _Numbering[str] = _Numbering()
    numbers: list[int] = []
    counts = np.zeros(len(texts), np.int64)
    for document, text in enumerate(texts):
        found = pattern.findall(text.rstrip(SPACES))
        numbers.extend(map(pieces.__getitem__, found))
        counts[document] = len(found)
    piece_ids = np.array(numbers, np.int32)

    forms: _Numbering[str] = _Numbering()
    piece_forms = [piece.lstrip(SPACES) for piece in pieces]

    def by_token(values: Iterable[int], dtype: type) -> np.ndarray:
        return np.fromiter(values, dtype, len(pieces))[piece_ids]

    document_offsets = offsets_of(counts)
    places = offsets_of(by_token(map(len, pieces), np.int32))
    ends = (places[1:] - np.repeat(places[document_offsets[:-1]], counts)).astype(np.int32)
    starts = ends - by_token(map(len, piece_forms), np.int32)
    gaps = by_token(map(_gap, map(str.removesuffix, pieces, piece_forms)), np.int8)
    gaps[document_offsets[:-1][counts > 0]] = Gap.PARAGRAPH
    form_ids = by_token(map(forms.__getitem__, piece_forms), np.int32)
    return Tokens(list(forms), form_ids, starts, ends, gaps, document_offsets)


def from_analysed(texts: Sequence[str], analysed: Iterable[Iterable[AnalysedToken]]) -> Tokens:
    """From the tokens of each text, in order."""
    forms: _Numbering[tuple[str, Analysis]] = _Numbering()
    rows = array("i")
    document_offsets = [0]
    for text, tokens in zip(texts, analysed, strict=True):
        last_end = None
        for start, end, analysis in tokens:
            gap = Gap.PARAGRAPH if last_end is None else _gap(text[last_end:start])
            rows.extend((forms[text[start:end], analysis], start, end, gap))
            last_end = end
        document_offsets.append(len(rows) // 4)
    form_ids, starts, ends, gaps = np.array(rows, np.int32).reshape(-1, 4).T.copy()
    return Tokens(
        [form for form, _ in forms],
        form_ids,
        starts,
        ends,
        gaps.astype(np.int8),
        np.array(document_offsets, np.int64),
        [analysis for _, analysis in forms],
    )


def _gap(space: str) -> int:
    if space in ("", " "):
        return len(space)
    line_breaks = len(f"{space}.".splitlines()) - 1
    if line_breaks > 1 or "\u2029" in space:
        return Gap.PARAGRAPH
    return Gap.LINE if line_breaks else Gap.SPACE
