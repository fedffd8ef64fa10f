"""`train --init bundled` on a few corrections, with default settings and no public data."""

import json
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

import ray_wsd
from ray_wsd.cli.main import main
from ray_wsd.model.config import Calibration
from ray_wsd.model.folder import BUNDLED_MODEL, load_model
from ray_wsd.model.training.corrections import are_corrections
from ray_wsd.model.training.loop import Trainer
from ray_wsd.model.training.preparation import prepare
from ray_wsd.model.training.recipe import PRESETS

CORRECTIONS = [
    ("The patch fixed a bug in the parser.", "patch", "patch%1:10:00::"),
    ("The mouse was on the table.", "mouse", "mouse%1:06:00::"),
    ("He put money in the bank.", "bank", "bank%1:06:01::"),
    ("A crane stood by the lake.", "crane", "crane%1:05:00::"),
    ("A crane lifted the beam.", "crane", "crane%1:06:00::"),
    ("They watched her duck.", "duck", "duck%2:38:00::"),
    ("He ate a hot dog.", "dog", "dog%1:05:00::"),
]


def senses(annotator, texts):
    return [
        {text[sense["start"] : sense["end"]]: sense["sense_key"] for sense in own}
        for text, own in zip(texts, annotator.annotate(texts)["senses"].to_pylist(), strict=True)
    ]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corrections")
    rows = [
        {"id": word, "text": text, "senses": [{"word": word, "sense_key": key}]}
        for text, word, key in [*CORRECTIONS, ("It is a wug.", "wug", "dog%1:05:00::")]
    ]
    (folder / "fixes.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    nothing = dict.fromkeys(("RAY_WSD_DATA", "NLTK_DATA", "RAY_WSD_MIRROR"), str(folder / "none"))
    arguments = ["--init", "bundled", "--train", folder / "fixes.jsonl", "-o", folder / "model"]
    result = CliRunner(env=nothing).invoke(
        main, ["train", *map(str, arguments), "--no-ray"], catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    assert not (folder / "none").exists()
    return ray_wsd.load(folder / "model"), result.output


def test_they_are_learnt(run, annotator):
    def right(model):
        said = senses(model, [text for text, _, _ in CORRECTIONS])
        return [own.get(word) == key for own, (_, word, key) in zip(said, CORRECTIONS, strict=True)]

    assert not all(right(annotator))
    assert all(right(run[0]))


def test_the_run_names_what_it_could_not_learn(run):
    assert "now gets 7 of the 8 sense labels right" in run[1]
    assert 'Not learnt: "wug" in wug gets no sense, not dog%1:05:00::.' in run[1]


def test_other_words_keep_their_senses(run, annotator, prose, agreement):
    assert agreement(run[0].annotate(prose), annotator.annotate(prose)) > 0.99
    assert run[0].model.calibration == annotator.model.calibration


@pytest.mark.parametrize(("edited", "expected"), [(10, True), (1_000, False)])
def test_a_long_file_is_corrections_if_it_is_mostly_the_models_own(
    edited, expected, annotator, tmp_path
):
    text = "He put money in the bank."
    (own,) = senses(annotator, [text])
    rows = [
        {"text": text, "senses": [{"word": word, "sense_key": key} for word, key in keys.items()]}
        for keys in [own] * 2_000 + [{"bank": "bank%1:06:01::"}] * edited
    ]
    (tmp_path / "dump.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    train = (str(tmp_path / "dump.jsonl"),)
    recipe = replace(PRESETS["fine-tune"], init=str(BUNDLED_MODEL), train=train)
    assert are_corrections(recipe) == expected


def test_fine_tuning_keeps_the_calibration_if_dev_is_too_small_to_fit_another():
    few = (str(Path(__file__).parents[1] / "data/two_words_dev.data.xml"),)
    recipe = replace(PRESETS["fine-tune"], init=str(BUNDLED_MODEL), train=few, dev=few, steps=1)
    trainer = Trainer(prepare(recipe))
    list(trainer.steps())
    assert trainer.best_model().calibration == load_model(None).calibration != Calibration()


def test_a_key_that_is_edited_in_our_own_parquet_is_a_correction(annotator, tmp_path):
    text, word, key = CORRECTIONS[1]
    table, path = annotator.annotate([text]), str(tmp_path / "edited.parquet")
    pq.write_table(table, path)
    assert not are_corrections(
        replace(PRESETS["fine-tune"], init=str(BUNDLED_MODEL), train=(path,))
    )
    rows = table.to_pylist()
    assert rows[0]["senses"][0]["sense_key"] != key
    rows[0]["senses"][0]["sense_key"] = "03793489-n"  # that key's synset
    pq.write_table(pa.Table.from_pylist(rows, table.schema), path)
    arguments = ["--init", "bundled", "--train", path, "-o", str(tmp_path / "model"), "--no-ray"]
    result = CliRunner().invoke(main, ["train", *arguments], catch_exceptions=False)
    assert "taken as corrections" in result.output
    assert senses(ray_wsd.load(tmp_path / "model"), [text])[0][word] == key
