"""Spelling differences that do not make a different word, and the shapes of words."""

import re
import unicodedata
from collections.abc import Callable
from enum import IntEnum

from ray_wsd.text.languages import ENGLISH

# What str.isspace() accepts, and the zero-width space and byte order mark.
SPACES = (
    "\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007"
    "\u2008\u2009\u200a\u200b\u2028\u2029\u202f\u205f\u3000\ufeff"
)
# Accents, soft hyphens, joiners and direction marks: inside a word, but not part of its spelling.
MARKS = "\u0300-\u036f\xad\u200c-\u200f\u2060"
APOSTROPHES = "'’ʼ‘´`′"  # as people type them

_MARK = re.compile(f"[{MARKS}]")
# Also the vowel points of Hebrew and Arabic, which dictionaries write and running text does not.
_UNSPELT = re.compile("[\xad\u200c-\u200f\u2060\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u0652]")
_PLAIN_PUNCTUATION = str.maketrans(
    dict.fromkeys(APOSTROPHES, "'") | dict.fromkeys("“”«»", '"') | {"‐": "-", "‑": "-", "—": "--"}
)


class Shape(IntEnum):
    LOWER = 0
    TITLE = 1
    UPPER = 2
    MIXED = 3
    NUMBER = 4
    SYMBOL = 5


def normalise(form: str) -> str:
    """Lower case, plain punctuation, no accents or ligatures."""
    if form.isascii():
        return '"' if form in ("``", "''") else form.lower().replace("`", "'")
    decomposed = unicodedata.normalize("NFKD", form.translate(_PLAIN_PUNCTUATION)).lower()
    return unicodedata.normalize("NFC", _MARK.sub("", decomposed))


def _normalise_with_accents(form: str) -> str:
    return _UNSPELT.sub(
        "", unicodedata.normalize("NFKC", form.translate(_PLAIN_PUNCTUATION))
    ).lower()


def normaliser(language: str) -> Callable[[str], str]:
    """Outside English, an accent makes another word: año and ano."""
    return normalise if language == ENGLISH else _normalise_with_accents


def shape_of(form: str) -> Shape:
    if form.islower():
        return Shape.LOWER
    if form[0].isupper() and (len(form) == 1 or form[1:].islower()):
        return Shape.TITLE
    if form.isupper():
        return Shape.UPPER
    if form[0].isdigit():
        return Shape.NUMBER
    return Shape.MIXED if form[0].isalpha() else Shape.SYMBOL
