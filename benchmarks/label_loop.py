"""What each way of learning from unlabelled text adds to a small BiLSTM. Linux only; needs no Ray.

    python benchmarks/label_loop.py --teacher MODEL --device cuda --jobs 6
    python benchmarks/label_loop.py --teacher MODEL --preset tiny --tokens 50000   # a quick try

The table goes to standard output as Markdown, and progress to standard error.
"""

import argparse
import json
import multiprocessing
import random
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import torch

import ray_wsd
from ray_wsd.bulk.executor import Executor
from ray_wsd.bulk.options import AnnotateOptions
from ray_wsd.bulk.run import annotate_collection
from ray_wsd.corpora import download
from ray_wsd.corpora.catalogue import read_corpus
from ray_wsd.corpora.leakage import EVALUATION_CORPORA, EvaluationFilter
from ray_wsd.corpora.unlabelled import read_texts
from ray_wsd.labels.propagation import run as propagation
from ray_wsd.labels.propagation.options import PropagateOptions
from ray_wsd.labels.propagation.worker import Scheduler
from ray_wsd.labels.schedules import stages
from ray_wsd.model.folder import read_lexicon, save_model
from ray_wsd.model.training import preparation, pretrained
from ray_wsd.model.training.loop import Trainer
from ray_wsd.model.training.recipe import PRESETS, Recipe, SilverLabels
from ray_wsd.model.training.request import public_data
from ray_wsd.scoring import answers
from ray_wsd.scoring.bootstrap import paired_bootstrap
from ray_wsd.scoring.outcomes import Outcomes

RECIPES = {
    "small": replace(
        PRESETS["default"],
        gloss_encoder=PRESETS["student"].gloss_encoder,
        epochs=6,
        batch_tokens=8_000,
        evaluations=6,
    ),
    "tiny": PRESETS["tiny"],
}
# Fiction, news, speech, e-mail and reviews.
TEXT_NAMES = ("gutenberg", "masc_tagged", "state_union", "inaugural", "movie_reviews")
CHARACTERS_PER_TOKEN = 4.7
TEST_CORPUS = "ALL"
GOLD_ONLY = "Gold only"
STARTED = time.monotonic()

remembered_corpus = cache(read_corpus)


@dataclass(frozen=True)
class Row:
    dev_f1: float
    test: Outcomes


def report(message: str) -> None:
    print(f"{time.monotonic() - STARTED:4.0f} s  {message}", file=sys.stderr, flush=True)


def share_inputs(recipe: Recipe) -> None:
    """Read once what every step would read again. The processes forked later inherit it."""
    lexicon = read_lexicon()  # the bundled model holds what `build_lexicon` would make
    preparation.build_lexicon = lambda _wordnet: lexicon
    preparation.read_corpus = propagation.read_corpus = remembered_corpus
    for name in (*recipe.train, *recipe.dev, TEST_CORPUS):
        remembered_corpus(name)
    if recipe.vectors:
        words, vectors = pretrained.word_vectors(recipe.vectors, recipe.vocabulary_size, lexicon)
        pretrained.word_vectors = lambda *_: (words, vectors.copy())


def write_sample(path: Path, tokens: int) -> list[str]:
    texts = [pair for name in TEXT_NAMES for pair in read_texts(name)]
    random.Random(0).shuffle(texts)
    room = tokens * CHARACTERS_PER_TOKEN
    with path.open("w", encoding="utf-8") as file:
        for name, text in EvaluationFilter.of_corpora().clean(texts):
            print(json.dumps({"id": name, "text": text}), file=file)
            if (room := room - len(text)) <= 0:
                break
    return [str(path)]


def annotate(files: list[str], model: str, output: Path, device: str) -> str:
    options = AnnotateOptions(model, alternatives=4)
    counts = annotate_collection(files, output, options, executor=Executor(device)).counts
    report(f"{output.name}: {counts.tokens:,} tokens, {counts.senses:,} senses")
    return str(output)


def propagate(source: str, options: PropagateOptions, output: Path, device: str) -> str:
    summary = propagation.propagate_folder(source, output, options, scheduler=Scheduler(device))
    report(f"{output.name}: {summary.propagated:,} spans, {summary.changed:,} changed")
    return str(output)


def train(recipe: Recipe, output: Path, device: str) -> Row:
    prepared = preparation.prepare(recipe)
    # A trainer that knows of a starting model would hand that back if training did not beat it.
    trainer = Trainer(replace(prepared, recipe=replace(prepared.recipe, init=None)), device)
    for _ in trainer.steps():
        pass
    save_model(trainer.best_model(), output)
    documents = answers.with_instances_only(remembered_corpus(TEST_CORPUS).documents)
    said = answers.from_choices(ray_wsd.load(output).disambiguate(documents))
    test = Outcomes.of(answers.instances_of(documents), said)
    best = trainer.progress.best
    report(
        f"{output.name}: dev {best.f1:.2f} at step {best.step} of {trainer.total_steps}, "
        f"{TEST_CORPUS} {test.score().f1:.2f}"
    )
    return Row(best.f1, test)


def measure(arguments: argparse.Namespace, recipe: Recipe, folder: Path) -> dict[str, Row]:
    """Each step runs in a process as soon as its inputs exist; a thread waits for it."""
    device, gold_model = arguments.device, str(folder / "gold")
    fork = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(arguments.jobs, fork) as processes, ThreadPoolExecutor(16) as threads:

        def step(function: Callable[..., Any], *inputs: Any) -> Any:
            return processes.submit(function, *inputs, device).result()

        def row(name: str, schedule: str, labels: Any, use: str = "hard") -> Row:
            base, previous = replace(recipe, silver=SilverLabels(use)), None
            for number, stage in enumerate(stages(schedule, base, labels.result(), gold_model), 1):
                output = folder / f"{name}-{number}"
                result = step(train, replace(stage, init=previous or stage.init), output)
                previous = str(output)
            return result

        def label_with(model: str, name: str) -> str:
            return step(annotate, arguments.text or sample.result(), model, folder / name)

        # The first task forks every process, so it must come before any thread.
        gold = processes.submit(train, recipe, Path(gold_model), device)
        if not arguments.text:
            sample = processes.submit(write_sample, folder / "text.jsonl", arguments.tokens)
        seeds = PropagateOptions(recipe.train, gold_model)
        own = threads.submit(lambda: gold.result() and label_with(gold_model, "own-labels"))
        spread = threads.submit(lambda: step(propagate, own.result(), seeds, folder / "propagated"))
        plans = {
            "Self-training, `union`": ("union", "union", own),
            "Self-training, `gold-then-silver`": ("gold-then-silver", "gold-then-silver", own),
            "Self-training, `silver-then-gold`": ("silver-then-gold", "silver-then-gold", own),
            "`union`, weighted by confidence": ("weighted", "union", own, "weighted"),
            "`union`, propagated labels": ("propagation", "union", spread),
        }
        if arguments.teacher:
            taught = threads.submit(label_with, arguments.teacher, "teacher-labels")
            plans["`union`, the teacher's soft labels"] = ("distillation", "union", taught, "soft")
        rows = {title: threads.submit(row, *plan) for title, plan in plans.items()}
        return {title: future.result() for title, future in {GOLD_ONLY: gold, **rows}.items()}


def print_table(rows: dict[str, Row]) -> None:
    print(f"| Training | Dev F1 | F1 on {TEST_CORPUS} | Gain over gold only (95% interval) |")
    print("|---|---:|---:|---|")
    for title, row in rows.items():
        gain = paired_bootstrap(row.test, rows[GOLD_ONLY].test)
        shown = (
            "" if title == GOLD_ONLY else f"{gain.f1:+.1f} ({gain.low:+.1f} to {gain.high:+.1f})"
        )
        print(f"| {title} | {row.dev_f1:.1f} | {row.test.score().f1:.1f} | {shown} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--teacher", help="a model folder; without one, no row for distillation")
    parser.add_argument("--text", nargs="+", help="JSONL files that hold no evaluation sentence")
    parser.add_argument(
        "--tokens", type=int, default=1_000_000, help="of public text, if no --text"
    )
    parser.add_argument("--preset", choices=RECIPES, default="small")
    parser.add_argument("--epochs", type=float, help="in place of the preset's")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--jobs", type=int, default=1, help="processes, of one core each")
    arguments = parser.parse_args()

    recipe = replace(RECIPES[arguments.preset], seed=arguments.seed)
    if arguments.epochs:
        recipe = replace(recipe, epochs=arguments.epochs, steps=None)
    download.ensure([*public_data(recipe), *EVALUATION_CORPORA, *(arguments.text or TEXT_NAMES)])
    torch.set_num_threads(1)
    share_inputs(recipe)
    report("read the corpora")
    with tempfile.TemporaryDirectory(prefix="label-loop-") as folder:
        print_table(measure(arguments, recipe, Path(folder)))


if __name__ == "__main__":
    main()
