"""`ray-wsd embed neighbors` and `ray-wsd embed new-senses`."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import click

from ray_wsd.cli import embed_options as shared
from ray_wsd.cli.command import Command
from ray_wsd.cli.terminal import counted, inert, table, warn
from ray_wsd.cli.value_lists import ListsCommand

if TYPE_CHECKING:
    from ray_wsd.embeddings.vectors import SenseEmbeddings

_COUNT = click.IntRange(min=1)
_NEIGHBORS = 8


@click.command(cls=Command)
@click.argument("arguments", metavar="[DIR] WORD...", nargs=-1, required=True)
@click.option("--top", type=_COUNT, default=_NEIGHBORS, show_default=True, help="For each sense.")
@shared.json_option
def neighbors(arguments: tuple[str, ...], top: int, as_json: bool) -> None:
    """Show each sense's nearest words, and its share of the word's occurrences.

    DIR is a folder that `embed train` wrote. For one word, it defaults to the current folder.
    """
    from ray_wsd.core import storage
    from ray_wsd.embeddings.folder import INDEX_FILE, load
    from ray_wsd.embeddings.words import SENSE_ENTRY

    folder, *words = arguments
    if not words:
        if not storage.stat(INDEX_FILE):
            raise click.UsageError("Name the embeddings and the word, as in: neighbors DIR bank")
        folder, words = ".", [folder]
    embeddings = load(folder)
    entries = []
    for typed in words:
        word = embeddings.vectors.find(SENSE_ENTRY.sub(r"\1", typed))
        entries += _entries(embeddings, word, top)
        if word not in embeddings.senses:
            warn(f"{word!r} has one vector and no senses. To give it some, train with --words.")
    if as_json:
        click.echo(json.dumps(entries, indent=2))
        return
    headings = ["entry", "share", "count", "label", "neighbours"]
    rows = [
        [
            entry["entry"],
            f"{entry['share']:>5.0%}" if "share" in entry else "",
            f"{entry['count']:>5,}" if "count" in entry else "",
            entry.get("label", ""),
            ", ".join(near["word"] for near in entry["neighbors"]),
        ]
        for entry in entries
    ]
    filled = [column for column in range(len(headings)) if any(row[column] for row in rows)]
    click.echo(table([headings[n] for n in filled], [[row[n] for n in filled] for row in rows]))


def _entries(embeddings: SenseEmbeddings, word: str, top: int) -> list[dict[str, Any]]:
    """The word, and then each of its senses."""
    entries: list[dict[str, Any]] = [{"entry": word}]
    if senses := embeddings.senses.get(word):
        for index, (count, share) in enumerate(zip(senses.counts, senses.shares, strict=True)):
            entry = {"entry": f"{word}#{index + 1}", "share": float(share), "count": int(count)}
            entries.append(entry | ({"label": senses.keys[index]} if senses.keys else {}))
    for entry, found in zip(entries, embeddings.neighbors(word, top), strict=True):
        entry["neighbors"] = [near._asdict() for near in found]
    return entries


@click.command("new-senses", cls=ListsCommand)
@click.argument("folder", metavar="DIR")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option(
    "--labels",
    metavar="CORPUS...",
    multiple=True,
    required=True,
    help="The known senses: any labelled corpus, or a lexical sample.",
)
@shared.words_option("[default: every word that has both senses and labels]")
@click.option(
    "--tolerance",
    type=click.FloatRange(0, 1),
    default=0,
    help="Allow a sense this fraction of the labelled examples that its share predicts.",
)
@click.option("--top", type=_COUNT, default=50, show_default=True, help="Senses to show.")
@click.option("--examples", type=_COUNT, default=3, show_default=True, help="For each sense.")
@shared.json_option
@shared.reading_options
def new_senses(
    folder: str,
    inputs: tuple[str, ...],
    labels: tuple[str, ...],
    words: tuple[str, ...],
    tolerance: float,
    top: int,
    examples: int,
    as_json: bool,
    **given: Any,
) -> None:
    """List the induced senses that no labelled example falls into.

    DIR holds NP-MSSG or MSSG embeddings. The example sentences come from INPUT, which is usually
    the text that they were trained on.
    """
    from ray_wsd.cli.embed_progress import WordsBar
    from ray_wsd.corpora import download
    from ray_wsd.embeddings.folder import load
    from ray_wsd.embeddings.labelled import LabelledCorpora
    from ray_wsd.embeddings.new_senses import example_sentences, find_new_senses

    embeddings = load(folder)
    collection = shared.collection_of(inputs, embeddings.vectors.language, given)
    download.ensure(labels)
    found = find_new_senses(embeddings, LabelledCorpora(labels, warn), words, tolerance)
    shown = found[:top]
    with WordsBar() as bar:
        batches = collection.batches(bar) if shown else []
        sentences = example_sentences(embeddings, shown, batches, examples)
    entries = [
        _entries(embeddings, new.word, _NEIGHBORS)[new.sense + 1]
        | {"labelled": new.labelled, "labelled_in_all": new.labelled_in_all, "examples": own}
        for new, own in zip(shown, sentences, strict=True)
    ]
    if as_json:
        click.echo(json.dumps(entries, indent=2))
    elif entries:
        click.echo("\n\n".join(map(_describe, entries)))
    else:
        click.echo(
            "No new sense: labelled examples fall into every one. Among many labels a few stray "
            "into any sense, so try a higher --tolerance, such as 0.5."
        )
    if len(found) > top:
        warn(f"And {len(found) - top:,} more. A higher --top shows them.")


def _describe(entry: dict[str, Any]) -> str:
    lines = [
        f"{entry['entry']}: {entry['share']:.0%} of the occurrences, and {entry['labelled']:,} of "
        f"{counted(entry['labelled_in_all'], 'labelled example')}",
        "  near: " + ", ".join(near["word"] for near in entry["neighbors"]),
        *(f"  - {sentence}" for sentence in entry["examples"]),
    ]
    return "\n".join(map(inert, lines))
