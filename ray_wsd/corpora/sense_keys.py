"""What a WordNet sense key, such as bank%1:17:01::, says by itself."""

import re

_POS_OF_TYPE = {"1": "NOUN", "2": "VERB", "3": "ADJ", "4": "ADV", "5": "ADJ"}
POS_OF_LETTER = {"n": "NOUN", "v": "VERB", "a": "ADJ", "s": "ADJ", "r": "ADV"}
_SENSE_KEY = re.compile(r"[^%\s]+%[1-5]:\d\d:\d\d:[^%:\s]*:(\d\d)?")
# As the wordnets of other languages have them: 金曜日%15164463-n.
_SYNSET_KEY = re.compile(r"\S+%\d{8}-[nvar]")
_ADJECTIVE_MARKER = re.compile(r"\((a|p|ip)\)")


def without_adjective_marker(text: str) -> str:
    """WordNet's sources write galore(ip) for an adjective's position. Keys leave that out."""
    return _ADJECTIVE_MARKER.sub("", text)


def is_sense_key(text: str) -> bool:
    return _SENSE_KEY.fullmatch(text) is not None


def lemma_of(key: str) -> str:
    return key.rpartition("%")[0]


def pos_of(key: str) -> str:
    return _POS_OF_TYPE[key.rpartition("%")[2][0]]


def spelled_out(key: str) -> tuple[str, str, str] | None:
    """The key as an inventory writes it, its lemma and its part of speech, if it tells them."""
    if is_sense_key(key):
        # UFSAC and the tagged glosses write a satellite as %3. Only satellites have a head word.
        key = key.lower() if key.endswith("::") else key.lower().replace("%3", "%5")
        return key, lemma_of(key), pos_of(key)
    return (key, lemma_of(key), POS_OF_LETTER[key[-1]]) if _SYNSET_KEY.fullmatch(key) else None
