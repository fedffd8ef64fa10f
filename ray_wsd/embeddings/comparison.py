"""The whole comparison: get every system's vectors, and score each sample."""

from collections.abc import Container, Sequence
from dataclasses import replace

from ray_wsd.bulk.executor import Monitor
from ray_wsd.core.errors import InputError
from ray_wsd.embeddings.evaluation import Scores, add_training_sentences, score
from ray_wsd.embeddings.options import DECOMPOSE, MSSG, NP_MSSG, TrainOptions
from ray_wsd.embeddings.samples import Sample
from ray_wsd.embeddings.vectors import SenseEmbeddings, WordVectors
from ray_wsd.embeddings.word_file import WordFile


def train_both(
    corpus: WordFile, samples: list[Sample], options: TrainOptions, language: str, monitor: Monitor
) -> list[SenseEmbeddings]:
    """MSSG and NP-MSSG, on the corpus and the training sentences. `options.senses` is MSSG's."""
    from ray_wsd.embeddings.mssg import train

    forms = add_training_sentences(corpus, samples, language)
    if not (words := tuple(sorted(set(forms.values())))):
        raise InputError("Each sample is of a multiword, and only single words get vectors.")
    fixed = replace(options, method=MSSG, words=words)
    growing = replace(fixed, method=NP_MSSG, senses=None)
    return [train(corpus, own, language, monitor, forms) for own in (fixed, growing)]


def compare(
    samples: list[Sample],
    embeddings: Sequence[SenseEmbeddings],
    vectors: WordVectors | None,
    monitor: Monitor,
) -> list[Scores]:
    """Without `vectors`, the SVM and decomposition use the first embeddings' word vectors."""
    vectors = vectors or embeddings[0].vectors
    induced = [each for each in embeddings if each.method != DECOMPOSE]
    samples = _among(samples, vectors.row_of, "There is no vector for", monitor)
    for each in induced:
        samples = _among(samples, each.senses, f"{each.method} has no senses for", monitor)
    return [score(sample, vectors, embeddings[0].window, induced) for sample in samples]


def _among(
    samples: list[Sample], words: Container[str], fault: str, monitor: Monitor
) -> list[Sample]:
    kept = [sample for sample in samples if sample.word in words]
    lacking = ", ".join(repr(sample.word) for sample in samples if sample.word not in words)
    if not kept:
        raise InputError(f"{fault} {lacking}. Score other --words, or use other vectors.")
    if lacking:
        monitor.note(f"Not scored: {fault[0].lower()}{fault[1:]} {lacking}.")
    return kept
