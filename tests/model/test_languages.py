"""A user's own table and labels, from training to tagging."""

import json
from itertools import product

import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

import ray_wsd
from ray_wsd.cli.main import main


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def write_labels(path, examples):
    with path.open("w") as file:
        for text, word, sense in examples:
            start = text.index(word)
            span = {"start": start, "end": start + len(word), "sense_key": sense}
            print(json.dumps({"text": text, "senses": [span]}), file=file)
    return path


def train(folder, table, examples, *options, dev=None):
    (folder / "senses.csv").write_text(table, "utf-8")
    corpus = write_labels(folder / "labels.jsonl", examples)
    short = ["--preset", "tiny", "--set", "steps=40", "--no-ray", "-o", folder / "model"]
    inventory = ["--inventory", folder / "senses.csv", *options]
    run("train", "--train", corpus, "--dev", dev or corpus, *inventory, *short)
    return folder / "model"


def tagged(model, text):
    (senses,) = ray_wsd.load(model).annotate([text])["senses"].to_pylist()
    return {text[sense["start"] : sense["end"]]: sense["synset"] for sense in senses}


def test_an_english_table(tmp_path):
    table = (
        "lemma,pos,sense_id,gloss\nmouse,noun,animal,a rodent\nmouse,noun,device,it points\n"
        "trackball,noun,device\nhard disk,noun,disk\n3D,adj,solid\n"
    )
    clues = [("cat chased", "animal"), ("owl ate", "animal"), ("user clicked", "device")]
    examples = [
        (f"The {clue} the {word} {when}.", word, sense)
        for (clue, sense), word, when in product(clues, ["mouse", "mice"], ["today", "again"])
    ]
    model = train(tmp_path, table, examples)
    assert tagged(model, "The owl ate the mice.") == {"mice": "animal"}
    assert tagged(model, "Trackballs, hard disks and 3D films") == {
        "Trackballs": "device",
        "hard disks": "disk",
        "3D": "solid",
    }
    assert "it points" in run("tag", "--model", model, "The user clicked the mouse.")
    scores = json.loads(run("evaluate", tmp_path / "labels.jsonl", "--model", model, "--json"))
    assert scores["f1"] == 100


@pytest.mark.parametrize(("dev_labels", "is_raised"), [(200, True), (199, False)])
def test_the_prior_is_raised_if_dev_shows_the_network_to_mislead(dev_labels, is_raised, tmp_path):
    odd = "The owl ate the mouse."
    examples = [("The user clicked the mouse.", "mouse", "device")] * 200
    examples += [(odd, "mouse", "animal")] * 3 + [(odd, "mouse", "device")]
    dev = write_labels(tmp_path / "dev.jsonl", [(odd, "mouse", "device")] * dev_labels)
    table, last_step = "mouse,noun,device\nmouse,noun,animal\n", ["--set", "evaluations=1"]
    model = train(tmp_path, table, examples, *last_step, dev=dev)
    assert (ray_wsd.load(model).model.architecture.prior_weight > 1) == is_raised
    assert tagged(model, odd) == {"mouse": "device" if is_raised else "animal"}


def test_a_german_table(tmp_path):
    table = "Bank,n,sitz\nBank,n,geld\nAs,n,karte\nsich setzen,v,setzen\n"
    examples = [("Im Park steht eine Bank.", "Bank", "sitz"), ("Banken zahlen.", "Banken", "geld")]
    model = train(tmp_path, table, examples, "--language", "de")
    assert tagged(model, "Banken zahlen.") == {"Banken": "geld"}
    assert tagged(model, "As, Banks") == {"As": "karte"}
    words = [("Bänken", "Bank", "NOUN"), ("sich", "sich", "PRON"), ("setzte", "setzen", "VERB")]
    lines = ["\t".join([str(n), *word, *"______"]) for n, word in enumerate(words, 1)]
    (tmp_path / "a.conllu").write_text("\n".join(lines), "utf-8")
    run("annotate", tmp_path / "a.conllu", "--model", model, "-o", tmp_path / "out")
    (senses,) = pq.read_table(tmp_path / "out")["senses"].to_pylist()
    assert [sense["lemma"] for sense in senses] == ["bank", "sich_setzen"]


def test_a_japanese_table(tmp_path):
    pytest.importorskip("sudachipy")
    table = "引く,v,pull\n引く,v,catch\n予備選挙,n,primary\n持ち上げる,v,lift\n歯,n,tooth\nは,n,x\n"
    examples = [
        ("綱を引いた。", "引い", "pull"),
        ("風邪を引く。", "引く", "catch"),
        ("予備選挙がある。", "予備選挙", "primary"),
    ]
    model = train(tmp_path, table, examples, "--language", "ja")
    assert json.loads((model / "model.json").read_text())["language"] == "ja"
    assert tagged(model, "風邪を引く。") == {"引く": "catch"}
    assert tagged(model, "😀私は予備選挙で歯を持ち上げた。") == {
        "予備選挙": "primary",
        "歯": "tooth",
        "持ち上げ": "lift",
    }
