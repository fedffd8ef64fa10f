"""The forms under which an inventory's entries are found, in any language."""

from collections.abc import Iterator

from ray_wsd.core.records import POS_NAMES
from ray_wsd.lexicon.english import Inflector
from ray_wsd.lexicon.forms import Form, reading_kind
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.text.segmentation import phrase_words


def entry_forms(inventory: Inventory, language: str, wordnet: Lexicon | None) -> Iterator[Form]:
    """Each lemma as it stands and, given `wordnet`, its English inflections."""
    inflectors = _inflectors(wordnet) if wordnet else None
    lemmas = inventory.entries["lemma"].to_pylist()
    for entry, (lemma, pos) in enumerate(zip(lemmas, inventory.entry_pos.tolist(), strict=True)):
        plain = phrase_words(lemma, language)
        yield Form(plain, entry, _kind(lemma, plain, pos, inflected=False))
        if inflectors and plain:
            for words in inflectors[pos].inflections_of_words(plain, hyphenated="-" in lemma):
                yield Form(words, entry, _kind(lemma, words, pos, inflected=True))


def listed_form(written: str, entry: int, pos: int, language: str) -> Form:
    """An inflected form that a table or a corpus gives."""
    words = phrase_words(written, language)
    return Form(words, entry, _kind(written, words, pos, inflected=True))


def _kind(written: str, words: tuple[str, ...], pos: int, *, inflected: bool) -> int:
    joint = 0 if len(words) == 1 else 2 if "-" in written else 1
    return reading_kind(pos, inflected=inflected, is_name=False, joint=joint)


def _inflectors(wordnet: Lexicon) -> list[Inflector]:
    """A word that WordNet has is a form of just those lemmas that it has it for."""
    lemmas = wordnet.inventory.entries["lemma"].to_pylist()
    entry_pos = wordnet.inventory.entry_pos.tolist()
    pairs: list[list[tuple[str, str]]] = [[] for _ in POS_NAMES]
    for words, entry, _ in wordnet.forms.all_forms(single_words=True):
        pairs[entry_pos[entry]].append((words[0], lemmas[entry]))
    return list(map(Inflector, POS_NAMES, pairs))
