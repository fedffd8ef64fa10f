"""From the inputs that `annotate` takes to words. Any scheduler can drive the shards."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ray_wsd.bulk.executor import Monitor
from ray_wsd.bulk.plan import default_shard_size, estimated_text_bytes
from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.schema import MAX_DOCUMENT_CHARACTERS
from ray_wsd.embeddings.folder import FILES, INDEX_FILE
from ray_wsd.embeddings.word_file import NumberedText, WordFile
from ray_wsd.embeddings.words import Text
from ray_wsd.text.collection.discovery import InputFile, discover
from ray_wsd.text.collection.options import ReadOptions
from ray_wsd.text.collection.reader import first_record
from ray_wsd.text.collection.records import TOO_LONG
from ray_wsd.text.collection.shards import Shard, read_shard
from ray_wsd.text.collection.survey import Surveyor
from ray_wsd.text.languages import ENGLISH
from ray_wsd.text.segmentation import require_tokeniser, segment, texts_of

BATCH_CHARACTERS = 500_000
# A shard's words travel to the driver in one piece.
_LARGEST_SHARD_BYTES = 8_000_000
_NOTES_SHOWN = 10


class ShardWords(NamedTuple):
    number: int
    text: NumberedText
    bad_records: int
    first_error: str | None


@dataclass(frozen=True)
class ShardTokeniser:
    read: ReadOptions
    language: str
    staging_folder: str

    def batches(self, shard: Shard, errors: list[str]) -> Iterator[tuple[list[str], Text]]:
        """The shard's documents as written and as words. `errors` gets the bad records."""
        plain = {file.source for file in shard.files.values() if file.format in ("text", None)}
        for records in read_shard(shard, self.read, self.staging_folder, BATCH_CHARACTERS):
            bad = records.filter(records["error"].is_valid()).select(["source", "error"])
            for source, error in zip(*bad.to_pydict().values(), strict=True):
                if TOO_LONG in error and source in plain:  # it may be most of the corpus
                    raise InputError(f"Cannot read {source}: {error}.")
                errors.append(f"{source}: {error}")
            texts, given = texts_of(records)
            yield texts, Text.of(segment(texts, self.language, given), self.language)

    def __call__(self, shard: Shard) -> ShardWords:
        errors: list[str] = []
        text = NumberedText.of(text for _, text in self.batches(shard, errors))
        return ShardWords(shard.number, text, len(errors), next(iter(errors), None))


class Scheduler:
    """Does the work in this process. A subclass spreads it over others."""

    def prepare(self, files: Sequence[InputFile]) -> AbstractContextManager[str]:
        """A folder for input that workers cannot seek in, which lasts as long as the block."""
        return tempfile.TemporaryDirectory(prefix="ray-wsd-")

    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterable[Any]:
        """Like the built-in, for the pass that checks and cuts the input."""
        return map(function, items)

    def tokenise(self, tokeniser: ShardTokeniser, shards: Sequence[Shard]) -> Iterator[ShardWords]:
        """The results in any order."""
        return map(tokeniser, shards)

    def close(self) -> None:
        """Stop the workers."""


@dataclass(frozen=True)
class Collection:
    """Unlabelled text."""

    inputs: Sequence[storage.Location]
    language: str = ENGLISH
    read: ReadOptions = field(default_factory=ReadOptions)
    shard_size: int | None = None

    def tokenise_into(self, words: WordFile, scheduler: Scheduler, monitor: Monitor) -> None:
        files = self._files(monitor)
        bad_records, errors = 0, {}
        # Workers stop before their folder goes, and also if it cannot be made.
        with closing(scheduler), scheduler.prepare(files) as folder, closing(scheduler):
            shards, tokeniser = self._plan(files, folder, scheduler, monitor)
            monitor.start("Tokenising", sum(shard.size for shard in shards), 0)
            for result in scheduler.tokenise(tokeniser, shards):
                words.add(result.number, result.text)
                monitor.advance(shards[result.number].size)
                if result.first_error:
                    bad_records += result.bad_records
                    errors[result.number] = result.first_error
        if errors:
            monitor.note(_left_out(bad_records, errors[min(errors)]))
        if not words.word_count:
            raise InputError(f"There are no words in {_described(files)}.")

    def batches(self, monitor: Monitor) -> Iterator[tuple[list[str], Text]]:
        """One pass in this process, over the documents as written and as words."""
        files, scheduler = self._files(monitor), Scheduler()
        errors: list[str] = []
        with scheduler.prepare(files) as folder:
            shards, tokeniser = self._plan(files, folder, scheduler, monitor)
            monitor.start("Reading", sum(shard.size for shard in shards), 0)
            for shard in shards:
                yield from tokeniser.batches(shard, errors)
                monitor.advance(shard.size)
        if errors:
            monitor.note(_left_out(len(errors), errors[0]))

    def _files(self, monitor: Monitor) -> list[InputFile]:
        require_tokeniser(self.language)
        found = discover(self.inputs, self.read)
        # An earlier run may have written its vectors.txt below an input folder.
        ours = {
            file.uri.removesuffix(INDEX_FILE) + name
            for file in found.files
            if storage.name_of(file.uri) == INDEX_FILE and _has_vectors(file)
            for name in FILES
        }
        files = [file for file in found.files if file.uri not in ours]
        if not files:
            raise InputError(f"{_described(found.files)} are embeddings, not text.")
        _note_some([f"Skipped {name}: {why}." for name, why in found.skipped.items()], monitor)
        first_record([file for file in files if not file.is_pipe], self.read)
        return files

    def _plan(
        self, files: list[InputFile], folder: str, scheduler: Scheduler, monitor: Monitor
    ) -> tuple[list[Shard], ShardTokeniser]:
        read = self.read
        plain = [file for file in files if file.format == "text" and file.size]
        if not read.lines and any(
            estimated_text_bytes([f]) > MAX_DOCUMENT_CHARACTERS for f in plain
        ):
            read = replace(read, lines=True)
            monitor.note("Plain text is read line by line, as a file is too long for one document.")
        usual_size = min(default_shard_size(files, self.read.limit), _LARGEST_SHARD_BYTES)
        monitor.start("Checking", sum(file.size or 0 for file in files), 0)
        surveyor = Surveyor(read, self.shard_size or usual_size, folder)
        survey = surveyor.survey(files, scheduler.map, monitor.advance)
        if not survey.shards:
            raise InputError(f"There are no words in {_described(files)}: it is empty.")
        _note_some(survey.notes, monitor)
        shards = [
            Shard(number, pieces, {piece.file: files[piece.file] for piece in pieces})
            for number, pieces in enumerate(survey.shards)
        ]
        return shards, ShardTokeniser(read, self.language, folder)


def _has_vectors(index: InputFile) -> bool:
    return all(storage.stat(index.uri.removesuffix(INDEX_FILE) + name) for name in FILES)


def _described(files: Sequence[InputFile]) -> str:
    return files[0].source + " and the other inputs" * (len(files) > 1)


def _left_out(count: int, first_error: str) -> str:
    return f"Bad records left out: {count:,}. The first is in {first_error}."


def _note_some(notes: list[str], monitor: Monitor) -> None:
    for note in notes[:_NOTES_SHOWN]:
        monitor.note(note)
    if len(notes) > _NOTES_SHOWN:
        monitor.note(f"And {len(notes) - _NOTES_SHOWN:,} more.")
