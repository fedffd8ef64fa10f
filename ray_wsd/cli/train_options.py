"""The options that `train`, `self-train` and `distil` share, and what they turn into."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ray_wsd.cli.shared_options import (
    address_option,
    device_option,
    is_bundled,
    together,
    workers_option,
)
from ray_wsd.cli.terminal import inert
from ray_wsd.core.storage import absolute, redact
from ray_wsd.distributed.address import refuse_working_copy
from ray_wsd.distributed.train_placement import Compute

if TYPE_CHECKING:
    from ray_wsd.cli.train_report import TrainingReport
    from ray_wsd.model.training.recipe import Recipe
    from ray_wsd.model.training.run_folder import IfExists

_MODELS_FOLDER = "~/ray-wsd-models"
_INTERRUPTED = 130
# The options that set one field of the recipe each.
_FIELDS = {
    "dev": "dev",
    "inventory": "inventory",
    "language": "language",
    "init": "init",
    "encoder": "architecture.encoder",
    "vectors": "vectors",
    "layers": "architecture.lstm_layers",
    "attention": "architecture.attention",
    "backoff": "architecture.backoff",
    "supersense_task": "supersense_weight",
    "labels": "silver.use",
    "threshold": "silver.threshold",
    "cap_per_sense": "silver.cap_per_sense",
    "epochs": "epochs",
    "seed": "seed",
}


recipe_options = together(
    click.option(
        "--train",
        metavar="CORPUS...",
        multiple=True,
        help="What to learn from. CORPUS:0.3 or CORPUS:2 gives a corpus a weight.",
    ),
    click.option("--dev", metavar="CORPUS...", multiple=True, help="What chooses the best step."),
    click.option(
        "--preset",
        metavar="NAME",
        help="The recipe that the other options change: default, tiny, fine-tune, corrections, "
        "vial2018, transformer, teacher or student. [default: fine-tune with --init, or "
        "corrections for a few labels; transformer with --encoder]",
    ),
    click.option("--init", metavar="MODEL", help="A model folder to start from, or `bundled`."),
    click.option(
        "--inventory",
        metavar="TABLE|omw:LANG",
        help="The senses: a CSV or TSV table, or a wordnet such as omw:jpn. [default: WordNet]",
    ),
    click.option("--language", metavar="CODE", help="The table's language. [default: en]"),
    click.option("--encoder", metavar="NAME", help="A Hugging Face encoder, for the BiLSTM."),
    click.option("--freeze", is_flag=True, help="Leave the encoder or word vectors as they are."),
    click.option("--vectors", metavar="FILE", help="Word vectors: a file, `spacy` or `glove`."),
    click.option("--layers", metavar="N", help="Stack N BiLSTM layers."),
    click.option("--attention", is_flag=True, help="Attend over the BiLSTM's states."),
    click.option(
        "--supersense-task", flag_value="1", help="Learn each word's supersense on the side."
    ),
    click.option(
        "--backoff",
        metavar="model|first-sense|most-frequent|none",
        help="The answer for a word none of whose senses is seen in training.",
    ),
    click.option("--labels", metavar="hard|weighted|soft", help="How to use Parquet's labels."),
    click.option("--threshold", metavar="P", help="Skip hard labels up to this confidence."),
    click.option("--cap-per-sense", metavar="N", help="Use at most N Parquet labels of a sense."),
    click.option("--epochs", metavar="N", help="Passes over the corpora."),
    click.option("--seed", metavar="N"),
    click.option(
        "--set",
        "settings",
        metavar="FIELD=VALUE",
        multiple=True,
        help="Any other field of the recipe, as in architecture.lstm_units=256. May be repeated.",
    ),
)

run_options = together(
    click.option(
        "-o", "--output", metavar="FOLDER", help=f"[default: a new folder in {_MODELS_FOLDER}]"
    ),
    click.option("--resume", is_flag=True, help="Go on with the run that the folder holds."),
    click.option("--overwrite", is_flag=True, help="Replace the model or run that it holds."),
    workers_option("[default for training: one for each GPU, or one with several CPU cores]"),
    device_option,
    address_option,
    click.option("--no-ray", is_flag=True, help="Do all the work in this process."),
)


def preset_name(given: dict[str, Any]) -> str:
    implied = "fine-tune" if given["init"] else "transformer" if given["encoder"] else "default"
    return given["preset"] or implied


def recipe_of(preset: str, given: dict[str, Any]) -> "Recipe":
    from ray_wsd.model.training.overrides import override, parse_setting, split_weights
    from ray_wsd.model.training.recipe import PRESETS

    if preset not in PRESETS:
        raise click.UsageError(f"{preset!r} is not one of the presets {', '.join(PRESETS)}.")
    changes: dict[str, Any] = {"pretrained_learning_rate": 0.0} if given.get("freeze") else {}
    for option, field in _FIELDS.items():
        value = given.get(option)
        if isinstance(value, str):
            changes.update([parse_setting(f"{field}={value}")])
        elif value:
            changes[field] = value
    if given.get("train"):
        changes |= split_weights(given["train"])
    changes.update(map(parse_setting, given["settings"]))
    if changes.get("init"):
        changes["init"] = folder_of(changes["init"])
    return override(PRESETS[preset], changes)


def folder_of(model: str) -> str:
    from ray_wsd.model.folder import BUNDLED_MODEL

    return str(BUNDLED_MODEL) if is_bundled(model) else model


def compute_of(given: dict[str, Any]) -> Compute:
    return Compute(given["workers"], given["device"], given["address"], not given["no_ray"])


def _output_of(name: str, given: dict[str, Any]) -> tuple[str, "IfExists"]:
    """The folder, by default a new one that starts with `name`, and what may be done to it."""
    output, resume, overwrite = given["output"], given["resume"], given["overwrite"]
    if resume and overwrite:
        raise click.UsageError("Give --resume or --overwrite, not both.")
    if output is None:
        if resume:
            raise click.UsageError("--resume needs -o, the folder of the run to go on with.")
        unique = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
        output = str(Path(_MODELS_FOLDER, unique).expanduser())
        click.echo(f"Writing to {inert(output)}", err=True)
    return output, "resume" if resume else "overwrite" if overwrite else "refuse"


@contextmanager
def running(name: str, given: dict[str, Any]) -> Iterator[tuple[str, "IfExists", "TrainingReport"]]:
    """Enter this before PyTorch is imported. Ctrl-C in it says how to go on, and is no success."""
    # PyTorch's threads spin as they wait, which is several times slower if a core is taken.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    from ray_wsd.cli.train_report import TrainingReport

    output, if_exists = _output_of(name, given)
    refuse_working_copy(output)
    try:
        with TrainingReport() as report:
            yield output, if_exists, report
    except KeyboardInterrupt:
        place = inert(redact(output))
        click.echo(f"Interrupted. To go on, run it again with --resume -o {place}", err=True)
        raise click.exceptions.Exit(_INTERRUPTED) from None


def show_model(folder: str) -> None:
    click.echo(f"The model is in {inert(redact(absolute(folder)))}")
