"""Compare the four sense-embedding systems on English lexical samples, and hide senses of "line".

    python benchmarks/embedding_study.py          # the tables of docs/embeddings.md; four minutes
    python benchmarks/embedding_study.py --tune   # the margin and lambda, on development data

Development data is the four words' training halves, halved again, and the next 20 SemCor nouns.
"""

import argparse
from collections import Counter
from dataclasses import replace

import numpy as np
from embedding_text import COLLECTIONS, print_table, public_words

from ray_wsd.bulk.executor import Monitor
from ray_wsd.corpora import download
from ray_wsd.embeddings import kernel
from ray_wsd.embeddings.comparison import compare, train_both
from ray_wsd.embeddings.evaluation import (
    MOST_FREQUENT,
    SVM,
    Scores,
    add_training_sentences,
    induced_senses,
    means,
    score,
    vectors_for,
)
from ray_wsd.embeddings.labelled import LabelledCorpora, LabelledText
from ray_wsd.embeddings.mssg import train
from ray_wsd.embeddings.new_senses import find_new_senses
from ray_wsd.embeddings.options import DECOMPOSE, MSSG, NP_MSSG, SampleOptions, TrainOptions
from ray_wsd.embeddings.samples import Sample, cut_samples, halves
from ray_wsd.embeddings.vectors import SenseEmbeddings, Senses
from ray_wsd.embeddings.word_file import WordFile
from ray_wsd.embeddings.words import context_rows
from ray_wsd.text.languages import ENGLISH

NOUNS, EXAMPLES = 20, 50
SKEWED_FROM = 0.7  # the share of the training examples that the most frequent sense has
MARGINS = (0, 1, 2, 3, 4, 6)
LAMBDAS = (-0.2, -0.1, -0.05, 0, 0.05, 0.1, 0.2)
TOLERANCES = (0, 0.5)


def read_samples() -> tuple[list[Sample], list[Sample]]:
    download.ensure(["senseval", "semcor", "spacy"])
    four = cut_samples(list(LabelledCorpora(["senseval"])), SampleOptions(), ENGLISH)
    options = SampleOptions(top=2 * NOUNS, pos="NOUN", examples=EXAMPLES)
    return four, cut_samples(list(LabelledCorpora(["semcor"])), options, ENGLISH)


def study(corpus: WordFile, four: list[Sample], nouns: list[Sample]) -> None:
    samples = four + nouns
    induced = train_both(corpus, samples, TrainOptions(), ENGLISH, Monitor())
    print(induced[0].settings, end="\n\n")
    own = compare(samples, induced, None, Monitor())
    pretrained = compare(samples, induced, vectors_for(samples, "spacy", ENGLISH), Monitor())
    labels = [Counter(each.labels[0].keys[0] for each in sample.train) for sample in samples]
    is_skewed = np.array([max(each.values()) / each.total() >= SKEWED_FROM for each in labels])
    is_noun = np.arange(len(samples)) >= len(four)
    groups = {sample.word: [number] for number, sample in enumerate(samples)} | {
        "Four words": np.flatnonzero(~is_noun),
        f"{len(nouns)} nouns": np.flatnonzero(is_noun),
        f"{sum(is_noun & is_skewed)} skewed nouns": np.flatnonzero(is_noun & is_skewed),
        f"{sum(is_noun & ~is_skewed)} balanced nouns": np.flatnonzero(is_noun & ~is_skewed),
    }
    rows = []
    for name, numbers in groups.items():
        accuracy = means(own[n].accuracy for n in numbers)
        bound = means(own[n].upper_bound for n in numbers)
        outside = means(pretrained[n].accuracy for n in numbers)
        row = [name, accuracy[MOST_FREQUENT], accuracy[SVM], accuracy[DECOMPOSE]]
        row += [f"{accuracy[method]:.1f} ({bound[method]:.1f})" for method in (MSSG, NP_MSSG)]
        rows.append([*row, outside[SVM], outside[DECOMPOSE]])
    systems = ["Most frequent", "SVM", "Decomposition", "MSSG", "NP-MSSG"]
    print_table(["", *systems, "SVM, spaCy", "Decomposition, spaCy"], rows)
    print_intervals(own[len(four) :])
    hide_each_sense(induced[1], next(sample for sample in four if sample.word == "line"))


def print_intervals(scores: list[Scores]) -> None:
    rows = []
    draws = np.random.default_rng(0).integers(len(scores), size=(10_000, len(scores)))
    for system in SVM, DECOMPOSE, MSSG, NP_MSSG:
        gains = np.array([own.accuracy[system] - own.accuracy[MOST_FREQUENT] for own in scores])
        rows.append([system, gains.mean(), *np.percentile(gains[draws].mean(axis=1), [2.5, 97.5])])
    print_table(["On the nouns", "Gain over most frequent", "95% interval from", "to"], rows)


def hide_each_sense(embeddings: SenseEmbeddings, sample: Sample) -> None:
    """For each sense listed as new: how many of the test examples in it are of the hidden sense."""
    test = LabelledText.of(sample.test, ENGLISH)
    chosen = np.array(induced_senses(embeddings, sample.word, test))
    gold = np.array([keys[0] for keys in test.keys])
    rows = []
    for hidden in [*np.unique(gold), "none"]:
        known = [each for each in sample.train if each.labels[0].keys[0] != hidden]
        row = [hidden, 100 * np.mean(gold == hidden)]
        for labels in known[:EXAMPLES], known:
            for tolerance in TOLERANCES:
                found = find_new_senses(embeddings, labels, [sample.word], tolerance)
                inside = [gold[chosen == new.sense] for new in found]
                row.append(", ".join(f"{sum(own == hidden)}/{len(own)}" for own in inside) or "-")
        rows.append(row)
    cases = [f"{size} labels, tolerance {t}" for size in (EXAMPLES, "All") for t in TOLERANCES]
    print_table(["Hidden", "% of the test examples", *cases], rows)


def tune(corpus: WordFile, four: list[Sample], nouns: list[Sample]) -> None:
    """The word vectors are learnt once. For each lambda, only the senses are chosen again."""
    samples = [Sample(own.word, own.pos, *halves(own.train, 1)) for own in four] + nouns
    forms = add_training_sentences(corpus, samples, ENGLISH)
    words = tuple(sample.word for sample in samples)
    options = TrainOptions(method=NP_MSSG, words=words)
    embeddings = train(corpus, options, ENGLISH, Monitor(), forms)

    def row(setting: float, system: str, scores: list[Scores]) -> list[object]:
        groups = scores[: len(four)], scores[len(four) :]
        return [str(setting), *(means(own.accuracy for own in each)[system] for each in groups)]

    for vectors in embeddings.vectors, vectors_for(samples, "spacy", ENGLISH):
        rows = [
            row(margin, DECOMPOSE, [score(s, vectors, options.window, [], margin) for s in samples])
            for margin in MARGINS
        ]
        print_table([f"Margin ({vectors.table.shape[1]}-d)", "Four words", "Nouns"], rows)

    vectors, vocabulary = embeddings.vectors, corpus.vocabulary(1, (), forms)
    content = np.array([vectors.content_row_of.get(w, -1) for w in vocabulary.words], np.int32)
    owner_of = np.array([words.index(w) if w in words else -1 for w in vocabulary.words], np.int32)
    blocks, found = corpus.blocks, []
    for number in np.random.default_rng(0).permutation(len(blocks)):
        own, sentences = corpus.read(blocks[number], vocabulary)
        at = np.flatnonzero(owner_of[own] >= 0)
        found.append(
            (owner_of[own[at]], context_rows(content[own], sentences, at, at, options.window))
        )
    owners, contexts = map(np.concatenate, zip(*found, strict=True))
    rows = []
    for threshold in LAMBDAS:
        centres = np.zeros((len(words), options.most_senses, options.dimensions), np.float32)
        used = np.zeros(len(words), np.int32)
        for _ in range(3):
            kernel.choose_senses(
                owners,
                contexts,
                vectors.table,
                embeddings.origin,
                centres,
                used,
                float(threshold),
                True,
            )
        senses = {
            word: Senses(own[:count], np.ones(count), own[:count])
            for word, own, count in zip(words, centres, used, strict=True)
        }
        scores = compare(samples, [replace(embeddings, senses=senses)], None, Monitor())
        rows.append([*row(threshold, NP_MSSG, scores), used.mean()])
    print_table(["Lambda", "Four words", "Nouns", "Senses a word"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tune", action="store_true")
    parser.add_argument("--text", nargs="+", default=COLLECTIONS)
    arguments = parser.parse_args()
    four, nouns = read_samples()
    with public_words(arguments.text) as corpus:
        if arguments.tune:
            taken = {sample.word for sample in four}
            tune(corpus, four, [own for own in nouns[NOUNS:] if own.word not in taken])
        else:
            study(corpus, four, nouns[:NOUNS])


if __name__ == "__main__":
    main()
