import json
import shutil
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

from ray_wsd.bulk.lock import exclusive
from ray_wsd.bulk.run import annotate_collection
from ray_wsd.core import storage
from ray_wsd.core.errors import WsdError
from ray_wsd.labels.propagation.options import PropagateOptions
from ray_wsd.labels.propagation.run import propagate_folder
from ray_wsd.model.folder import load_model, read_inventory, save_model
from ray_wsd.model.training.labelled_texts import from_annotations
from ray_wsd.model.training.recipe import SilverLabels

RIVER, MONEY = "bank%1:17:01::", "bank%1:14:00::"


def spans_of(folder):
    return [span for spans in pq.read_table(folder)["senses"].to_pylist() for span in spans]


def banks_of(folder):
    return [span for span in spans_of(folder) if span["lemma"] == "bank"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def options(seeds):
    return PropagateOptions((seeds,), cap=25)


@pytest.fixture(scope="module")
def finished(annotated, options, tmp_path_factory):
    folder = tmp_path_factory.mktemp("propagated") / "out"
    return folder, propagate_folder(annotated, folder, options)


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished[0], tmp_path / "copy")


def test_only_the_sampled_labels_change(annotated, finished):
    folder, summary = finished
    before, after = pq.read_table(annotated), pq.read_table(folder)
    assert after.schema.equals(before.schema, check_metadata=True)
    assert after.drop_columns("senses") == before.drop_columns("senses")
    pairs = [
        pair
        for pair in zip(spans_of(annotated), spans_of(folder), strict=True)
        if pair[0] != pair[1]
    ]
    assert len(pairs) == summary.propagated == 25
    assert summary.changed == sum(old["sense_key"] != new["sense_key"] for old, new in pairs)
    for old, new in pairs:
        assert (new["lemma"], new["method"]) == ("bank", "propagated")
        assert all(old[name] == new[name] for name in ("start", "end", "pos", "vector"))
    manifest = json.loads((folder / "_manifest.json").read_text())
    assert manifest["counts"]["records"] == len(after) == 62
    assert manifest["propagation"]["counts"]["seeds"] == 20
    assert (folder / "_SUCCESS").exists()


def test_the_result_is_a_training_corpus(finished):
    table = pq.read_table(finished[0])
    table = table.filter(table["error"].is_null())
    assert not from_annotations("", table, read_inventory(), SilverLabels("soft"), 0).unusable


@pytest.mark.parametrize("swap", [{}, {RIVER: MONEY, MONEY: RIVER}])
def test_labels_follow_the_seeds_even_against_the_model(
    annotated, sentences, write_seeds, tmp_path, swap
):
    # Spelt as in the annotated texts, so that each occurrence has a seed for its nearest neighbour.
    wanted = {f"😀 {sentence}.": swap.get(key, key) for sentence, key in sentences.items()}
    propagate_folder(annotated, tmp_path, PropagateOptions((write_seeds(wanted),)))
    banks = banks_of(tmp_path)
    assert [span["sense_key"] for span in banks] == list(wanted.values())
    facts = {RIVER: ("09213565-n", "noun.object"), MONEY: ("08420278-n", "noun.group")}
    for span in banks:
        assert (span["synset"], span["supersense"]) == facts[span["sense_key"]]
        first, *others = span["alternatives"]
        assert first == {"sense_key": span["sense_key"], "probability": span["confidence"]}
        assert len(others) == 2
        assert first["probability"] >= others[0]["probability"] >= others[1]["probability"]
        assert sum(each["probability"] for each in span["alternatives"]) <= 1.0001


def test_a_single_seed_overwrites_nothing(annotated, write_seeds, tmp_path):
    seeds = write_seeds({"The plane went into a steep bank": "bank%1:04:00::"})
    summary = propagate_folder(annotated, tmp_path, PropagateOptions((seeds,)))
    assert (summary.propagated, summary.changed) == (len(banks_of(annotated)), 0)


def test_input_without_seeded_words_is_copied(options, tmp_path):
    (tmp_path / "a.txt").write_text("The cat ran home.")
    annotate_collection(tmp_path / "a.txt", tmp_path / "out")
    assert propagate_folder(tmp_path / "out", tmp_path / "out2", options).propagated == 0
    assert pq.read_table(tmp_path / "out2") == pq.read_table(tmp_path / "out")


def test_s3_to_s3(texts, options, bucket):
    annotate_collection(texts, f"{bucket}/out")
    assert propagate_folder(f"{bucket}/out", f"{bucket}/out2", options).propagated == 25
    with storage.open_binary(f"{bucket}/out2/part-000000.parquet") as part:
        assert sum(span["method"] == "propagated" for span in spans_of(part)) == 25
    assert storage.exists(f"{bucket}/out2/_SUCCESS")


def test_a_finished_run_is_left_alone(annotated, options, finished, copy):
    assert propagate_folder(annotated, copy, options) == finished[1]
    assert contents(copy) == contents(finished[0])


def test_an_interrupted_run_is_finished(annotated, options, finished, copy):
    for name in ("_SUCCESS", "_manifest.json", "part-000001.parquet"):
        (copy / name).unlink()
    assert propagate_folder(annotated, copy, options) == finished[1]
    assert pq.read_table(copy) == pq.read_table(finished[0])


def test_another_run_is_replaced_only_on_request(annotated, options, copy):
    (copy / "_notes.txt").write_text("mine")
    before = contents(copy)
    with pytest.raises(WsdError, match=r"differs in --cap.*--overwrite"):
        propagate_folder(annotated, copy, replace(options, cap=3))
    assert contents(copy) == before
    assert (
        propagate_folder(annotated, copy, replace(options, cap=3, overwrite=True)).propagated == 3
    )
    assert (copy / "_notes.txt").read_text() == "mine"


def test_foreign_parts_are_never_deleted(annotated, options, tmp_path):
    (tmp_path / "part-000000.parquet").write_text("mine")
    with pytest.raises(WsdError, match="will not be deleted"):
        propagate_folder(annotated, tmp_path, replace(options, overwrite=True))
    assert contents(tmp_path) == {"part-000000.parquet": b"mine"}


def test_a_folder_in_use_is_refused(annotated, options, tmp_path):
    with exclusive(str(tmp_path), print), pytest.raises(WsdError, match="Another run"):
        propagate_folder(annotated, tmp_path, options)


@pytest.mark.parametrize("output", ["copy", "copy/", "link", "copy/inner", "."])
def test_the_output_must_lie_apart_from_the_input(options, copy, tmp_path, output):
    (tmp_path / "link").symlink_to(copy)
    before = contents(copy)
    with pytest.raises(WsdError, match="new folder"):
        propagate_folder(copy, f"{tmp_path}/{output}", replace(options, overwrite=True))
    assert contents(copy) == before


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "_SUCCESS").unlink(), "has not finished"),
        (lambda folder: (folder / "part-000001.parquet").unlink(), "000001.parquet .* missing"),
        (lambda folder: (folder / "part-000001.parquet").write_text("x"), "damaged"),
        (lambda folder: (folder / "_manifest.json").write_text("[]"), "_manifest.json .* damaged"),
        (lambda folder: [path.unlink() for path in folder.glob("_*")], "not the output"),
        (shutil.rmtree, "does not exist"),
    ],
)
def test_input_that_is_not_whole_is_refused(options, copy, tmp_path, damage, message):
    damage(copy)
    with pytest.raises(WsdError, match=message):
        propagate_folder(copy, tmp_path / "out2", options)
    assert not (tmp_path / "out2").exists()


def test_seeds_of_another_inventory_are_refused(annotated, write_seeds, tmp_path):
    with pytest.raises(WsdError, match="gives no seeds"):
        propagate_folder(
            annotated, tmp_path, PropagateOptions((write_seeds({"a bank": "bank%1:99:00::"}),))
        )


def test_a_model_of_another_inventory_is_refused(annotated, options, tmp_path):
    model = load_model()
    inventory = replace(model.lexicon.inventory, name="other")
    save_model(replace(model, lexicon=replace(model.lexicon, inventory=inventory)), tmp_path / "m")
    with pytest.raises(WsdError, match="those of other"):
        propagate_folder(annotated, tmp_path / "out2", replace(options, model=str(tmp_path / "m")))
