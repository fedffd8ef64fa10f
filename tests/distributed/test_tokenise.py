"""Tokenising for sense embeddings on real Ray."""

import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from ray_wsd.cli.embed import embed
from ray_wsd.core import storage


def test_a_cluster_gives_the_vectors_of_a_run_in_process(start_head, bucket, write_texts, tmp_path):
    inputs = write_texts(), write_texts(name="packed.jsonl.gz")
    arguments = ["train", *map(str, inputs), "--shard-size=1KB", "--epochs=3", "--dimensions=8"]
    assert CliRunner().invoke(embed, [*arguments, "-o", str(tmp_path / "here")]).exit_code == 0

    script = Path(__file__).parents[2] / "jobs/embed.py"
    with start_head("--num-cpus=2", "--include-dashboard=false") as head:
        command = [sys.executable, script, *arguments, "-o", bucket, "--address", head.address]
        result = subprocess.run(command, env=head.environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "on 2 workers" in result.stderr
    names = [storage.name_of(file) for file in storage.list_files(bucket)]
    assert names == ["centres.safetensors", "embeddings.json", "vectors.txt"]
    for name in names:
        assert storage.read_bytes(f"{bucket}/{name}") == (tmp_path / "here" / name).read_bytes()
