"""Induced senses that the labelled examples do not account for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ray_wsd.core.errors import InputError
from ray_wsd.core.records import LabelledDocument
from ray_wsd.embeddings.labelled import labelled_batches
from ray_wsd.embeddings.options import DECOMPOSE
from ray_wsd.embeddings.vectors import SenseEmbeddings, context_vectors
from ray_wsd.embeddings.words import Text, context_rows

_SENTENCE_MARGIN = 25  # tokens


class NewSense(NamedTuple):
    word: str
    sense: int  # among the word's senses, from 0
    share: float  # of the word's occurrences in the text
    labelled: int  # examples that fall into it
    labelled_in_all: int  # of the word


def find_new_senses(
    embeddings: SenseEmbeddings,
    documents: Iterable[LabelledDocument],
    words: Iterable[str] = (),
    tolerance: float = 0,
) -> list[NewSense]:
    """The senses that no labelled example falls into, the least likely to be chance first.

    With `tolerance`, a sense may have that fraction of the examples that its share predicts.
    """
    if embeddings.method == DECOMPOSE:
        raise InputError("Decomposition has only the labelled senses. Use --method np-mssg.")
    vectors = embeddings.vectors
    listed = {vectors.find(word) for word in words}
    if without := sorted(listed - embeddings.senses.keys()):
        raise InputError(f"{without[0]!r} has no senses. Train with it among --words.")
    wanted = listed or embeddings.senses.keys()
    counts: dict[str, np.ndarray] = {}
    for batch in labelled_batches(documents, vectors.language):
        contexts = batch.contexts(vectors, embeddings.window, embeddings.origin)
        numbers = defaultdict(list)
        for number in np.flatnonzero(contexts.any(axis=1)):
            if (word := batch.occurrences[number].word) in wanted:
                numbers[word].append(number)
        for word, own in numbers.items():
            senses = embeddings.senses[word]
            chosen = np.bincount(senses.choose(contexts[own]), minlength=len(senses.counts))
            counts[word] = counts.get(word, 0) + chosen
    if not counts or listed - counts.keys():
        lacking = ", ".join(sorted(listed - counts.keys())) or "any word that has senses"
        raise InputError(f"The labels have no example, with words around it, of {lacking}.")
    found = [
        NewSense(word, index, float(share), int(own[index]), int(own.sum()))
        for word, own in counts.items()
        for index, share in enumerate(embeddings.senses[word].shares)
        if own[index] <= tolerance * share * own.sum()
    ]
    return sorted(found, key=lambda new: (new.labelled - new.share * new.labelled_in_all, new))


def example_sentences(
    embeddings: SenseEmbeddings,
    senses: list[NewSense],
    batches: Iterable[tuple[list[str], Text]],
    count: int,
) -> list[list[str]]:
    """For each sense, the sentences whose contexts are nearest to its centre."""
    best: dict[tuple[str, int], dict[str, float]] = {(new.word, new.sense): {} for new in senses}
    words = list(dict.fromkeys(new.word for new in senses))
    for documents, text in batches:
        for word, places, contexts in _occurrences(embeddings, words, text):
            cosines = embeddings.senses[word].cosines(contexts)
            for index in range(cosines.shape[1]):
                if (kept := best.get((word, index))) is None:
                    continue
                own = np.flatnonzero((cosines.argmax(axis=1) == index) & contexts.any(axis=1))
                fresh: dict[str, float] = {}
                for at in own[np.argsort(-cosines[own, index], kind="stable")]:
                    fresh.setdefault(_sentence(documents, text, places[at]), cosines[at, index])
                    if len(fresh) == count:
                        break
                ranked = sorted((fresh | kept).items(), key=lambda pair: -pair[1])
                best[word, index] = dict(ranked[:count])
    return [list(sentences) for sentences in best.values()]


def _occurrences(
    embeddings: SenseEmbeddings, words: list[str], text: Text
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each word that is in the text, with its tokens and their context vectors."""
    vectors = embeddings.vectors
    owners = text.rows({word: number for number, word in enumerate(words)})
    places = np.flatnonzero(owners >= 0)
    rows = text.rows(vectors.content_row_of)
    around = context_rows(rows, text.sentences, places, places, embeddings.window)
    for owner in np.unique(owners[places]):
        own = owners[places] == owner
        contexts = context_vectors(vectors.table, embeddings.origin, around[own])
        yield words[owner], places[own], contexts


def _sentence(documents: list[str], text: Text, token: int) -> str:
    start, end = text.sentence_span(token, token, _SENTENCE_MARGIN)
    return " ".join(documents[int(text.tokens.documents_of(np.array(token)))][start:end].split())
