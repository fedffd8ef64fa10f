"""The options that the `embed` commands share."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from ray_wsd.cli.annotate import ByteSize
from ray_wsd.cli.shared_options import Decorator, together, workers_option
from ray_wsd.embeddings.options import DEFAULT_SENSES, MSSG, NP_MSSG, TrainOptions
from ray_wsd.text.collection.options import FORMATS, ReadOptions
from ray_wsd.text.languages import ENGLISH, language_code

if TYPE_CHECKING:
    from ray_wsd.embeddings.collection import Collection


def setting(owner: type, flag: str, kind: Any, help: str, *aliases: str) -> Decorator:
    """An option whose default is that of the like-named field."""
    name = flag.removeprefix("--").replace("-", "_")
    default = getattr(owner, name)
    return click.option(
        flag, *aliases, name, type=kind, default=default, show_default=True, help=help
    )


def words_option(help: str) -> Decorator:
    def split(_context: click.Context, _option: click.Parameter, values: Sequence[str]) -> Any:
        words = (word.strip() for value in values for word in re.split("[,、]", value))
        return tuple(filter(None, words))

    return click.option("--words", metavar="WORD...", multiple=True, callback=split, help=help)


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
language_option = click.option(
    "--language", metavar="CODE", default=ENGLISH, show_default=True, help="Such as de or ja."
)
reading_options = together(
    setting(ReadOptions, "--format", click.Choice(FORMATS), "[default: by each file's extension]"),
    click.option("--lines", is_flag=True, help="In plain text, each line is a document."),
    setting(ReadOptions, "--text-key", str, "The field or column that holds the text."),
    setting(ReadOptions, "--encoding", str, "Of the text files."),
    setting(ReadOptions, "--limit", int, "Read only this many records."),
)
READING = ("format", "lines", "text_key", "encoding", "limit")

_BY_SIZE = "[default: by the size of the corpus]"
training_options = together(
    setting(
        TrainOptions,
        "--senses",
        int,
        f"For each word. [default: {DEFAULT_SENSES[MSSG]}; in NP-MSSG, at most "
        f"{DEFAULT_SENSES[NP_MSSG]}]",
    ),
    setting(
        TrainOptions,
        "--new-sense-below",
        float,
        "NP-MSSG starts a sense when the best cosine is lower.",
        "--lambda",
    ),
    setting(TrainOptions, "--dimensions", int, "Of each vector."),
    setting(TrainOptions, "--window", int, "Context words on each side."),
    setting(TrainOptions, "--negative", int, "Noise words for each context word."),
    setting(TrainOptions, "--subsample", float, "Thin out words above this frequency; 0 for none."),
    setting(TrainOptions, "--learning-rate", float, "At the start."),
    setting(TrainOptions, "--min-count", int, f"Rarer words get no vector. {_BY_SIZE}"),
    setting(TrainOptions, "--epochs", int, _BY_SIZE),
    setting(TrainOptions, "--seed", int, "With one thread, it fixes the result."),
    setting(TrainOptions, "--threads", int, "[default: the cores, or fewer on a small corpus]"),
)
tokenising_options = together(
    workers_option("For tokenising. [default: one for each CPU core]"),
    click.option("--address", help="A Ray cluster to tokenise on. [default: RAY_ADDRESS]"),
    click.option("--shard-size", type=ByteSize(), help="Text for each task, as in 200KB."),
)


def settings_of(owner: type, given: dict[str, Any]) -> dict[str, Any]:
    return {field.name: given[field.name] for field in fields(owner) if field.name in given}


def collection_of(inputs: Sequence[str], language: str, given: dict[str, Any]) -> Collection:
    from ray_wsd.embeddings.collection import Collection

    read = ReadOptions(**{name: given[name] for name in READING})
    return Collection(inputs, language_code(language), read, given.get("shard_size"))


def was_typed(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE


def refuse_unused(names: Iterable[str], why: str) -> None:
    """An option that would have no effect is a mistake."""
    for name in filter(was_typed, sorted(names)):
        raise click.UsageError(f"--{name.replace('_', '-')} has no effect {why}.")
