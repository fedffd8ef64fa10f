"""A check of MSSG: merge two unrelated words into one, and see whether two senses pull them apart.

python benchmarks/embedding_merged_words.py [--text COLLECTION...]   # about two minutes
"""

import argparse

import numpy as np
from embedding_text import COLLECTIONS, print_table, public_words

from ray_wsd.bulk.executor import Monitor
from ray_wsd.embeddings.mssg import train
from ray_wsd.embeddings.options import TrainOptions
from ray_wsd.embeddings.vectors import SenseEmbeddings, context_vectors
from ray_wsd.embeddings.word_file import WordFile
from ray_wsd.embeddings.words import context_rows
from ray_wsd.text.languages import ENGLISH

PAIRS = (
    ("tax", "actor"),
    ("whale", "congress"),
    ("peace", "script"),
    ("door", "economy"),
    ("water", "money"),
    ("mother", "war"),
)


def senses_of_each_word(corpus: WordFile, embeddings: SenseEmbeddings) -> dict[str, np.ndarray]:
    """How often each word of a pair falls into each sense of their merger."""
    vectors, original = embeddings.vectors, corpus.vocabulary(1, (), {})
    content = np.array([vectors.content_row_of.get(word, -1) for word in original.words])
    mergers = {word: "".join(pair) for pair in PAIRS for word in pair}
    own_rows = {word: original.words.index(word) for word in mergers}
    counts = {word: np.zeros(2, int) for word in mergers}
    for block in corpus.blocks:
        rows, sentences = corpus.read(block, original)
        for word, merger in mergers.items():
            if len(places := np.flatnonzero(rows == own_rows[word])):
                around = context_rows(content[rows], sentences, places, places, embeddings.window)
                contexts = context_vectors(vectors.table, embeddings.origin, around)
                counts[word] += np.bincount(embeddings.senses[merger].choose(contexts), minlength=2)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--text", nargs="+", default=COLLECTIONS)
    with public_words(parser.parse_args().text) as corpus:
        read_as = {word: "".join(pair) for pair in PAIRS for word in pair}
        embeddings = train(corpus, TrainOptions(senses=2), ENGLISH, Monitor(), read_as)
        counts = senses_of_each_word(corpus, embeddings)
    print(embeddings.settings, end="\n\n")
    rows = []
    for pair in PAIRS:
        shares = np.array([counts[word] / counts[word].sum() for word in pair])
        order = (0, 1) if shares.trace() >= 1 else (1, 0)
        neighbors = embeddings.neighbors("".join(pair), 5)[1:]
        for word, own, sense in zip(pair, shares, order, strict=True):
            near = ", ".join(each.word for each in neighbors[sense])
            rows.append(["".join(pair), word, counts[word].sum(), 100 * own[sense], near])
    print_table(
        ["Merged", "Word", "Occurrences", "% in its sense", "That sense's neighbours"], rows
    )


if __name__ == "__main__":
    main()
