"""The settings of a bulk run."""

from dataclasses import dataclass, field

from ray_wsd.core.errors import InputError
from ray_wsd.text.collection.options import ReadOptions

MAX_SHARD_BYTES = 256_000_000


@dataclass(frozen=True)
class AnnotateOptions:
    model: str | None = None  # None is the bundled one
    read: ReadOptions = field(default_factory=ReadOptions)
    # Keep this many of the likeliest senses for each span.
    alternatives: int = 0
    vectors: bool = False
    # Bytes of text. By default it grows with the collection.
    shard_size: int | None = None
    # Fail on a bad record, where otherwise it becomes a row with `error` set.
    strict: bool = False
    # Replace the run that the output folder holds, where otherwise it is resumed.
    overwrite: bool = False

    def __post_init__(self) -> None:
        if self.alternatives < 0:
            raise InputError(f"alternatives is {self.alternatives}: give 0 or more.")
        if self.shard_size is not None and not 0 < self.shard_size <= MAX_SHARD_BYTES:
            raise InputError(
                f"The shard size must be from 1 byte to {MAX_SHARD_BYTES // 10**6}MB, "
                f"not {self.shard_size:,} bytes."
            )
