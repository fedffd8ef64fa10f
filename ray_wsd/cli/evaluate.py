"""`ray-wsd evaluate`"""

import json
from typing import Any

import click

from ray_wsd.cli.evaluate_options import BASELINES, Evaluation
from ray_wsd.cli.evaluate_report import describe
from ray_wsd.cli.shared_options import BUNDLED
from ray_wsd.cli.value_lists import ListsCommand


@click.command(cls=ListsCommand)
@click.argument("corpora", nargs=-1, required=True, metavar="CORPUS...")
@click.option(
    "--gold", metavar="KEY", help="Gold keys, if not in X.gold.key.txt beside X.data.xml."
)
@click.option("--model", metavar="MODEL", help=f"A model folder. [default: {BUNDLED}]")
@click.option("--baseline", type=click.Choice(BASELINES), help="Score this, not a model.")
@click.option("--predictions", metavar="KEY", help="Score this key file, not a model.")
@click.option(
    "--train",
    multiple=True,
    metavar="CORPUS...",
    help="What the system was trained on. Adds its most frequent sense, and unseen senses.",
)
@click.option(
    "--against",
    metavar="SYSTEM",
    help=f"Test the gain over a model folder, a key file, {BUNDLED}, {' or '.join(BASELINES)}.",
)
@click.option(
    "--inventory",
    metavar="I",
    help="Where no model is scored: a model folder, a table, or omw:jpn.  [default: WordNet]",
)
@click.option("--save-key", metavar="KEY", help="Write the answers as a key file.")
@click.option("--errors", metavar="CSV", help="Write each wrong answer, in its sentence.")
@click.option(
    "--raw", is_flag=True, help="Annotate plain text, with no gold lemma or part of speech."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def evaluate(as_json: bool, **options: Any) -> None:
    """Score a model, a baseline or a key file on labelled corpora.

    CORPUS is a name, such as ALL, semeval2007, semeval2007-task7 or semcor:dev, or the path of a
    labelled file or folder: Raganato's or UFSAC's XML, JSON lines, CoNLL-U or Parquet.
    """
    evaluation = Evaluation(**options)

    from ray_wsd.cli.evaluate_run import run

    results = run(evaluation)
    if as_json:
        click.echo(json.dumps(results[0] if len(results) == 1 else {"corpora": results}, indent=2))
    else:
        click.echo("\n\n".join(map(describe, results)))
