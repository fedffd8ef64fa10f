"""The training jobs on a head that was started in the repository."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from ray_wsd.core import storage
from ray_wsd.model.folder import load_model
from ray_wsd.model.training.recipe import PRESETS
from ray_wsd.model.training.run import run_training

REPOSITORY = Path(__file__).parents[2]
# Relative, as a job runs in the repository or in a copy of it.
TRAIN, DEV = (f"tests/data/two_words_{part}.data.xml" for part in ("train", "dev"))
SHORT = ["--preset", "tiny", "--set", "steps=3", "--train", TRAIN, "--dev", DEV]
SHORT += ["--set", "evaluations=1"]


def train_on(head, *arguments):
    command = ["ray-wsd", "train", *SHORT, "--address", head.address, *arguments]
    return subprocess.run(
        command,
        cwd=REPOSITORY,
        env=head.environment,
        capture_output=True,
        text=True,
        timeout=600,
    )


def test_the_bare_script_trains_a_transformer_and_says_where_it_went(ray_head, tmp_path):
    transformers = pytest.importorskip("transformers")
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    pieces = {piece: n for n, piece in enumerate([*special, "a", "the", "bank", "plant"])}
    settings = transformers.BertConfig(
        vocab_size=len(pieces), hidden_size=12, num_hidden_layers=2, intermediate_size=12
    )
    transformers.BertModel(settings).save_pretrained(tmp_path)
    transformers.BertTokenizer(pieces).save_pretrained(tmp_path)

    result = ray_head.submit("--", "jobs/train.py", *SHORT, "--encoder", tmp_path)
    assert result.returncode == 0, result.stdout
    (folder,) = (ray_head.home / "ray-wsd-models").iterdir()
    assert f"The model is in {folder}\n" in result.stdout
    assert load_model(folder).architecture.encoder


def test_a_job_with_a_working_copy_refuses_to_write_into_it(ray_head):
    result = ray_head.submit(
        "--working-dir", ".", "--", "python", "jobs/train.py", *SHORT, "-o", "m"
    )
    assert result.returncode != 0
    assert "inside Ray's temporary copy" in result.stdout


def test_self_training_from_a_working_copy_to_s3(ray_head, bucket):
    storage.write_bytes(f"{bucket}/text.txt", b"The bank shut the plant.")
    # A small model to start from, since each checkpoint goes to S3.
    corpora = (str(REPOSITORY / TRAIN),)
    run_training(replace(PRESETS["tiny"], train=corpora, dev=corpora, steps=1), f"{bucket}/start")
    job = [
        "python",
        "jobs/self_train.py",
        f"{bucket}/text.txt",
        *SHORT,
        "--init",
        f"{bucket}/start",
    ]
    result = ray_head.submit("--working-dir", ".", "--", *job, "--rounds=1", "-o", f"{bucket}/out")
    assert result.returncode == 0, result.stdout
    assert "Annotating 1 shard" in result.stdout
    assert "Training on 1 Ray worker with 2 CPU cores." in result.stdout
    assert f"The model is in {bucket}/out/model\n" in result.stdout
    recipe = json.loads(storage.read_bytes(f"{bucket}/out/round-1/model-1/model.json"))
    assert recipe["training"]["recipe"]["train"] == ["two_words_train.data.xml", "labels"]


def test_a_worker_goes_to_the_gpu(ray_head, tmp_path):
    # Ray counts a GPU that PyTorch cannot see, so only a worker placed on it can fail so.
    environment = {"CUDA_VISIBLE_DEVICES": "99"}
    node = ray_head.add_node(cpus=1, gpus=1, environment=environment)
    try:
        result = train_on(ray_head, "-o", tmp_path)
    finally:
        ray_head.remove_node(node)
    assert "Training on 1 Ray worker with a GPU." in result.stderr
    assert "Error: PyTorch finds no GPU here." in result.stderr
    assert result.returncode == 1
