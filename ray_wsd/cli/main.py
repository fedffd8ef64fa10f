"""The `ray-wsd` command."""

import click

from ray_wsd.cli.annotate import annotate
from ray_wsd.cli.concordance import concordance
from ray_wsd.cli.download import download
from ray_wsd.cli.embed import embed
from ray_wsd.cli.evaluate import evaluate
from ray_wsd.cli.export import export
from ray_wsd.cli.label_loop import distil, self_train
from ray_wsd.cli.propagate import propagate
from ray_wsd.cli.report import report
from ray_wsd.cli.tag import tag
from ray_wsd.cli.train import train


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ray-wsd")
def main() -> None:
    """Tag each content word of a text collection with its WordNet sense."""


main.add_command(annotate)
main.add_command(concordance)
main.add_command(distil)
main.add_command(download)
main.add_command(embed)
main.add_command(evaluate)
main.add_command(export)
main.add_command(propagate)
main.add_command(report)
main.add_command(self_train)
main.add_command(tag)
main.add_command(train)
