"""Lexical samples: for one word, labelled sentences to train on and others to test on."""

import hashlib
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from ray_wsd.core.errors import InputError
from ray_wsd.core.records import LabelledDocument
from ray_wsd.embeddings.labelled import labelled_batches, occurrences_in
from ray_wsd.embeddings.options import SampleOptions
from ray_wsd.embeddings.words import as_word

MOST_EXAMPLES = 10_000  # of a word, unless more are asked for
_FEWEST_OCCURRENCES = 4
_SENTENCE_MARGIN = 100  # tokens

Item = tuple[str, str]  # a word and its part of speech


class Sample(NamedTuple):
    word: str
    pos: str
    # Each is one sentence with one label.
    train: list[LabelledDocument]
    test: list[LabelledDocument]


def cut_samples(
    documents: Iterable[LabelledDocument],
    options: SampleOptions,
    language: str,
    test_documents: Iterable[LabelledDocument] | None = None,
) -> list[Sample]:
    """Without `test_documents`, each word's occurrences are halved. `documents` is read twice."""
    each_side = options.examples or 0
    sides = 2 if test_documents is None else 1
    items = _choose_items(documents, options, language, max(sides * each_side, _FEWEST_OCCURRENCES))
    most = max(MOST_EXAMPLES, 2 * each_side)
    wanted = set(items).__contains__
    examples = collect_examples(documents, wanted, language, most, options.seed)
    if test_documents is None:
        pairs = {item: halves(examples[item], options.seed) for item in items}
    else:
        tests = collect_examples(test_documents, wanted, language, most, options.seed)
        pairs = {item: (examples[item], tests[item]) for item in items if item in tests}
        if not pairs:
            raise InputError("The test corpus has no label for any of the words that were chosen.")

    def draw(own: list[LabelledDocument]) -> list[LabelledDocument]:
        return random.Random(options.seed).sample(own, min(each_side or len(own), len(own)))

    return [Sample(*item, draw(train), draw(test)) for item, (train, test) in pairs.items()]


def halves(
    examples: list[LabelledDocument], seed: int
) -> tuple[list[LabelledDocument], list[LabelledDocument]]:
    """A word tends to keep its sense within a document, so documents stay whole where they can."""
    ordered = sorted(examples, key=lambda example: _digest(f"{seed} {example.id}"))
    # One that holds most of them has to be cut, and may list its sentences sense by sense.
    if max(Counter(example.id for example in examples).values()) > 0.75 * len(examples):
        ordered.sort(key=lambda example: _digest(f"{seed} {example.text}"))
    middle = (len(ordered) + 1) // 2
    return ordered[:middle], ordered[middle:]


def collect_examples(
    documents: Iterable[LabelledDocument],
    wanted: Callable[[Item], bool],
    language: str,
    most: int,
    seed: int,
) -> dict[Item, list[LabelledDocument]]:
    """An even sample of each item's sentences. An example's id stands for its document's text."""
    examples: dict[Item, list[LabelledDocument]] = defaultdict(list)
    seen: Counter[Item] = Counter()
    chance = random.Random(seed)
    for batch in labelled_batches(documents, language):
        source, source_id = None, ""
        for number, (word, label, document) in enumerate(batch.occurrences):
            if not wanted(item := (word, label.pos)):
                continue
            seen[item] += 1
            slot = seen[item] - 1 if seen[item] <= most else chance.randrange(seen[item])
            if slot >= most:
                continue
            if document is not source:
                source, source_id = document, _digest(document.text)
            first, last = batch.first[number], batch.last[number]
            start, end = batch.text.sentence_span(first, last, _SENTENCE_MARGIN)
            start, end = min(start, label.start), max(end, label.end)
            moved = replace(label, start=label.start - start, end=label.end - start, lemma=word)
            example = LabelledDocument(source_id, document.text[start:end], [moved])
            examples[item][slot : slot + 1] = [example]
    return dict(examples)


def _choose_items(
    documents: Iterable[LabelledDocument], options: SampleOptions, language: str, fewest: int
) -> list[Item]:
    senses: dict[Item, Counter[str]] = defaultdict(Counter)
    for document in documents:
        for word, label, _ in occurrences_in(document, language):
            if options.pos in (None, label.pos):
                senses[word, label.pos][label.keys[0]] += 1
    items = [item for item, own in senses.items() if len(own) > 1 and own.total() >= fewest]
    items.sort(key=lambda item: (-senses[item].total(), item))
    needs = f"at least two senses and {fewest:,} labelled occurrences"
    needs += f" as a {options.pos}" * bool(options.pos)
    if listed := {as_word(word, language) for word in options.words}:
        if missing := sorted(listed - {word for word, _ in items}):
            raise InputError(
                f"A sample needs {needs}. The corpus lacks them for {', '.join(missing)}."
            )
        return [item for item in items if item[0] in listed]
    if not items:
        raise InputError(f"No word of the corpus has {needs}.")
    return items[: options.top]


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
