"""Weights as they are stored: the two big tables in int8, everything else in half precision."""

from dataclasses import dataclass

import numpy as np

WORD_TABLE = "encoder.words.weight"
SENSE_TABLE = "sense_table"
SENSE_BIAS = "sense_bias"  # beside the table, with the softmax head
SYNSET_COUNTS = "synset_counts"  # labels in training, in a model that backs off
_SCALES = ".scales"

Weights = dict[str, np.ndarray]


@dataclass(frozen=True)
class QuantisedRows:
    values: np.ndarray  # (rows, size) int8
    scales: np.ndarray  # (rows,) float32

    @classmethod
    def of(cls, matrix: np.ndarray, largest: int = 127) -> "QuantisedRows":
        scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12).astype(np.float32) / largest
        return cls(np.rint(matrix / scales[:, None]).astype(np.int8), scales)

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        return self.values[rows] * self.scales[rows, None]


def compress(exact: Weights) -> Weights:
    stored = {}
    for name, tensor in exact.items():
        if name in (WORD_TABLE, SENSE_TABLE):
            table = QuantisedRows.of(tensor)
            stored[name], stored[name + _SCALES] = table.values, table.scales
        else:
            stored[name] = tensor.astype(np.float16) if tensor.dtype.kind == "f" else tensor
    return stored


def table_of(stored: Weights, name: str) -> QuantisedRows:
    return QuantisedRows(stored[name], stored[name + _SCALES])


def expand(stored: Weights) -> Weights:
    """Everything in float32."""
    return {
        name: table_of(stored, name)[:] if name + _SCALES in stored else tensor.astype(np.float32)
        for name, tensor in stored.items()
        if not name.endswith(_SCALES)
    }
