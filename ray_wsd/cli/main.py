"""The `ray-wsd` command."""

import click


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ray-wsd")
def main() -> None:
    """Tag each content word of a text collection with its WordNet sense."""
