"""Regroup rows through a temporary file, so that only one group need be in memory."""

import os
import tempfile
from collections import defaultdict
from itertools import pairwise

import numpy as np
import pyarrow as pa

from ray_wsd.core.storage.failures import explained


class Shuffle:
    """`add` all the rows, then `take` each group. The file has no name, so nothing can be left."""

    def __init__(self, buffer_bytes: int = 64_000_000) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._buffer_bytes = buffer_bytes
        self._waiting: list[tuple[pa.Table, np.ndarray]] = []
        self._waiting_bytes = 0
        self._places: dict[int, list[int]] = defaultdict(list)

    def add(self, rows: pa.Table, groups: np.ndarray) -> None:
        self._waiting.append((rows, groups))
        self._waiting_bytes += rows.nbytes
        if self._waiting_bytes > self._buffer_bytes:
            self._flush()

    def take(self, group: int) -> pa.Table | None:
        """None if the group has no rows."""
        self._flush()
        pieces = []
        for place in self._places[group]:
            self._file.seek(place)
            pieces.append(pa.ipc.open_stream(self._file).read_all())
        return pa.concat_tables(pieces) if pieces else None

    def close(self) -> None:
        self._file.close()

    def _flush(self) -> None:
        if not self._waiting:
            return
        rows = pa.concat_tables(rows for rows, _ in self._waiting)
        groups = np.concatenate([groups for _, groups in self._waiting])
        self._waiting, self._waiting_bytes = [], 0
        order = np.argsort(groups, kind="stable")
        rows, groups = rows.take(order), groups[order]
        starts = np.flatnonzero(np.diff(groups, prepend=-1)).tolist()
        with explained("write to", tempfile.gettempdir()):
            for start, stop in pairwise([*starts, len(rows)]):
                self._places[int(groups[start])].append(self._file.seek(0, os.SEEK_END))
                with pa.ipc.new_stream(self._file, rows.schema) as writer:
                    writer.write_table(rows[start:stop])
