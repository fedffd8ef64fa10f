"""One corpus's scores, as `ray-wsd evaluate` prints them."""

from collections import Counter
from typing import Any

from ray_wsd.cli.terminal import inert, table

Result = dict[str, Any]

_GROUPS = {
    "polysemous": "polysemous words",
    "not_first_sense": "gold is not first sense",
    "not_most_frequent": "gold is not most frequent",
    "unseen_sense": "sense unseen in training",
    "unseen_word": "word unseen in training",
}
_BASELINES = {"first sense F1": "first_sense_f1", "most frequent F1": "most_frequent_f1"}
_SMALLEST_P = 0.001


def describe(result: Result) -> str:
    given = "from raw text" if result["raw"] else "given gold lemma and part of speech"
    inventory = f" ({result['inventory']})" if result["inventory"] else ""
    groups = [("all", result), *result["by_data_set"].items(), *result["by_pos"].items()]
    groups += [(title, result[name]) for name, title in _GROUPS.items() if name in result]
    groups = [(title, row) for title, row in groups if row["instances"]]
    low, high = result["f1_interval"]
    parts = [
        inert(f"{result['corpus']}: {result['system']}, {given}{inventory}"),
        _scores(result, groups),
        f"F1 is {result['f1']:.2f}, with a 95% interval of {low:.2f} to {high:.2f}.",
    ]
    if result["against_system"]:
        parts += [inert(f"Against {result['against_system']}:"), _gains(groups)]
    if cuts := result["precision_against_coverage"]:
        rows = [[cut["threshold"], cut["coverage"], cut["precision"]] for cut in cuts]
        parts.append(table(["confidence from", "coverage", "precision"], rows))
        parts.append(f"Expected calibration error: {result['expected_calibration_error']:.3f}")
    return "\n\n".join(filter(None, [*parts, "\n".join(map(inert, _notes(result)))]))


def _scores(result: Result, groups: list[tuple[str, Result]]) -> str:
    columns = {"precision": "precision", "recall": "recall", "F1": "f1"}
    if result["raw"]:
        columns = {"right": "recall"}
    columns |= {title: name for title, name in _BASELINES.items() if name in result}
    rows = [[title, row["instances"], *map(row.get, columns.values())] for title, row in groups]
    return table(["", "instances", *columns], rows)


def _gains(groups: list[tuple[str, Result]]) -> str:
    rows = []
    for title, row in groups:
        other = row["against"]
        interval = "{:+.2f} to {:+.2f}".format(*other["gain_interval"])
        p = f"<{_SMALLEST_P}" if other["p_value"] < _SMALLEST_P else f"{other['p_value']:.3f}"
        rows.append([title, row["f1"], other["f1"], other["gain"], interval, p])
    return table(["", "F1", "its F1", "gain", "95% interval", "p"], rows)


def _notes(result: Result) -> list[str]:
    from ray_wsd.corpora.inventory_check import describe_strays

    notes = [f"Left out: {count:,} × {reason}." for reason, count in result["unusable"].items()]
    if strays := result["stray_keys"]:
        notes.append(describe_strays(Counter(strays), result["inventory"]))
    if not result["inventory"]:
        notes.append("The keys are not WordNet 3.0's. For baselines too, give --inventory.")
    if result["raw"]:
        notes.append("An instance that got no span counts as wrong. Baselines have gold lemmas.")
    if result["in_tag_counts"]:
        notes.append("WordNet's sense order and tag counts come from this corpus: scores run high.")
    return notes
