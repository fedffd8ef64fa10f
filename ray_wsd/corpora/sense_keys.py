"""What a WordNet sense key, such as bank%1:17:01::, says by itself."""

import re

_POS_OF_TYPE = {"1": "NOUN", "2": "VERB", "3": "ADJ", "4": "ADV", "5": "ADJ"}
_SENSE_KEY = re.compile(r"[^%\s]+%[1-5]:\d\d:\d\d:[^%:\s]*:(\d\d)?")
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
