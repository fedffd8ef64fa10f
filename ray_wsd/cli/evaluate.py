"""`ray-wsd evaluate`"""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import click

import ray_wsd
from ray_wsd.cli.command import Command
from ray_wsd.cli.terminal import inert, table
from ray_wsd.core.errors import InputError

if TYPE_CHECKING:
    from ray_wsd.core.records import Corpus, Label
    from ray_wsd.model.annotator import Annotator
    from ray_wsd.scoring.answers import Answer


@click.command(cls=Command)
@click.argument("corpora", nargs=-1, required=True, metavar="CORPUS...")
@click.option(
    "--gold", metavar="KEY", help="Gold keys, if not in X.gold.key.txt beside X.data.xml."
)
@click.option("--model", metavar="M", help="A model folder.  [default: the bundled model]")
@click.option("--baseline", type=click.Choice(["first-sense"]), help="Score this, not a model.")
@click.option("--predictions", metavar="KEY", help="Score this key file, not a model.")
@click.option("--save-key", metavar="KEY", help="Write the answers as a key file.")
@click.option(
    "--raw", is_flag=True, help="Annotate plain text, with no gold lemma or part of speech."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def evaluate(
    corpora: tuple[str, ...],
    gold: str | None,
    model: str | None,
    baseline: str | None,
    predictions: str | None,
    save_key: str | None,
    raw: bool,
    as_json: bool,
) -> None:
    """Score a model, a baseline or a key file on labelled corpora.

    CORPUS is a name, such as ALL, semeval2007 or semcor:dev, or the path of an X.data.xml.
    """
    if sum(choice is not None for choice in (model, baseline, predictions)) > 1:
        raise click.UsageError("Give only one of --model, --baseline and --predictions.")
    if raw and (baseline or predictions):
        raise click.UsageError("--raw annotates text, so it takes a model.")
    if len(corpora) > 1 and (gold or predictions or save_key):
        raise click.UsageError("A key file belongs to one corpus, since corpora reuse ids.")

    from ray_wsd.core.storage import redact
    from ray_wsd.corpora.catalogue import read_corpus
    from ray_wsd.corpora.key_files import write_keys
    from ray_wsd.model.folder import read_inventory
    from ray_wsd.scoring.answers import first_senses, instances_of
    from ray_wsd.scoring.outcomes import Outcomes
    from ray_wsd.scoring.report import report

    if save_key:
        _refuse_to_overwrite_input(save_key, corpora[0], gold, predictions)
    loaded = [read_corpus(name, gold) for name in corpora]
    annotator = None if baseline or predictions else ray_wsd.load(model)
    inventory = annotator.inventory if annotator else read_inventory()
    results = []
    for corpus in loaded:
        instances = instances_of(corpus.documents)
        if not instances:
            raise InputError(f"{corpus.name} has no word with a sense key, so nothing to score.")
        if annotator:
            system = f"model {annotator.model.hash}"
            answers = _model_answers(annotator, corpus, raw)
        elif predictions:
            system, answers = redact(predictions), _file_answers(predictions, instances)
        else:
            system, answers = "first sense", first_senses(instances, inventory)
        if save_key:
            pairs = zip(instances, answers, strict=True)
            write_keys(save_key, {str(label.id): answer.keys for label, answer in pairs})
        result = {"corpus": corpus.name, "system": system, "inventory": inventory.name, "raw": raw}
        result |= report(instances, Outcomes.of(instances, answers, must_answer=raw), inventory)
        results.append(
            result | {"unusable": corpus.unusable, "in_tag_counts": corpus.in_tag_counts}
        )
    if as_json:
        click.echo(json.dumps(results[0] if len(results) == 1 else {"corpora": results}, indent=2))
    else:
        click.echo("\n\n".join(map(_describe, results)))


def _refuse_to_overwrite_input(
    target: str, corpus: str, gold: str | None, predictions: str | None
) -> None:
    from ray_wsd.core.storage import absolute, redact
    from ray_wsd.corpora.raganato import BENCHMARKS, benchmark_path, gold_path

    corpus = benchmark_path(corpus) if corpus in BENCHMARKS else corpus
    inputs = filter(None, [corpus, gold_path(corpus), gold, predictions])
    if absolute(target) in map(absolute, inputs):
        raise click.UsageError(f"--save-key would overwrite the input {redact(target)}.")


def _model_answers(annotator: Annotator, corpus: Corpus, raw: bool) -> list[Answer]:
    from ray_wsd.scoring.answers import from_annotations, from_choices, with_instances_only

    documents = with_instances_only(corpus.documents)
    if raw:
        return from_annotations(documents, annotator.annotate([doc.text for doc in documents]))
    return from_choices(annotator.disambiguate(documents))


def _file_answers(path: str, instances: list[Label]) -> list[Answer]:
    from ray_wsd.core.storage import redact
    from ray_wsd.corpora.key_files import read_keys
    from ray_wsd.scoring.answers import from_keys

    keys = read_keys(path)
    strays = len(keys.keys() - {label.id for label in instances})
    if strays == len(keys):
        raise InputError(
            f"{redact(path)} answers no instance of this corpus, whose ids look like "
            f"{instances[0].id!r}. Check that the two belong together."
        )
    if strays:
        click.echo(
            f"{strays:,} predictions are for ids with no gold key, and not scored.", err=True
        )
    return from_keys(instances, keys)


def _describe(result: dict[str, Any]) -> str:
    given = "from raw text" if result["raw"] else "given gold lemma and part of speech"
    heading = inert(f"{result['corpus']}: {result['system']}, {given} ({result['inventory']})")
    groups = [
        ("all", result),
        *result["by_data_set"].items(),
        *result["by_pos"].items(),
        ("gold is not first sense", result["not_first_sense"]),
    ]
    columns = {"precision": "precision", "recall": "recall", "F1": "f1"}
    if result["raw"]:
        columns = {"right": "recall"}
    columns["first sense F1"] = "first_sense_f1"
    rows = [[name, row["instances"], *map(row.get, columns.values())] for name, row in groups]
    parts = [heading, table(["", "instances", *columns], rows)]
    if cuts := result["precision_against_coverage"]:
        rows = [[cut["threshold"], cut["coverage"], cut["precision"]] for cut in cuts]
        parts.append(table(["confidence from", "coverage", "precision"], rows))
        parts.append(f"Expected calibration error: {result['expected_calibration_error']:.3f}")
    notes = [f"Not scored: {count:,} × {reason}." for reason, count in result["unusable"].items()]
    if result["raw"]:
        notes.append("An instance that got no span counts as wrong. The baseline has gold lemmas.")
    if result["in_tag_counts"]:
        notes.append("WordNet's sense order and tag counts come from this corpus: scores run high.")
    return "\n\n".join(filter(None, [*parts, "\n".join(notes)]))
