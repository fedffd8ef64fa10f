import json
import shutil

import pytest

import ray_wsd
from ray_wsd.core.errors import ModelError
from ray_wsd.model.folder import BUNDLED_MODEL, CONFIG_FILE, model_hash, save_model


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED_MODEL, tmp_path / "model")


def test_the_bundled_model_is_small_and_holds_no_pickle():
    files = list(BUNDLED_MODEL.iterdir())
    assert sum(file.stat().st_size for file in files) <= 40_000_000
    assert {file.suffix for file in files} <= {".arrow", ".json", ".safetensors", ".md"}


def test_a_model_goes_to_s3_and_back(annotator, bucket, prose):
    save_model(annotator.model, f"{bucket}/model")
    senses = ray_wsd.load(f"{bucket}/model").annotate(prose)["senses"]
    assert senses.equals(annotator.annotate(prose)["senses"])


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(ModelError, match=f"{tmp_path} is not a model folder"):
        ray_wsd.load(tmp_path)


@pytest.mark.parametrize("name", ["weights.safetensors", "senses.arrow", CONFIG_FILE])
def test_a_cut_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    for check in (ray_wsd.load, model_hash):
        with pytest.raises(ModelError, match=f"{name} .* is missing or damaged"):
            check(folder)


def test_a_later_format_is_refused(folder):
    config = json.loads((folder / CONFIG_FILE).read_text())
    (folder / CONFIG_FILE).write_text(json.dumps(config | {"format_version": 99}))
    with pytest.raises(ModelError, match=r"format 99.*Upgrade"):
        ray_wsd.load(folder)


def test_the_hash_follows_settings_but_not_line_endings(folder):
    text = (folder / CONFIG_FILE).read_text()
    (folder / CONFIG_FILE).write_text(text, newline="\r\n")
    assert model_hash(folder) == model_hash()
    config = json.loads(text)
    config["calibration"]["temperature"] += 1
    (folder / CONFIG_FILE).write_text(json.dumps(config))
    assert model_hash(folder) != model_hash()
