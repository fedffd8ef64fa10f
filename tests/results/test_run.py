"""What the three commands share: finding the run, and publishing beside it."""

import json
import shutil
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ray_wsd.bulk.executor import Monitor
from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.corpora.sources import SOURCES
from ray_wsd.lexicon.table import TableRow, build_table_lexicon
from ray_wsd.model.folder import load_model, save_model
from ray_wsd.results.run import Run


@pytest.fixture
def each_command(cli, tmp_path):
    """Runs all three on a folder, and returns what each wrote to standard error."""

    def run(folder, status=0):
        commands = [
            ["report", folder, "-o", tmp_path / "r.html"],
            ["concordance", folder, "bank"],
            ["export", folder, "-o", tmp_path / "x.conllu"],
        ]
        return [cli(*command, status=status).stderr for command in commands]

    return run


@pytest.mark.parametrize(
    ("removed", "said"), [(["_SUCCESS", "_manifest.json"], "has not finished"), ([], "incomplete")]
)
def test_they_say_when_parts_are_missing(each_command, copy, tmp_path, removed, said):
    parts = len(list(copy.glob("part-*")))
    for name in [*removed, "part-000001.parquet"]:
        (copy / name).unlink()
    for message in [*each_command(copy), (tmp_path / "r.html").read_text("utf-8")]:
        assert said in message
        assert f"{parts - 1} of its {parts} parts" in message


def test_what_is_not_a_run(each_command, copy, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "a.txt").write_text("bank")
    pq.write_table(pa.table({"text": ["bank"]}), tmp_path / "other.parquet")
    for part in copy.glob("part-*"):
        part.unlink()
    causes = {
        "missing": "does not exist",
        "empty": "holds no part",
        "a.txt": "not a whole Parquet file",
        "other.parquet": "not a part of a ray-wsd run",
        "copy": "has no parts yet",
    }
    for name, cause in causes.items():
        assert all(cause in message for message in each_command(tmp_path / name, status=1))


def test_a_damaged_part_leaves_the_old_output(each_command, copy, tmp_path):
    each_command(copy)
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    last = max(copy.glob("part-*"))
    last.write_bytes(last.read_bytes()[:-20])
    assert all(f"{last.name} is damaged" in message for message in each_command(copy, status=1))
    assert {path: path.read_bytes() for path in tmp_path.glob("*.*")} == before


def test_runs_are_not_mixed(each_command, copy, write_run):
    other = write_run(("", [], [], []), inventory="omw:jpn")
    shutil.copy(other / "part-000000.parquet", copy / "part-000099.parquet")
    assert all("differ in their inventory" in message for message in each_command(copy, status=1))


def test_a_part_that_is_replaced_between_passes_is_noticed(copy):
    run = Run.at(copy)
    storage.write_bytes(copy / "part-000000.parquet", (copy / "part-000001.parquet").read_bytes())
    with pytest.raises(InputError, match="was replaced"):
        next(run.row_groups("Reading", Monitor()))


def test_one_part_and_a_run_without_senses(cli, each_command, annotated, write_run, tmp_path):
    assert not any("The run" in said for said in each_command(annotated / "part-000000.parquet"))
    folder = write_run(("Of it", [(0, 2), (3, 5)], [(0, 5)], []), (None, [], [], []))
    each_command(folder)
    assert "No word of this run has a sense" in (tmp_path / "r.html").read_text("utf-8")
    assert cli("export", folder, "--format", "csv", "-o", "-").stdout.count("\n") == 1


def test_the_run_and_its_text_are_never_replaced(cli, copy, tmp_path):
    (source,) = json.loads((copy / "_manifest.json").read_text())["inputs"]
    (tmp_path / "link").symlink_to(copy / "part-000000.parquet")
    before = {path: path.read_bytes() for path in copy.iterdir()}
    causes = {
        copy / "part-000000.parquet": "part of the run",
        copy / "_manifest.json": "part of the run",
        tmp_path / "link": "part of the run",
        source["source"]: "the text that this run annotated",
        copy / "more" / "x.parquet": "among the run's parts",
        copy: "it is a folder",
    }
    for output, cause in causes.items():
        assert cause in cli("report", copy, "-o", output, status=1).stderr
        assert cause in cli("export", copy, "--format", "csv", "-o", output, status=1).stderr
    assert {path: path.read_bytes() for path in copy.iterdir()} == before
    cli("report", copy, "-o", copy / "_report.html")


def test_s3_gives_the_same_and_shows_no_credentials(cli, annotated, bucket):
    for path in annotated.iterdir():
        storage.write_bytes(f"{bucket}/out/{path.name}", path.read_bytes())
    signed = bucket.replace("://", "://user:hush/hush@")
    for command, *options in (["report"], ["export", "--format", "conllu"]):
        result = cli(command, f"{signed}/out/", *options, "-o", f"{signed}/result")
        assert "hush" not in result.output
        local = cli(command, annotated, *options, "-o", "-").stdout_bytes
        assert storage.read_bytes(f"{bucket}/result") == local
    shown = [cli("concordance", run, "bank").output for run in (f"{signed}/out", annotated)]
    assert shown[0] == shown[1]


def test_another_inventory_takes_definitions_from_its_model(cli, annotated, write_run, tmp_path):
    bundled = load_model()
    rows = [TableRow("bank", 0, id, f"<{id}> gloss\x1b", ()) for id in ("seat", "money")]
    lexicon = build_table_lexicon(rows, "de", bundled.lexicon)
    save_model(replace(bundled, lexicon=lexicon, weights={}), tmp_path / "model")
    record = ("Bank", [(0, 4)], [(0, 4)], [(0, 4, "bank", "seat")])
    folder, model = write_run(record, inventory=lexicon.inventory.name), tmp_path / "model"
    commands = {
        "&lt;seat&gt; gloss␛": ["report", folder, "-o", "-"],
        r"<seat> gloss\x1b": ["concordance", folder, "bank"],
    }
    for gloss, command in commands.items():
        assert "Definitions are left out" in cli(*command).stderr
        result = cli(*command, "--model", model)
        assert "Definitions" not in result.output
        assert gloss in result.stdout
    result = cli("concordance", annotated, "bank", "--model", model, status=1)
    assert "has senses of wordnet-3.0" in result.stderr


def test_with_wordnet_senses_have_definitions(cli, annotated):
    if not SOURCES["wordnet"].location():
        pytest.skip("needs `ray-wsd download wordnet`")
    for command in (["report", annotated, "-o", "-"], ["concordance", annotated, "bank"]):
        result = cli(*command)
        assert "sloping land (especially" in result.stdout
        assert "download" not in result.output


def test_without_wordnet_they_have_synonyms(cli, annotated, tmp_path, monkeypatch):
    for name in ("HOME", "NLTK_DATA", "RAY_WSD_DATA"):
        monkeypatch.setenv(name, str(tmp_path))
    if SOURCES["wordnet"].location():
        pytest.skip("WordNet is installed for the whole system")
    for command in (["report", annotated, "-o", "-"], ["concordance", annotated, "bank"]):
        result = cli(*command)
        assert "bank (broader: slope, " in result.stdout
        assert "ray-wsd download wordnet" in result.stderr


def test_reading_one_part_guards_the_whole_run(cli, annotated, copy):
    first, second = sorted(copy.glob("part-*"))[:2]
    refusals = {
        second: "is part of the run",
        copy / "labels.csv": "among the run's parts",
        next(annotated.parent.glob("*.jsonl")): "is the text that this run annotated",
    }
    for output, message in refusals.items():
        assert message in cli("export", first, "--format", "csv", "-o", output, status=1).output
