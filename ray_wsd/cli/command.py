"""What every command shares, whether `ray-wsd` or a job script starts it."""

from typing import Any

import click

from ray_wsd.cli.terminal import inert
from ray_wsd.core.errors import WsdError


class Command(click.Command):
    """Shows the user's mistakes as one message and exit status 1, with no traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except WsdError as error:
            # Messages quote file names and text, which may hold terminal escapes.
            message = "\n".join(map(inert, str(error).split("\n")))
            raise click.ClickException(message) from error
