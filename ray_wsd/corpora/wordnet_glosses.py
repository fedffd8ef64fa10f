"""WordNet's own examples and definitions as labelled text, which reaches senses SemCor lacks."""

import re
from collections import Counter
from collections.abc import Iterator

from ray_wsd.core.records import CorpusStream, Label, LabelledDocument
from ray_wsd.corpora.locations import wordnet_folder
from ray_wsd.corpora.sense_keys import lemma_of
from ray_wsd.corpora.wordnet_files import (
    Synset,
    read_irregular_forms,
    read_sense_keys,
    read_synsets,
)

_SUFFIXES = {"NOUN": ("s",), "VERB": ("s", "ed", "ing"), "ADJ": ("er", "est"), "ADV": ("er", "est")}
_WORD = re.compile(r"[^\W_]+")
# These examples share eight or more running words with semcor:dev, and most are quotations of it.
_HELD_OUT = frozenset(
    {"05427346-n.e0", "01649809-v.e1", "00545015-a.e0", "02038555-a.e0", "02039632-a.e0"}
)

IrregularForms = dict[tuple[str, str], list[str]]


def stream_examples() -> CorpusStream:
    wordnet_folder()  # Say at once if it is missing.
    return CorpusStream("wordnet-examples", [_read_examples], natural_frequencies=False)


def stream_definitions() -> CorpusStream:
    wordnet_folder()
    return CorpusStream("wordnet-definitions", [_read_definitions], natural_frequencies=False)


def _read_examples(unusable: Counter[str]) -> Iterator[LabelledDocument]:
    """Each example sentence, labelled at the synonym that it illustrates."""
    wordnet = wordnet_folder()
    keys, irregular = read_sense_keys(wordnet), read_irregular_forms(wordnet)
    for synset in read_synsets(wordnet):
        if not synset.examples:
            continue
        key_of_form: dict[tuple[str, ...], str] = {}
        # A synonym's own spelling wins over another synonym's inflection.
        for word in synset.words:
            lemma = _lemma(word)
            key = keys[lemma, synset.pos][synset.id[:8]]
            for form in _inflections(lemma, synset.pos, irregular):
                key_of_form.setdefault(form, key)
            key_of_form[tuple(_WORD.findall(lemma))] = key
        for number, example in enumerate(synset.examples):
            name = f"{synset.id}.e{number}"
            if name in _HELD_OUT:
                unusable["example that quotes semcor:dev"] += 1
            elif found := _find_synonym(example, key_of_form):
                yield _document(name, example, synset, *found)
            else:
                unusable["example without its synonym in one piece"] += 1


def _read_definitions(unusable: Counter[str]) -> Iterator[LabelledDocument]:
    """For each sense of a polysemous word, `bank: sloping land...` labelled at its head word."""
    wordnet = wordnet_folder()
    keys = read_sense_keys(wordnet)
    for synset in read_synsets(wordnet):
        for number, (lemma, word) in enumerate({_lemma(w): w for w in synset.words}.items()):
            senses = keys[lemma, synset.pos]
            if len(senses) > 1:
                name, text = f"{synset.id}.d{number}", f"{word}: {synset.definition}"
                key = senses[synset.id[:8]]
                yield _document(name, text, synset, 0, len(word), key)


def _lemma(word: str) -> str:
    return word.lower().replace(" ", "_")


def _document(
    name: str, text: str, synset: Synset, start: int, end: int, key: str
) -> LabelledDocument:
    label = Label(start, end, synset.pos, (key,), lemma_of(key), name)
    return LabelledDocument(name, text, [label])


def _find_synonym(
    example: str, key_of_form: dict[tuple[str, ...], str]
) -> tuple[int, int, str] | None:
    """The first of the longest matches, so that "take a breath" wins over "take"."""
    matches = list(_WORD.finditer(example))
    words = tuple(match[0].lower() for match in matches)
    for length in sorted({len(form) for form in key_of_form}, reverse=True):
        for first in range(len(words) - length + 1):
            if key := key_of_form.get(words[first : first + length]):
                return matches[first].start(), matches[first + length - 1].end(), key
    return None


def _inflections(lemma: str, pos: str, irregular: IrregularForms) -> Iterator[tuple[str, ...]]:
    """Forms with any one word inflected. Some are not English, and so are never met."""
    words = _WORD.findall(lemma)
    for form in irregular.get((lemma, pos), ()):
        yield tuple(_WORD.findall(form))
    for index, word in enumerate(words):
        for form in [*_regular_forms(word, pos), *irregular.get((word, pos), ())]:
            yield (*words[:index], form, *words[index + 1 :])


def _regular_forms(word: str, pos: str) -> Iterator[str]:
    for suffix in _SUFFIXES[pos]:
        yield word + suffix
        if suffix == "s":
            yield word + "es"
        elif word.endswith("e"):
            yield word[:-1] + suffix
        else:
            yield word + word[-1] + suffix
        if word.endswith("y"):
            yield word[:-1] + ("ies" if suffix == "s" else "i" + suffix)
    if pos == "NOUN" and word.endswith("man"):
        yield word[:-3] + "men"
