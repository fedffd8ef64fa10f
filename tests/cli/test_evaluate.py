import csv
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from ray_wsd.cli.main import main
from ray_wsd.corpora.locations import data_folder
from ray_wsd.model.folder import BUNDLED_MODEL

XML = """<corpus><text id="d0"><sentence>
<wf>The</wf><instance id="one.d0.s0.t0" lemma="giraffe" pos="NOUN">giraffes</instance>
<instance id="one.d0.s0.t1" lemma="eat" pos="VERB">ate</instance><wf>at</wf><wf>the</wf>
<instance id="two.d0.s0.t0" lemma="bank" pos="NOUN">bank</instance><wf>of</wf><wf>a</wf>
<instance id="two.d0.s0.t1" lemma="zzyzq" pos="NOUN">zzyzq</instance><wf>.</wf>
</sentence></text></corpus>"""
GOLD = """one.d0.s0.t0 giraffe%1:05:00::
one.d0.s0.t1 eat%2:34:00::
two.d0.s0.t0 bank%1:14:00::
two.d0.s0.t1 zzyzq%1:05:00::
"""


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("x.data.xml").write_text(XML)
    Path("x.gold.key.txt").write_text(GOLD)


def run(*arguments):
    return CliRunner().invoke(main, ["evaluate", *arguments], catch_exceptions=False)


def scores(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_the_baseline_is_broken_down():
    result = scores("x.data.xml", "--baseline", "first-sense")
    assert [result[name] for name in ("precision", "recall", "f1")] == pytest.approx(
        [200 / 3, 50, 400 / 7]
    )
    assert {name: row["f1"] for name, row in result["by_data_set"].items()} == {
        "one": 100,
        "two": 0,
    }
    assert {name: row["f1"] for name, row in result["by_pos"].items()} == {"NOUN": 40, "VERB": 100}
    assert result["not_first_sense"]["instances"] == 2
    assert (result["polysemous"]["instances"], result["polysemous"]["recall"]) == (2, 50)
    assert result["stray_keys"] == {"zzyzq%1:05:00::": 1}
    assert result["f1_interval"][0] < result["f1"] < result["f1_interval"][1]


def test_the_table_has_the_baseline_beside_the_system():
    lines = [
        line.split()
        for line in run("x.data.xml", "--predictions", "x.gold.key.txt").stdout.split("\n")
    ]
    assert ["all", "4", "100.00", "100.00", "100.00", "57.14"] in lines
    assert ["NOUN", "3", "100.00", "100.00", "100.00", "40.00"] in lines


def test_a_saved_key_scores_as_the_model_did():
    direct = scores("x.data.xml", "--save-key", "saved.key")
    assert Path("saved.key").read_text().startswith("one.d0.s0.t0 giraffe%1:05:00::\n")
    assert scores("x.data.xml", "--predictions", "saved.key")["f1"] == direct["f1"]
    assert direct["answered"] == 3


def test_from_raw_text_an_untagged_instance_is_wrong():
    result = scores("x.data.xml", "--raw")
    assert 25 <= result["precision"] == result["recall"] == result["f1"] <= 75
    assert result["precision_against_coverage"][0]["coverage"] == 75
    assert "Expected calibration error" in run("x.data.xml", "--raw").stdout


def test_a_placeholder_is_a_wrong_answer():
    Path("u.key").write_text(GOLD.replace("bank%1:14:00::", "U"))
    assert scores("x.data.xml", "--predictions", "u.key")["precision"] == 75
    assert "Counted as wrong: 1 answer" in run("x.data.xml", "--predictions", "u.key").stderr
    Path("u.key").write_text("two.d0.s0.t0 bank%1:14:00:: 0.9\none.d0.s0.t1 eat%2:34:00::")
    assert "'0.9', which is not" in run("x.data.xml", "--predictions", "u.key").stderr


def test_a_label_that_cannot_be_scored_is_counted_as_left_out():
    spans = [{"word": "bank", "sense_key": "bank%1:14:00::"}, {"word": "shut", "sense_key": "x"}]
    Path("x.jsonl").write_text(json.dumps({"text": "The bank shut.", "senses": spans}))
    result = scores("x.jsonl", "--baseline", "first-sense")
    assert (result["instances"], sum(result["unusable"].values())) == (1, 1)


def test_a_lexical_sample_is_named_as_such():
    Path("s.xml").write_text('<corpus><lexelt item="bank.n"><instance/></lexelt></corpus>')
    assert "Only the `embed` commands" in run("s.xml").stderr


def test_several_corpora_are_scored_apart():
    assert len(scores("x.data.xml", "x.data.xml", "--baseline", "first-sense")["corpora"]) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--baseline first-sense --model m", "only one of"),
        ("--raw --predictions other.key", "takes a model"),
        ("x.data.xml --save-key k", "belongs to one corpus"),
        ("--save-key ./x.gold.key.txt", "would overwrite"),
        ("--predictions other.key", "answers no instance"),
        ("--predictions absent.key", "absent.key"),
        ("--model absent", "not a model folder"),
        ("--baseline most-frequent", "--train semcor"),
        ("--inventory omw:jpn", "its own inventory"),
        ("--against absent", "neither a model folder nor a key file"),
        ("--errors x.data.xml", "would overwrite"),
        ("--errors same --save-key same", "would overwrite"),
        ("--predictions weighted.key", "not a sense key"),
    ],
)
def test_mistakes_get_one_message(arguments, message):
    Path("other.key").write_text("d9 go%2:38:00::")
    Path("weighted.key").write_text("two.d0.s0.t0 bank%1:14:00::/0.9")
    result = run("x.data.xml", *arguments.split())
    assert result.exit_code != 0
    assert message in result.stderr
    assert Path("x.gold.key.txt").read_text() == GOLD


@pytest.mark.parametrize(
    ("key", "f1"), [(None, 65.19), ("MFS_semcor.key", 64.83), ("glossbert.ALL.key", 76.92)]
)
def test_published_scores_on_all(key, f1):
    path = data_folder() / "raganato" / (f"predictions/{key}" if key else "ALL")
    if not path.exists():
        pytest.skip(f"needs {path}")
    system = ["--predictions", str(path)] if key else ["--baseline", "first-sense"]
    assert scores("ALL", *system)["f1"] == pytest.approx(f1, abs=0.005)


def test_task_7_has_its_published_baseline():
    if not (path := data_folder() / "semeval2007-task7/fs_baseline.key").exists():
        pytest.skip(f"needs {path}")
    result = scores("semeval2007-task7", "--predictions", str(path))
    assert result["f1"] == pytest.approx(78.89, abs=0.005)
    assert (result["instances"], sum(result["stray_keys"].values())) == (2269, 10)


def write_labels(name, *rows):
    lines = (
        {"text": text, "senses": [{"word": word, "sense_key": key}]} for text, word, key in rows
    )
    Path(name).write_text("\n".join(map(json.dumps, lines)))


def test_a_training_corpus_gives_a_baseline_to_test_against():
    write_labels("train.jsonl", ("My bank", "bank", "bank%1:14:00::"))
    arguments = "x.data.xml --baseline most-frequent --against first-sense --train train.jsonl"
    result = scores(*arguments.split())
    assert (result["recall"], result["most_frequent_f1"]) == (75, result["f1"])
    assert (result["unseen_sense"]["instances"], result["unseen_word"]["instances"]) == (3, 3)
    against = result["polysemous"]["against"]
    assert (against["f1"], against["gain"], against["p_value"]) == (50, 50, 1)
    output = run(*arguments.split()).stdout
    assert "Against first sense" in output
    assert "1 label has no key that wordnet-3.0 knows: zzyzq%1:05:00:: (1)." in output


def test_errors_are_written_in_their_sentences_and_stay_text():
    text = "It rained. =cmd|x met Zoë at the bank\x1b - twice. Then it stopped."
    write_labels("y.jsonl", ("A dog", "dog", "dog%1:05:00::"), (text, "bank", "bank%1:14:00::"))
    scores("y.jsonl", "--baseline", "first-sense", "--errors", "errors.csv")
    (row,) = csv.DictReader(Path("errors.csv").read_text("utf-8-sig").splitlines())
    assert (row["word"], row["right"]) == ("bank", "␛ - twice.")
    assert row["left"].lstrip("'").endswith("=cmd|x met Zoë at the ")
    assert (row["gold"], row["answer"]) == ("bank%1:14:00::", "bank%1:17:01::")
    assert "slope" in row["answer_definition"]

    write_labels("y.jsonl", ("=1+1 bank", "bank", "bank%1:14:00::"))
    scores("y.jsonl", "--baseline", "first-sense", "--errors", "errors.csv")
    assert '"\'=1+1 "' in Path("errors.csv").read_text()


def test_a_corpus_is_scored_with_its_own_inventory_and_refused_with_another():
    Path("senses.csv").write_text("lemma,pos,sense_id\nbank,NOUN,seat\nbank,NOUN,money\n")
    write_labels("y.jsonl", ("Die Bank", "Bank", "money"), ("Eine Bank", "Bank", "seat"))
    baseline = ["--baseline", "first-sense", "--inventory", "senses.csv"]
    assert scores("y.jsonl", *baseline)["f1"] == 50
    assert "x was made for another inventory (WordNet's)" in run("x.data.xml", *baseline).stderr
    assert "y.jsonl was made for another inventory" in run("y.jsonl").stderr


def test_key_files_need_no_inventory():
    Path("x.gold.key.txt").write_text("one.d0.s0.t0 a\none.d0.s0.t1 b")
    Path("mine.key").write_text("one.d0.s0.t0 a\none.d0.s0.t1 c")
    result = scores("x.data.xml", "--predictions", "mine.key")
    assert (result["f1"], result["inventory"], "first_sense_f1" in result) == (50, None, False)
    assert "give --inventory" in run("x.data.xml", "--predictions", "mine.key").stdout


def test_a_model_gains_nothing_over_itself_and_lends_its_inventory():
    against = scores("x.data.xml", "--raw", "--against", "bundled")["against"]
    assert (against["gain"], against["gain_interval"], against["p_value"]) == (0, [0, 0], 1)
    arguments = ["--predictions", "x.gold.key.txt", "--inventory", str(BUNDLED_MODEL)]
    assert scores("x.data.xml", *arguments)["inventory"] == "wordnet-3.0"
