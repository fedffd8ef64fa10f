"""A word with the text on either side of it, and the choice of a few occurrences from many."""

from typing import NamedTuple

from ray_wsd.results.plain_text import one_line

# More is read than is shown, as runs of spaces shrink.
_SLACK = 4


class Excerpt(NamedTuple):
    before: str
    word: str
    after: str

    @classmethod
    def of(cls, text: str, start: int, end: int, width: int) -> "Excerpt":
        """On one line, with up to `width` characters on each side."""
        before = one_line(text[max(start - _SLACK * width, 0) : start])
        after = one_line(text[end : end + _SLACK * width])
        return cls(before[-width:], one_line(text[start:end]), after[:width])


def spread(total: int, wanted: int) -> range | list[int]:
    """Up to `wanted` places among `total`, each in the middle of an equal share."""
    if total <= wanted:
        return range(total)
    return [(2 * share + 1) * total // (2 * wanted) for share in range(wanted)]
