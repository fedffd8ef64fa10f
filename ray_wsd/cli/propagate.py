"""`ray-wsd propagate`."""

import click

from ray_wsd.cli.shared_options import address_option, device_option, model_option, workers_option
from ray_wsd.cli.terminal import inert
from ray_wsd.cli.value_lists import ListsCommand
from ray_wsd.distributed.placement import Resources
from ray_wsd.labels.propagation.options import PropagateOptions


@click.command(cls=ListsCommand)
@click.argument("source", metavar="OUT")
@click.option(
    "--seeds",
    metavar="CORPUS...",
    multiple=True,
    required=True,
    help="Gold labels: names such as semcor, or labelled files as `train` takes them.",
)
@click.option("-o", "--output", metavar="FOLDER", required=True, help="Where to write.")
@model_option("Gives the context vectors. [default: bundled]")
@click.option(
    "--cap",
    metavar="N",
    type=click.IntRange(min=1),
    default=PropagateOptions.cap,
    show_default=True,
    help="Sample this many occurrences of each lemma and part of speech.",
)
@click.option("--overwrite", is_flag=True, help="Replace the run that the output folder holds.")
@workers_option()
@address_option
@click.option("--no-ray", is_flag=True, help="Work in this process, as small jobs do anyway.")
@device_option
def propagate(
    source: str,
    seeds: tuple[str, ...],
    output: str,
    model: str | None,
    cap: int,
    overwrite: bool,
    workers: int | None,
    address: str | None,
    no_ray: bool,
    device: str,
) -> None:
    """Spread gold senses to similar occurrences in a folder that `annotate` wrote.

    The output is a copy of OUT in which a sample of each seeded lemma's occurrences has new labels,
    with the method "propagated". OUT itself is not changed.
    """
    if no_ray and (address or (workers or 1) > 1):
        raise click.UsageError(
            "--no-ray works in one process, so it takes no --workers or --address."
        )

    from ray_wsd.cli.annotate_report import ProgressBar
    from ray_wsd.core import storage
    from ray_wsd.distributed.propagate import propagate as run
    from ray_wsd.labels.propagation.run import propagate_folder
    from ray_wsd.labels.propagation.worker import Scheduler

    options, resources = PropagateOptions(seeds, model, cap, overwrite), Resources(workers, device)
    with ProgressBar() as bar:
        if no_ray:
            done = propagate_folder(
                source, output, options, scheduler=Scheduler(device), monitor=bar
            )
        else:
            done = run(source, output, options, resources=resources, address=address, monitor=bar)
    counts = (
        f"Lemmas: {done.lemmas:,}. Seeds: {done.seeds:,}. Spans propagated: {done.propagated:,}, "
        f"of which {done.changed:,} changed sense."
    )
    click.echo(inert(f"{counts} Output: {storage.redact(output)}"))
