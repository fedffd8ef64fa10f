"""Nested dataclasses of arrays as compressed Arrow bytes. No pickle: a bucket may be shared."""

import json
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, get_args, get_type_hints

import numpy as np
import pyarrow as pa

Packed = TypeVar("Packed")
_SHAPES, _OTHERS = b"shapes", "others"


def pack(value: Any) -> bytes:
    """Each field must be a dataclass, an array, or JSON data, whose tuples come back as lists."""
    leaves = _leaves(value, "")
    arrays = {name: leaf for name, leaf in leaves.items() if isinstance(leaf, np.ndarray)}
    others = json.dumps({name: leaves[name] for name in leaves if name not in arrays})
    columns = {
        name: pa.LargeListArray.from_arrays([0, array.size], pa.array(array.ravel()))
        for name, array in arrays.items()
    }
    table = pa.table(
        columns | {_OTHERS: pa.array([others], pa.large_string())},
        metadata={_SHAPES: json.dumps({name: array.shape for name, array in arrays.items()})},
    )
    sink, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


def unpack(kind: type[Packed], data: bytes) -> Packed:
    table = pa.ipc.open_stream(data).read_all()
    leaves = json.loads(table[_OTHERS][0].as_py())
    for name, shape in json.loads(table.schema.metadata[_SHAPES]).items():
        values = table[name].chunk(0).values
        leaves[name] = values.to_numpy(zero_copy_only=False, writable=True).reshape(shape)
    return _build(kind, leaves, "")


def _leaves(value: Any, path: str) -> dict[str, Any]:
    if not is_dataclass(value):
        return {path: value}
    inner = (_leaves(getattr(value, own.name), f"{path}.{own.name}") for own in fields(value))
    return {name: leaf for leaves in inner for name, leaf in leaves.items()}


def _build(kind: Any, leaves: dict[str, Any], path: str) -> Any:
    if path in leaves:
        return leaves[path]
    kind = next(own for own in (kind, *get_args(kind)) if is_dataclass(own))  # It may be optional.
    hints = get_type_hints(kind)
    return kind(*(_build(hints[own.name], leaves, f"{path}.{own.name}") for own in fields(kind)))
