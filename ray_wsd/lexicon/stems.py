"""Which lemma a word that no lexicon lists is a form of, as far as its spelling shows."""

from collections.abc import Iterable
from os.path import commonprefix

from ray_wsd.text.characters import normalise

_LONGEST_ENDING = 3  # that a lemma loses, as in setzen, amare and study
_SURE_STEM, _SURE_ENDING = 4, 2  # so that ging is not gin, nor lief liefern


def share_a_stem(lemma: str, word: str) -> bool:
    return _is_likely(*_cut(normalise(lemma), normalise(word)))


def only_lemma_of(word: str, lemmas: Iterable[str], *, is_strict: bool) -> str | None:
    """The one that has both the longest stem in the word and the shortest ending, if one has."""
    word, fits = normalise(word), {}
    for lemma in lemmas:
        if (plain := normalise(lemma))[:1] == word[:1]:
            stem, ending = _cut(plain, word)
            is_sure = stem >= _SURE_STEM and ending <= _SURE_ENDING
            if is_sure or (not is_strict and _is_likely(stem, ending)):
                fits[lemma] = -stem, ending
    ideal = tuple(map(min, zip(*fits.values(), strict=True)))
    best = [lemma for lemma, fit in fits.items() if fit == ideal]
    return best[0] if len(best) == 1 else None


def _cut(lemma: str, word: str) -> tuple[int, int]:
    """How many letters of the lemma start the word, and how many are left."""
    stem = len(commonprefix([lemma, word]))  # noqa: RUF071
    return stem, len(lemma) - stem


def _is_likely(stem: int, ending: int) -> bool:
    return stem > 0 and ending <= min(_LONGEST_ENDING, stem)
