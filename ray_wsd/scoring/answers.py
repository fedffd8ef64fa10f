"""What a system says of each instance: each label of a corpus that has a gold key."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from ray_wsd.core.errors import InputError
from ray_wsd.core.records import Label, LabelledDocument
from ray_wsd.lexicon.inventory import Inventory


@dataclass(frozen=True, slots=True)
class Answer:
    keys: tuple[str, ...] = ()  # Empty where the system gives none.
    confidence: float | None = None


def with_instances_only(documents: Iterable[LabelledDocument]) -> list[LabelledDocument]:
    return [replace(doc, labels=[label for label in doc.labels if label.keys]) for doc in documents]


def instances_of(documents: Iterable[LabelledDocument]) -> list[Label]:
    return [label for document in documents for label in document.labels if label.keys]


def first_senses(instances: Sequence[Label], inventory: Inventory) -> list[Answer]:
    keys = (inventory.first_sense(label.lemma or "", label.pos) for label in instances)
    return [Answer((key,) if key else ()) for key in keys]


def from_keys(instances: Sequence[Label], keys: Mapping[str, tuple[str, ...]]) -> list[Answer]:
    return [Answer(keys.get(label.id or "", ())) for label in instances]


def from_choices(choices: Iterable[tuple[str, float] | None]) -> list[Answer]:
    """From what `Annotator.disambiguate` says of `with_instances_only(documents)`."""
    return [Answer((choice[0],), choice[1]) if choice else Answer() for choice in choices]


def from_annotations(documents: Sequence[LabelledDocument], table: pa.Table) -> list[Answer]:
    """Each instance takes the longest span that overlaps it. Row n annotates document n's text."""
    answers = []
    for document, row in zip(documents, table.select(["error", "senses"]).to_pylist(), strict=True):
        if row["error"]:
            raise InputError(f"The document {document.id!r} cannot be annotated: {row['error']}.")
        answers += [_longest_overlap(label, row["senses"]) for label in instances_of([document])]
    return answers


def _longest_overlap(label: Label, spans: list[dict[str, Any]]) -> Answer:
    first = bisect_right(spans, label.start, key=lambda span: span["end"])
    stop = bisect_left(spans, label.end, key=lambda span: span["start"])
    if first >= stop:
        return Answer()
    longest = max(spans[first:stop], key=lambda span: span["end"] - span["start"])
    return Answer((longest["sense_key"],), longest["confidence"])
