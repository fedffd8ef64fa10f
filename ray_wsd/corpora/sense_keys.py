"""What a WordNet sense key, such as bank%1:17:01::, says by itself."""

import re

_POS_OF_TYPE = {"1": "NOUN", "2": "VERB", "3": "ADJ", "4": "ADV", "5": "ADJ"}
_SENSE_KEY = re.compile(r"[^%\s]+%[1-5]:\d\d:\d\d:[^%:\s]*:(\d\d)?")


def is_sense_key(text: str) -> bool:
    return _SENSE_KEY.fullmatch(text) is not None


def lemma_of(key: str) -> str:
    return key.rpartition("%")[0]


def pos_of(key: str) -> str:
    return _POS_OF_TYPE[key.rpartition("%")[2][0]]
