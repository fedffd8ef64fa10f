"""The names of the export formats. The command line imports this, so it stays light."""

from ray_wsd.core import storage

_SUFFIXES = {
    "csv": ".csv",
    "parquet": ".parquet",
    "conllu": ".conllu",
    "ufsac": ".ufsac.xml",
    "raganato": ".data.xml",
}
FORMATS = tuple(_SUFFIXES)


def format_of(output: str) -> str | None:
    """The one that a file's name shows, if it shows one."""
    name = storage.name_of(output).lower().removesuffix(storage.compression_of(output) or "")
    return next((format for format, suffix in _SUFFIXES.items() if name.endswith(suffix)), None)
