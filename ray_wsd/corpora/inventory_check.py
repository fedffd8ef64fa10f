"""Tells a corpus with a few stray keys from one that was made for another inventory."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from ray_wsd.core.errors import InputError
from ray_wsd.core.records import Corpus, CorpusStream, LabelledDocument
from ray_wsd.corpora.sense_keys import is_sense_key, spelled_out
from ray_wsd.lexicon.inventory import Inventory

_SAMPLE_LABELS = 5_000
_SHOWN_KEYS = 5
_NLTK_NAME = re.compile(r".+\.[nvars]\.\d\d")


def check_inventory(corpus: Corpus | CorpusStream, inventory: Inventory) -> None:
    """Refuse a corpus that names another inventory, or whose first labels are mostly unknown."""
    if corpus.inventory not in (None, inventory.name):
        raise InputError(
            f"{corpus.name} has senses of {corpus.inventory}, not {inventory.name}. "
            f"Use a model for {corpus.inventory}."
        )
    sample: list[Sequence[str]] = []
    for document in corpus.documents if isinstance(corpus, Corpus) else corpus:
        sample += _keys_of([document])
        if len(sample) >= _SAMPLE_LABELS:
            break
    strays = _strays(sample, inventory)
    if 2 * strays.total() <= len(sample):
        return
    example = strays.most_common(1)[0][0]
    own = inventory.senses["key"][len(inventory.senses) // 2].as_py()
    kind = ""
    if spelled_out(example) and is_sense_key(example) != inventory.is_wordnet:
        kind = " (WordNet's)" if is_sense_key(example) else " (another language's wordnet)"
    raise InputError(
        f"{corpus.name} was made for another inventory{kind}, or its keys are misspelt: "
        f"{inventory.name} lacks {strays.total():,} of the {len(sample):,} that were checked, "
        f"such as {example[:60]!r}. Its own look like {own!r}. "
        "Use the model or the --inventory that the labels were made with." + _advice(example)
    )


def stray_keys(documents: Iterable[LabelledDocument], inventory: Inventory) -> Counter[str]:
    """The first key of each label that has none that the inventory knows."""
    return _strays(_keys_of(documents), inventory)


def describe_strays(strays: Counter[str], inventory_name: str) -> str:
    shown = [f"{key[:60]} ({count:,})" for key, count in strays.most_common(_SHOWN_KEYS)]
    more = f", and {len(strays) - len(shown):,} more" if len(strays) > len(shown) else ""
    labels = "1 label has" if strays.total() == 1 else f"{strays.total():,} labels have"
    advice = _advice(strays.most_common(1)[0][0]) if strays else ""
    return f"{labels} no key that {inventory_name} knows: {', '.join(shown)}{more}.{advice}"


def _advice(key: str) -> str:
    if _NLTK_NAME.fullmatch(key):
        return " In place of NLTK's name for a synset, give `key()` of one of its lemmas."
    if "%" in key:
        return ""
    return " An id that lemmas share needs the label's lemma, if its word does not show which."


def _keys_of(documents: Iterable[LabelledDocument]) -> list[Sequence[str]]:
    labels: list[Sequence[str]] = []
    for document in documents:
        labels += [label.keys for label in document.labels if label.keys]
        labels += [(key,) for key in document.unknown_keys]
    return labels


def _strays(labels: Sequence[Sequence[str]], inventory: Inventory) -> Counter[str]:
    distinct = list({key for keys in labels for key in keys})
    senses = inventory.sense_ids(distinct)
    known = {key for key, sense in zip(distinct, senses, strict=True) if sense >= 0}
    return Counter(keys[0] for keys in labels if known.isdisjoint(keys))
