"""The quick pass before the long work: check each file, and find where to cut the large ones.

A file of lines is cut by bytes, and Parquet between row groups. What can only be read from its
start (an archive, CSV, a JSON array, a pipe) is read once and staged as small files.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, Any, NamedTuple

from ray_wsd.core import storage
from ray_wsd.text.collection.discovery import InputFile
from ray_wsd.text.collection.options import ReadOptions
from ray_wsd.text.collection.parquet_rows import row_groups
from ray_wsd.text.collection.reader import line_layout, read_file
from ray_wsd.text.collection.records import batched
from ray_wsd.text.collection.shards import Piece, pack, stage

# Like the built-in `map`, in order. It may run the calls in other processes.
Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]

_SHARDS_PER_SPAN = 32
_FILES_PER_CALL = 200
_READ_BYTES = 1 << 20
_LARGEST_ROW_GROUP_IN_SHARDS = 2


@dataclass
class Survey:
    shards: list[list[Piece]]
    notes: list[str]


class _Finding(NamedTuple):
    pieces: list[Piece]
    notes: list[str]
    # Set for a large file of lines, which is cut in a second step.
    line_layout: str | None = None


class _Span(NamedTuple):
    file: int
    uri: str
    layout: str
    start: int
    end: int


@dataclass
class Surveyor:
    options: ReadOptions
    shard_size: int
    staging_folder: str

    def survey(
        self, files: Sequence[InputFile], mapper: Mapper, advance: Callable[[int], None]
    ) -> Survey:
        """`advance` is told the stored bytes that have been covered since its last call."""
        if self.options.limit:
            return self._first_records(files)
        findings = self._examine_all(files, mapper, advance)
        span_size = self.shard_size * _SHARDS_PER_SPAN
        spans = [
            _Span(index, file.uri, layout, start, min(start + span_size, file.size or 0))
            for index, file in enumerate(files)
            if (layout := findings[index].line_layout)
            for start in range(0, file.size or 0, span_size)
        ]
        next_line = dict.fromkeys((span.file for span in spans), 1)
        for span, cuts in zip(spans, mapper(self._cut_lines, spans), strict=True):
            for piece, lines in cuts:
                findings[span.file].pieces.append(
                    piece._replace(first_position=next_line[span.file])
                )
                next_line[span.file] += lines
            advance(span.end - span.start)
        in_order = [findings[index] for index in range(len(files))]
        return Survey(
            pack(chain.from_iterable(each.pieces for each in in_order), self.shard_size),
            [note for each in in_order for note in each.notes],
        )

    def _examine_all(
        self, files: Sequence[InputFile], mapper: Mapper, advance: Callable[[int], None]
    ) -> dict[int, _Finding]:
        findings = {}
        calls: list[list[tuple[int, InputFile]]] = []
        held = 0
        for index, file in enumerate(files):
            if file.is_pipe:
                findings[index] = self._examine(index, file)
            elif self._is_one_document(file):  # the worst that it can be is one bad record
                findings[index] = _Finding([Piece("file", index, file.size or 0)], [])
                advance(file.size or 0)
            else:
                if not calls or held >= self.shard_size or len(calls[-1]) >= _FILES_PER_CALL:
                    calls.append([])
                    held = 0
                calls[-1].append((index, file))
                held += file.size or 0
        for call, found in zip(calls, mapper(self._examine_several, calls), strict=True):
            for (index, file), finding in zip(call, found, strict=True):
                findings[index] = finding
                advance(0 if finding.line_layout else file.size or 0)
        return findings

    def _is_one_document(self, file: InputFile) -> bool:
        is_plain = file.format == "text" and not storage.compression_of(file.uri)
        # No version: a broken link, which reading will name.
        return is_plain and not self.options.lines and file.can_seek and bool(file.version)

    def _examine_several(self, files: list[tuple[int, InputFile]]) -> list[_Finding]:
        return [self._examine(index, file) for index, file in files]

    def _examine(self, index: int, file: InputFile) -> _Finding:
        notes: list[str] = []
        records = read_file(file, self.options, notes)
        first = next(records, None)  # this raises if the whole file is misread
        if first is None:
            return _Finding([], [f"{file.source}: holds no records"])
        if file.can_seek and (file.size or 0) > self.shard_size:
            if layout := line_layout(file, self.options):
                return _Finding([], notes, layout)
            if file.format == "parquet" and (pieces := self._cut_parquet(index, file)):
                return _Finding(pieces, notes)
        runs = batched(chain([first], records), self.shard_size)
        start = list(islice(runs, 2))
        if len(start) == 1 and file.can_seek:
            return _Finding([Piece("file", index, sum(each.size for each in start[0]))], notes)
        pieces = [stage(run, index, self.staging_folder) for run in chain(start, runs)]
        return _Finding(pieces, notes)

    def _cut_parquet(self, index: int, file: InputFile) -> list[Piece] | None:
        pieces: list[Piece] = []
        row = 1
        for group, (rows, size) in enumerate(row_groups(file)):
            if size > _LARGEST_ROW_GROUP_IN_SHARDS * self.shard_size:
                return None
            if pieces and pieces[-1].size + size <= self.shard_size:
                pieces[-1] = pieces[-1]._replace(size=pieces[-1].size + size, end=group + 1)
            else:
                pieces.append(Piece("parquet", index, size, group, group + 1, row))
            row += rows
        return pieces

    def _cut_lines(self, span: _Span) -> list[tuple[Piece, int]]:
        """The lines that start within the span, as pieces, each with its number of newlines."""
        cuts = []
        with storage.open_binary(span.uri) as stream:
            start = span.start
            if start:
                stream.seek(start - 1)
                start += _skip_line(stream, span.end - start + 1) - 1
            while start < span.end:
                # All but the last byte, then on to the end of the line that it is in.
                size = min(self.shard_size, span.end - start) - 1
                lines = sum(block.count(b"\n") for block in _blocks(stream, size)) + 1
                size += _skip_line(stream, None)
                cuts.append((Piece(span.layout, span.file, size, start, start + size), lines))
                start += max(size, 1)
        return cuts

    def _first_records(self, files: Sequence[InputFile]) -> Survey:
        notes: list[str] = []
        records = chain.from_iterable(read_file(file, self.options, notes) for file in files)
        runs = batched(islice(records, self.options.limit), self.shard_size)
        index_of = {file.source: index for index, file in enumerate(files)}
        shards = [[stage(run, index_of[run[0].source], self.staging_folder)] for run in runs]
        return Survey(shards, notes)


def _blocks(stream: IO[bytes], size: int) -> Iterator[bytes]:
    while size and (block := stream.read(min(size, _READ_BYTES))):
        size -= len(block)
        yield block


def _skip_line(stream: IO[bytes], limit: int | None) -> int:
    """Read past the next newline, or until `limit` bytes are passed. Returns the bytes read."""
    skipped = 0
    while block := stream.readline(_READ_BYTES):
        skipped += len(block)
        if block.endswith(b"\n") or (limit is not None and skipped >= limit):
            break
    return skipped
