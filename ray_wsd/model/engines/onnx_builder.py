"""Builds small ONNX graphs, and opens them on one thread of ONNX Runtime.

The `onnx` package would do the building, but importing it takes longer than all the rest of
`ray-wsd tag`. Field numbers are those of onnx.proto.
"""

import os

import numpy as np

# ONNX Runtime reports to Microsoft unless this is set before it starts.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from onnxruntime import InferenceSession, SessionOptions

FLOAT, BYTE, INDEX = 1, 2, 7
_TENSOR_TYPES = {"float32": FLOAT, "uint8": BYTE, "int8": 3, "int64": INDEX}
_OPERATOR_SETS = {"": 17, "com.microsoft": 1}
_IR_VERSION = 8
_INTEGER_ATTRIBUTE = 2

Operand = str | np.ndarray | np.generic  # the name of a value, or a constant


class Graph:
    def __init__(self, **inputs: int) -> None:
        self._fields: list[tuple[int, str | bytes]] = [(2, "graph")]
        self._fields += [(11, _value_info(*item)) for item in inputs.items()]

    def __call__(self, operator: str, *operands: Operand) -> str:
        """Add a node, and return the name of its result. An operator may be `domain:Name`."""
        return self._node(operator, operands, 1)[0]

    def split_columns(self, rows: str, *sizes: int) -> list[str]:
        axis = _message((1, "axis"), (3, 1), (20, _INTEGER_ATTRIBUTE))
        return self._node("Split", (rows, np.array(sizes, np.int64)), len(sizes), (5, axis))

    def session(self, outputs: dict[str, int]) -> InferenceSession:
        graph = _message(*self._fields, *((12, _value_info(*item)) for item in outputs.items()))
        sets = [(8, _message((1, name), (2, number))) for name, number in _OPERATOR_SETS.items()]
        options = SessionOptions()
        options.intra_op_num_threads = 1  # More cores are better spent on more workers.
        options.enable_mem_pattern = False  # It would store a plan for every batch size.
        model = _message((1, _IR_VERSION), (7, graph), *sets)
        return InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def _node(
        self, operator: str, operands: tuple[Operand, ...], outputs: int, *more: tuple[int, bytes]
    ) -> list[str]:
        domain, _, name = operator.rpartition(":")
        inputs = [(1, item if isinstance(item, str) else self._constant(item)) for item in operands]
        results = [f"{name}_{len(self._fields)}_{number}" for number in range(outputs)]
        node = _message(
            *inputs, *((2, result) for result in results), (4, name), (7, domain), *more
        )
        self._fields.append((1, node))
        return results

    def _constant(self, value: np.ndarray | np.generic) -> str:
        name, sizes = f"constant_{len(self._fields)}", [(1, size) for size in value.shape]
        kind = _TENSOR_TYPES[value.dtype.name]
        self._fields.append((5, _message(*sizes, (2, kind), (8, name), (9, value.tobytes()))))
        return name


def _value_info(name: str, tensor_type: int) -> bytes:
    return _message((1, name), (2, _message((1, _message((1, tensor_type))))))


def _message(*fields: tuple[int, int | str | bytes]) -> bytes:
    """Numbered fields, in the wire format of Protocol Buffers."""
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)
