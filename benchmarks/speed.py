"""The speed of ray-wsd beside other taggers, on the same text and core. Linux only.

python benchmarks/speed.py                 # about 12 minutes on two quiet cores
python benchmarks/speed.py --device cuda   # needs no Ray
"""

import argparse
import json
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import speed_of_others as others
import speed_of_ray_wsd as ours
from measurement import Measurement, peak_bytes

# Fiction, news, speech, e-mail and reviews.
TEXT_NAMES = ("gutenberg", "masc_tagged", "state_union", "inaugural", "movie_reviews")
BERT = "BERT-base, forward pass alone"

Case = Callable[[list[str]], Measurement]


def cases(device: str, tokens_per_worker: int) -> dict[str, tuple[Case, bool]]:
    """By name: what to run, and whether it is held to one core."""
    to_parquet = partial(ours.files_to_parquet, device=device, tokens_per_worker=tokens_per_worker)
    if device == "cuda":
        cores = len(os.sched_getaffinity(0))
        pools = [False, True] if find_spec("ray") else [False]
        return {
            "ray-wsd, raw text to Arrow, GPU and one core": (partial(ours.to_arrow, "cuda"), True),
            **{
                f"ray-wsd, files to Parquet, GPU and {cores} {'actors' if ray else 'processes'}": (
                    partial(to_parquet, workers=cores, on_ray=ray),
                    False,
                )
                for ray in pools
            },
        }
    return {
        BERT: (others.bert_base, True),
        "ray-wsd, raw text to Arrow": (partial(ours.to_arrow, "cpu"), True),
        "ray-wsd, the same in float32 on PyTorch": (partial(ours.to_arrow, "float32"), True),
        "The floor: its arithmetic at the int8 matrix rate": (ours.floor, True),
        "NLTK: tokenise, tag, `lesk`": (others.nltk_lesk, True),
        "Vial et al.'s network, with its full softmax": (others.full_softmax_bilstm, True),
        "ray-wsd, files to Parquet, 1 Ray worker": (partial(to_parquet, workers=1), False),
        "ray-wsd, files to Parquet, 2 Ray workers": (partial(to_parquet, workers=2), False),
    }


def read_documents(files: list[Path]) -> list[str]:
    if files:
        texts = [
            json.loads(line)["text"] for file in files for line in file.read_bytes().splitlines()
        ]
    else:
        from ray_wsd.corpora.download import ensure
        from ray_wsd.corpora.unlabelled import read_texts

        ensure([*TEXT_NAMES, "ALL", "wordnet"])
        texts = [text for name in TEXT_NAMES for _, text in read_texts(name)]
    random.Random(0).shuffle(texts)
    return texts


def measure(case: Case, one_core: bool, texts: list[str]) -> Measurement:
    """Runs in a fresh process, so that no case inherits another's memory or caches."""
    if one_core:
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    result = case(texts)
    return result._replace(peak_bytes=result.peak_bytes or peak_bytes(os.getpid()))


def start_up_seconds(*arguments: str) -> float:
    """The median of five."""
    times = []
    for _ in range(5):
        started = time.perf_counter()
        command = [Path(sys.executable).with_name("ray-wsd"), *arguments]
        subprocess.run(command, check=True, capture_output=True, cwd=tempfile.gettempdir())
        times.append(time.perf_counter() - started)
    return sorted(times)[2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--text", type=Path, nargs="*", default=[], help="JSONL files to use")
    parser.add_argument("--tokens-per-worker", type=int, default=15_000_000)
    parser.add_argument("--only", nargs="*", default=[""], help="rows whose names hold these")
    options = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")
    texts = read_documents(options.text)

    print("| Work | Tokens | Tokens/s | × BERT-base | Peak MB | F1 on ALL |")
    print("|---|--:|--:|--:|--:|--:|")
    bert_rate = None
    for name, (case, one_core) in cases(options.device, options.tokens_per_worker).items():
        if not any(part in name for part in options.only):
            continue
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            tokens, seconds, f1, peak = process.submit(measure, case, one_core, texts).result()
        rate = tokens / seconds
        bert_rate = rate if name == BERT else bert_rate
        ratio, score = f"{rate / bert_rate:,.1f}" if bert_rate else "", f"{f1:.2f}" if f1 else ""
        print(f"| {name} | {tokens:,} | {rate:,.0f} | {ratio} | {peak / 1e6:,.0f} | {score} |")
        sys.stdout.flush()
    if options.device == "cpu":
        print(f"\n`ray-wsd --help`: {start_up_seconds('--help'):.2f} s")
        print(f"`ray-wsd tag`: {start_up_seconds('tag', 'We fished from the bank.'):.2f} s")


if __name__ == "__main__":
    main()
