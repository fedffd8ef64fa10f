"""Our models beside the published BiLSTM systems.

    python benchmarks/published.py paper MODEL                 # a vial2018 model, on six test sets
    python benchmarks/published.py curve MODEL CHECKPOINT...   # copies that were kept from its run
    python benchmarks/published.py options FOLDER --epochs 2   # at the bundled model's size

`options` trains one model at a time in FOLDER. Run it again to go on from where it stopped.
Tables go to standard output as Markdown, and progress to standard error.
"""

import argparse
import json
import sys
import time
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

import safetensors
import torch
from measurement import count_tokens

from ray_wsd.core.records import LabelledDocument
from ray_wsd.corpora import download
from ray_wsd.corpora.catalogue import read_corpus
from ray_wsd.model.annotator import Annotator
from ray_wsd.model.engines.onnx_engine import OnnxEngine
from ray_wsd.model.engines.torch_engine import TorchEngine
from ray_wsd.model.folder import Model, load_model
from ray_wsd.model.training.dev_sets import DevSets
from ray_wsd.model.training.monitor import TrainingMonitor
from ray_wsd.model.training.overrides import override
from ray_wsd.model.training.recipe import PRESETS
from ray_wsd.model.training.run import Workers, run_training
from ray_wsd.model.weights import SENSE_BIAS, SENSE_TABLE, compress
from ray_wsd.scoring import answers
from ray_wsd.scoring.bootstrap import paired_bootstrap
from ray_wsd.scoring.outcomes import Outcomes

TEST_SETS = {
    "senseval2": "SE2",
    "senseval3": "SE3",
    "semeval2007-task7": "SE07 task 7",
    "semeval2007": "SE07 task 17",
    "semeval2013": "SE13",
    "semeval2015": "SE15",
}
# Table 1 of Vial, Lecouteux and Schwab (2018). A star marks a system's dev set.
PUBLISHED = {
    "Vial et al. 2018": "73.53 69.24 83.33 60.22 68.92 73.69*",
    "Yuan et al. 2016, LSTM": "73.6 69.2 82.8 64.2 67.0 72.1",
    "Yuan et al. 2016, LSTM + label propagation": "73.8 71.8 83.6 63.5 69.5 72.6",
    "Raganato et al. 2017, BLSTM": "71.4 68.8 - 61.8* 65.6 69.2",
    "Raganato et al. 2017, + attention + LEX + POS": "72.0 69.1 83.1 64.8* 66.9 71.5",
    "Most frequent sense": "65.6 66.0 78.89 54.5 63.8 67.1",
}
_LAYERS, _ATTENTION = {"architecture.lstm_layers": 2}, {"architecture.attention": True}
_SUPERSENSES = {"supersense_weight": 1.0}
OPTIONS: dict[str, dict[str, Any]] = {
    "none": {},
    "layers": _LAYERS,
    "attention": _ATTENTION,
    "supersense-task": _SUPERSENSES,
    "all-three": _LAYERS | _ATTENTION | _SUPERSENSES,
}
SOFTMAX_WEIGHTS = {"sense_head.output.weight": SENSE_TABLE, "sense_head.output.bias": SENSE_BIAS}
BACKOFFS = ("first-sense", "most-frequent", "none")


class Progress(TrainingMonitor):
    def note(self, message: str) -> None:
        print(message, file=sys.stderr, flush=True)


@cache
def documents_of(corpus: str) -> list[LabelledDocument]:
    return answers.with_instances_only(read_corpus(corpus).documents)


def outcomes_of(annotator: Annotator, corpus: str) -> Outcomes:
    documents = documents_of(corpus)
    said = answers.from_choices(annotator.disambiguate(documents))
    return Outcomes.of(answers.instances_of(documents), said)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def paper(arguments: argparse.Namespace) -> None:
    download.ensure([*TEST_SETS, "ALL"])
    annotator = Annotator.load(arguments.model, device=arguments.device)
    training = annotator.model.training
    print_row("F1", *TEST_SETS.values())
    print_row("---", *["---:"] * len(TEST_SETS))
    ours = (
        f"{outcomes_of(annotator, name).score().f1:.2f}" + "*" * (name in training["recipe"]["dev"])
        for name in TEST_SETS
    )
    print_row("This model", *(cell.replace("*", " (dev)") for cell in ours))
    for system, scores in PUBLISHED.items():
        print_row(system, *(cell.replace("*", " (dev)") for cell in scores.split()))
    f1, step = outcomes_of(annotator, "ALL").score().f1, training["best"]["step"]
    print(f"\nOn ALL it scores {f1:.2f}. It has the weights of step {step:,}.")


def curve(arguments: argparse.Namespace) -> None:
    """The model lends each checkpoint its lexicon and its frozen word vectors."""
    download.ensure(["ALL"])
    model = load_model(arguments.model)
    print_row("Batch", "Dev F1", "F1 on ALL")
    print_row(*["---:"] * 3)
    for path in arguments.checkpoints:
        with safetensors.safe_open(path, "np") as file:
            latest = json.loads(file.metadata()["scores"])[-1]
            names = {f"tagger.{name}": name for name in model.weights} | SOFTMAX_WEIGHTS
            learnt = {
                name: file.get_tensor(f"network/{saved}")
                for saved, name in names.items()
                if f"network/{saved}" in file.keys()  # noqa: SIM118
            }
        then = replace(model, weights=model.weights | compress(learnt))
        test = outcomes_of(Annotator(then, TorchEngine.load(then, arguments.device)), "ALL")
        print_row(f"{latest['step']:,}", f"{latest['f1']:.2f}", f"{test.score().f1:.2f}")


def options(arguments: argparse.Namespace) -> None:
    # The back-off changes no gradient, so one model that can back off serves for every choice.
    common = {"architecture.backoff": BACKOFFS[0], "seed": arguments.seed}
    common |= {"epochs": arguments.epochs} if arguments.epochs else {}
    base = override(PRESETS[arguments.preset], common)
    download.ensure(["ALL"])
    print_row("Option", "Dev F1", "F1 on ALL", "Gain (95% interval)", "Tokens a second, one core")
    print_row("---", "---:", "---:", "---", "---:")
    baseline = None
    for name in dict.fromkeys(["none", *arguments.rows]):
        folder, workers = arguments.folder / name, Workers(arguments.device)
        run_training(override(base, OPTIONS[name]), folder, "resume", workers, Progress())
        model = load_model(folder)
        dev = DevSets(list(map(read_corpus, base.dev)), model.lexicon)
        baseline = measure(name, model, "model", dev, baseline)
        for backoff in BACKOFFS if name == "none" else ():
            measure(f"backoff {backoff}", model, backoff, dev, baseline)


def measure(
    title: str, model: Model, backoff: Any, dev: DevSets, baseline: Outcomes | None
) -> Outcomes:
    """Print a row. Returns the baseline, which is the first row."""
    model = replace(model, architecture=replace(model.architecture, backoff=backoff))
    is_fast = model.architecture.has_fast_path
    engine = OnnxEngine(model) if is_fast else TorchEngine.load(model, "cpu")
    annotator, dev_f1 = Annotator(model, engine), fmean(dev.f1(model, engine).values())
    test, shown = outcomes_of(annotator, "ALL"), ""
    if baseline:
        gain = paired_bootstrap(test, baseline)
        shown = f"{gain.f1:+.1f} ({gain.low:+.1f} to {gain.high:+.1f})"
    texts, threads = [document.text for document in documents_of("ALL")], torch.get_num_threads()
    torch.set_num_threads(1)
    annotator.annotate(texts[:1])
    started = time.process_time()
    annotator.annotate(texts)
    speed = count_tokens(texts) / (time.process_time() - started)
    torch.set_num_threads(threads)
    print_row(title, f"{dev_f1:.1f}", f"{test.score().f1:.1f}", shown, f"{round(speed, -3):,.0f}")
    return baseline or test


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    one, steps, many = map(commands.add_parser, ("paper", "curve", "options"))
    one.add_argument("model")
    steps.add_argument("model")
    steps.add_argument("checkpoints", nargs="+")
    many.add_argument("folder", type=Path)
    many.add_argument("--rows", nargs="+", choices=OPTIONS, default=list(OPTIONS))
    many.add_argument("--epochs", type=float, help="in place of the preset's")
    many.add_argument("--preset", choices=("default", "tiny"), default="default")
    many.add_argument("--seed", type=int, default=0)
    for command, run in ((one, paper), (steps, curve), (many, options)):
        command.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
        command.set_defaults(run=run)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
