"""`ray-wsd self-train` and `ray-wsd distil`"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from ray_wsd.cli import train_options as options
from ray_wsd.cli.shared_options import together
from ray_wsd.cli.value_lists import ListsCommand
from ray_wsd.text.collection.options import FORMATS, ReadOptions

if TYPE_CHECKING:
    from ray_wsd.labels.steps import Steps

_text_options = together(
    click.option(
        "--text", metavar="INPUT...", multiple=True, help="Raw text, as `annotate` takes it."
    ),
    click.option("--format", type=click.Choice(FORMATS), help="[default: by the extension]"),
    click.option("--lines", is_flag=True, help="In plain text, each line is a document."),
    click.option("--text-key", metavar="NAME", default=ReadOptions.text_key, show_default=True),
    click.option("--encoding", metavar="NAME", default=ReadOptions.encoding, show_default=True),
)


@click.command("self-train", cls=ListsCommand)
@click.argument("inputs", metavar="[INPUT...]", nargs=-1)
@_text_options
@click.option(
    "--schedule",
    metavar="NAME",
    help="union (the default), gold-then-silver or silver-then-gold.",
)
@click.option("--rounds", metavar="N", type=int, help="The most rounds to try.")
@options.recipe_options
@options.run_options
def self_train(**given: Any) -> None:
    """Label raw text with a model, train on those labels too, and repeat while it helps.

    It starts from the --init model, or else trains one on the gold corpora. FOLDER/model is
    the model that scored best on dev, which may be the starting one.
    """
    texts = given["inputs"] + given["text"]
    if not texts:
        raise click.UsageError("Missing option '--text': the raw text to label.")
    with _steps("self-train", given) as (output, if_exists, steps):
        from ray_wsd.labels import self_training

        recipe = options.recipe_of(options.preset_name(given), given)
        chosen = {name: given[name] for name in ("schedule", "rounds") if given[name] is not None}
        job = self_training.SelfTraining(recipe, texts, _read_options(given), **chosen)
        options.show_model(self_training.self_train(job, output, if_exists, steps))


@click.command(cls=ListsCommand)
@click.option("--teacher", metavar="MODEL", help="A trained teacher. [default: train one]")
@click.option("--teacher-preset", metavar="NAME", help="[default: teacher]")
@click.option(
    "--teacher-set", metavar="FIELD=VALUE", multiple=True, help="Like --set, for the teacher."
)
@click.option(
    "--collections",
    metavar="NAME...",
    multiple=True,
    help="Public text to choose from, or `none`. [default: all]",
)
@click.option(
    "--tokens", type=click.IntRange(1), help="How much of that text to label. [default: 1000000]"
)
@click.option(
    "--hold-out",
    metavar="CORPUS...",
    multiple=True,
    help="Remove their sentences from the text. [default: the benchmarks; always the dev corpora]",
)
@_text_options
@options.recipe_options
@options.run_options
def distil(**given: Any) -> None:
    """Train a transformer, label text with it, and train the fast BiLSTM on those labels.

    --train, --dev, --inventory and --language apply to both models, and the other recipe options
    to the student, whose preset is `student` by default. The result is FOLDER/model.
    """
    if given["teacher"] and (given["teacher_preset"] or given["teacher_set"]):
        raise click.UsageError("--teacher is trained already, so it takes no preset or settings.")
    with _steps("distil", given) as (output, if_exists, steps):
        from ray_wsd.labels import distillation as method

        own = {name: given[name] for name in ("train", "dev", "inventory", "language")}
        own["settings"] = given["teacher_set"]
        collections = given["collections"] or method.Distillation.collections
        job = method.Distillation(
            options.folder_of(given["teacher"])
            if given["teacher"]
            else options.recipe_of(given["teacher_preset"] or "teacher", own),
            options.recipe_of(given["preset"] or "student", given),
            [name for name in collections if name != "none"],
            given["tokens"] or method.Distillation.tokens,
            given["text"],
            _read_options(given),
            given["hold_out"] or method.Distillation.held_out,
        )
        options.show_model(method.distil(job, output, if_exists, steps))


def _read_options(given: dict[str, Any]) -> ReadOptions:
    return ReadOptions(
        **{name: given[name] for name in ("format", "lines", "text_key", "encoding")}
    )


@contextmanager
def _steps(name: str, given: dict[str, Any]) -> Iterator[tuple[str, Any, "Steps"]]:
    compute = options.compute_of(given)
    with options.running(name, given) as (output, if_exists, report):
        from ray_wsd.cli.annotate_report import ProgressBar
        from ray_wsd.distributed.steps import RaySteps
        from ray_wsd.labels.steps import Steps

        if compute.uses_ray:
            yield output, if_exists, RaySteps(compute, report, ProgressBar)
        else:
            yield output, if_exists, Steps(compute.device, report, ProgressBar)
