"""The options that `report`, `concordance` and `export` share."""

from collections.abc import Callable

import click

from ray_wsd.core.records import POS_NAMES
from ray_wsd.results.span_filter import SpanFilter

definitions_option = click.option(
    "--model", metavar="FOLDER", help="Gives the definitions, if the senses are not WordNet's."
)
_FILTER_OPTIONS = [
    click.option(
        "--sense",
        "senses",
        metavar="KEY",
        multiple=True,
        help="Keep this sense key or synset. May be repeated.",
    ),
    click.option(
        "--pos",
        type=click.Choice(POS_NAMES, case_sensitive=False),
        multiple=True,
        help="Keep this part of speech. May be repeated.",
    ),
    click.option(
        "--min-confidence",
        metavar="P",
        default=SpanFilter.min_confidence,
        help="Keep tags at least this sure, from 0 to 1.",
    ),
    click.option(
        "--max-confidence",
        metavar="P",
        default=SpanFilter.max_confidence,
        help="Keep tags at most this sure.",
    ),
]


def filter_options(command: Callable) -> Callable:
    """Their values are the arguments of a SpanFilter."""
    for option in reversed(_FILTER_OPTIONS):
        command = option(command)
    return command
