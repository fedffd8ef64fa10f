"""The BiLSTM's fast path on one CPU core. It needs no PyTorch."""

import numpy as np

from ray_wsd.core.ragged import Ragged, offsets_of, ranges
from ray_wsd.model.config import CONTEXT_SPREAD, READING_SCORES
from ray_wsd.model.engines import onnx_graphs
from ray_wsd.model.folder import Model
from ray_wsd.model.passage import Passage, Spans
from ray_wsd.model.vocabulary import Vocabulary
from ray_wsd.model.weights import SENSE_TABLE, WORD_TABLE, expand, table_of

# Sized so that a step's working arrays stay in the core's cache.
_BATCH_WINDOWS = 128
_BATCH_SPANS = 256
_BATCH_PAIRS = 512
_CONTEXT_WINDOWS = 2048  # summarised at a time, to bound memory; at least _BATCH_SPANS


class OnnxEngine:
    chunk_spans = 80_000  # the more, the fewer forms to project for each token

    def __init__(self, model: Model) -> None:
        self._vocabulary = Vocabulary.from_files(model.encoder_files, model.lexicon)
        self._words = table_of(model.weights, WORD_TABLE)
        self._senses = table_of(model.weights, SENSE_TABLE)
        self._units = model.architecture.lstm_units
        tables = (WORD_TABLE, SENSE_TABLE)
        weights = expand({k: v for k, v in model.weights.items() if not k.startswith(tables)})
        self._traits = weights["encoder.traits.weight"]
        self._directions = [
            (
                onnx_graphs.linear(
                    weights[f"{lstm}.weight_ih_l0"],
                    weights[f"{lstm}.bias_ih_l0"] + weights[f"{lstm}.bias_hh_l0"],
                ),
                onnx_graphs.lstm_step(weights[f"{lstm}.weight_hh_l0"]),
            )
            for lstm in ("encoder.rightward", "encoder.leftward")
        ]
        self._from_context = onnx_graphs.linear(weights["from_context.weight"])
        self._head = onnx_graphs.head(weights)

    def describe(self, passage: Passage) -> np.ndarray:
        return self._vocabulary.describe(passage)

    def read(
        self, passage: Passage, described: np.ndarray, spans: Spans
    ) -> tuple[np.ndarray, np.ndarray]:
        scores = np.empty((len(spans), READING_SCORES), np.float32)
        queries = np.empty((len(spans), self._senses.values.shape[1]), np.float32)
        if not len(spans):
            return scores, queries
        windows, span_rows = np.unique(passage.windows.of_tokens(spans.first), return_inverse=True)
        lengths = passage.windows.lengths[windows]
        tokens = ranges(passage.windows.starts[windows], lengths)
        forms, form_rows = np.unique(passage.tokens.form_ids[tokens], return_inverse=True)
        rows = described[forms]
        inputs = np.hstack([self._words[rows[:, 0]], self._traits[rows[:, 1:]].sum(axis=1)])

        offsets = offsets_of(lengths)
        first, last = offsets[span_rows] + passage.places_in_batch(spans, windows, span_rows)
        # Neither direction goes on past the last state that is read from it.
        first_spans = np.flatnonzero(np.diff(span_rows, prepend=-1))
        rightmost, leftmost = np.maximum.reduceat(last, first_spans), first[first_spans]
        closing = self._run_lstm(0, inputs, form_rows, offsets[:-1], rightmost + 1 - offsets[:-1])
        opening = self._run_lstm(1, inputs, form_rows, offsets[1:] - 1, offsets[1:] - leftmost)
        context_start, context = 0, np.zeros(0)
        for start in range(0, len(spans), _BATCH_SPANS):
            own = slice(start, start + _BATCH_SPANS)
            rows = span_rows[own]
            if rows[-1] >= context_start + len(context):
                context_start = rows[0]
                ahead = windows[context_start : context_start + _CONTEXT_WINDOWS]
                context = self._context(passage, described[:, 0], ahead)
            states = np.hstack([closing[last[own]], opening[first[own]]])
            feed = {"states": states, "context": context, "windows": rows - context_start}
            scores[own], queries[own] = self._head.run(None, feed)
        return scores, queries

    def match(self, queries: np.ndarray, spans: np.ndarray, vector_rows: Ragged) -> np.ndarray:
        products = np.empty(len(vector_rows.values), np.float32)
        counts = vector_rows.lengths
        # Spans with as many senses as each other make one regular array.
        for count in np.unique(counts):
            alike = np.flatnonzero(counts == count)
            for batch in np.array_split(alike, 1 + len(alike) * count // _BATCH_PAIRS):
                places = vector_rows.offsets[batch, None] + np.arange(count)  # (batch, count)
                vectors = self._senses.values.take(vector_rows.values[places], axis=0)
                own = queries.take(spans[batch], axis=0)[..., None]  # (batch, query, 1)
                products[places] = (vectors.astype(np.float32) @ own)[..., 0]
        return products * self._senses.scales[vector_rows.values]

    def fetch(self, queries: np.ndarray, spans: np.ndarray) -> np.ndarray:
        return queries[spans]

    def _run_lstm(
        self,
        direction: int,
        inputs: np.ndarray,
        form_rows: np.ndarray,
        origins: np.ndarray,
        lengths: np.ndarray,
    ) -> np.ndarray:
        """(tokens, units) bytes. Windows drop out of their batch as they end: no padding."""
        project, step = self._directions[direction]
        (projected,) = project.run(None, {"rows": inputs})  # once for each distinct form
        states = np.empty((len(form_rows), self._units), np.uint8)
        longest_first = np.argsort(-lengths, kind="stable")
        for start in range(0, len(lengths), _BATCH_WINDOWS):
            batch = longest_first[start : start + _BATCH_WINDOWS]
            steps = np.arange(lengths[batch[0]])[:, None]
            places = origins[batch] + (-steps if direction else steps)  # (steps, batch)
            forms = form_rows.take(places, mode="clip")
            state = np.full((len(batch), self._units), onnx_graphs.STATE_ZERO, np.uint8)
            cell = np.zeros((len(batch), self._units), np.float32)
            for time, n in enumerate((steps < lengths[batch]).sum(axis=1).tolist()):
                feed = {"forms": forms[time, :n], "state": state[:n], "cell": cell[:n]}
                state, cell = step.run(None, {"projected": projected, **feed})
                states[places[time, :n]] = state
        return states

    def _context(self, passage: Passage, word_rows: np.ndarray, windows: np.ndarray) -> np.ndarray:
        """What `BiLstmEncoder` summarises, already through the head's first layer."""
        first, stop = passage.windows.neighbours[:, windows]
        needed = np.unique(ranges(first, stop - first))
        content = passage.content_forms.take(needed)
        words, counts = word_rows[content.values], content.lengths
        size = self._words.values.shape[1]
        # Running totals in float64: a difference of two does not depend on what came before.
        totals = np.zeros((len(needed) + 1, size))
        for count in np.unique(counts[counts > 0]):
            alike = np.flatnonzero(counts == count)
            rows = words[content.offsets[alike, None] + np.arange(count)]  # (alike, count)
            vectors = self._words.values.take(rows, axis=0).astype(np.float32)
            totals[alike + 1] = (self._words.scales[rows][:, None] @ vectors)[:, 0]
        np.cumsum(totals, axis=0, out=totals)
        bounds = np.searchsorted(needed, [first, windows, windows + 1, stop])
        own = totals[bounds[2]] - totals[bounds[1]]
        around = totals[bounds[3]] - totals[bounds[0]] - own
        summaries = np.stack([own, around], axis=1, dtype=np.float32)  # (windows, 2, size)
        norms = np.linalg.norm(summaries, axis=2, keepdims=True)
        summaries *= size**0.5 * CONTEXT_SPREAD / np.maximum(norms, 1e-3)
        return self._from_context.run(None, {"rows": summaries.reshape(len(windows), -1)})[0]
