"""`ray-wsd concordance`."""

from __future__ import annotations

import shutil
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import click

from ray_wsd.cli.command import Command
from ray_wsd.cli.result_options import definitions_option, filter_options
from ray_wsd.cli.terminal import counted, head, inert, tail, warn, width_of
from ray_wsd.results.span_filter import SpanFilter

if TYPE_CHECKING:
    from ray_wsd.results.concordance import Concordance, Line

_PIPE_COLUMNS = 140
_ID_COLUMNS = 24
_WORD_COLUMNS = 12


@click.command(cls=Command)
@click.argument("source", metavar="OUT")
@click.argument("words", metavar="WORD", nargs=-1, required=True)
@filter_options
@click.option(
    "--limit",
    metavar="N",
    type=click.IntRange(min=0),
    help="Show N lines of each sense, from all through the run.  [default: every line]",
)
@click.option(
    "--width",
    metavar="N",
    type=click.IntRange(60, 2000),
    help="The length of a line.  [default: the terminal's]",
)
@definitions_option
def concordance(
    source: str,
    words: tuple[str, ...],
    limit: int | None,
    width: int | None,
    model: str | None,
    **filters: Any,
) -> None:
    """Show each use of a word in OUT, in context and grouped by sense.

    WORD is a lemma, such as bank or "interest rate", and finds all its forms.
    """
    word, span_filter = " ".join(words), SpanFilter(**filters)
    width = width or max(shutil.get_terminal_size((_PIPE_COLUMNS, 0)).columns, 60)

    from ray_wsd.cli.annotate_report import ProgressBar
    from ray_wsd.results.concordance import concordance_of
    from ray_wsd.results.definitions import Definitions
    from ray_wsd.results.run import Run

    run = Run.at(source)
    definitions = Definitions.for_run(run, model)
    with ExitStack() as cleanup:
        with ProgressBar() as bar:
            found = cleanup.enter_context(concordance_of(run, word, span_filter, width // 2, bar))
        _show(found, definitions.of([group.synset for group in found.groups]), limit, width)
    # Last, where they have not scrolled away.
    if not found.occurrences:
        warn(f"No tagged word has the lemma or the spelling {word!r}.")
    elif not found.groups:
        warn(f"{word!r} has {counted(found.occurrences, 'tag')}, and the filters keep none.")
    else:
        if found.is_by_spelling:
            warn(f"No tag has the lemma {word!r}, so these are the words spelled that way.")
        warn(definitions.advice)
    warn(run.warning)


def _show(found: Concordance, definitions: dict[str, str], limit: int | None, width: int) -> None:
    total = sum(group.count for group in found.groups)
    for number, group in enumerate(found.groups):
        share = f"{counted(group.count, 'use')}, {group.count / total:.0%}"
        if limit and limit < group.count:
            share += f"; {limit:,} shown"
        key = click.style(inert(group.key), bold=True)
        click.echo("\n" * bool(number) + key + inert(f"  {group.pos}  {group.synset}  ({share})"))
        if definition := definitions.get(group.synset):
            click.echo(click.wrap_text(inert(definition), width, "  ", "  "))
        for line in found.lines(group, limit):
            click.echo(_line(line, width))


def _line(line: Line, width: int) -> str:
    before, word, after = map(inert, line.excerpt)
    id_columns = min(_ID_COLUMNS, width // 6)
    room = width - id_columns - len("  0.00    ")
    left = (room - _WORD_COLUMNS) // 2
    before = tail(before, left)
    after = head(after, room - left - width_of(word))
    doc_id = inert(line.doc_id)
    if width_of(doc_id) > id_columns:  # ids differ most at the end
        doc_id = "…" + tail(doc_id, id_columns - 1)
    return (
        f"  {line.confidence:.2f}  {' ' * (left - width_of(before))}{before}"
        f"{click.style(word, bold=True, fg='cyan')}{after}"
        f"{' ' * (room - left - width_of(word + after))}  {click.style(doc_id, dim=True)}"
    )
