"""Multi-sense skip-gram (Neelakantan et al. 2014), with a fixed or a growing number of senses."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from typing import TypeVar

import numba
import numpy as np

from ray_wsd.bulk.executor import Monitor
from ray_wsd.core.errors import InputError
from ray_wsd.embeddings import kernel
from ray_wsd.embeddings.options import COUNTING_STEP, MSSG, TRAINING_STEP, TrainOptions
from ray_wsd.embeddings.plan import Plan, plan_training
from ray_wsd.embeddings.seeding import ContextSample, cluster
from ray_wsd.embeddings.vectors import SenseEmbeddings, Senses, WordVectors, context_vectors, unit
from ray_wsd.embeddings.word_file import Block, WordFile
from ray_wsd.embeddings.words import context_rows

# A round is an epoch or, where there are fewer epochs than this, a part of one.
_FEWEST_ROUNDS = 5
# This share of the rounds is plain skip-gram. Contexts of random vectors all fall into one sense.
_WARM_UP = 0.4
_NOISE_SLOTS_PER_WORD = 32
_NOISE_POWER = 0.75
_LAST_RATE = 1e-4  # of the first
_SAMPLED_CONTEXTS = 300
_WORDS_CLUSTERED_AT_ONCE = 16
# The word vectors move, so a centre should forget the contexts of earlier rounds.
_CENTRE_DECAY = 0.5
# NP-MSSG starts a sense for each odd context. Those that stay under this share are dropped.
_LEAST_SHARE = 0.01

_Result = TypeVar("_Result")


def train(
    corpus: WordFile,
    options: TrainOptions,
    language: str,
    monitor: Monitor,
    read_as: Mapping[str, str] | None = None,
) -> SenseEmbeddings:
    """`read_as` treats one word as another throughout, such as lines as line."""
    cores = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    plan = plan_training(corpus, options, language, read_as or {}, cores)
    try:
        trainer = Trainer(corpus, plan, monitor)
    except MemoryError as error:
        raise InputError(
            f"The vectors of {len(plan.vocabulary.words):,} words do not fit in memory. Give a "
            "higher --min-count, or fewer --dimensions or --sense-words."
        ) from error
    trainer.learn()
    return trainer.embeddings(language)


class Trainer:
    def __init__(self, corpus: WordFile, plan: Plan, monitor: Monitor) -> None:
        self._corpus, self._plan, self._monitor = corpus, plan, monitor
        self._options = options = plan.options
        self._blocks = corpus.blocks
        self._epoch_size = sum(block.size for block in self._blocks)
        self._trained_size = 0
        self._random = np.random.default_rng(options.seed)
        counts, width = plan.vocabulary.counts, options.dimensions
        words, sense_words = len(counts), len(plan.sense_rows)

        self._owners = np.full(words, -1, np.int32)  # each word's place among the sense words
        self._owners[plan.sense_rows] = np.arange(sense_words)
        self._centres = np.zeros((sense_words, options.most_senses, width), np.float32)
        self._used = np.zeros(sense_words, np.int32)
        # The global vectors, and after them the sense vectors.
        self._inputs = np.zeros((words + sense_words * options.most_senses, width), np.float32)
        self._table = self._inputs[:words]
        self._sense_vectors = self._inputs[words:].reshape(self._centres.shape)
        self._random.random(dtype=np.float32, out=self._table)
        self._table -= 0.5
        self._table /= width
        self._outputs = np.zeros((words, width), np.float32)
        self._origin = np.zeros(width, np.float32)
        weights = counts**_NOISE_POWER
        slots = np.ceil(weights * (_NOISE_SLOTS_PER_WORD / weights.mean())).astype(np.int64)
        self._noise = np.repeat(np.arange(words, dtype=np.int32), slots)

    def learn(self) -> None:
        epochs, blocks = self._plan.epochs, len(self._blocks)
        parts = min(math.ceil(_FEWEST_ROUNDS / epochs), blocks)
        warm_up = round(_WARM_UP * epochs * parts)
        rounds = (
            (epoch, numbers)
            for epoch in range(epochs)
            for numbers in np.array_split(self._random.permutation(blocks), parts)
        )
        self._monitor.start(TRAINING_STEP, epochs * self._corpus.word_count, 0)
        for number, (epoch, numbers) in enumerate(rounds):
            if number >= warm_up:
                self._move_origin()
                self._centres *= _CENTRE_DECAY
            if number == warm_up:
                self._sense_vectors[:] = self._table[self._plan.sense_rows, None]
                if self._options.method == MSSG:
                    self._seed_centres()
            self._train_round(epoch, numbers, with_senses=number >= warm_up)

    def embeddings(self, language: str) -> SenseEmbeddings:
        """Counts each sense over the whole corpus, with the final vectors and no subsampling."""
        self._move_origin()
        counts = self._count_senses()
        if self._options.method != MSSG:
            self._keep_senses(counts, np.ceil(_LEAST_SHARE * counts.sum(axis=1, keepdims=True)))
            counts = self._count_senses()
        counts = self._keep_senses(counts, 1)
        words = self._plan.vocabulary.words
        senses = {
            words[row]: Senses(
                self._sense_vectors[owner, :used],
                counts[owner, :used],
                unit(self._centres[owner, :used]),
            )
            for owner, row in enumerate(self._plan.sense_rows)
            if (used := self._used[owner])
        }
        if not senses:
            raise InputError(
                "No word could be given senses: they need other content words in the same "
                "sentence. Give running text, not a list of words."
            )
        settings = asdict(self._options) | {"corpus_words": self._corpus.word_count}
        vectors = WordVectors(words, self._table, language)
        return SenseEmbeddings(
            self._options.method, vectors, senses, self._options.window, self._origin, settings
        )

    def _train_round(self, epoch: int, numbers: np.ndarray, *, with_senses: bool) -> None:
        def jobs() -> Iterator[Callable[[], int]]:
            for number in numbers:
                block = self._blocks[number]
                left = 1 - self._trained_size / (self._plan.epochs * self._epoch_size)
                rate = self._options.learning_rate * max(left, _LAST_RATE)
                random = np.random.default_rng([self._options.seed, epoch, number])
                yield partial(self._train_block, block, rate, random, with_senses)
                self._trained_size += block.size

        for size in self._in_threads(jobs()):
            self._advance(size)
        if not np.isfinite(self._inputs.sum()):
            raise InputError("Training diverged. Give a lower --learning-rate.")

    def _train_block(
        self, block: Block, rate: float, random: np.random.Generator, with_senses: bool
    ) -> int:
        rows, sentences = self._corpus.read(block, self._plan.vocabulary)
        is_kept = random.random(len(rows), np.float32) < self._plan.keep_chances[rows]
        sense_rows = np.full(len(rows), -1, np.int32)
        if with_senses:
            places = np.flatnonzero(is_kept & (self._owners[rows] >= 0))
            owners, senses = self._choose(rows, sentences, places, learns=True)
            own_rows = len(self._table) + owners * self._options.most_senses + senses
            sense_rows[places] = np.where(senses >= 0, own_rows, -1)
        kernel.skip_gram(
            rows[is_kept],
            sentences[is_kept],
            sense_rows[is_kept],
            random.integers(1, self._options.window + 1, is_kept.sum()),
            self._inputs,
            self._outputs,
            self._noise,
            self._options.negative,
            np.float32(rate),
            random.integers(1 << 63, dtype=np.uint64),
        )
        return block.size

    def _contexts(self, rows: np.ndarray, sentences: np.ndarray, places: np.ndarray) -> np.ndarray:
        content_rows = np.where(self._plan.is_content[rows], rows, -1)
        return context_rows(content_rows, sentences, places, places, self._options.window)

    def _choose(
        self, rows: np.ndarray, sentences: np.ndarray, places: np.ndarray, *, learns: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """The two methods differ here: in MSSG, every sense exists from the start."""
        owners = self._owners[rows[places]]
        return owners, kernel.choose_senses(
            owners,
            self._contexts(rows, sentences, places),
            self._table,
            self._origin,
            self._centres,
            self._used,
            float(self._options.new_sense_below),
            learns,
        )

    def _move_origin(self) -> None:
        """All vectors lean one way, above all on a small corpus, so raw cosines are all near 1."""
        weights = self._plan.vocabulary.counts * self._plan.is_content
        self._origin[:] = (weights / weights.sum()).astype(np.float32) @ self._table

    def _seed_centres(self) -> None:
        senses, words = self._options.most_senses, len(self._centres)
        sample = ContextSample(words, _SAMPLED_CONTEXTS, self._options.window)

        def read(block: Block) -> tuple[np.ndarray, np.ndarray]:
            rows, sentences = self._corpus.read(block, self._plan.vocabulary)
            places = np.flatnonzero(self._owners[rows] >= 0)
            return self._owners[rows[places]], self._contexts(rows, sentences, places)

        def seed(start: int) -> None:
            own = slice(start, start + _WORDS_CLUSTERED_AT_ONCE)
            contexts = sample.contexts[own, : sample.seen[own].max()]
            points = context_vectors(self._table, self._origin, contexts)
            random = np.random.default_rng([self._options.seed, self._plan.epochs, start])
            self._centres[own] = cluster(points, senses, random)

        for found in self._in_threads(partial(read, block) for block in self._blocks):
            sample.add(*found, self._random)
        starts = range(0, words, _WORDS_CLUSTERED_AT_ONCE)
        deque(self._in_threads(partial(seed, start) for start in starts), maxlen=0)
        self._used[:] = senses

    def _count_senses(self) -> np.ndarray:
        """(sense words, most senses)"""

        def choose(block: Block) -> tuple[np.ndarray, np.ndarray, int]:
            rows, sentences = self._corpus.read(block, self._plan.vocabulary)
            places = np.flatnonzero(self._owners[rows] >= 0)
            owners, senses = self._choose(rows, sentences, places, learns=False)
            return owners[senses >= 0], senses[senses >= 0], block.size

        counts = np.zeros(self._centres.shape[:2], np.int64)
        self._monitor.start(COUNTING_STEP, self._corpus.word_count, 0)
        for owners, senses, size in self._in_threads(partial(choose, b) for b in self._blocks):
            np.add.at(counts, (owners, senses), 1)
            self._advance(size)
        return counts

    def _keep_senses(self, counts: np.ndarray, least: np.ndarray | int) -> np.ndarray:
        """Put each word's senses, and `counts`, in order of frequency, and drop the rarest."""
        orders = np.argsort(-counts, axis=1, kind="stable")
        for owner, order in enumerate(orders):
            self._centres[owner] = self._centres[owner, order]
            self._sense_vectors[owner] = self._sense_vectors[owner, order]
        self._used[:] = (counts >= np.maximum(least, 1)).sum(axis=1)
        return np.take_along_axis(counts, orders, axis=1)

    def _advance(self, numbers: int) -> None:
        """A block's size includes the ends of its sentences, which the bar does not count."""
        self._monitor.advance(numbers * self._corpus.word_count // self._epoch_size)

    def _in_threads(self, jobs: Iterator[Callable[[], _Result]]) -> Iterator[_Result]:
        """The results in order. Few jobs wait at a time, so Ctrl-C is quick and memory flat."""
        pending: deque[Future[_Result]] = deque()
        with ThreadPoolExecutor(self._plan.threads) as threads:
            for job in jobs:
                pending.append(threads.submit(job))
                if len(pending) > 2 * self._plan.threads:
                    yield pending.popleft().result()
            yield from (future.result() for future in pending)
