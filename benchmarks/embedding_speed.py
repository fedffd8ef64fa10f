"""MSSG and NP-MSSG beside gensim's skip-gram, with the same words, settings and threads.

    python benchmarks/embedding_speed.py [--threads N] [--text COLLECTION...]   # a few minutes

Neither side's time includes tokenising or compiling. Ours includes seeding and counting the senses.
"""

import argparse
import os
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from embedding_text import COLLECTIONS, print_table, public_words
from gensim.models import Word2Vec

from ray_wsd.bulk.executor import Monitor
from ray_wsd.embeddings.mssg import train
from ray_wsd.embeddings.options import MSSG, NP_MSSG, TrainOptions
from ray_wsd.embeddings.word_file import WordFile
from ray_wsd.text.languages import ENGLISH


def gensim_training(corpus: WordFile, options: TrainOptions) -> Callable[[], object]:
    vocabulary = corpus.vocabulary(1, (), {})
    words = np.array(vocabulary.words, object)
    sentences = []
    for block in corpus.blocks:
        rows, numbers = corpus.read(block, vocabulary)
        starts = np.flatnonzero(np.diff(numbers)) + 1
        sentences += [sentence.tolist() for sentence in np.split(words[rows], starts)]
    model = Word2Vec(
        sg=1,
        vector_size=options.dimensions,
        window=options.window,
        negative=options.negative,
        sample=options.subsample,
        alpha=options.learning_rate,
        min_count=options.min_count,
        workers=options.threads,
    )
    model.build_vocab(sentences)
    return partial(model.train, sentences, total_examples=len(sentences), epochs=options.epochs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--text", nargs="+", default=COLLECTIONS)
    arguments = parser.parse_args()
    options = TrainOptions(epochs=5, min_count=5, threads=arguments.threads)
    with public_words(arguments.text) as corpus:

        def ours(**changes: object) -> object:
            return train(corpus, replace(options, **changes), ENGLISH, Monitor())

        ours(epochs=1, dimensions=2, subsample=1e-9, sense_words=1)  # compiles the loops
        systems = {
            "gensim skip-gram": gensim_training(corpus, options),
            "MSSG": partial(ours, method=MSSG),
            "NP-MSSG": partial(ours, method=NP_MSSG),
        }
        speeds = {}
        for name, work in systems.items():
            started = np.array([time.perf_counter(), time.process_time()])
            work()
            seconds = np.array([time.perf_counter(), time.process_time()]) - started
            speeds[name] = options.epochs * corpus.word_count / seconds
        print(f"{corpus.word_count:,} words, {options.epochs} epochs, threads: {options.threads}\n")
    rows = []
    for name, speed in speeds.items():
        pairs = zip(speed, speeds["gensim skip-gram"], strict=True)
        rows.append([name, *(f"{own:,.0f} ({own / theirs:.2f})" for own, theirs in pairs)])
    print_table(["System", "Words/s (× gensim)", "Words per CPU second (× gensim)"], rows)


if __name__ == "__main__":
    main()
