"""What every row of the speed table is measured with."""

import re
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ray_wsd.core.records import LabelledDocument
from ray_wsd.corpora.catalogue import read_corpus
from ray_wsd.scoring import answers
from ray_wsd.scoring.outcomes import Outcomes

# Not our own tokeniser, so that it cannot move the figure.
_TOKEN = re.compile(r"\w+|[^\w\s]")
_SECONDS = 20

Choices = list[tuple[str, float] | None]


class Measurement(NamedTuple):
    tokens: int
    seconds: float
    f1: float | None = None
    peak_bytes: int = 0  # of the largest worker, if the work is in other processes


def count_tokens(texts: Iterable[str]) -> int:
    return sum(len(_TOKEN.findall(text)) for text in texts)


def in_batches(texts: list[str], characters: int) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(text)
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def timed(work: Callable[[list[str]], object], batches: Iterable[list[str]]) -> Measurement:
    """Warm up on one sentence, then see each batch once, until they or the time run out."""
    work(["The bank opens at nine."])
    tokens, seconds = 0, 0.0
    for batch in batches:
        started = time.perf_counter()
        work(batch)
        seconds += time.perf_counter() - started
        tokens += count_tokens(batch)
        if seconds > _SECONDS:
            break
    return Measurement(tokens, seconds)


def f1_on_all(disambiguate: Callable[[list[LabelledDocument]], Choices]) -> float:
    documents = answers.with_instances_only(read_corpus("ALL").documents)
    said = answers.from_choices(disambiguate(documents))
    return Outcomes.of(answers.instances_of(documents), said).score().f1


def peak_bytes(process: int) -> int:
    found = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{process}/status").read_text())
    return 1024 * int(found[1]) if found else 0
