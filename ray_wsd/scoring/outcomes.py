"""Right or wrong for each instance, and from that precision, recall and F1."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ray_wsd.core.records import Label
from ray_wsd.scoring.answers import Answer


@dataclass(frozen=True)
class Score:
    """In percent."""

    instances: int
    answered: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Outcomes:
    """Arrays of shape (instances,)."""

    credit: np.ndarray  # The share of the answer's keys that are gold, as in Raganato's scorer.
    answered: np.ndarray  # bool
    confidence: np.ndarray  # NaN where the system gives none.

    @classmethod
    def of(
        cls, instances: Sequence[Label], answers: Sequence[Answer], *, must_answer: bool = False
    ) -> Outcomes:
        """`must_answer` makes silence a wrong answer, so that precision, recall and F1 agree."""
        pairs = zip(instances, answers, strict=True)
        return cls(
            np.array([_credit(label.keys, answer.keys) for label, answer in pairs], float),
            np.array([must_answer or bool(answer.keys) for answer in answers], bool),
            np.array([answer.confidence for answer in answers], float),
        )

    def __len__(self) -> int:
        return len(self.credit)

    def __getitem__(self, rows: np.ndarray) -> Outcomes:
        return Outcomes(self.credit[rows], self.answered[rows], self.confidence[rows])

    def score(self) -> Score:
        right, answered = 100 * float(self.credit.sum()), int(self.answered.sum())
        return Score(
            len(self),
            answered,
            precision=right / max(answered, 1),
            recall=right / max(len(self), 1),
            f1=2 * right / max(answered + len(self), 1),
        )


def _credit(gold: tuple[str, ...], keys: tuple[str, ...]) -> float:
    answers = _respelled(keys)
    return len(answers & _respelled(gold)) / len(answers) if answers else 0.0


def _respelled(keys: tuple[str, ...]) -> set[str]:
    """Some corpora write a satellite adjective's %5 as %3. Its head word still tells it apart."""
    return {key.replace("%5:", "%3:") for key in keys}
