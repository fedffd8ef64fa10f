import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from ray_wsd.bulk.lock import exclusive
from ray_wsd.cli import train_options
from ray_wsd.cli.main import main
from ray_wsd.cli.train import train
from ray_wsd.core.errors import WsdError
from ray_wsd.model.folder import BUNDLED_MODEL, load_model
from ray_wsd.model.training.recipe import PRESETS
from ray_wsd.model.training.request import public_data

DATA = Path(__file__).parents[1] / "data"
TRAIN, DEV = (str(DATA / f"two_words_{part}.data.xml") for part in ("train", "dev"))
SHORT = ["--preset", "tiny", "--set", "steps=3", "--train", TRAIN, "--dev", DEV, "--no-ray"]


def run(*arguments):
    return CliRunner().invoke(main, ["train", *map(str, arguments)], catch_exceptions=False)


def recipe_of(line):
    given = train.make_context("train", line.split()).params
    return train_options.recipe_of(train_options.preset_name(given), given)


@pytest.mark.parametrize(
    "line",
    [
        "--train a b --dev c d -o m",
        "--train a --dev c --train b --dev d",
        "-o m --train=a b --seed 0 --dev c d",
    ],
)
def test_several_corpora_may_follow_one_flag(line):
    recipe = recipe_of(line)
    assert (recipe.train, recipe.dev) == (("a", "b"), ("c", "d"))


def test_what_is_not_given_comes_from_the_preset():
    assert recipe_of("") == PRESETS["default"]
    assert recipe_of("--train a").dev == PRESETS["default"].dev
    tuned = recipe_of("--init bundled")
    assert tuned.init == str(BUNDLED_MODEL)
    assert tuned.learning_rate == PRESETS["fine-tune"].learning_rate
    frozen = recipe_of("--encoder some/model --freeze")
    assert (frozen.architecture.encoder, frozen.pretrained_learning_rate) == ("some/model", 0)
    assert frozen.learning_rate == PRESETS["teacher"].learning_rate
    assert recipe_of("--encoder some/model --preset tiny").steps == PRESETS["tiny"].steps


def test_values_take_their_fields_types():
    recipe = recipe_of(
        "--preset tiny --epochs 0.5 --threshold 0 --cap-per-sense 9 --vectors glove "
        "--set architecture.lstm_units=256 --set learning-rate=1e-3"
    )
    assert (recipe.epochs, recipe.steps, recipe.vectors) == (0.5, None, "glove")
    assert (recipe.silver.threshold, recipe.silver.cap_per_sense) == (0, 9)
    assert (recipe.architecture.lstm_units, recipe.learning_rate) == (256, 0.001)
    assert recipe_of("--set gloss_encoder=none").gloss_encoder is None


def test_a_corpus_may_have_a_weight(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("odd:7").touch()
    recipe = recipe_of("--train semcor:train:0.3 masc a:2 a:3 odd:7")
    weights = {name: recipe.weight_of(name) for name in recipe.train}
    assert weights == {"semcor:train": 0.3, "masc": 1, "a": 5, "odd:7": 1}


def test_the_published_options_have_flags():
    recipe = recipe_of("--preset vial2018 --layers 2 --attention --supersense-task --backoff none")
    own = recipe.architecture
    assert (own.lstm_layers, own.attention, own.backoff) == (2, True, "none")
    assert (recipe.supersense_weight, recipe_of("").supersense_weight) == (1, 0)
    assert recipe_of("--preset vial2018 --set batch_tokens=900").batch_sentences is None


def test_another_inventory_gets_no_english_vectors_or_wordnet_glosses():
    german = recipe_of("--inventory senses.csv --language de --train a --dev b")
    assert public_data(german) == []
    assert german.pretrained_learning_rate > 0
    assert public_data(recipe_of("--inventory senses.csv --train a --dev b")) == ["spacy"]
    with pytest.raises(WsdError, match="give --train and --dev too"):
        recipe_of("--inventory omw:jpn --train a")


def test_only_what_a_recipe_reads_is_downloaded():
    assert public_data(recipe_of("--train a --dev b")) == ["wordnet", "spacy"]
    assert public_data(recipe_of("--train a --dev semcor:dev --init m")) == ["semcor:dev"]
    assert public_data(recipe_of("--train a --dev b --preset tiny")) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--preset huge", "not one of the presets"),
        ("--set lstm_units=4", "architecture.lstm_units"),
        ("--set batch_tokens=1.5", "give a whole number"),
        ("--set learning_rate=nan", "give a number"),
        ("--seed -1", "0 or more"),
        ("--epochs 2", "steps takes its place"),
        ("--labels firm", "Unknown use of labels"),
        ("--threshold 80", "from 0 to below 1"),
        ("--labels soft --threshold 0.5", "soft labels have no threshold"),
        ("--init bundled --encoder some/model", "brings its own"),
        ("--init nowhere", "not a model folder"),
        ("--train semcorr", "semcorr is not a corpus"),
        ("--train --dev x", "'--train' requires an argument"),
        ("--train semcor:0", "weight of semcor is 0"),
        ("--backoff random", "choose from model, first-sense"),
        ("--set architecture.head=softmax", "Give --backoff"),
        ("--set architecture.attention=2", "give true or false"),
        ("--encoder some/model --layers 2", "has no LSTM"),
        ("--language de", "no inventory is given"),
        ("--init bundled --inventory omw:jpn", "brings its own"),
        ("--preset corrections", "Give --init bundled"),
        ("--workers 2", "--no-ray works in one process"),
        ("--resume --overwrite", "not both"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing(arguments, message, tmp_path):
    result = run(*SHORT, "-o", tmp_path / "model", *arguments.split())
    assert result.exit_code != 0
    assert message in result.output
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("output", ["", "file", "file/model", ".", "working_dir_files/x/model"])
def test_a_bad_output_fails_before_the_work(output, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("file").write_text("mine")
    result = run(*SHORT, "-o", output)
    assert result.exit_code == 1
    assert "Preparing" not in result.output
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_two_runs_do_not_share_a_folder(tmp_path):
    with exclusive(str(tmp_path), print):
        assert "Another run is writing" in run(*SHORT, "-o", tmp_path, "--overwrite").output


def test_each_run_without_an_output_gets_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    folders = {run(*SHORT).stdout.removeprefix("The model is in ").strip() for _ in range(2)}
    assert folders == set(map(str, (tmp_path / "ray-wsd-models").iterdir()))
    assert [load_model(folder).training["recipe"]["steps"] for folder in folders] == [3, 3]
    assert "--resume needs -o" in run(*SHORT, "--resume").output


def test_no_ray_imports_no_ray_and_logs_plain_lines(tmp_path):
    script = (
        "import sys; from ray_wsd.cli.main import main; "
        "main(standalone_mode=False); assert 'ray' not in sys.modules"
    )
    command = [sys.executable, "-c", script, "train", *SHORT, "-o", "model"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert result.stdout.decode() == f"The model is in {tmp_path / 'model'}\n"
    assert b"Step 1 of 3: loss" in result.stderr
    assert b"Step 3: dev F1" in result.stderr
    assert b"\r" not in result.stderr


def test_a_run_says_when_dev_is_too_small_to_calibrate(tmp_path):
    assert "confidence is not calibrated" in run(*SHORT, "-o", tmp_path / "model").stderr
