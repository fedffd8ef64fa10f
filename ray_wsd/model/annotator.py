"""Raw text in, an Arrow table of senses out."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from ray_wsd.core.errors import InputError
from ray_wsd.core.ragged import offsets_of
from ray_wsd.core.records import LabelledDocument
from ray_wsd.core.schema import MAX_DOCUMENT_CHARACTERS, RECORD_SCHEMA, annotation_schema
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.model import columns
from ray_wsd.model.decider import Decider, Extras
from ray_wsd.model.decisions import Decisions
from ray_wsd.model.engines.engine import Engine
from ray_wsd.model.folder import Location, Model, load_model
from ray_wsd.model.passage import Passage, Spans
from ray_wsd.text.segmentation import require_tokeniser, texts_of

_GROUP_CHARACTERS = 2_000_000  # Texts are tokenised this much at a time, to bound memory.


class Annotator:
    def __init__(self, model: Model, engine: Engine) -> None:
        self.model = model
        self._decider = Decider(model, engine)

    @classmethod
    def load(cls, location: Location = None, *, device: str = "cpu") -> Annotator:
        model = load_model(location)
        require_tokeniser(model.lexicon.language)
        if device == "cpu" and model.architecture.has_fast_path:
            from ray_wsd.model.engines.onnx_engine import OnnxEngine

            return cls(model, OnnxEngine(model))
        from ray_wsd.model.engines.torch_engine import TorchEngine

        return cls(model, TorchEngine.load(model, device))

    @property
    def inventory(self) -> Inventory:
        return self.model.lexicon.inventory

    def schema(self, *, alternatives: int = 0, vectors: bool = False) -> pa.Schema:
        return annotation_schema(
            self.model.hash, self.inventory.name, alternatives=alternatives > 0, vectors=vectors
        )

    def annotate(
        self, texts: str | Iterable[str | None], *, alternatives: int = 0, vectors: bool = False
    ) -> pa.Table:
        """One row for each text. A text that cannot be annotated gets a row with `error` set.

        `alternatives` adds that many of the likeliest senses to each span, and `vectors` its
        context vector.
        """
        # Iterating over these would give column names or numbers.
        if isinstance(texts, Mapping | bytes) or hasattr(texts, "columns"):
            raise InputError(
                f"annotate takes strings, not a {type(texts).__name__}. "
                "Pass one column of a table, or decode bytes first."
            )
        if isinstance(texts, pa.Array | pa.ChunkedArray):
            texts = texts.to_pylist()
        checked = [_checked(text) for text in ([texts] if isinstance(texts, str) else texts)]
        records = {
            "doc_id": list(map(str, range(len(checked)))),
            "source": ["memory"] * len(checked),
            "position": np.arange(len(checked)),
            "text": [text for text, _ in checked],
            "metadata": ["{}"] * len(checked),
            "error": [error for _, error in checked],
        }
        table = pa.table(records, RECORD_SCHEMA)
        return self.annotate_records(table, alternatives=alternatives, vectors=vectors)

    def annotate_records(
        self, records: pa.Table, *, alternatives: int = 0, vectors: bool = False
    ) -> pa.Table:
        """Add sentences, tokens and senses to a table in RECORD_SCHEMA or READ_SCHEMA."""
        if alternatives < 0:
            raise InputError(f"alternatives is {alternatives}: give 0 or more.")
        schema = self.schema(alternatives=alternatives, vectors=vectors)
        texts, given = texts_of(records)
        groups = []
        for group in _groups(texts):
            passage = self._passage(texts[group], given[group])
            decisions = self._decider.tag(passage, Extras(alternatives, vectors))
            senses = self._sense_structs(passage, decisions)
            groups.append(
                (
                    columns.sentence_column(passage),
                    columns.token_column(passage.tokens),
                    columns.by_document(passage.tokens, decisions.first, senses),
                )
            )
        added = map(pa.chunked_array, zip(*groups, strict=True))
        return pa.Table.from_arrays(
            [*records.select(RECORD_SCHEMA.names).columns, *added], schema=schema
        )

    def annotate_spans(
        self,
        texts: Sequence[str],
        places: np.ndarray,
        entries: np.ndarray,
        *,
        alternatives: int = 0,
        vectors: bool = False,
    ) -> pa.StructArray:
        """Choose senses for spans whose entries are known, reading only their sentences.

        `places` is (3, spans): text number, start, end. The result has an item of the `senses`
        column for each span, or null where the entry is -1 or the span holds no token.
        """
        parts, answered = [], []
        for group in _groups(texts):
            rows = np.flatnonzero((group.start <= places[0]) & (places[0] < group.stop))
            passage = self._passage(texts[group])
            documents, starts, ends = places[:, rows]
            first, last = passage.tokens.covering(documents - group.start, starts, ends)
            usable = np.flatnonzero((first <= last) & (entries[rows] >= 0))
            usable = usable[np.argsort(first[usable], kind="stable")]
            spans, extras = Spans(first, last)[usable], Extras(alternatives, vectors)
            decisions = self._decider.disambiguate(passage, spans, entries[rows[usable]], extras)
            parts.append(self._sense_structs(passage, decisions))
            answered.append(rows[usable])
        order = np.full(len(entries), -1)
        order[np.concatenate(answered)] = np.arange(sum(map(len, answered)))
        return pa.concat_arrays(parts).take(pa.array(order, mask=order < 0))

    def disambiguate(self, documents: Sequence[LabelledDocument]) -> list[tuple[str, float] | None]:
        """A sense key and its confidence for each label, given its lemma and part of speech."""
        rows = [
            (number, label.start, label.end, self.inventory.entry_id(label.lemma or "", label.pos))
            for number, document in enumerate(documents)
            for label in document.labels
        ]
        *places, entries = np.array(rows, np.int64).reshape(-1, 4).T
        senses = self.annotate_spans([doc.text for doc in documents], np.stack(places), entries)
        return [sense and (sense["sense_key"], sense["confidence"]) for sense in senses.to_pylist()]

    def _passage(self, texts: Sequence[str], given: Sequence[str | None] | None = None) -> Passage:
        return Passage.of(texts, self.model.lexicon.forms, self.model.architecture, given)

    def _sense_structs(self, passage: Passage, decisions: Decisions) -> pa.StructArray:
        calibration = self.model.calibration
        confidence = calibration.ceiling * decisions.reading_probability**calibration.reading_power
        return columns.sense_structs(self.inventory, passage.tokens, decisions, confidence)


def _groups(texts: Sequence[str]) -> list[slice]:
    """Runs of whole texts; always at least one."""
    starts = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)))[:-1]
    cuts = np.flatnonzero(np.diff(starts // _GROUP_CHARACTERS)) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *cuts.tolist(), len(texts)])]


def _checked(text: object) -> tuple[str | None, str | None]:
    """The text that a row can hold, and why it cannot be annotated."""
    if not isinstance(text, str):
        return None, "no text" if text is None else f"the text is {type(text).__name__}, not str"
    try:
        text.encode()
    except UnicodeEncodeError as error:
        return None, f"the text has half of a surrogate pair at character {error.start}"
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        return text, f"the text is over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters"
    return text, None
