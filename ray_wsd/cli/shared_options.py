"""Options that several commands have."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ray_wsd.distributed.placement import DEVICES, Resources

Decorator = Callable[[Any], Any]

BUNDLED = "bundled"


def together(*options: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def is_bundled(model: str | None) -> bool:
    """The user's own folder of that name comes first."""
    return model == BUNDLED and not Path(BUNDLED).is_dir()


def model_option(help: str = f"A model folder. [default: {BUNDLED}]") -> Decorator:
    """Its value is None for the bundled model."""

    def convert(_context: click.Context, _option: click.Parameter, model: str | None) -> Any:
        return None if is_bundled(model) else model

    return click.option("--model", metavar="MODEL", callback=convert, help=help)


def workers_option(help: str = "[default: one for each CPU core]") -> Decorator:
    return click.option("--workers", metavar="N", type=click.IntRange(min=1), help=help)


address_option = click.option(
    "--address", help="A Ray cluster to join. [default: RAY_ADDRESS, or this machine]"
)
device_option = click.option(
    "--device",
    type=click.Choice(DEVICES),
    default=Resources.device,
    show_default=True,
    help="auto uses GPUs where there are any.",
)
