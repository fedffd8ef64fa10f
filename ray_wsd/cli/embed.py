"""`ray-wsd embed`."""

import click

from ray_wsd.cli.embed_evaluate import evaluate
from ray_wsd.cli.embed_senses import neighbors, new_senses
from ray_wsd.cli.embed_train import train


@click.group(commands=[train, neighbors, evaluate, new_senses])
def embed() -> None:
    """Learn a vector for each sense, and find senses that labels lack."""
