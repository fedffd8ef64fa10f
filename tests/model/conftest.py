from pathlib import Path

import pytest

import ray_wsd


@pytest.fixture(scope="session")
def annotator():
    return ray_wsd.load()


@pytest.fixture(scope="session")
def prose():
    """Paragraphs of the example texts and of the manual."""
    repository = Path(__file__).parents[2]
    files = sorted([*repository.glob("examples/texts/*.txt"), *repository.glob("docs/*.md")])
    return [part for file in files for part in file.read_text("utf-8").split("\n\n")]


@pytest.fixture(scope="session")
def agreement():
    """The share of spans, of either table, that the other has with the same sense."""

    def spans(table):
        return {
            (row, sense["start"], sense["end"], sense["sense_key"])
            for row, senses in enumerate(table["senses"].to_pylist())
            for sense in senses
        }

    def agreement(one, other):
        first, second = spans(one), spans(other)
        assert len(first) > 200
        return len(first & second) / max(len(first), len(second))

    return agreement
