"""One system's scores on one corpus, broken down, with the first-sense baseline beside them."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ray_wsd.core.records import POS_NAMES, Label
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.scoring.answers import first_senses
from ray_wsd.scoring.confidence import expected_calibration_error, precision_against_coverage
from ray_wsd.scoring.outcomes import Outcomes

# ALL puts each data set's name before that set's own ids.
_DATA_SET = re.compile(r"(.+)\.d\d+\.s\d+\.t\d+")


def report(instances: Sequence[Label], outcomes: Outcomes, inventory: Inventory) -> dict[str, Any]:
    """Plain values, ready for JSON. docs/evaluate.md describes them."""
    baseline = Outcomes.of(instances, first_senses(instances, inventory))

    def row(chosen: np.ndarray) -> dict[str, Any]:
        return asdict(outcomes[chosen].score()) | {"first_sense_f1": baseline[chosen].score().f1}

    data_sets = np.array([_data_set(label) for label in instances])
    parts_of_speech = np.array([label.pos for label in instances])
    return {
        **row(np.arange(len(instances))),
        "by_data_set": {
            name: row(data_sets == name) for name in dict.fromkeys(data_sets.tolist()) if name
        },
        "by_pos": {pos: row(parts_of_speech == pos) for pos in POS_NAMES if pos in parts_of_speech},
        "not_first_sense": row(baseline.credit == 0),
        "precision_against_coverage": [asdict(cut) for cut in precision_against_coverage(outcomes)],
        "expected_calibration_error": expected_calibration_error(outcomes),
    }


def _data_set(label: Label) -> str:
    match = _DATA_SET.fullmatch(label.id or "")
    return match[1] if match else ""
