"""What the annotator asks of a network."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np

from ray_wsd.core.ragged import Ragged
from ray_wsd.model.passage import Passage, Spans


class Engine(Protocol):
    # How many spans to read at a time: enough to fill batches, few enough to bound memory.
    chunk_spans: int

    def describe(self, passage: Passage) -> Any:
        """The work that is done once for each distinct form."""

    def read(self, passage: Passage, described: Any, spans: Spans) -> tuple[np.ndarray, Any]:
        """(spans, READING_SCORES) scores, and the queries, which stay on the engine's device."""

    def match(self, queries: Any, spans: np.ndarray, vector_rows: Ragged) -> np.ndarray:
        """The dot product of each span's query with each of its rows of the sense table."""

    def fetch(self, queries: Any, spans: np.ndarray) -> np.ndarray:
        """(spans, query) in float32."""


def length_sorted_batches(
    passage: Passage, spans: Spans, padded_tokens: int
) -> Iterator[tuple[np.ndarray, Ragged]]:
    """The windows that hold spans, longest first, in batches; and the spans of each window."""
    own = passage.windows.of_tokens(spans.first)
    starts = np.flatnonzero(np.diff(own, prepend=-1))
    windows = own[starts]
    members = Ragged(np.arange(len(spans)), np.append(starts, len(spans)))
    longest_first = windows[np.argsort(-passage.windows.lengths[windows], kind="stable")]
    for batch in passage.windows.batches(longest_first, padded_tokens):
        yield batch, members.take(np.searchsorted(windows, batch))
