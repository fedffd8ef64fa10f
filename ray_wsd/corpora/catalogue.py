"""Every labelled corpus, by name or by path."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.records import Corpus, CorpusStream
from ray_wsd.corpora.files import labelled_files, stream_files, takes_no_gold
from ray_wsd.corpora.jsemcor import stream_jsemcor
from ray_wsd.corpora.labelling import Labeller
from ray_wsd.corpora.masc import stream_masc
from ray_wsd.corpora.raganato import BENCHMARKS, TASK_7, benchmark_path, gold_path
from ray_wsd.corpora.semcor import stream_semcor
from ray_wsd.corpora.wngt import stream_verb_and_adverb_glosses
from ray_wsd.corpora.wordnet_glosses import stream_definitions, stream_examples
from ray_wsd.lexicon.lexicon import Lexicon

_STREAMS: dict[str, Callable[[], CorpusStream]] = {
    "semcor": stream_semcor,
    "semcor:train": partial(stream_semcor, "train"),
    "semcor:dev": partial(stream_semcor, "dev"),
    "wordnet-examples": stream_examples,
    "wordnet-definitions": stream_definitions,
    "wngt": stream_verb_and_adverb_glosses,
    "masc": stream_masc,
    "jsemcor": stream_jsemcor,
    "jsemcor:train": partial(stream_jsemcor, "train"),
    "jsemcor:dev": partial(stream_jsemcor, "dev"),
    "jsemcor:test": partial(stream_jsemcor, "test"),
}
_TEST_SETS = (*BENCHMARKS, TASK_7)
CORPUS_NAMES = (*_STREAMS, *_TEST_SETS)


def stream_corpus(
    name_or_path: str,
    gold: str | None = None,
    lexicon: Lexicon | None = None,
    *,
    needs_pos: bool = True,
) -> CorpusStream:
    """`gold` is the key file of a corpus in Raganato's XML, if it does not lie beside it.

    With the model's `lexicon`, a file's labels may be synset ids, or ids from a table. Without
    `needs_pos`, any id is taken as written, and its label's part of speech may be empty.
    """
    gold = gold and storage.absolute(gold)
    if name_or_path in _STREAMS:
        if gold:
            raise takes_no_gold(name_or_path)
        return _STREAMS[name_or_path]()
    if name_or_path in _TEST_SETS:
        path = storage.absolute(benchmark_path(name_or_path))
        return replace(stream_files(path, gold, Labeller()), name=name_or_path)
    return stream_files(_existing(name_or_path), gold, Labeller(lexicon, needs_pos))


def read_corpus(
    name_or_path: str, gold: str | None = None, lexicon: Lexicon | None = None
) -> Corpus:
    """All of `stream_corpus`, in memory."""
    return stream_corpus(name_or_path, gold, lexicon).read()


def corpus_files(name_or_path: str) -> list[str]:
    """The files of a test set or of a corpus that is given by path, with their gold keys."""
    if name_or_path in _STREAMS:
        return []
    location = benchmark_path(name_or_path) if name_or_path in _TEST_SETS else name_or_path
    files = labelled_files(_existing(location))
    return [*files, *filter(None, map(gold_path, files))]


def _existing(path: str) -> str:
    if not path or not labelled_files(storage.absolute(path)):
        raise InputError(
            f"{storage.redact(path)} is not a corpus. It is neither a file nor one of "
            f"{', '.join(CORPUS_NAMES)}; nor is it a folder of .xml, .jsonl, .conllu or .parquet."
        )
    return storage.absolute(path)
