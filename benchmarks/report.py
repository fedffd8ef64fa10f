"""The time and memory that `report`, `concordance` and `export` take on a large run.

    python benchmarks/report.py OUT [--tokens 50000000] [--jobs report csv ...]

The large run is made of copies of the parts in OUT, a folder that `annotate` wrote. So it has real
text and tags, but no more distinct senses than OUT has. Each command runs in a process of its own,
and its figures include starting that. Memory is read as Linux reports it.
"""

import argparse
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ray_wsd.bulk.parts import read_footer
from ray_wsd.core.schema import SUCCESS_FILE
from ray_wsd.results.export.formats import FORMATS

_JOBS = {
    "report": ["report", "run", "-o", "report.html"],
    "concordance": ["concordance", "run", "make"],
    **{name: ["export", "run", "--format", name, "-o", "-"] for name in FORMATS},
    "raganato": ["export", "run", "-o", "export.data.xml"],
}


def replicate(source: Path, folder: Path, wanted_tokens: int) -> int:
    folder.mkdir()
    parts = {part: read_footer(str(part))[1].tokens for part in sorted(source.glob("part-*"))}
    if not any(parts.values()):
        sys.exit(f"{source} holds no annotated text.")
    tokens = 0
    for number, part in enumerate(itertools.cycle(parts)):
        shutil.copy(part, folder / f"part-{number:06d}.parquet")
        tokens += parts[part]
        if tokens >= wanted_tokens:
            break
    (folder / SUCCESS_FILE).touch()
    print(f"{tokens:,} tokens in {number + 1} parts, copied from {sum(parts.values()):,} tokens\n")
    return tokens


def measure(arguments: list[str], folder: str) -> tuple[float, float, int]:
    """Seconds by the clock, seconds of CPU, and peak bytes."""
    started = time.perf_counter()
    command = [Path(sys.executable).with_name("ray-wsd"), *arguments]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"ray-wsd {arguments[0]} failed.")
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, 1024 * usage.ru_maxrss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source", metavar="OUT", type=Path)
    parser.add_argument("--tokens", type=int, default=50_000_000)
    parser.add_argument("--jobs", nargs="+", choices=_JOBS, default=["report", "concordance"])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tokens = replicate(given.source, Path(folder, "run"), given.tokens)
        print("| Job | Seconds | CPU seconds | Tokens per CPU second | Peak memory |")
        print("|---|---:|---:|---:|---:|")
        for job in given.jobs:
            seconds, cpu, peak = measure(_JOBS[job], folder)
            figures = f"{seconds:.1f} | {cpu:.1f} | {tokens / cpu:,.0f} | {peak / 1e6:,.0f} MB"
            print(f"| {job} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
