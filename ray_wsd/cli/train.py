"""`ray-wsd train`"""

from typing import Any

import click

from ray_wsd.cli import train_options as options
from ray_wsd.cli.value_lists import ListsCommand


@click.command(cls=ListsCommand)
@options.recipe_options
@options.run_options
def train(**given: Any) -> None:
    """Train a model on Ray Train, and save the step that scores best on the dev corpora.

    A CORPUS is a name such as semcor, a labelled file (JSONL, CoNLL-U, UFSAC or Raganato's XML),
    a folder of such files, or a folder that `annotate` wrote. Public data that is missing is
    downloaded. What is not given comes from the preset.
    """
    from ray_wsd.model.training.corrections import are_corrections

    preset, compute = options.preset_name(given), options.compute_of(given)
    if not given["preset"] and are_corrections(options.recipe_of(preset, given)):
        preset = "corrections"
        click.echo(
            "These labels are taken as corrections, so only the labelled words change. "
            "--preset fine-tune trains the whole network.",
            err=True,
        )
    recipe = options.recipe_of(preset, given)
    with options.running(preset, given) as (output, if_exists, report):
        from ray_wsd.distributed.train import train as run

        run(recipe, output, if_exists, compute, report)
    options.show_model(output)
