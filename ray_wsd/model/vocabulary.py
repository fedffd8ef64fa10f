"""What the BiLSTM is told about each distinct form: its word, and traits that cover new words."""

import json
from zlib import crc32

import numpy as np

from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.model.passage import Passage
from ray_wsd.text.characters import Shape

VOCABULARY_FILE = "vocabulary.json"
TRAIT_SIZE = 48
# Shape comes first, so that a shape is its own row of the trait table.
_TRAIT_VALUES = {"shape": len(Shape), "ending": 2048, "reading_kinds": 256, "supersense": 128}
TRAIT_ROWS = sum(_TRAIT_VALUES.values())
_TRAIT_STARTS = np.cumsum([0, *_TRAIT_VALUES.values()])[:-1]


class Vocabulary:
    """Row 0 of the word table is for unknown words."""

    def __init__(self, words: list[str], lexicon: Lexicon) -> None:
        self._rows = dict(zip(words, range(1, len(words) + 1), strict=True))
        self._lexicon = lexicon

    @classmethod
    def from_files(cls, files: dict[str, bytes], lexicon: Lexicon) -> "Vocabulary":
        return cls(json.loads(files[VOCABULARY_FILE]), lexicon)

    def to_files(self) -> dict[str, bytes]:
        return {VOCABULARY_FILE: json.dumps(list(self._rows), separators=(",", ":")).encode()}

    def describe(self, passage: Passage) -> np.ndarray:
        """(forms, 5): a row of the word table, then four rows of the trait table."""
        forms, inventory = self._lexicon.forms, self._lexicon.inventory
        endings = [crc32(word[-3:].encode()) for word in passage.words]
        traits = np.zeros((len(endings), len(_TRAIT_VALUES)), np.int64)
        traits[:, 0] = passage.shapes
        traits[:, 1] = np.array(endings, np.int64) % _TRAIT_VALUES["ending"]

        known = np.flatnonzero(passage.can_have_sense)
        readings = forms.node_readings.take(passage.nodes[known])
        # One bit for each part of speech, plain and inflected.
        bits = 1 << (forms.reading_kinds[readings.values] % 8).astype(np.int64)
        traits[known, 2] = np.bitwise_or.reduceat(bits, readings.offsets[:-1])
        first_entries = forms.reading_entries[readings.values[readings.offsets[:-1]]]
        first_synsets = inventory.sense_synsets[inventory.entry_senses.offsets[first_entries]]
        traits[known, 3] = 1 + inventory.synset_supersenses[first_synsets]

        rows = np.array([self._rows.get(word, 0) for word in passage.words], np.int64)
        return np.column_stack([rows, traits + _TRAIT_STARTS])
