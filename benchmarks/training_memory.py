"""The peak memory of `ray-wsd train` as its corpus grows. Linux only.

    python benchmarks/training_memory.py --millions 3 30 --format ufsac
    python benchmarks/training_memory.py -- --no-ray --init bundled --set steps=3

The corpus is one file: copies of some public text, labelled by the bundled model. By default the
preset `tiny` takes a whole epoch of it, on Ray. Options for `train` after -- replace that.
"""

import argparse
import gzip
import json
import subprocess
import tempfile
import time
from contextlib import suppress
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
WHOLE_EPOCH = ["--preset=tiny", "--epochs=1", "--set=batch_tokens=8000"]


def write_parquet(sample: pa.Table, copies: int, folder: Path) -> Path:
    with pq.ParquetWriter(path := folder / "corpus.parquet", sample.schema) as writer:
        for _ in range(copies):
            writer.write_table(sample)
    return path


def write_jsonl(sample: pa.Table, copies: int, folder: Path) -> Path:
    lines = []
    for row in sample.select(["text", "senses"]).to_pylist():
        spans = [
            {name: own[name] for name in ("start", "end", "sense_key")} for own in row["senses"]
        ]
        lines.append(json.dumps({"text": row["text"], "senses": spans}) + "\n")
    with (path := folder / "corpus.jsonl").open("w", encoding="utf-8") as file:
        for _ in range(copies):
            file.writelines(lines)
    return path


def write_ufsac(sample: pa.Table, copies: int, folder: Path) -> Path:
    once = folder / "once.xml"
    export = ["ray-wsd", "export", write_parquet(sample, 1, folder), "--format=ufsac", "-o", once]
    subprocess.run(export, check=True, capture_output=True)
    xml = once.read_bytes()
    start, end = xml.index(b"<document"), xml.rindex(b"</corpus>")
    # Gzip members may be joined, so the documents are compressed only once.
    head, documents, tail = map(gzip.compress, (xml[:start], xml[start:end], xml[end:]))
    (path := folder / "corpus.xml.gz").write_bytes(head + documents * copies + tail)
    return path


WRITERS = {"parquet": write_parquet, "jsonl": write_jsonl, "ufsac": write_ufsac}


def tree_bytes(process: int) -> int:
    """Of a process and all below it. Shared pages count once."""
    total = 0
    with suppress(OSError, IndexError):  # It has just ended.
        summary = Path(f"/proc/{process}/smaps_rollup").read_text()
        total += 1024 * int(summary.split("\nPss:")[1].split()[0])
        for children in Path(f"/proc/{process}/task").glob("*/children"):
            with suppress(OSError):
                total += sum(tree_bytes(int(child)) for child in children.read_text().split())
    return total


def peak_of(command: list[str]) -> int:
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, tree_bytes(process.pid))
            time.sleep(0.5)
    if process.returncode:
        raise SystemExit("The run failed.")
    return peak


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--millions", type=float, nargs="+", default=[3, 30], help="of tokens")
    parser.add_argument("--format", choices=WRITERS, default="parquet")
    parser.add_argument("options", nargs="*", default=WHOLE_EPOCH, help="for `ray-wsd train`")
    arguments = parser.parse_args()
    download.ensure([TEXT, DEV])
    texts = next(in_batches([text for _, text in read_texts(TEXT)], SAMPLE_CHARACTERS))
    sample = ray_wsd.load().annotate(texts)
    tokens = pc.sum(pc.list_value_length(sample["tokens"])).as_py()

    print("| Tokens | Peak memory | Seconds |\n|---:|---:|---:|")
    for millions in arguments.millions:
        copies = round(millions * 1e6 / tokens)
        with tempfile.TemporaryDirectory(prefix="training-memory-") as folder:
            corpus = WRITERS[arguments.format](sample, copies, Path(folder))
            command = ["ray-wsd", "train", f"--train={corpus}", f"--dev={DEV}", "--device=cpu"]
            command += ["--set=evaluations=1", "-o", f"{folder}/model", *arguments.options]
            started = time.monotonic()
            peak, seconds = peak_of(command), time.monotonic() - started
        print(f"| {copies * tokens:,} | {peak / 1e9:.2f} GB | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
