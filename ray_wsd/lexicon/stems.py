"""Which lemma a word that no lexicon lists is a form of, as far as its spelling shows."""

from collections.abc import Iterable
from os.path import commonprefix

from ray_wsd.text.characters import normalise

_LONGEST_ENDING = 3  # that a lemma loses, as in setzen, amare and study
_LONGEST_SURE_ENDING = 2  # so that lief is not liefern


def share_a_stem(lemma: str, word: str) -> bool:
    return _is_likely(*_cut(normalise(lemma), normalise(word)))


def only_lemma_of(word: str, entries: Iterable[tuple[str, str]], *, is_strict: bool) -> str | None:
    """Of (lemma, part of speech): that with both the longest stem and the shortest ending."""
    word, fits = normalise(word), {}
    for lemma, pos in entries:
        if (plain := normalise(lemma))[:1] == word[:1]:
            stem, ending = _cut(plain, word)
            if _is_likely(stem, ending) and not (is_strict and ending > _LONGEST_SURE_ENDING):
                fits[lemma, pos] = -stem, ending
    ideal = tuple(map(min, zip(*fits.values(), strict=True)))
    best = {lemma for (lemma, _), fit in fits.items() if fit == ideal}
    # A verb's ending is longer than a noun's, so it tells nothing between stellen and Stelle.
    classes = {pos for (lemma, pos), fit in fits.items() if fit[0] == ideal[0]}
    return best.pop() if len(best) == len(classes) == 1 else None


def _cut(lemma: str, word: str) -> tuple[int, int]:
    """How many letters of the lemma start the word, and how many are left."""
    stem = len(commonprefix([lemma, word]))  # noqa: RUF071
    return stem, len(lemma) - stem


def _is_likely(stem: int, ending: int) -> bool:
    return stem > 0 and ending <= min(_LONGEST_ENDING, stem)
