"""Our own annotated Parquet, read back as a corpus."""

import re
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.schema import FORMAT_VERSION, FORMAT_VERSION_KEY, INVENTORY_KEY, SUCCESS_FILE

_PART = re.compile(r"part-[^/]*\.parquet")
_LABEL_FIELDS = ("start", "end", "sense_key", "confidence", "alternatives")


def part_files(location: str) -> list[str]:
    """A Parquet file itself, or the parts in an output folder."""
    if storage.stat(location):
        return [location] if storage.name_of(location).endswith(".parquet") else []
    parts = [uri for uri in storage.list_files(location) if _PART.fullmatch(storage.name_of(uri))]
    for folder in {uri.rpartition("/")[0] for uri in parts}:
        if not storage.stat(storage.join(folder, SUCCESS_FILE)):
            raise InputError(
                f"The run in {storage.redact(folder)} has not finished: it has no {SUCCESS_FILE}. "
                "Run the command that wrote it again, or name the part files to use."
            )
    return parts


def is_annotated(location: str) -> bool:
    return bool(part_files(location))


def _open_parts(location: str, inventory: str) -> Iterator[pq.ParquetFile]:
    """Each part in turn, once it is known to be ours, and made with this inventory."""
    for uri in part_files(location):
        name = storage.redact(uri)
        try:
            file = pq.ParquetFile(pa.BufferReader(storage.read_bytes(uri)))
        except (pa.ArrowInvalid, OSError) as error:
            raise InputError(f"{name} is not a whole Parquet file. Annotate again.") from error
        metadata = file.schema_arrow.metadata or {}
        if FORMAT_VERSION_KEY not in metadata:
            raise InputError(f"{name} holds no senses. Give a folder that `annotate` wrote.")
        if int(metadata[FORMAT_VERSION_KEY]) > FORMAT_VERSION:
            raise InputError(f"{name} was written by a later release. Upgrade ray-wsd.")
        if (own := metadata[INVENTORY_KEY].decode()) != inventory:
            raise InputError(f"{name} has senses of {own}, not {inventory}. Use a model for {own}.")
        yield file


def read_annotations(location: str, inventory: str) -> pa.Table:
    """The `text` and the label fields of `senses`, for the rows without an error."""
    columns = ["text", "error", *(f"senses.list.element.{field}" for field in _LABEL_FIELDS)]
    parts = [file.read(columns) for file in _open_parts(location, inventory)]
    table = pa.concat_tables(parts, promote_options="permissive")
    return table.filter(table["error"].is_null())
