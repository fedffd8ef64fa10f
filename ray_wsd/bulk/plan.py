"""What a run is to do. It is saved before the work, and a later run must ask for the same."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ray_wsd.bulk.options import AnnotateOptions
from ray_wsd.core import storage
from ray_wsd.core.schema import FORMAT_VERSION
from ray_wsd.text.collection.discovery import InputFile
from ray_wsd.text.collection.shards import Piece, Shard

# Enough shards to keep every worker busy to the end, each worth seconds to minutes of a core.
_SHARDS_WANTED = 256
_DEFAULT_SHARD_BYTES = (1_000_000, 32_000_000)
_TYPICAL_COMPRESSION = 3
_UNKNOWN_BYTES = 500_000_000
_CHANGES_SHOWN = 5


@dataclass(frozen=True)
class Request:
    """Everything that decides the rows of the output."""

    inputs: dict[str, list]  # source: [size, version]
    model_hash: str
    options: dict[str, Any]

    @classmethod
    def of(cls, files: Sequence[InputFile], model_hash: str, options: AnnotateOptions) -> Request:
        settings = asdict(options.read) | {
            "alternatives": options.alternatives,
            "vectors": options.vectors,
        }
        return cls({file.source: [file.size, file.version] for file in files}, model_hash, settings)

    def changes_since(self, old: Request) -> list[str]:
        changes = [
            f"--{name.replace('_', '-')} was {_shown(was)} and is now {_shown(new)}"
            for name, new in self.options.items()
            if new != (was := old.options.get(name))
        ]
        if self.model_hash != old.model_hash:
            changes.append(f"the model was {old.model_hash} and is now {self.model_hash}")
        inputs = [f"the input {name} is new" for name in self.inputs if name not in old.inputs]
        for name, state in old.inputs.items():
            if name not in self.inputs:
                inputs.append(f"the input {name} is gone")
            elif state != self.inputs[name]:
                inputs.append(f"the input {name} has been modified")
        if len(inputs) > _CHANGES_SHOWN:
            inputs[_CHANGES_SHOWN:] = [f"{len(inputs) - _CHANGES_SHOWN:,} more inputs differ"]
        # Order decides which records a limit takes.
        if not inputs and self.options["limit"] and list(self.inputs) != list(old.inputs):
            inputs.append("the inputs are in another order")
        return changes + inputs


@dataclass(frozen=True)
class Plan:
    request: Request
    shard_size: int
    pieces: list[list[Piece]]  # for each shard
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        return {
            "job": "annotate",
            "format_version": FORMAT_VERSION,
            "request": vars(self.request),
            "shard_size": self.shard_size,
            "shards": self.pieces,
            "notes": self.notes,
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Plan | None:
        """None for the plan of another kind of job, or of another release."""
        if (saved.get("job"), saved.get("format_version")) != ("annotate", FORMAT_VERSION):
            return None
        pieces = [[Piece(*piece) for piece in shard] for shard in saved["shards"]]
        return cls(Request(**saved["request"]), saved["shard_size"], pieces, saved["notes"])

    def in_order(self, files: Sequence[InputFile]) -> list[InputFile]:
        """The same files, as the plan numbers them."""
        by_source = {file.source: file for file in files}
        return [by_source[source] for source in self.request.inputs]

    def shards(self, files: Sequence[InputFile]) -> list[Shard]:
        files = self.in_order(files)
        return [
            Shard(number, pieces, {piece.file: files[piece.file] for piece in pieces})
            for number, pieces in enumerate(self.pieces)
        ]


def staged_names(shards: Sequence[Shard]) -> set[str]:
    return {piece.staged_name for shard in shards for piece in shard.pieces if piece.staged_name}


def estimated_text_bytes(files: Sequence[InputFile]) -> int:
    """From the listing alone. A pipe is taken to be large."""
    return sum(
        _UNKNOWN_BYTES
        if file.size is None
        else file.size * (_TYPICAL_COMPRESSION if _is_compressed(file) else 1)
        for file in files
    )


def default_shard_size(files: Sequence[InputFile], limit: int | None) -> int:
    smallest, largest = _DEFAULT_SHARD_BYTES
    if limit:
        return smallest
    return min(max(estimated_text_bytes(files) // _SHARDS_WANTED, smallest), largest)


def _is_compressed(file: InputFile) -> bool:
    return file.format == "parquet" or storage.compression_of(file.uri) is not None


def _shown(value: Any) -> str:
    if value is None or value is False:
        return "not given"
    return "given" if value is True else repr(value)
