"""The instances that a system got wrong, each in its sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ray_wsd.core.records import Label, LabelledDocument
from ray_wsd.scoring.answers import Answer, instances_of
from ray_wsd.scoring.outcomes import Outcomes
from ray_wsd.text.segmentation import segment

_LONGEST_SIDE = 500  # characters; a text with no full stops is one sentence


@dataclass(frozen=True, slots=True)
class Mistake:
    document: str
    label: Label
    answer: Answer
    # The sentence is left + word + right.
    left: str
    word: str
    right: str


def find_mistakes(
    documents: Sequence[LabelledDocument], answers: Sequence[Answer], language: str
) -> Iterator[Mistake]:
    """Each instance without full credit, in the corpus's order."""
    is_wrong = Outcomes.of(instances_of(documents), answers).credit < 1
    results = zip(answers, is_wrong, strict=True)
    for document in documents:
        own = [(label, *next(results)) for label in instances_of([document])]
        if not (wrong := [(label, answer) for label, answer, failed in own if failed]):
            continue
        text = document.text
        tokens, sentences = segment([text], language)
        cuts = np.array([0, *tokens.starts[sentences[1:-1]], len(text)])
        for label, answer in wrong:
            start = max(
                cuts[cuts.searchsorted(label.start, "right") - 1], label.start - _LONGEST_SIDE
            )
            end = min(cuts[cuts.searchsorted(label.end)], label.end + _LONGEST_SIDE)
            left, right = text[start : label.start].lstrip(), text[label.end : end].rstrip()
            yield Mistake(document.id, label, answer, left, text[label.start : label.end], right)
