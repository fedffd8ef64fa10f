"""The BiLSTM and its head as small ONNX graphs with int8 matrix products.

Activations are quantised with fixed scales, never by the batch, so that batch mates cannot
change a result.
"""

import numpy as np

from ray_wsd.model.config import MIXER_CEILING, READING_SCORES
from ray_wsd.model.engines.onnx_builder import BYTE, FLOAT, INDEX, Graph, InferenceSession
from ray_wsd.model.weights import QuantisedRows, Weights

# LSTM states lie between -1 and 1.
STATE_SCALE, STATE_ZERO = 1 / 127, 128
# With 8-bit weights, the paired products of CPUs without VNNI could overflow 16 bits.
_LARGEST_WEIGHT = 63


def int8_product(
    graph: Graph, rows: str, scale: float, zero: int, weight: np.ndarray, *bias: np.ndarray
) -> str:
    """(n, in) bytes times an (out, in) weight, in float32."""
    matrix = QuantisedRows.of(weight, _LARGEST_WEIGHT)
    scales, zeros = (np.float32(scale), matrix.scales), (np.uint8(zero), np.int8(0))
    operator = "com.microsoft:MatMulIntegerToFloat"
    return graph(operator, rows, matrix.values.T, *scales, *zeros, *bias)


def linear(weight: np.ndarray, *bias: np.ndarray) -> InferenceSession:
    """rows (n, in) to (n, out), in float32."""
    graph = Graph(rows=FLOAT)
    return graph.session({graph("Gemm", "rows", weight.T, *bias): FLOAT})


def lstm_step(recurrent: np.ndarray) -> InferenceSession:
    """One token on in each of n windows. `projected` holds every form's input projection."""
    units = recurrent.shape[1]
    graph = Graph(projected=FLOAT, forms=INDEX, state=BYTE, cell=FLOAT)
    carried = int8_product(graph, "state", STATE_SCALE, STATE_ZERO, recurrent)
    gates = graph("Add", carried, graph("Gather", "projected", "forms"))  # (n, 4 × units)
    admit, keep, news, emit = graph.split_columns(gates, *[units] * 4)
    admitted = graph("Mul", graph("Sigmoid", admit), graph("Tanh", news))
    cell = graph("Add", graph("Mul", graph("Sigmoid", keep), "cell"), admitted)
    state = graph("Mul", graph("Sigmoid", emit), graph("Tanh", cell))
    state = graph("QuantizeLinear", state, np.float32(STATE_SCALE), np.uint8(STATE_ZERO))
    return graph.session({state: BYTE, cell: FLOAT})


def head(weights: Weights) -> InferenceSession:
    """Span states (n, 2 × units) and their windows' context to reading scores and queries."""
    graph = Graph(states=BYTE, context=FLOAT, windows=INDEX)
    from_states = weights["from_states.weight"], weights["from_states.bias"]
    from_mixer = weights["from_mixer.weight"], weights["from_mixer.bias"]
    mixer_units, query_size = from_mixer[0].shape[1], len(from_mixer[0]) - READING_SCORES
    mixed = int8_product(graph, "states", STATE_SCALE, STATE_ZERO, *from_states)
    mixed = graph("Add", mixed, graph("Gather", "context", "windows"))
    hidden, direct = graph.split_columns(mixed, mixer_units, query_size)
    # Saturation does the clipping.
    hidden = graph("QuantizeLinear", hidden, np.float32(MIXER_CEILING / 255), np.uint8(0))
    outputs = int8_product(graph, hidden, MIXER_CEILING / 255, 0, *from_mixer)
    scores, queries = graph.split_columns(outputs, READING_SCORES, query_size)
    return graph.session({scores: FLOAT, graph("Add", queries, direct): FLOAT})
