"""Which entries a run of words can be a form of: a trie over words, held in arrays.

Nodes 0 to len(words) - 1 are the single words. Edge i leads to node len(words) + i.
A *reading* is one entry that a node can stand for.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from ray_wsd.core.ragged import Ragged, offsets_of
from ray_wsd.text.languages import ENGLISH


class Form(NamedTuple):
    words: tuple[str, ...]
    entry: int
    kind: int


# A reading's kind is what the network scores in context. It packs, from the lowest bit up:
# part of speech (2 bits), inflected, name, and 0 for a word, 1 for a phrase, 2 for a hyphenation.
READING_KINDS = 48


def reading_kind(pos: int, *, inflected: bool, is_name: bool, joint: int) -> int:
    return pos + 4 * inflected + 8 * is_name + 16 * joint


_Kinds = TypeVar("_Kinds", int, np.ndarray)


def pos_of(kind: _Kinds) -> _Kinds:
    return kind % 4


def is_inflected(kind: int) -> bool:
    return bool(kind & 4)


@dataclass(frozen=True)
class FormIndex:
    words: pa.Table  # word
    edges: pa.Table  # parent, word; sorted
    readings: pa.Table  # step (how many nodes on from the reading before), entry, kind
    language: str = ENGLISH
    # WordNet lists letters, symbols and numbers, which in running text seldom mean what it says.
    is_wordnet: bool = True

    @classmethod
    def build(
        cls, forms: Iterable[Form], language: str = ENGLISH, *, is_wordnet: bool = True
    ) -> FormIndex:
        readings: dict[tuple[str, ...], dict[int, int]] = defaultdict(dict)
        for form in forms:
            if form.words:
                readings[form.words].setdefault(form.entry, form.kind)
        words = sorted({word for run in readings for word in run})
        nodes: dict[tuple[str, ...], int] = {(word,): node for node, word in enumerate(words)}
        edges: list[tuple[int, int]] = []
        # Numbering level by level, in sorted order, keeps the edges sorted.
        for depth in range(2, max(map(len, readings)) + 1):
            for prefix in sorted({run[:depth] for run in readings if len(run) >= depth}):
                edges.append((nodes[prefix[:-1]], nodes[prefix[-1:]]))
                nodes[prefix] = len(nodes)
        rows = sorted((nodes[run], *pair) for run in readings for pair in readings[run].items())
        owners, entries, kinds = np.array(rows, np.int32).T
        steps = np.diff(owners, prepend=np.int32(0))  # these compress far better than nodes
        edge_columns = np.array(edges, np.int32).reshape(-1, 2).T
        return cls(
            pa.table({"word": words}),
            pa.table(list(edge_columns), names=["parent", "word"]),
            pa.table({"step": steps, "entry": entries, "kind": kinds.astype(np.int8)}),
            language,
            is_wordnet,
        )

    def all_forms(self, *, single_words: bool = False) -> Iterator[Form]:
        """What the index was built from."""
        runs: list[tuple[str, ...]] = [(word,) for word in self.word_nodes]
        if not single_words:
            for parent, word in zip(*self.edges.to_pydict().values(), strict=True):
                runs.append(runs[parent] + runs[word])
        stop = self.node_readings.offsets[len(runs)]
        columns = (self.node_readings.owners, self.reading_entries, self.reading_kinds)
        for node, entry, kind in zip(*(column[:stop].tolist() for column in columns), strict=True):
            yield Form(runs[node], entry, kind)

    def node_of(self, words: tuple[str, ...]) -> int:
        """-1 if no form starts with these words."""
        nodes = [self.word_nodes.get(word, -1) for word in words]
        if not nodes or -1 in nodes:
            return -1
        node = nodes[0]
        for following in nodes[1:]:
            key = node * len(self.words) + following
            edge = int(np.searchsorted(self._edge_keys, key))
            if self._edge_keys[edge] != key:
                return -1
            node = len(self.words) + edge
        return node

    @cached_property
    def word_beginnings(self) -> frozenset[str]:
        """Every string that some longer word starts with."""
        return frozenset(word[:end] for word in self.word_nodes for end in range(1, len(word)))

    @cached_property
    def word_nodes(self) -> dict[str, int]:
        words = self.words["word"].to_pylist()
        return dict(zip(words, range(len(words)), strict=True))

    @cached_property
    def node_readings(self) -> Ragged:
        """Each node's rows in `readings`."""
        nodes = len(self.words) + len(self.edges)
        counts = np.bincount(self.readings["step"].to_numpy().cumsum(), minlength=nodes)
        return Ragged(np.arange(len(self.readings)), offsets_of(counts))

    @cached_property
    def reading_entries(self) -> np.ndarray:
        return self.readings["entry"].to_numpy()

    @cached_property
    def reading_kinds(self) -> np.ndarray:
        return self.readings["kind"].to_numpy()

    @cached_property
    def _edge_keys(self) -> np.ndarray:
        parents = self.edges["parent"].to_numpy().astype(np.int64)
        keys = parents * len(self.words) + self.edges["word"].to_numpy()
        return np.append(keys, np.iinfo(np.int64).max)  # so that every search lands on a key

    @cached_property
    def _has_children(self) -> np.ndarray:
        parents = self.edges["parent"].to_numpy()
        return np.bincount(parents, minlength=len(self.node_readings)) > 0

    def has_readings(self, nodes: np.ndarray) -> np.ndarray:
        offsets = self.node_readings.offsets
        return (nodes >= 0) & (offsets[nodes + 1] > offsets[nodes])

    def find_phrases(self, words: np.ndarray, opens_sentence: np.ndarray) -> np.ndarray:
        """Every run of two or more words, within a sentence, that has a reading.

        `words` is (n,) nodes, -1 for unknown words. Returns (3, phrases): first, last, node.
        """
        following = np.append(np.where(opens_sentence, -1, words), -1)  # (n + 1,)
        first = np.flatnonzero(words >= 0)
        last, nodes = first, words[first].astype(np.int64)
        found = [np.zeros((3, 0), np.int64)]
        while len(first):
            goes_on = self._has_children[nodes] & (following[last + 1] >= 0)
            first, last = first[goes_on], last[goes_on] + 1
            keys = nodes[goes_on] * len(self.words) + following[last]
            edges = np.searchsorted(self._edge_keys, keys)
            exists = self._edge_keys[edges] == keys
            first, last, nodes = first[exists], last[exists], edges[exists] + len(self.words)
            found.append(np.stack([first, last, nodes])[:, self.has_readings(nodes)])
        return np.concatenate(found, axis=1)
