"""Read a shard, annotate it and publish its part. Any scheduler can drive this."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import pyarrow as pa

from ray_wsd.bulk.errors import WorkerError
from ray_wsd.bulk.isolation import Annotate, ChildAnnotator, annotate_around_failures
from ray_wsd.bulk.options import AnnotateOptions
from ray_wsd.bulk.output import OutputFolder
from ray_wsd.bulk.parts import Counts, read_footer
from ray_wsd.core import storage
from ray_wsd.core.errors import InputError, ModelError
from ray_wsd.core.schema import RECORD_SCHEMA
from ray_wsd.text.collection.shards import Shard, read_shard

_BATCH_CHARACTERS = 1_000_000
_BATCH_CHARACTERS_WITH_VECTORS = 250_000  # vectors take 100 bytes for each character
MAX_ATTEMPTS = 6


@dataclass(frozen=True)
class Job:
    """What every worker of a run needs to know."""

    output: OutputFolder
    run_id: str
    model_hash: str
    options: AnnotateOptions


class ShardResult(NamedTuple):
    number: int
    counts: Counts


class ShardWorker:
    """Loads the model once, when the first shard comes."""

    def __init__(self, job: Job, device: str = "cpu") -> None:
        self._job = job
        self._load = partial(_load_annotator, job, device)

    @cached_property
    def _annotate(self) -> Annotate:
        return self._load()

    def __call__(self, shard: Shard) -> ShardResult:
        output, run_id = self._job.output, self._job.run_id
        if output.run_id() != run_id:
            raise WorkerError(
                f"A worker cannot see this run in {output}. On a cluster, use an s3:// URI or a "
                "path that is mounted on every node."
            )
        part = output.part_path(shard.number)
        # A worker may die after it publishes and before it reports.
        if storage.stat(part) and (footer := read_footer(part)) and footer[0] == run_id:
            return ShardResult(shard.number, footer[1])
        is_retry = self._count_attempt(shard) > 1
        with ExitStack() as cleanup:
            # If a record killed the last worker, it must kill only a child this time.
            annotate = (
                cleanup.enter_context(ChildAnnotator(self._load)) if is_retry else self._annotate
            )
            schema = annotate(RECORD_SCHEMA.empty_table()).schema
            counts = output.publish_part(
                shard.number, self._tables(shard, annotate), schema, run_id
            )
        storage.delete(output.attempt_path(shard.number))
        return ShardResult(shard.number, counts)

    def _tables(self, shard: Shard, annotate: Annotate) -> Iterator[pa.Table]:
        options = self._job.options
        size = _BATCH_CHARACTERS_WITH_VECTORS if options.vectors else _BATCH_CHARACTERS
        for records in read_shard(shard, options.read, self._job.output.uri, size):
            table = annotate_around_failures(annotate, records)
            if options.strict:
                refuse_bad_records(Counts.of_table(table))
            yield table

    def _count_attempt(self, shard: Shard) -> int:
        """The marker outlives a worker that is killed, and so counts the deaths."""
        marker = self._job.output.attempt_path(shard.number)
        attempt = int(storage.read_bytes(marker)) + 1 if storage.stat(marker) else 1
        if attempt > MAX_ATTEMPTS:
            first = shard.pieces[0]
            raise WorkerError(
                f"Workers died {MAX_ATTEMPTS} times on the shard that starts at position "
                f"{first.first_position} of {shard.files[first.file].source}. They probably ran "
                "out of memory: run the same command with fewer --workers."
            )
        storage.write_bytes(marker, str(attempt).encode())
        return attempt


def refuse_bad_records(counts: Counts) -> None:
    if counts.errors:
        raise InputError(
            f"Bad record in {counts.first_errors[0]}. "
            "Without --strict, it becomes a row with `error` set."
        )


def _load_annotator(job: Job, device: str) -> Callable[[pa.Table], pa.Table]:
    from ray_wsd.model.annotator import Annotator

    options = job.options
    annotator = Annotator.load(options.model, device=device)
    if annotator.model.hash != job.model_hash:
        raise ModelError(
            f"A worker found the model {annotator.model.hash}, and this run uses {job.model_hash}. "
            "Install the same release on every node, and leave the model as it is during a run."
        )
    return partial(
        annotator.annotate_records, alternatives=options.alternatives, vectors=options.vectors
    )
