"""What a run would do, found quickly and with nothing written."""

from collections.abc import Sequence
from dataclasses import dataclass

from ray_wsd.bulk.options import AnnotateOptions
from ray_wsd.bulk.plan import default_shard_size, estimated_text_bytes
from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.schema import RECORD_SCHEMA
from ray_wsd.model.folder import model_hash
from ray_wsd.text.collection.discovery import Collection, discover
from ray_wsd.text.collection.reader import first_record
from ray_wsd.text.collection.records import to_table
from ray_wsd.text.collection.shards import MAX_FILES_PER_SHARD


@dataclass(frozen=True)
class Preview:
    collection: Collection
    model_hash: str
    shard_size: int
    shards: int | None  # an estimate; None where the listing cannot tell
    first_row: dict  # in RECORD_SCHEMA


def preview(
    inputs: Sequence[storage.Location], output: storage.Location | None, options: AnnotateOptions
) -> Preview:
    collection = discover(inputs, options.read, storage.absolute(output) if output else None)
    files = collection.files
    record = first_record(files, options.read)
    if record is None:
        raise InputError(f"There are no records in {', '.join(map(storage.redact, inputs))}.")
    size = options.shard_size or default_shard_size(files, options.read.limit)
    shards = None
    if not options.read.limit and all(file.size is not None for file in files):
        shards = max(-(-estimated_text_bytes(files) // size), -(-len(files) // MAX_FILES_PER_SHARD))
        if not options.read.lines and all(file.format == "text" for file in files):
            shards = min(shards, len(files))  # a document is never cut
    row = to_table([record]).select(RECORD_SCHEMA.names).to_pylist()[0]
    return Preview(collection, model_hash(options.model), size, shards, row)
