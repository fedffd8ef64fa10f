"""The peak memory of `ray-wsd train --no-ray` as its corpus grows. Linux only.

    python benchmarks/training_memory.py --millions 3 30 --format parquet

The corpus is copies of some public text, labelled by the bundled model. Each run prepares all of
it, and then fine-tunes that model for a few steps.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from measurement import in_batches

import ray_wsd
from ray_wsd.corpora import download
from ray_wsd.corpora.unlabelled import read_texts

TEXT, DEV = "masc_tagged", "semeval2007"
SAMPLE_CHARACTERS = 1_000_000


def write_corpus(sample: pa.Table, copies: int, path: Path) -> None:
    """One file, which is the hardest case."""
    if path.suffix == ".parquet":
        with pq.ParquetWriter(path, sample.schema) as writer:
            for _ in range(copies):
                writer.write_table(sample)
        return
    lines = []
    for row in sample.select(["text", "senses"]).to_pylist():
        spans = [
            {name: own[name] for name in ("start", "end", "sense_key")} for own in row["senses"]
        ]
        lines.append(json.dumps({"text": row["text"], "senses": spans}) + "\n")
    with path.open("w", encoding="utf-8") as file:
        for _ in range(copies):
            file.writelines(lines)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--millions", type=float, nargs="+", default=[3, 30], help="of tokens")
    parser.add_argument("--format", choices=("parquet", "jsonl"), default="parquet")
    parser.add_argument("--steps", type=int, default=10)
    arguments = parser.parse_args()
    download.ensure([TEXT, DEV])
    texts = next(in_batches([text for _, text in read_texts(TEXT)], SAMPLE_CHARACTERS))
    sample = ray_wsd.load().annotate(texts)
    tokens = pc.sum(pc.list_value_length(sample["tokens"])).as_py()

    print("| Tokens | Peak memory | CPU seconds |\n|---:|---:|---:|")
    for millions in arguments.millions:
        copies = round(millions * 1e6 / tokens)
        with tempfile.TemporaryDirectory(prefix="training-memory-") as folder:
            corpus = Path(folder, f"corpus.{arguments.format}")
            write_corpus(sample, copies, corpus)
            command = ["ray-wsd", "train", "--no-ray", "--device=cpu", "-o", f"{folder}/model"]
            command += ["--preset=fine-tune", "--init=bundled", f"--train={corpus}", f"--dev={DEV}"]
            command += [f"--set=steps={arguments.steps}", "--set=evaluations=1"]
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit("The run failed.")
        memory, seconds = usage.ru_maxrss * 1024 / 1e9, usage.ru_utime + usage.ru_stime
        print(f"| {copies * tokens:,} | {memory:.2f} GB | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
