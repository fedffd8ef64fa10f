"""Every labelled corpus, by name or by path."""

from collections.abc import Callable
from functools import partial

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.records import Corpus
from ray_wsd.corpora.masc import read_masc
from ray_wsd.corpora.raganato import BENCHMARKS, benchmark_path, read_raganato
from ray_wsd.corpora.semcor import read_semcor
from ray_wsd.corpora.wngt import read_tagged_glosses, read_verb_and_adverb_glosses
from ray_wsd.corpora.wordnet_glosses import read_definitions, read_examples
from ray_wsd.corpora.xml_files import root_tag

_READERS: dict[str, Callable[[], Corpus]] = {
    "semcor": read_semcor,
    "semcor:train": partial(read_semcor, "train"),
    "semcor:dev": partial(read_semcor, "dev"),
    "wordnet-examples": read_examples,
    "wordnet-definitions": read_definitions,
    "wngt": read_verb_and_adverb_glosses,
    "masc": read_masc,
}
CORPUS_NAMES = (*_READERS, *BENCHMARKS)


def read_corpus(name_or_path: str, gold: str | None = None) -> Corpus:
    """`gold` is the key file of a corpus in Raganato's XML, if it does not lie beside it."""
    if name_or_path in BENCHMARKS:
        return read_raganato(benchmark_path(name_or_path), gold)
    shown = storage.redact(name_or_path)
    if name_or_path in _READERS:
        reader = _READERS[name_or_path]
    elif storage.stat(name_or_path) is None:
        raise InputError(f"{shown} is neither a file nor one of {', '.join(CORPUS_NAMES)}.")
    elif (root := root_tag(name_or_path)) == "corpus":
        return read_raganato(name_or_path, gold)
    elif root == "wordnet":
        reader = partial(read_tagged_glosses, storage.name_of(name_or_path), [name_or_path])
    else:
        raise InputError(
            f"{shown} starts with <{root}>. A corpus file is Raganato's XML (<corpus>) or "
            "WordNet's tagged glosses (<wordnet>)."
        )
    if gold:
        raise InputError(f"{shown} holds its own labels, so it takes no file of gold keys.")
    return reader()
