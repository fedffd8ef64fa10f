"""The one inference path: run an engine over a passage, a bounded chunk at a time, and decide."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ray_wsd.core.ragged import Ragged, ranges
from ray_wsd.model import decisions
from ray_wsd.model.candidates import find_candidates, ruled_out
from ray_wsd.model.decisions import Decisions, ReadingOptions
from ray_wsd.model.engines.engine import Engine
from ray_wsd.model.folder import Model
from ray_wsd.model.passage import Passage, Spans
from ray_wsd.model.sense_scoring import BY_MODEL, UNANSWERED, SenseScoring


@dataclass(frozen=True)
class Extras:
    alternatives: int = 0
    vectors: bool = False


class Decider:
    def __init__(self, model: Model, engine: Engine) -> None:
        self._engine, self._lexicon = engine, model.lexicon
        self._entry_bias = model.weights["entry_bias"].astype(np.float32)  # (entries,)
        self._scoring = SenseScoring.of(model)
        self._temperature = model.calibration.temperature

    def tag(self, passage: Passage, extras: Extras) -> Decisions:
        """Find the spans that have a sense, and choose it."""
        spans, nodes = find_candidates(passage, self._lexicon.forms)
        described = self._engine.describe(passage)
        # For each token, the chance that no phrase which was turned down covers it after all.
        stands_alone = np.ones(len(passage.tokens), np.float32)
        parts = []
        for chunk in self._chunks(spans):
            own = spans[chunk]
            scores, queries = self._engine.read(passage, described, own)
            entries, probability, refusal = self._choose_readings(
                passage, own, nodes[chunk], scores
            )
            refused = np.flatnonzero((refusal >= 0.5) & (own.last > own.first))
            sizes = (own.last - own.first + 1)[refused]
            covered = ranges(own.first[refused], sizes)
            np.minimum.at(stands_alone, covered, np.repeat(refusal[refused], sizes))
            rows = np.flatnonzero((refusal < 0.5) & (self._scoring.methods[entries] != UNANSWERED))
            part = self._choose_senses(own, queries, rows, entries[rows], extras)
            parts.append(replace(part, reading_probability=probability[rows]))
        chosen = decisions.without_overlaps(Decisions.concatenate(parts), len(passage.tokens))
        overall = chosen.reading_probability * stands_alone[chosen.first]
        return replace(chosen, reading_probability=overall)

    def disambiguate(
        self, passage: Passage, spans: Spans, entries: np.ndarray, extras: Extras
    ) -> Decisions:
        """Choose a sense for each given span, whose entry is known."""
        described = self._engine.describe(passage)
        parts = []
        for chunk in self._chunks(spans):
            _, queries = self._engine.read(passage, described, spans[chunk])
            rows = np.arange(len(entries[chunk]))
            parts.append(self._choose_senses(spans[chunk], queries, rows, entries[chunk], extras))
        return Decisions.concatenate(parts)

    def _chunks(self, spans: Spans) -> list[slice]:
        """Of equal size, and at least one."""
        count = max(1, -(-len(spans) // self._engine.chunk_spans))
        return [slice(len(spans) * i // count, len(spans) * (i + 1) // count) for i in range(count)]

    def _choose_readings(
        self, passage: Passage, spans: Spans, nodes: np.ndarray, scores: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each span's likeliest entry, that entry's probability, and that of no sense."""
        options = ReadingOptions.of(self._lexicon.forms, spans, nodes)
        offsets, refusals = options.entries.offsets, options.entries.offsets[:-1]
        bias = self._entry_bias[options.entries.values]
        bias[refusals] = 0
        logits = scores[options.entries.owners, options.kinds] + bias
        logits[ruled_out(passage, spans, options)] = -np.inf
        probabilities = decisions.softmax(Ragged(logits, offsets))
        logits[refusals] = -np.inf
        best = decisions.argmax(Ragged(logits, offsets))
        return options.entries.values[best], probabilities[best], probabilities[refusals]

    def _choose_senses(
        self, spans: Spans, queries: Any, rows: np.ndarray, entries: np.ndarray, extras: Extras
    ) -> Decisions:
        options = self._lexicon.inventory.entry_senses.take(entries)
        logits, methods = self._scoring.fixed_scores[options.values], self._scoring.methods[entries]
        is_open = methods == BY_MODEL
        contested = options.take(np.flatnonzero(is_open))
        vector_rows = Ragged(self._scoring.table_rows[contested.values], contested.offsets)
        logits[is_open[options.owners]] += self._engine.match(queries, rows[is_open], vector_rows)
        probabilities = decisions.softmax(Ragged(logits / self._temperature, options.offsets))
        best = decisions.argmax(Ragged(probabilities, options.offsets))
        return Decisions(
            spans.first[rows],
            spans.last[rows],
            options.values[best],
            methods,
            np.ones(len(rows), np.float32),
            probabilities[best],
            *decisions.top(options, probabilities, extras.alternatives),
            self._engine.fetch(queries, rows) if extras.vectors else np.zeros((len(rows), 0)),
        )
