"""Our own annotated Parquet, read back as a corpus."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.records import LabelledDocument
from ray_wsd.core.schema import FORMAT_VERSION, FORMAT_VERSION_KEY, INVENTORY_KEY, SUCCESS_FILE
from ray_wsd.corpora.labelling import NO_SENSE, OF_ANOTHER_WORD, Labeller
from ray_wsd.lexicon.inventory import Inventory

_PART = re.compile(r"part-[^/]*\.parquet")
_LABEL_FIELDS = ("start", "end", "sense_key", "synset", "confidence", "alternatives")
_HARD_LABEL_FIELDS = ("start", "end", "sense_key", "lemma", "pos")
_BATCH_CHARACTERS = 1_000_000
_CHARACTERS_PER_SPAN = 10
_MOST_ROWS_PER_READ = 16_384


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
    """False for Parquet that another program has rewritten, since that drops our metadata."""
    parts = part_files(location)
    return bool(parts) and declared_inventory(parts[0]) is not None


def declared_inventory(part: str) -> str | None:
    with _opened(part) as file:
        metadata = file.schema_arrow.metadata or {}
    return metadata[INVENTORY_KEY].decode() if FORMAT_VERSION_KEY in metadata else None


def read_annotation_batches(location: str, inventory: str) -> Iterator[pa.Table]:
    """The `text` and the label fields of `senses`, for the rows without an error."""
    for part in part_files(location):
        yield from _batches(part, inventory, ["text", "error"], _LABEL_FIELDS, Counter())


def read_documents(
    part: str, inventory: str, labeller: Labeller, unusable: Counter[str]
) -> Iterator[LabelledDocument]:
    """Each row without an error, with the model's answers as its labels."""
    tables = _batches(part, inventory, ["doc_id", "text", "error"], _HARD_LABEL_FIELDS, unusable)
    for number, row in enumerate(row for table in tables for row in table.to_pylist()):
        document = LabelledDocument(row["doc_id"], row["text"], [])
        for span in row["senses"]:
            place, key = (span["start"], span["end"]), span["sense_key"] or ""
            surface, lemma, pos = row["text"][slice(*place)], span["lemma"], span["pos"]
            if key.lower() == NO_SENSE:
                document.senseless.append(place)
            elif ids := labeller.checked([key], surface, lemma, pos):  # It may have been edited.
                labeller.add(document, surface, place, ids, lemma, pos, f"d{number}.t{place[0]}")
            else:
                unusable[OF_ANOTHER_WORD] += 1
        yield document


def are_edited(spans: pa.ChunkedArray, senses: np.ndarray, inventory: Inventory) -> np.ndarray:
    """(spans,) whether someone has changed the key, and left the synset beside it.

    `senses` is (spans,): the number of each key, or -1.
    """
    synsets = inventory.synsets["id"].take(inventory.sense_synsets[senses])
    differs = pc.not_equal(synsets, pc.struct_field(spans, "synset")).fill_null(False)
    return (senses < 0) | differs.to_numpy()


def _batches(
    part: str, inventory: str, names: list[str], fields: tuple[str, ...], unusable: Counter[str]
) -> Iterator[pa.Table]:
    """The rows without an error, with about a million characters of text at a time."""
    columns = [*names, *_columns(fields)]
    with _checked(part, inventory) as file:
        for index in range(file.num_row_groups):
            group = file.metadata.row_group(index)
            chunks = {
                chunk.path_in_schema: chunk for chunk in map(group.column, range(group.num_columns))
            }
            # Repeated texts take no room in a file, but each of their spans is counted.
            spans = chunks[_columns(("start",))[0]].num_values
            size = max(chunks["text"].total_uncompressed_size, _CHARACTERS_PER_SPAN * spans, 1)
            rows = min(max(group.num_rows * _BATCH_CHARACTERS // size, 1), _MOST_ROWS_PER_READ)
            for batch in file.iter_batches(rows, [index], columns, use_threads=False):
                good = batch.filter(batch["error"].is_null())
                if len(good) < len(batch):
                    unusable["row that could not be annotated"] += len(batch) - len(good)
                yield pa.Table.from_batches([good])


def _columns(sense_fields: tuple[str, ...]) -> list[str]:
    return [f"senses.list.element.{field}" for field in sense_fields]


@contextmanager
def _opened(part: str) -> Iterator[pq.ParquetFile]:
    try:
        with storage.open_binary(part) as stream:
            yield pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    except (pa.ArrowInvalid, OSError) as error:
        name = storage.redact(part)
        raise InputError(f"{name} is not a whole Parquet file. Annotate again.") from error


@contextmanager
def _checked(part: str, inventory: str) -> Iterator[pq.ParquetFile]:
    """The part, once it is known to be ours, and made with this inventory."""
    name = storage.redact(part)
    with _opened(part) as file:
        metadata = file.schema_arrow.metadata or {}
        if FORMAT_VERSION_KEY not in metadata or "senses" not in file.schema_arrow.names:
            raise InputError(f"{name} holds no senses. Give a folder that `annotate` wrote.")
        if int(metadata[FORMAT_VERSION_KEY]) > FORMAT_VERSION:
            raise InputError(f"{name} was written by a later release. Upgrade ray-wsd.")
        if (own := metadata[INVENTORY_KEY].decode()) != inventory:
            raise InputError(f"{name} has senses of {own}, not {inventory}. Use a model for {own}.")
        yield file
