"""Tokens back to prose as a person would type it, with the place of each token."""

import re
from collections.abc import Sequence

PENN_SPELLINGS = {
    "``": '"',
    "''": '"',
    "`": "'",
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
}
_OPENERS = {"``", "`", "“", "‘", "(", "[", "{", "-LRB-", "-LSB-", "-LCB-", "$", "£", "€", "#"}
_STOPS = {",", ".", ";", ":", "!", "?", "...", ")", "]", "}", "-RRB-", "-RSB-", "-RCB-"}
_CLITICS = {"'s", "n't", "'t", "'re", "'ve", "'ll", "'d", "'m"}
_CLOSERS = {
    *_STOPS,
    *_CLITICS,
    *(clitic.upper() for clitic in _CLITICS),
    *(clitic.replace("'", "’") for clitic in _CLITICS),
    *("''", "”", "’", "%"),
}
_SPLIT_WORDS = {("gon", "na"), ("wan", "na"), ("got", "ta")}
_WORD_GAP = re.compile(r"\s+|(?<=[^_])_(?=[^_])")


class Prose:
    """Collects a document's sentences. A token may be a multiword, joined by `_` or spaces.

    A lone "-" is a dash, unless `split_hyphens` says that the corpus cuts words at their hyphens.
    """

    def __init__(self, *, split_hyphens: bool = False) -> None:
        self._joiners = {"/", "-"} if split_hyphens else {"/"}
        self._parts: list[str] = []
        self._length = 0
        self._gap = ""
        self._in_quote = {'"': False, "'": False}

    @property
    def text(self) -> str:
        return "".join(self._parts)

    def end_paragraph(self) -> None:
        if self._parts:
            self._gap = "\n\n"
        self._in_quote = dict.fromkeys(self._in_quote, False)

    def add_sentence(self, tokens: Sequence[str]) -> list[tuple[int, int]]:
        """Append a sentence, and return where each of its tokens lies in `text`."""
        words: list[str] = []
        bounds = []
        for token in tokens:
            first = len(words)
            words += [token] if token.isalnum() else _words_of(token)
            bounds.append((first, len(words) - 1))
        spans: list[tuple[int, int]] = []
        for word, space in zip(words, self._spaces_before(words), strict=True):
            gap = (" " if space else "") if spans else self._gap
            spelling = PENN_SPELLINGS.get(word, word)
            start = self._length + len(gap)
            self._length = start + len(spelling)
            self._parts.append(gap + spelling)
            spans.append((start, self._length))
        if spans:
            self._gap = " "
        return [(spans[first][0], spans[last][1]) for first, last in bounds]

    def _spaces_before(self, words: list[str]) -> list[bool]:
        spaces = [True] * (len(words) + 1)
        self._in_quote["'"] = False
        # With none after it to close a quotation, this is an apostrophe, as in takin'.
        last_single = max((index for index, word in enumerate(words) if word == "'"), default=-1)
        for index, word in enumerate(words):
            before = words[index - 1] if index else ""
            if word.isalnum():
                if (before.lower(), word) in _SPLIT_WORDS:
                    spaces[index] = False
                continue
            after = words[index + 1] if index + 1 < len(words) else ""
            if word in self._in_quote:
                opens = index != last_single and self._opens_quote(before, word, after)
                self._in_quote[word] = opens
                spaces[index + opens] = False
            elif word in self._joiners or _joins_number(before, word, after):
                spaces[index] = spaces[index + 1] = False
            elif word in _OPENERS or word in _CLOSERS:
                opens = word in _OPENERS
                spaces[index + opens] = False
                if (mark := PENN_SPELLINGS.get(word)) in self._in_quote:
                    self._in_quote[mark] = opens
        return spaces[:-1]

    def _opens_quote(self, before: str, mark: str, after: str) -> bool:
        """A straight quote mark does not say which way it faces."""
        if not after or (after in _STOPS and after != "..."):
            return False
        if not before:
            return True
        is_possessive = mark == "'" and before.endswith("s")
        return not self._in_quote[mark] and not is_possessive


def detokenise(tokens: Sequence[str], *, split_hyphens: bool = False) -> str:
    prose = Prose(split_hyphens=split_hyphens)
    prose.add_sentence(tokens)
    return prose.text


def _words_of(token: str) -> list[str]:
    # SemCor writes O'Banion as O_'_Banion, but the "workers' union" keeps its space.
    token = re.sub(r"(?<!s)_'_", "'", token)
    return _WORD_GAP.split(token.strip())


def _joins_number(before: str, mark: str, after: str) -> bool:
    """As in 4-year, 1961-62 and 10:30."""
    digits = before[-1:].isdigit() + after[:1].isdigit()
    return (mark == "-" and digits > 0) or (mark == ":" and digits == 2)
