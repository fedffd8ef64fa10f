"""What each way of learning from unlabelled text adds to a small BiLSTM. It needs no Ray.

    python benchmarks/label_loop.py FOLDER --teacher run/teacher --text run/text/chosen.jsonl

The teacher and the text are those of `ray-wsd distil -o run`. Models and labels go in FOLDER; run
it again to go on from where it stopped. The table goes to standard output as Markdown.
"""

import argparse
import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path

import ray_wsd
from ray_wsd.bulk.executor import Executor
from ray_wsd.bulk.options import AnnotateOptions
from ray_wsd.bulk.run import annotate_collection
from ray_wsd.corpora import download
from ray_wsd.corpora.catalogue import read_corpus
from ray_wsd.labels.propagation.options import PropagateOptions
from ray_wsd.labels.propagation.run import propagate_folder
from ray_wsd.labels.propagation.worker import Scheduler
from ray_wsd.labels.schedules import SCHEDULES, stages
from ray_wsd.model.config import Architecture
from ray_wsd.model.folder import save_model
from ray_wsd.model.training.loop import Trainer
from ray_wsd.model.training.preparation import prepare
from ray_wsd.model.training.recipe import Recipe, SilverLabels
from ray_wsd.model.training.request import public_data
from ray_wsd.scoring import answers
from ray_wsd.scoring.bootstrap import paired_bootstrap
from ray_wsd.scoring.outcomes import Outcomes

SMALL = Recipe(
    train=("semcor:train",),
    architecture=Architecture(lstm_units=64, mixer_units=64, query_size=64),
    epochs=2,
    batch_tokens=2_000,
    learning_rate=4e-3,
    dropout=0.1,
    evaluations=1,
)
TEST_CORPUS = "ALL"


def report(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def annotate(text: Path, model: str, output: Path, device: str) -> str:
    options = AnnotateOptions(model, alternatives=8)
    counts = annotate_collection([str(text)], output, options, executor=Executor(device)).counts
    report(f"{output.name}: {counts.tokens:,} tokens, {counts.senses:,} senses")
    return str(output)


def train(recipe: Recipe, output: Path, device: str) -> str:
    if not (output / "model.json").exists():
        report(f"Training {output.name}")
        prepared = prepare(recipe, device=device)
        # A trainer that knows of a starting model hands that back if training does not beat it.
        trainer = Trainer(replace(prepared, recipe=replace(prepared.recipe, init=None)), device)
        for _ in trainer.steps():
            pass
        save_model(trainer.best_model(), output)
    return str(output)


def print_row(title: str, model: str, baseline: Outcomes | None = None) -> Outcomes:
    annotator = ray_wsd.load(model)
    documents = answers.with_instances_only(read_corpus(TEST_CORPUS).documents)
    said = answers.from_choices(annotator.disambiguate(documents))
    test, shown = Outcomes.of(answers.instances_of(documents), said), ""
    if baseline:
        gain = paired_bootstrap(test, baseline)
        shown = f"{gain.f1:+.1f} ({gain.low:+.1f} to {gain.high:+.1f})"
    dev_f1 = annotator.model.training["best"]["f1"]
    print(f"| {title} | {dev_f1:.1f} | {test.score().f1:.1f} | {shown} |", flush=True)
    return test


def compare(recipe: Recipe, text: Path, teacher: str | None, folder: Path, device: str) -> None:
    print(f"| Training | Dev F1 | F1 on {TEST_CORPUS} | Gain over gold only (95% interval) |")
    print("|---|---:|---:|---|")
    gold = train(recipe, folder / "gold", device)
    baseline = print_row("Gold only", gold)

    def row(title: str, name: str, schedule: str, labels: str, own: Recipe = recipe) -> None:
        model = None
        for number, stage in enumerate(stages(schedule, own, labels, gold), 1):
            stage = replace(stage, init=model or stage.init)
            model = train(stage, folder / f"{name}-{number}", device)
        print_row(title, model, baseline)

    own_labels = annotate(text, gold, folder / "own-labels", device)
    for schedule in SCHEDULES:
        row(f"Self-training, `{schedule}`", schedule, schedule, own_labels)
    weighted = replace(recipe, silver=SilverLabels("weighted"))
    row("`union`, weighted by confidence", "weighted", "union", own_labels, weighted)
    spread, seeds = folder / "propagated-labels", PropagateOptions(recipe.train, gold)
    propagate_folder(own_labels, spread, seeds, scheduler=Scheduler(device))
    row("`union`, propagated labels", "propagation", "union", str(spread))
    if teacher:
        taught = annotate(text, teacher, folder / "teacher-labels", device)
        student = replace(recipe, silver=SilverLabels("soft"), senses_from=teacher)
        row("Distillation", "distillation", "union", taught, student)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--text", type=Path, required=True, help="JSONL that holds no evaluation sentence"
    )
    parser.add_argument("--records", type=int, default=15_000, help="how much of it to use")
    parser.add_argument("--teacher", help="a model folder; without one, no row for distillation")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    arguments = parser.parse_args()

    recipe, text = replace(SMALL, seed=arguments.seed), arguments.folder / "text.jsonl"
    download.ensure([*public_data(recipe), TEST_CORPUS])
    if not text.exists():
        arguments.folder.mkdir(parents=True, exist_ok=True)
        with arguments.text.open("rb") as lines:
            text.write_bytes(b"".join(islice(lines, arguments.records)))
    compare(recipe, text, arguments.teacher, arguments.folder, arguments.device)


if __name__ == "__main__":
    main()
