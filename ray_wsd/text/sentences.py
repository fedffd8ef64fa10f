"""Sentence boundaries, by rule. A single line break is none, because prose is often wrapped."""

import numpy as np

from ray_wsd.text.tokens import OPENERS, TITLES, Gap, Tokens

_OTHER, _LOWER, _OPENER, _STOP, _MARK, _ABBREVIATION, _CLOSER, _SHORTENED = range(8)
# Abbreviations whose full stop is a token of its own. None of them is also a common word.
_SHORTENED_WORDS = """approx appt assn asst attn avg ca ch chap cit dept div eds eq esp est excl ext
    figs ft govt hr hrs ibid incl intl lb lbs misc mph natl nos oz pg pkg pt qt resp tbsp tel tsp
    univ viz vol vols wk yd yds yr yrs""".split()  # noqa: SIM905
_SHORTENED_NAMES = """Mar Apr Jun Jul Sep Mon Tue Tues Wed Thu Thur Thurs Fri Adm Cmdr Cpl Maj Pvt
    Pres Supt Atty Fr Mme Mlle Rd Ste Mfg Fla Colo Conn Mich Minn Okla Tenn Ariz Va""".split()  # noqa: SIM905
_ROLES = {
    ".": _STOP,
    **dict.fromkeys([*_SHORTENED_WORDS, *map(str.title, _SHORTENED_WORDS)], _SHORTENED),
    **dict.fromkeys(_SHORTENED_NAMES, _SHORTENED),
    **dict.fromkeys(["!", "?", "…", "...", "....", "。", "！", "？"], _MARK),
    **dict.fromkeys(['"', "'", "''", "”", "’", "»", ")", "]", "_", "*"], _CLOSER),
    **dict.fromkeys(OPENERS.split("|"), _OPENER),
    **{f"{title}.": _OTHER for title in TITLES.split("|")},
}


def _role(form: str) -> int:
    role = _ROLES.get(form)
    if role is not None:
        return role
    if form[-1] == ".":
        return _ABBREVIATION
    return _LOWER if form[0].islower() else _OTHER


def sentence_offsets(tokens: Tokens) -> np.ndarray:
    """(sentences + 1,) the token at which each sentence starts, then the number of tokens."""
    roles = np.fromiter(map(_role, tokens.forms), np.int8, len(tokens.forms))[tokens.form_ids]
    roles[1:][(roles[1:] == _STOP) & (roles[:-1] == _SHORTENED)] = _ABBREVIATION
    # Closing quotes and brackets stay with the full stop, so look back past them.
    is_closing = (roles == _CLOSER) & (tokens.gaps == Gap.NONE)
    places = np.arange(len(tokens), dtype=np.int32)
    before = roles[np.maximum.accumulate(np.where(is_closing, 0, places))[:-1]]
    after = roles[1:]

    opens = tokens.gaps == Gap.PARAGRAPH
    opens[1:] |= (tokens.gaps[1:] != Gap.NONE) & (
        ((before == _STOP) & (after != _STOP))
        | ((before == _MARK) & ~np.isin(after, (_LOWER, _STOP, _MARK)))
        | ((before == _ABBREVIATION) & (after == _OPENER))
    )
    return np.append(np.flatnonzero(opens), len(tokens))
