"""The stretches of tokens that a network reads at once."""

from dataclasses import dataclass

import numpy as np

from ray_wsd.core.ragged import owners_of, ranges
from ray_wsd.text.tokens import Tokens

LONGEST_CORE = 96
MARGIN = 16
_LEAST_COST = 8  # in tokens: a window has a context to hold, however short it is


@dataclass(frozen=True)
class Windows:
    """Every token is in the *core* of one window. A long sentence has several, with margins."""

    core_offsets: np.ndarray  # (windows + 1,)
    starts: np.ndarray  # (windows,) margins included
    lengths: np.ndarray  # (windows,)
    neighbours: np.ndarray  # (2, windows) first and past-the-last window of its context

    def __len__(self) -> int:
        return len(self.starts)

    def of_tokens(self, tokens: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.core_offsets, tokens, side="right") - 1

    def padded_tokens(self, windows: np.ndarray) -> np.ndarray:
        """(windows, longest) token numbers; a short window repeats its last."""
        lengths = self.lengths[windows, None]
        return self.starts[windows, None] + np.minimum(np.arange(lengths.max()), lengths - 1)

    def batches(self, windows: np.ndarray, padded_tokens: int) -> list[np.ndarray]:
        """Cut windows, given longest first or nearly so, into batches of about this size."""
        batches, start = [], 0
        while start < len(windows):
            size = max(1, padded_tokens // max(int(self.lengths[windows[start]]), _LEAST_COST))
            batches.append(windows[start : start + size])
            start += size
        return batches


def plan_windows(
    tokens: Tokens, sentence_offsets: np.ndarray, *, pack_tokens: int, context_windows: int
) -> Windows:
    """A window holds the sentences that start within the same `pack_tokens` of a document."""
    sentence_starts = sentence_offsets[:-1]
    document_starts = tokens.document_offsets[tokens.documents_of(sentence_starts)]
    slots = document_starts + (sentence_starts - document_starts) // pack_tokens
    run_starts = sentence_starts[np.diff(slots, prepend=-1) > 0]
    run_lengths = np.diff(run_starts, append=len(tokens))

    parts = -(-run_lengths // LONGEST_CORE)
    runs = owners_of(parts)
    run_start, run_length = run_starts[runs], run_lengths[runs]  # (windows,)
    core_starts = run_start + ranges(np.zeros_like(parts), parts) * run_length // parts[runs]
    core_offsets = np.append(core_starts, len(tokens))
    starts = np.maximum(core_starts - MARGIN, run_start)
    ends = np.minimum(core_offsets[1:] + MARGIN, run_start + run_length)

    documents, own = tokens.documents_of(core_starts), np.arange(len(runs))
    first = np.maximum(own - context_windows, np.searchsorted(documents, documents))
    stop = np.minimum(own + context_windows + 1, np.searchsorted(documents, documents, "right"))
    return Windows(core_offsets, starts, ends - starts, np.stack([first, stop]))
