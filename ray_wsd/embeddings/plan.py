"""What a training run will do: the settings, with those that follow from the corpus filled in."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ray_wsd.core.errors import InputError
from ray_wsd.embeddings.options import TrainOptions
from ray_wsd.embeddings.word_file import Vocabulary, WordFile
from ray_wsd.embeddings.words import as_word, is_content_word

# The usual settings suit millions of words. A smaller corpus keeps rarer words, and is read more
# often. Each of these is a corpus size, and the range of the value that grows with it.
_MIN_COUNT = (20_000, 1, 5)
_MIN_COUNT_FOR_SENSES = (10_000, 2, 100)
_WORDS_FOR_ONE_EPOCH, _EPOCHS = 1e8, (5, 100)
# Threads would gain little on fewer, and one thread gives the same result each time.
_WORDS_PER_THREAD = 250_000


@dataclass(frozen=True)
class Plan:
    options: TrainOptions  # with nothing left as None
    vocabulary: Vocabulary
    is_content: np.ndarray  # (words,)
    keep_chances: np.ndarray  # (words,) under subsampling
    sense_rows: np.ndarray  # (sense words,) their places in the vocabulary
    epochs: int
    threads: int


def plan_training(
    corpus: WordFile, options: TrainOptions, language: str, read_as: Mapping[str, str], cores: int
) -> Plan:
    listed = {as_word(word, language) for word in options.words}
    min_count = options.min_count or _by_size(corpus.word_count, *_MIN_COUNT)
    vocabulary = corpus.vocabulary(min_count, listed, read_as)
    counts = vocabulary.counts
    is_content = np.array([is_content_word(word, language) for word in vocabulary.words], bool)
    if is_content.sum() < 2:
        raise InputError(
            f"The text has {corpus.word_count:,} words, and fewer than two different content words "
            f"with a count of {min_count:,} or more. Give more text"
            + (", or a lower --min-count." if min_count > 1 else ".")
        )
    if missing := sorted(listed.difference(vocabulary.words)):
        raise InputError(
            f"There can be no vector for {', '.join(map(repr, missing[:10]))}: the text has no "
            "such word. Correct --words."
        )
    if listed:
        sense_rows = np.flatnonzero([word in listed for word in vocabulary.words])
    else:
        least = _by_size(corpus.word_count, *_MIN_COUNT_FOR_SENSES)
        sense_rows = np.flatnonzero(is_content & (counts >= least))[: options.sense_words]
        if not len(sense_rows):
            raise InputError(
                f"No content word occurs {least} times, so none would get senses. Give more text, "
                "or name some with --words."
            )

    keep_chances = np.ones(len(counts), np.float32)
    if options.subsample:  # as in word2vec
        ratios = options.subsample * counts.sum() / counts
        keep_chances = np.minimum(np.sqrt(ratios) + ratios, 1).astype(np.float32)
    usual_epochs = round(math.sqrt(_WORDS_FOR_ONE_EPOCH / (keep_chances @ counts)))
    epochs = options.epochs or int(np.clip(usual_epochs, *_EPOCHS))
    threads = options.threads or _by_size(corpus.word_count, _WORDS_PER_THREAD, 1, cores)
    options = replace(
        options, senses=options.most_senses, min_count=min_count, epochs=epochs, threads=threads
    )
    return Plan(options, vocabulary, is_content, keep_chances, sense_rows, epochs, threads)


def _by_size(words: int, words_for_each: int, least: int, most: int) -> int:
    return min(max(words // words_for_each, least), most)
