"""The BiLSTM and its head as small ONNX graphs with int8 matrix products.

Activations are quantised with fixed scales, never by the batch, so that batch mates cannot
change a result.
"""

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from ray_wsd.model.config import MIXER_CEILING, READING_SCORES
from ray_wsd.model.weights import QuantisedRows, Weights

# LSTM states lie between -1 and 1.
STATE_SCALE, STATE_ZERO = 1 / 127, 128
# With 8-bit weights, the paired products of CPUs without VNNI could overflow 16 bits.
_LARGEST_WEIGHT = 63
_FLOAT, _BYTE, _INDEX = TensorProto.FLOAT, TensorProto.UINT8, TensorProto.INT64


class _Graph:
    def __init__(self, **inputs: int) -> None:
        self._inputs = [helper.make_tensor_value_info(*item, None) for item in inputs.items()]
        self._nodes: list = []
        self._constants: list = []

    def apply(
        self,
        operator: str,
        *inputs: str | np.ndarray | np.generic,
        outputs: int = 1,
        **options: int,
    ) -> list[str]:
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        results = [f"{operator}_{len(self._nodes)}_{i}" for i in range(outputs)]
        domain = "com.microsoft" if operator == "MatMulIntegerToFloat" else ""
        self._nodes.append(helper.make_node(operator, names, results, domain=domain, **options))
        return results

    def __call__(self, operator: str, *inputs: str | np.ndarray | np.generic) -> str:
        return self.apply(operator, *inputs)[0]

    def product(
        self, rows: str, scale: float, zero: int, weight: np.ndarray, *bias: np.ndarray
    ) -> str:
        """(n, in) bytes times an (out, in) weight, in float32."""
        matrix = QuantisedRows.of(weight, _LARGEST_WEIGHT)
        scales, zeros = (np.float32(scale), matrix.scales), (np.uint8(zero), np.int8(0))
        return self("MatMulIntegerToFloat", rows, matrix.values.T, *scales, *zeros, *bias)

    def split(self, rows: str, *sizes: int) -> list[str]:
        return self.apply("Split", rows, np.array(sizes, np.int64), outputs=len(sizes), axis=1)

    def session(self, outputs: dict[str, int]) -> onnxruntime.InferenceSession:
        results = [helper.make_tensor_value_info(*item, None) for item in outputs.items()]
        graph = helper.make_graph(self._nodes, "graph", self._inputs, results, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=8)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # More cores are better spent on more workers.
        options.enable_mem_pattern = False  # It would store a plan for every batch size.
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )

    def _constant(self, value: np.ndarray | np.generic) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def linear(weight: np.ndarray, *bias: np.ndarray) -> onnxruntime.InferenceSession:
    """rows (n, in) to (n, out), in float32."""
    graph = _Graph(rows=_FLOAT)
    return graph.session({graph("Gemm", "rows", weight.T, *bias): _FLOAT})


def lstm_step(recurrent: np.ndarray) -> onnxruntime.InferenceSession:
    """One token on in each of n windows. `projected` holds every form's input projection."""
    units = recurrent.shape[1]
    graph = _Graph(projected=_FLOAT, forms=_INDEX, state=_BYTE, cell=_FLOAT)
    carried = graph.product("state", STATE_SCALE, STATE_ZERO, recurrent)
    gates = graph("Add", carried, graph("Gather", "projected", "forms"))  # (n, 4 × units)
    admit, keep, news, emit = graph.split(gates, *[units] * 4)
    admitted = graph("Mul", graph("Sigmoid", admit), graph("Tanh", news))
    cell = graph("Add", graph("Mul", graph("Sigmoid", keep), "cell"), admitted)
    state = graph("Mul", graph("Sigmoid", emit), graph("Tanh", cell))
    state = graph("QuantizeLinear", state, np.float32(STATE_SCALE), np.uint8(STATE_ZERO))
    return graph.session({state: _BYTE, cell: _FLOAT})


def head(weights: Weights) -> onnxruntime.InferenceSession:
    """Span states (n, 2 × units) and their windows' context to reading scores and queries."""
    graph = _Graph(states=_BYTE, context=_FLOAT, windows=_INDEX)
    from_states = weights["from_states.weight"], weights["from_states.bias"]
    from_mixer = weights["from_mixer.weight"], weights["from_mixer.bias"]
    mixer_units, query_size = from_mixer[0].shape[1], len(from_mixer[0]) - READING_SCORES
    mixed = graph.product("states", STATE_SCALE, STATE_ZERO, *from_states)
    mixed = graph("Add", mixed, graph("Gather", "context", "windows"))
    hidden, direct = graph.split(mixed, mixer_units, query_size)
    # Saturation does the clipping.
    hidden = graph("QuantizeLinear", hidden, np.float32(MIXER_CEILING / 255), np.uint8(0))
    outputs = graph.product(hidden, MIXER_CEILING / 255, 0, *from_mixer)
    scores, queries = graph.split(outputs, READING_SCORES, query_size)
    return graph.session({scores: _FLOAT, graph("Add", queries, direct): _FLOAT})
