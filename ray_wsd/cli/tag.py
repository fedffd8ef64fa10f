"""`ray-wsd tag`"""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

import ray_wsd
from ray_wsd.cli.command import Command
from ray_wsd.cli.terminal import table
from ray_wsd.core.errors import InputError

if TYPE_CHECKING:
    from ray_wsd.lexicon.inventory import Inventory


@click.command(cls=Command)
@click.argument("words", nargs=-1, metavar="[TEXT]")
@click.option("--model", metavar="M", help="A model folder.  [default: the bundled model]")
def tag(words: tuple[str, ...], model: str | None) -> None:
    """Show the sense of each content word of TEXT, or of standard input."""
    text = " ".join(words) if words else _read_standard_input()
    annotator = ray_wsd.load(model)
    (record,) = annotator.annotate([text]).select(["error", "senses"]).to_pylist()
    if record["error"]:
        raise InputError(f"Cannot tag this: {record['error']}.")
    if not (senses := record["senses"]):
        click.echo("No word of this text has a sense.", err=True)
        return
    heading, meanings = _meanings(senses, annotator.inventory)
    rows = [
        [
            " ".join(text[sense["start"] : sense["end"]].split()),
            *(sense[field] for field in ("lemma", "pos", "sense_key", "confidence")),
            meanings.get(sense["synset"], ""),
        ]
        for sense in senses
    ]
    click.echo(table(["word", "lemma", "pos", "sense key", "confidence", heading], rows))
    if heading == "synonyms" and annotator.inventory.has_wordnet_synsets:
        click.echo("\nFor definitions, run `ray-wsd download wordnet`.", err=True)


def _read_standard_input() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            f"Standard input is not UTF-8 (see byte {error.start:,}). Convert it, as with iconv."
        ) from error


def _meanings(senses: list[dict[str, Any]], inventory: Inventory) -> tuple[str, dict[str, str]]:
    """The last column's heading, and its text for each synset."""
    from ray_wsd.corpora.locations import wordnet_folder
    from ray_wsd.corpora.wordnet_files import look_up_definitions

    key_of = {sense["synset"]: sense["sense_key"] for sense in senses}
    definitions = inventory.glosses(key_of)
    if inventory.has_wordnet_synsets:
        with suppress(InputError):
            definitions = look_up_definitions(wordnet_folder(), key_of) | definitions
    if definitions:
        return "definition", definitions
    synonyms = {synset: ", ".join(inventory.synonyms(key)) for synset, key in key_of.items()}
    return "synonyms", {synset: words.replace("_", " ") for synset, words in synonyms.items()}
