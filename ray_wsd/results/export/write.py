"""`export`: one run to one file, or to Raganato's pair of files."""

import re

from ray_wsd.bulk.errors import OutputError
from ray_wsd.core import storage
from ray_wsd.results.destination import STANDARD_OUTPUT, check_destination, writing
from ray_wsd.results.export.conllu import write_conllu
from ray_wsd.results.export.flat import write_csv, write_parquet
from ray_wsd.results.export.selection import Selection
from ray_wsd.results.export.xml_corpora import write_raganato, write_ufsac

_WRITERS = {
    "csv": write_csv,
    "parquet": write_parquet,
    "conllu": write_conllu,
    "ufsac": write_ufsac,
}
_XML_SUFFIX = re.compile(r"(\.data)?(\.xml)?$", re.IGNORECASE)


def export(selection: Selection, format: str, output: str) -> list[str]:
    """Returns the files that it wrote. `selection` then holds the counts."""
    check_destination(output, selection.run)
    if format != "raganato":
        with writing(output) as file:
            _WRITERS[format](selection, file)
        return [output]
    keys = _key_path(output)
    check_destination(keys, selection.run)
    # The keys are published first, so that the XML is never there without them.
    with writing(output) as file, writing(keys) as key_file:
        write_raganato(selection, file, key_file)
        file.flush()
    return [output, keys]


def _key_path(output: str) -> str:
    if output == STANDARD_OUTPUT:
        raise OutputError("Raganato's format is two files. Give -o a name such as X.data.xml.")
    plain = output[: len(output) - len(storage.compression_of(output) or "")]
    keys = _XML_SUFFIX.sub(".gold.key.txt", plain, count=1)
    if storage.stat(keys) and not storage.stat(output):
        raise OutputError(
            f"The keys would replace {storage.redact(keys)}, which belongs to another corpus. "
            "Choose another name, or delete that file."
        )
    return keys
