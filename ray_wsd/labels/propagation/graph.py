"""Propagation itself: a nearest-neighbour graph for each entry, with its seeds held fixed."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ray_wsd.labels.propagation.nodes import as_lists, shares_of

_SWEEPS = 30
_SIMILARITIES_AT_ONCE = 4_000_000
# Unit vectors are scaled by this and rounded. Their dot products are then exact in float32, so
# the graph is the same with any number of threads.
_GRID = 2048


@dataclass(frozen=True)
class Graph:
    neighbours: int = 10
    # An edge weighs strength × cosine ^ sharpness. The span's own starting label weighs 1.
    strength: float = 0.5
    sharpness: float = 4.0


def propagate_nodes(nodes: pa.Table, graph: Graph) -> pa.Table:
    """The nodes that are no seeds, with new `shares`. The order of the input does not matter."""
    nodes = nodes.sort_by([(name, "ascending") for name in ("entry", "part", "span")])
    is_seed, shares = nodes["part"].to_numpy() < 0, shares_of(nodes)
    vectors = pc.list_flatten(nodes["vector"]).to_numpy().reshape(len(nodes), -1)
    starts = np.flatnonzero(np.diff(nodes["entry"].to_numpy(), prepend=-1))
    values = shares.values.copy()
    for start, stop in pairwise([*starts, len(nodes)]):
        own = values[shares.offsets[start] : shares.offsets[stop]].reshape(stop - start, -1)
        seeds = int(is_seed[start:stop].sum())
        own[seeds:] = spread(vectors[start:stop], own, seeds, graph)
    result = nodes.drop_columns(["shares", "vector"])
    return result.append_column("shares", as_lists(values, shares.offsets)).filter(~is_seed)


def spread(vectors: np.ndarray, shares: np.ndarray, seeds: int, graph: Graph) -> np.ndarray:
    """(nodes, size) and (nodes, senses), seeds first, to the others' (nodes - seeds, senses).

    Each becomes the weighted mean of its starting distribution and its neighbours' present ones.
    Seeds can say nothing of a sense that none of them has, so such a sense keeps its probability.
    """
    if not seeds:
        return shares
    neighbours, cosines = _nearest(vectors, seeds, min(graph.neighbours, len(vectors) - 1))
    weights = graph.strength * cosines.clip(min=0) ** graph.sharpness  # (others, neighbours)
    is_seeded = shares[:seeds].any(axis=0)
    current = shares[:, is_seeded]  # (nodes, seeded senses)
    start, movable = current[seeds:].copy(), current[seeds:].sum(axis=1, keepdims=True)
    for _ in range(_SWEEPS):
        votes = start + movable * np.einsum("nk,nks->ns", weights, current[neighbours])
        current[seeds:] = votes * movable / votes.sum(axis=1, keepdims=True).clip(min=1e-30)
    result = shares[seeds:].copy()
    result[:, is_seeded] = current[seeds:]
    return result


def _nearest(vectors: np.ndarray, seeds: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each node past the seeds, (count,) other nodes and their cosines."""
    vectors = vectors.astype(np.float32)
    units = np.rint(
        vectors * (_GRID / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-6))
    )
    others = np.arange(seeds, len(units))
    neighbours, cosines = [], []
    for rows in np.array_split(others, 1 + len(others) * len(units) // _SIMILARITIES_AT_ONCE):
        products = units[rows] @ units.T  # (rows, nodes)
        products[np.arange(len(rows)), rows] = -np.inf
        neighbours.append(np.argpartition(products, -count, axis=1)[:, -count:].copy())
        cosines.append(np.take_along_axis(products, neighbours[-1], axis=1) / _GRID**2)
    return np.concatenate(neighbours), np.concatenate(cosines)
