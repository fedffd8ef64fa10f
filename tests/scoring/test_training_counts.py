from ray_wsd.core.records import Label, LabelledDocument
from ray_wsd.model.folder import read_inventory
from ray_wsd.scoring.training_counts import TrainingCounts

SHORE, FIRM, ROW = "bank%1:17:01::", "bank%1:14:00::", "bank%1:14:01::"


def label(*keys):
    return Label(0, 1, "NOUN", keys, keys[0].partition("%")[0])


def test_the_most_frequent_sense_and_what_is_unseen():
    labels = [label(FIRM), label(FIRM), label(SHORE, ROW), label(SHORE, ROW), label(ROW, "x")]
    counts = TrainingCounts.of([LabelledDocument("d", "x", labels)], read_inventory())
    tests = [
        label(SHORE),
        label("bank%1:06:00::"),
        label("dog%1:18:01::"),
        label("zzyzq%1:05:00::"),
    ]
    answers = [answer.keys for answer in counts.most_frequent_senses(tests)]
    assert answers == [(FIRM,), (FIRM,), ("dog%1:05:00::",), ()]
    assert counts.is_unseen_sense(tests).tolist() == [False, True, True, True]
    assert counts.is_unseen_word(tests).tolist() == [False, False, True, True]
