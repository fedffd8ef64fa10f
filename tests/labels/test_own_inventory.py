"""The label loop on a user's table of senses, whose labels are bare ids."""

import json
from itertools import product
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from ray_wsd.cli.main import main
from ray_wsd.model.folder import load_model

TABLE = "lemma,pos,sense_id,gloss\nmouse,noun,animal,a rodent\nmouse,noun,device,it points\n"
CLUES = {"cat chased": "animal", "user clicked": "device"}
TINY = "--preset tiny --set steps=3 --set evaluations=1 --no-ray"
GOLD = "--train gold.jsonl --dev gold.jsonl"
DISTIL = f"distil {TINY} {GOLD} --hold-out gold.jsonl -o out"


def run(command):
    return CliRunner().invoke(main, command.split(), catch_exceptions=False)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("senses.csv").write_text(TABLE)
    Path("raw.txt").write_text("An owl ate a mouse. She plugged in a mouse.")
    with Path("gold.jsonl").open("w") as file:
        for (clue, sense), when in product(CLUES.items(), ["today", "again"]):
            text = f"The {clue} the mouse {when}."
            span = {
                "start": text.index("mouse"),
                "end": text.index("mouse") + 5,
                "sense_key": sense,
            }
            print(json.dumps({"text": text, "senses": [span]}), file=file)


def test_self_training_and_propagation():
    result = run(f"self-train raw.txt {TINY} {GOLD} --inventory senses.csv --rounds 1 -o run")
    assert result.exit_code == 0, result.output
    result = run("propagate run/round-1/labels --seeds gold.jsonl --model run/gold --no-ray -o out")
    assert "Seeds: 4. Spans propagated: 2" in result.output

    result = run(f"{DISTIL}2 --teacher run/gold --collections none --text raw.txt")
    assert "and the student those of wordnet-3.0" in result.output
    assert not Path("out2/text").exists()


def test_distillation_on_a_public_collection(tmp_path, monkeypatch):
    speeches = tmp_path / "nltk/corpora/inaugural"
    speeches.mkdir(parents=True)
    (speeches / "a.txt").write_text("Nothing in this speech has two senses.")
    (speeches / "b.txt").write_text("The cat chased the mouse today. No mouse is too small.")
    monkeypatch.setenv("NLTK_DATA", str(tmp_path / "nltk"))
    monkeypatch.setenv("RAY_WSD_DATA", str(tmp_path / "data"))
    teacher = "--teacher-preset tiny --teacher-set steps=3"
    result = run(f"{DISTIL} {teacher} --inventory senses.csv --collections inaugural --tokens 3")
    assert result.exit_code == 0, result.output
    texts = pq.read_table("out/labels")["text"].to_pylist()
    assert texts[4:] == ["a rodent", "it points", "No mouse is too small."]
    assert load_model("out/model").lexicon.inventory.name.startswith("table-")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"{DISTIL} --inventory senses.csv --language de", "are in English"),
        (f"self-train raw.txt {TINY} {GOLD} --init bundled -o out", "another inventory"),
        (
            f"self-train raw.txt {TINY} {GOLD} --inventory senses.csv -o out "
            "--schedule silver-then-gold",
            "cannot start on silver",
        ),
    ],
)
def test_a_misfit_shows_before_any_work(command, message):
    assert message in run(command).output
    assert not list(Path("out").glob("*/"))
