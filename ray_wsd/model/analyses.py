"""What given lemmas and part-of-speech tags leave for the network to decide."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from ray_wsd.core.records import POS_NAMES
from ray_wsd.lexicon.forms import FormIndex, is_inflected, pos_of
from ray_wsd.text.segmentation import phrase_words
from ray_wsd.text.tokens import Analysis

OPEN = -1
# A proper noun may be a name that the inventory lacks, and an auxiliary may be the copula.
_POS_OF_TAG = {name: pos for pos, name in enumerate(POS_NAMES)} | {"PROPN": 0, "AUX": 1}
_FUNCTION_TAGS = frozenset(
    {"ADP", "CCONJ", "CONJ", "DET", "INTJ", "PART", "PRON", "PUNCT", "SCONJ", "SYM"}
)


@dataclass(frozen=True)
class FormLimits:
    """One item for each form."""

    nodes: np.ndarray  # whose readings compete; -1 if the form can have no sense
    entries: np.ndarray  # the only entry that it may have, or OPEN
    pos: np.ndarray  # the only part of speech, or OPEN
    has_sense: np.ndarray  # "no sense" is ruled out
    lemma_nodes: np.ndarray  # of the lemma, else of the form itself, for matching phrases

    @classmethod
    def of(cls, forms: list[str], analyses: list[Analysis], index: FormIndex) -> FormLimits:
        offsets = index.node_readings.offsets

        @cache
        def look_up(written: str | None) -> tuple[int, list[tuple[int, int]]]:
            """Its node, and the entry and kind of each reading."""
            node = index.node_of(phrase_words(written, index.language)) if written else -1
            own = slice(offsets[node], offsets[node + 1]) if node >= 0 else slice(0)
            entries, kinds = index.reading_entries[own].tolist(), index.reading_kinds[own].tolist()
            return node, list(zip(entries, kinds, strict=True))

        def limits(form: str, analysis: Analysis) -> tuple[int, int, int, bool]:
            pos = _POS_OF_TAG.get(analysis.upos or "", OPEN)
            if analysis.upos in _FUNCTION_TAGS:
                return -1, OPEN, OPEN, False
            for written in (analysis.lemma, analysis.standard, form):
                node, readings = look_up(written)
                fitting = [each for each in readings if pos in (OPEN, pos_of(each[1]))]
                if not fitting:
                    continue
                plain = [entry for entry, kind in fitting if not is_inflected(kind)]
                entry = plain[0] if analysis.lemma == written and len(plain) == 1 else OPEN
                # The network learnt to score the readings of a form as it is written.
                if any(entry == own for own, _ in look_up(form)[1]):
                    node = look_up(form)[0]
                return node, entry, pos, analysis.upos in POS_NAMES
            return -1, OPEN, OPEN, False

        rows = np.array(list(map(limits, forms, analyses)), np.int32).reshape(-1, 4)
        nodes, entries, pos, has_sense = rows.T
        lemmas = (analysis.lemma or form for form, analysis in zip(forms, analyses, strict=True))
        lemma_nodes = np.array([look_up(lemma)[0] for lemma in lemmas], np.int32)
        return cls(nodes, entries, pos, has_sense.astype(bool), lemma_nodes)
