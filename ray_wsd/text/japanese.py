"""Japanese tokens and their dictionary forms, from Sudachi."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from ray_wsd.core.errors import WsdError
from ray_wsd.text.characters import SPACES
from ray_wsd.text.tokens import AnalysedToken, Analysis

# Sudachi takes 49,149 bytes, and 65,535 once normalised, when a character can grow to 33.
_LONGEST = 1500
_STRETCH = re.compile(
    rf"(?s:.{{1,{_LONGEST}}}(?:\Z|(?<=[。！？\n]))"
    rf"|.{{1,{_LONGEST}}}(?<=[、，{SPACES}])|.{{1,{_LONGEST}}})"
)
# The rest get no tag, since wordnets class them in another way: 調査 is a noun and a verb.
_FUNCTION_TAGS = {"助詞": "ADP", "助動詞": "PART", "補助記号": "PUNCT", "記号": "SYM"}


@cache
def dictionary() -> Any:
    try:
        from sudachipy import Dictionary

        return Dictionary(dict="core")
    except ImportError as error:
        raise WsdError(
            "Japanese text needs the Sudachi tokeniser. Run `pip install 'ray-wsd[ja]'`, "
            "on every node if this is a cluster."
        ) from error


def analyse(text: str) -> Iterator[AnalysedToken]:
    """The shortest units, like those of UD Japanese. The lexicon joins them into compounds."""
    tokeniser = dictionary().tokenizer(mode="A")  # cheap to make, and not for two threads at once
    for stretch in _STRETCH.finditer(text):
        for morpheme in tokeniser.tokenize(stretch[0]):
            start = stretch.start() + morpheme.begin()
            written = text[start : stretch.start() + morpheme.end()]
            # Spaces are morphemes too, and one character, such as ㍿, may give several.
            if form := written.strip(SPACES):
                start += written.index(form)
                tag = _FUNCTION_TAGS.get(morpheme.part_of_speech()[0])
                analysis = Analysis(morpheme.dictionary_form(), tag, morpheme.normalized_form())
                yield start, start + len(form), analysis
