"""The options that `report`, `concordance` and `export` share."""

import click

from ray_wsd.cli.shared_options import model_option, together
from ray_wsd.core.records import POS_NAMES
from ray_wsd.results.span_filter import SpanFilter

definitions_option = model_option("Gives the definitions, if the senses are not WordNet's.")
# Their values are the arguments of a SpanFilter.
filter_options = together(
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
)
