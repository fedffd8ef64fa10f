from math import comb

import numpy as np
import pytest

from ray_wsd.core.records import Label
from ray_wsd.scoring.answers import Answer
from ray_wsd.scoring.bootstrap import f1_interval, paired_bootstrap
from ray_wsd.scoring.confidence import Cut, expected_calibration_error, precision_against_coverage
from ray_wsd.scoring.outcomes import Outcomes, Score

INSTANCES = [Label(0, 1, "ADJ", keys) for keys in [("a", "b"), ("c",), ("d%5:x",), ("e",), ("f",)]]
ANSWERS = [
    Answer(("b",), 1.0),
    Answer(("c", "x"), 0.9),
    Answer(("d%3:x",), 0.55),
    Answer(("x",), 0.5),
    Answer(),
]


def outcomes(credit, answered=True):
    return Outcomes(np.array(credit, float), np.full(len(credit), answered), np.zeros(len(credit)))


def test_any_gold_key_is_right_and_several_answers_share_the_credit():
    assert Outcomes.of(INSTANCES, ANSWERS).score() == Score(5, 4, 62.5, 50, pytest.approx(500 / 9))


def test_silence_can_count_as_wrong():
    assert Outcomes.of(INSTANCES, ANSWERS, must_answer=True).score() == Score(5, 5, 50, 50, 50)


def test_nothing_scores_nothing():
    assert Outcomes.of([], []).score() == Score(0, 0, 0, 0, 0)


def test_precision_against_coverage():
    cuts = precision_against_coverage(Outcomes.of(INSTANCES, ANSWERS, must_answer=True))
    assert [cuts[0], cuts[2], cuts[-1]] == [Cut(0, 80, 62.5), Cut(0.6, 40, 75), Cut(0.95, 20, 100)]


def test_calibration_error_is_over_the_answers_with_a_confidence():
    by_hand = (2 * abs(0.75 - 0.95) + 2 * abs(0.5 - 0.525)) / 4
    found = expected_calibration_error(Outcomes.of(INSTANCES, ANSWERS, must_answer=True))
    assert found == pytest.approx(by_hand)
    assert expected_calibration_error(Outcomes.of(INSTANCES[:1], [Answer(("a",))])) is None


def test_the_bootstrap_agrees_with_the_normal_interval_for_paired_differences():
    system, baseline = [1] * 700 + [0] * 300, [1] * 620 + [0] * 350 + [1] * 30
    gain = paired_bootstrap(outcomes(system), outcomes(baseline))
    margin = 196 * np.std(np.subtract(system, baseline)) / 1000**0.5
    assert (gain.f1, gain.low, gain.high) == pytest.approx((5, 5 - margin, 5 + margin), abs=0.25)


def test_the_bootstrap_needs_pairs():
    with pytest.raises(ValueError, match="pair 1 outcomes with 2"):
        paired_bootstrap(outcomes([1]), outcomes([1, 0]))


def test_the_interval_of_one_system_agrees_with_the_normal_interval():
    margin = 196 * (0.7 * 0.3 / 1000) ** 0.5
    interval = f1_interval(outcomes([1] * 700 + [0] * 300))
    assert interval == pytest.approx((70 - margin, 70 + margin), abs=0.2)


def test_the_p_value_agrees_with_the_exact_sign_test():
    system, baseline = outcomes([1] * 65 + [0] * 35), outcomes([1] * 50 + [0] * 43 + [1] * 7)
    exact = 2 * sum(comb(22, wins) for wins in range(8)) / 2**22
    assert paired_bootstrap(system, baseline).p_value == pytest.approx(exact, abs=0.01)
    assert paired_bootstrap(baseline, system).p_value == pytest.approx(exact, abs=0.01)
    assert paired_bootstrap(system, system).p_value == 1


def test_only_wordnet_keys_have_two_spellings():
    assert Outcomes.of([Label(0, 1, "NOUN", ("bank%5",))], [Answer(("bank%3",))]).score().f1 == 0
