"""Where in its text a span of a JSON record lies, by its word or its offsets."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from ray_wsd.core.records import Span

_NEGATION = re.compile(r"n['’ʼ]t\b", re.IGNORECASE)
# Ways of counting that other tools have: how many units each takes a character for.
_MISCOUNTS: dict[str, Callable[[str], int]] = {
    "count UTF-16 units, as JavaScript and Java do": lambda own: 1 + (own > "\uffff"),
    "count bytes": lambda own: len(own.encode(errors="replace")),
    "count each line end as two characters": lambda own: 1 + (own == "\n"),
    "count each line end as one character": lambda own: int(own != "\r"),
}


class BadSpanError(Exception):
    """What is wrong with a span, and the way out. The reader adds the place."""


def only_place_of(word: str, text: str) -> Span:
    spans = (match.span() for match in _spellings(word).finditer(text))
    found = list(islice((span for span in spans if _is_whole(text, *span)), 2))
    if not found:
        raise BadSpanError(f"the text has no word {word[:40]!r}. Spell it as the text does.")
    if len(found) > 1:
        raise BadSpanError(
            f"{word[:40]!r} is at {found[0][0]} to {found[0][1]}, and again at {found[1][0]} to "
            f'{found[1][1]}. Say which with "start" and "end".'
        )
    return found[0]


def check_offsets(text: str, start: int, end: int, word: str | None) -> None:
    if not 0 <= start < end <= len(text):
        raise BadSpanError(
            f"{start} to {end} is no span of a text of {len(text)} characters. Count characters "
            'from 0, and put "end" just after the word.'
        )
    own = text[start:end]
    is_other = word and own != word and not _spellings(word).fullmatch(own)
    if is_other or not _is_whole(text, start, end):
        raise BadSpanError(
            f"{quote(text, (start, end))} is not {repr(word) if word else 'a whole word'}. Count "
            'characters from 0, not bytes or UTF-16 units, and put "end" just after the word. If '
            "the text was edited, its offsets have moved."
        )


class Recounts:
    """What a text's offsets would mean if they were counted in another way."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._ends: dict[str, np.ndarray] = {}

    def words_at(self, span: Span) -> Iterator[tuple[str, str]]:
        """Each way of counting that gives another whole word, with that word."""
        for how, width in _MISCOUNTS.items():
            if how not in self._ends:
                self._ends[how] = np.fromiter(map(width, self.text), np.int8).cumsum()
            start, last = self._ends[how].searchsorted([span[0], span[1] - 1], "right").tolist()
            is_other = (start, last + 1) != span and last < len(self.text)
            if is_other and _is_whole(self.text, start, last + 1):
                yield how, self.text[start : last + 1]


def quote(text: str, span: Span) -> str:
    return f"{text[slice(*span)][:40]!r} ({span[0]} to {span[1]})"


def _spellings(word: str) -> re.Pattern[str]:
    """What looks the same: accents composed or not, and any kind of space."""
    forms = dict.fromkeys([word, *(unicodedata.normalize(how, word) for how in ("NFC", "NFD"))])
    return re.compile("|".join(r"\s+".join(map(re.escape, form.split())) for form in forms))


def _is_whole(text: str, start: int, end: int) -> bool:
    """Offsets that count from 1, or count bytes, nearly always cut a word or take in a space."""
    if text[start].isspace() or text[end - 1].isspace() or _is_inside_word(text, start):
        return False
    return not _is_inside_word(text, end)


def _is_inside_word(text: str, place: int) -> bool:
    """Only scripts with two cases count, since those put spaces between their words."""
    if place < len(text) and unicodedata.combining(text[place]):
        return True
    pair = text[max(place - 1, 0) : place + 1]
    is_cased = len(pair) == 2 and all(letter.lower() != letter.upper() for letter in pair)
    return is_cased and not _NEGATION.match(text, place)
