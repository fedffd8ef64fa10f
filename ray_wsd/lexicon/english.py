"""English morphology. Forms are generated from lemmas, never stripped: boss is no plural of bos."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

# WordNet lists most of these as letters, symbols or abbreviations.
FUNCTION_WORDS = frozenset(
    """a an the i me my he him his she her hers it its we us our ours you your yours thou
    they them their theirs who whom whose which what why at as of or and nor but if than to
    not de la le el re al et because without into upon within myself himself herself itself
    ourselves yourself themselves anything everything something anyone everyone anybody
    everybody""".split()  # noqa: SIM905
)
# In capitals among lower-case words, these can be names.
ACRONYMS = frozenset({"US", "IT", "WHO", "LA"})
# Words that a neighbour shows to be function words: the words, its place, and the neighbours.
FUNCTION_WORDS_IN_CONTEXT = (
    ({"do", "does", "did", "might", "must", "need", "dare"}, +1, {"n't"}),
    ({"ca", "wo", "sha", "ai"}, +1, {"n't"}),  # as treebanks cut them
    ({"have", "has", "had", "having"}, +1, {"to"}),
    ({"mine"}, -1, {"of", "as", "than", "like", "not", "be", "is", "are", "was", "were", "'s"}),
)
# Mostly "can't" and "won't", but for "the cant of politics" and "as is his wont".
CONTRACTIONS_OR_NOUNS = frozenset({"cant", "wont"})
BEFORE_NOUNS = frozenset(
    {"a", "the", "of", "my", "your", "his", "her", "its", "our", "their", "'s"}
)
# These can be verbs, but after "going to" they are places.
DESTINATIONS = frozenset(
    """bed sleep school class church mass work market court trial jail war battle press print
    camp lunch dinner breakfast waste seed pot ground town sea""".split()  # noqa: SIM905
)
# "Before going to see her" is a movement, and no future.
BEFORE_GERUNDS = frozenset({"before", "after", "of", "by", "on", "without", "about", "while"})
BEFORE_HABITS = frozenset({"i", "you", "he", "she", "it", "we", "they", "who", "there", "always"})
_NOT_PLURALS = FUNCTION_WORDS | {"is", "was", "has"}

_PREPOSITIONS = frozenset({"of", "in", "at", "on", "to", "for", "by", "de", "general", "martial"})
_SIBILANT = re.compile(r"(?:[sxz]|[cs]h)$")
_CONSONANT_Y = re.compile(r"[^aeiou]y$")
_SHORT_SYLLABLE = re.compile(r"(?:^|[^aeiou]|qu)[aeiou][bdfgklmnprtvz]$")
_ONE_SYLLABLE = re.compile(r"[^aeiouy]*[aeiouy]+[^aeiouy]*")
_LONGEST_GRADED_WORD = 8  # Longer adjectives take "more" and "most".


def lemma_words(lemma: str) -> tuple[str, ...]:
    """The words of a lemma as the tokeniser cuts them, without its hyphens."""
    return tuple(re.sub(r"(?<=.)('s|')(?=[_-]|$)", r"_\1", lemma).replace("-", "_").split("_"))


class Inflector:
    """Inflects the lemmas of one part of speech."""

    def __init__(self, pos: str, exceptions: Iterable[tuple[str, str]]) -> None:
        """`exceptions` are the (form, lemma) pairs that no rule gives."""
        self._pos = pos
        self._irregular: dict[str, list[str]] = defaultdict(list)
        self._listed_forms: set[str] = set()
        for form, lemma in exceptions:
            self._irregular[lemma].append(form)
            self._listed_forms.add(form)

    def inflections(self, lemma: str) -> Iterator[tuple[str, ...]]:
        yield from map(lemma_words, self._irregular.get(lemma, ()))
        yield from self.inflections_of_words(lemma_words(lemma), hyphenated="-" in lemma)

    def inflections_of_words(
        self, words: tuple[str, ...], *, hyphenated: bool
    ) -> Iterator[tuple[str, ...]]:
        for place in self._inflecting_places(words, hyphenated=hyphenated):
            word = words[place]
            # A listed form has only its listed lemmas: seed is no past tense of see.
            regular = [form for form in self._regular(word) if form not in self._listed_forms]
            for form in [*self._irregular.get(word, ()), *regular]:
                yield (*words[:place], *lemma_words(form), *words[place + 1 :])

    def _inflecting_places(self, words: tuple[str, ...], *, hyphenated: bool) -> set[int]:
        last = len(words) - 1
        if self._pos == "NOUN":
            heads = {place - 1 for place in range(1, last + 1) if words[place] in _PREPOSITIONS}
            return {last} | heads
        if self._pos == "VERB":
            return {0, last} if hyphenated or len(words) == 2 else {0}
        return {0} if last == 0 else set()

    def _regular(self, word: str) -> list[str]:
        if not word.isalpha():
            return []
        if self._pos == "NOUN":
            plurals = _with_s(word) + ([word[:-3] + "men"] if word.endswith("man") else [])
            return [form for form in plurals if len(word) > 1 and form not in _NOT_PLURALS]
        if self._pos == "VERB":
            return _with_s(word) + _with_vowel_suffix(word, "ed") + _with_ing(word)
        if self._pos == "ADJ" and len(word) <= _LONGEST_GRADED_WORD:
            return _with_vowel_suffix(word, "er") + _with_vowel_suffix(word, "est")
        return []


def _with_s(word: str) -> list[str]:
    if _CONSONANT_Y.search(word):
        return [word[:-1] + "ies", word + "s"]
    if word.endswith(("o", "ch")):  # pianos and heroes, stomachs and churches
        return [word + "s", word + "es"]
    return [word + ("es" if _SIBILANT.search(word) else "s")]


def _with_vowel_suffix(word: str, suffix: str) -> list[str]:
    if word.endswith("e"):
        return [word[:-1] + suffix]
    if _CONSONANT_Y.search(word) and suffix != "ing":
        return [word[:-1] + "i" + suffix]
    if _SHORT_SYLLABLE.search(word):
        doubled = word + word[-1] + suffix
        return [doubled] if _ONE_SYLLABLE.fullmatch(word) else [doubled, word + suffix]
    return [word + suffix]


def _with_ing(word: str) -> list[str]:
    if word.endswith("ie"):
        return [word[:-2] + "ying"]
    if word.endswith(("ee", "oe", "ye")) or word == "be":
        return [word + "ing"]
    return _with_vowel_suffix(word, "ing") + ([word + "ing"] if word.endswith("ge") else [])
