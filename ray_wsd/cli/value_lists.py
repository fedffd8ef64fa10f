"""Options that take several values after one flag, which click does not offer."""

import click

from ray_wsd.cli.command import Command


class ListsCommand(Command):
    """Reads `--train A B` as `--train A --train B`, for each repeatable option with "..." last."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        flags = {
            flag
            for option in self.params
            if option.multiple and (option.metavar or "").endswith("...")
            for flag in option.opts
        }
        spelt_out: list[str] = []
        open_flag = None
        for argument in args:
            if argument.startswith("-") and argument != "-":
                if spelt_out and spelt_out[-1] == open_flag:
                    raise click.UsageError(f"Option '{open_flag}' requires an argument.", ctx)
                name = argument.partition("=")[0]
                open_flag = name if name in flags else None
            elif open_flag and spelt_out[-1] != open_flag:
                spelt_out.append(open_flag)
            spelt_out.append(argument)
        return super().parse_args(ctx, spelt_out)
