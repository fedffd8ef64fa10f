"""One system's scores on one corpus, broken down, with baselines and a rival beside them."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ray_wsd.core.records import POS_NAMES, Label
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.scoring.answers import first_senses
from ray_wsd.scoring.bootstrap import f1_interval, paired_bootstrap
from ray_wsd.scoring.confidence import expected_calibration_error, precision_against_coverage
from ray_wsd.scoring.outcomes import Outcomes
from ray_wsd.scoring.training_counts import TrainingCounts

# ALL puts each data set's name before that set's own ids.
_DATA_SET = re.compile(r"(.+)\.d\d+\.s\d+\.t\d+")


def report(
    instances: Sequence[Label],
    outcomes: Outcomes,
    inventory: Inventory | None,
    training: TrainingCounts | None = None,
    rival: Outcomes | None = None,
) -> dict[str, Any]:
    """Plain values, ready for JSON. docs/evaluate.md describes them.

    What needs an inventory, training counts or a rival is left out without them.
    """
    baselines: dict[str, Outcomes] = {}
    groups: dict[str, np.ndarray] = {}
    if inventory:
        baselines["first_sense_f1"] = Outcomes.of(instances, first_senses(instances, inventory))
        entries = np.array([inventory.entry_id(x.lemma or "", x.pos) for x in instances])
        groups["polysemous"] = (entries >= 0) & inventory.is_polysemous[entries]
        groups["not_first_sense"] = baselines["first_sense_f1"].credit == 0
    if training:
        most_frequent = Outcomes.of(instances, training.most_frequent_senses(instances))
        baselines["most_frequent_f1"] = most_frequent
        groups["not_most_frequent"] = most_frequent.credit == 0
        groups["unseen_sense"] = training.is_unseen_sense(instances)
        groups["unseen_word"] = training.is_unseen_word(instances)

    def row(chosen: np.ndarray) -> dict[str, Any]:
        own = outcomes[chosen]
        scores = asdict(own.score()) | {"f1_interval": f1_interval(own)}
        scores |= {name: baseline[chosen].score().f1 for name, baseline in baselines.items()}
        return scores | ({"against": _compared(own, rival[chosen])} if rival and own else {})

    data_sets = np.array([_data_set(label) for label in instances])
    parts_of_speech = np.array([label.pos for label in instances])
    return {
        **row(np.arange(len(instances))),
        "by_data_set": {
            name: row(data_sets == name) for name in dict.fromkeys(data_sets.tolist()) if name
        },
        "by_pos": {pos: row(parts_of_speech == pos) for pos in POS_NAMES if pos in parts_of_speech},
        **{name: row(chosen) for name, chosen in groups.items()},
        "precision_against_coverage": [asdict(cut) for cut in precision_against_coverage(outcomes)],
        "expected_calibration_error": expected_calibration_error(outcomes),
    }


def _compared(system: Outcomes, rival: Outcomes) -> dict[str, Any]:
    gain = paired_bootstrap(system, rival)
    return {
        "f1": rival.score().f1,
        "gain": gain.f1,
        "gain_interval": (gain.low, gain.high),
        "p_value": gain.p_value,
    }


def _data_set(label: Label) -> str:
    match = _DATA_SET.fullmatch(label.id or "")
    return match[1] if match else ""
