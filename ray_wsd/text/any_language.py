"""Tokens and sentences by rules that hold in most languages, for those with no tokeniser here."""

import re
import unicodedata
from functools import cache

import numpy as np

from ray_wsd.text.characters import MARKS, SPACES
from ray_wsd.text.tokens import ADDRESSES, Gap, Tokens

# Thai, Lao, Burmese, Khmer, kana and Chinese characters: each is a token.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\U00020000-\U0003ffff"
)
_OTHER, _SHORT, _DOT, _STOP, _WIDE_STOP, _CLOSER, _COMMA = range(7)
_ROLES = {
    ".": _DOT,
    **dict.fromkeys(["!", "?", "…", "...", "।", "؟", "۔", "։", "።", "။", "។"], _STOP),
    **dict.fromkeys("。｡！？．", _WIDE_STOP),
    **dict.fromkeys("\"'”“’»«)]）」』】", _CLOSER),
    **dict.fromkeys(",、，", _COMMA),
}


@cache
def piece_pattern() -> re.Pattern[str]:
    """A token and the space before it."""
    # \w leaves out the vowel signs of Devanagari, Arabic and many other scripts.
    marks = "".join(c for c in map(chr, range(0x300, 0x10000)) if unicodedata.category(c)[0] == "M")
    mark = f"[{MARKS}{marks}]"
    word = rf"(?:[^\W_{_UNSPACED}]{mark}*+)++"
    return re.compile(
        rf"[{SPACES}]*+(?:(?a:{ADDRESSES})|\d++(?:[.,:]\d++)+|{word}|\.{{2,}}+|(?s:.){mark}*+)"
    )


def _role(form: str) -> int:
    if form in _ROLES:
        return _ROLES[form]
    # An initial, or an ordinal, as in "3. Mai".
    if (len(form) == 1 and form.lower() != form.upper()) or (len(form) < 3 and form.isdigit()):
        return _SHORT
    return _OTHER


def sentence_offsets(tokens: Tokens, *, is_unspaced: bool) -> np.ndarray:
    """(sentences + 1,) the token at which each sentence starts, then the number of tokens."""
    roles = np.fromiter(map(_role, tokens.forms), np.int8, len(tokens.forms))[tokens.form_ids]
    roles[1:][(roles[1:] == _DOT) & (roles[:-1] == _SHORT)] = _OTHER
    is_closing = (roles == _CLOSER) & (tokens.gaps == Gap.NONE)
    before = roles[np.maximum.accumulate(np.where(is_closing, 0, np.arange(len(tokens))))[:-1]]
    after, has_space = roles[1:], tokens.gaps[1:] != Gap.NONE
    is_lower = np.array([form[0].islower() for form in tokens.forms], bool)[tokens.form_ids[1:]]

    opens = tokens.gaps == Gap.PARAGRAPH
    can_open = ~np.isin(after, (_DOT, _STOP, _WIDE_STOP, _COMMA)) & ~is_closing[1:]
    opens[1:] |= (
        can_open
        & (
            (np.isin(before, (_DOT, _STOP)) & has_space & ~is_lower)
            # A quotation can end within a sentence: 「行く。」と言った。
            | ((before == _WIDE_STOP) & (has_space | ~is_closing[:-1]))
        )
    )
    if is_unspaced:  # These are seldom wrapped, and a line break usually ends a paragraph.
        opens[1:] |= (tokens.gaps[1:] == Gap.LINE) & (before != _COMMA)
    return np.append(np.flatnonzero(opens), len(tokens))
