"""Accuracy on lexical samples: two baselines, decomposition, and induced senses."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.svm import SVC

from ray_wsd.embeddings.decomposition import SenseContexts
from ray_wsd.embeddings.labelled import LabelledText
from ray_wsd.embeddings.options import DECOMPOSE, DECOMPOSITION_MARGIN
from ray_wsd.embeddings.samples import Sample
from ray_wsd.embeddings.vectors import SenseEmbeddings, WordVectors
from ray_wsd.embeddings.word_file import NumberedText, WordFile

MOST_FREQUENT, SVM = "most-frequent", "svm"

Keys = Sequence[tuple[str, ...]]  # for each example, the senses that are right


class Scores(NamedTuple):
    word: str
    pos: str
    train: int
    test: int
    senses: int  # among the training labels
    accuracy: dict[str, float]  # by system, in percent
    # For induced senses, had they been matched to the gold ones on the test examples.
    upper_bound: dict[str, float]


def add_training_sentences(
    corpus: WordFile, samples: Sequence[Sample], language: str
) -> dict[str, str]:
    """Adds them without their labels. Returns each word's forms in them, for `train`'s read_as."""
    words = {sample.word for sample in samples}
    forms: Counter[tuple[str, str]] = Counter()
    for sample in samples:
        own = LabelledText.of(sample.train, language)
        form_ids = own.text.tokens.form_ids[own.first[own.first == own.last]]
        forms.update((own.text.words[form], sample.word) for form in form_ids)
    sentences = {example.text: example for sample in samples for example in sample.train}
    corpus.add(-1, NumberedText.of([LabelledText.of(list(sentences.values()), language).text]))
    return {
        form: word
        for (form, word), count in reversed(forms.most_common())
        # One unlike form may be a slip, such as cause labelled as case.
        if form == word or (form not in words and (count > 1 or form.startswith(word)))
    }


def vectors_for(samples: Iterable[Sample], path: str, language: str) -> WordVectors:
    needed = set()
    for sample in samples:
        needed.add(sample.word)
        needed.update(LabelledText.of(sample.train + sample.test, language).text.words)
    return WordVectors.read(path, language, needed)


def score(
    sample: Sample,
    vectors: WordVectors,
    window: int,
    induced: Sequence[SenseEmbeddings],
    margin: float = DECOMPOSITION_MARGIN,
) -> Scores:
    """The SVM and decomposition use `vectors`. No system sees a test label."""
    train, test = (LabelledText.of(side, vectors.language) for side in (sample.train, sample.test))
    labels = [keys[0] for keys in train.keys]
    usual = _most_frequent(train.keys)
    answers = {MOST_FREQUENT: [usual] * len(test.keys)}

    origin = np.zeros(vectors.table.shape[1], np.float32)
    known, unknown = (side.contexts(vectors, window, origin) for side in (train, test))
    answers[SVM] = answers[MOST_FREQUENT]
    if len(set(labels)) > 1:
        # Vectors from a small corpus all lean one way. Uncentred, they make the kernel so wide
        # that every answer is the most frequent sense.
        centre = known.mean(axis=0)
        answers[SVM] = SVC().fit(known - centre, labels).predict(unknown - centre).tolist()

    totals = SenseContexts()
    for label, context in zip(labels, known, strict=True):
        totals.add(label, context)
    senses = totals.split(vectors.table[vectors.row_of[sample.word]], margin)
    answers[DECOMPOSE] = [senses.keys[number] for number in senses.choose(unknown)]

    upper_bound = {}
    for embeddings in induced:
        seen, unseen = (induced_senses(embeddings, sample.word, side) for side in (train, test))
        names = match(seen, train.keys)
        answers[embeddings.method] = [names.get(sense, usual) for sense in unseen]
        best = match(unseen, test.keys)
        upper_bound[embeddings.method] = _accuracy([best[sense] for sense in unseen], test.keys)
    accuracy = {system: _accuracy(own, test.keys) for system, own in answers.items()}
    sizes = len(labels), len(test.keys), len(set(labels))
    return Scores(sample.word, sample.pos, *sizes, accuracy, upper_bound)


def induced_senses(embeddings: SenseEmbeddings, word: str, examples: LabelledText) -> list[int]:
    contexts = examples.contexts(embeddings.vectors, embeddings.window, embeddings.origin)
    return embeddings.senses[word].choose(contexts).tolist()


def match(induced: Sequence[int], gold: Keys) -> dict[int, str]:
    """Each induced sense takes the label most common in it. Several may take the same one."""
    overall = Counter(key for keys in gold for key in keys)
    pairs = Counter((sense, key) for sense, keys in zip(induced, gold, strict=True) for key in keys)
    # The last pair of each induced sense stays.
    return dict(sorted(pairs, key=lambda pair: (pairs[pair], overall[pair[1]], pair[1])))


def means(scores: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """Each word counts once, as in the study."""
    rows = list(scores)
    return {system: sum(row[system] for row in rows) / len(rows) for system in rows[0]}


def _most_frequent(gold: Keys) -> str:
    return match([0] * len(gold), gold)[0]


def _accuracy(answers: Sequence[str], gold: Keys) -> float:
    return 100 * sum(answer in keys for answer, keys in zip(answers, gold, strict=True)) / len(gold)
