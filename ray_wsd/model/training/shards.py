"""A shuffle on disk. Corpora are cut into thin slices, and each shard gets a random hand."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ray_wsd.core import storage
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.model.training.batches import Shard
from ray_wsd.model.training.examples import build_examples, synset_counts
from ray_wsd.model.training.labelled_texts import LabelledTexts
from ray_wsd.model.training.packing import pack, unpack
from ray_wsd.model.training.pieces import Piece, PieceReader, Tally
from ray_wsd.model.training.recipe import Recipe

# So many that a corpus which is sorted by word, as OMSTI is, still gets mixed.
_SLICES_IN_A_SHARD = 200


class Slice(NamedTuple):
    """A few whole documents, in the file that holds the slices of a piece."""

    piece: Piece
    start: int  # byte
    size: int
    characters: int


Hand = dict[Slice, float]  # with how often an epoch takes each


@dataclass(frozen=True)
class Slicer:
    reader: PieceReader
    folder: str

    def __call__(self, piece: Piece) -> tuple[Piece, list[Slice], Tally]:
        return self.write(piece, self.reader.read(piece))

    def write(
        self, piece: Piece, chunks: Iterable[LabelledTexts]
    ) -> tuple[Piece, list[Slice], Tally]:
        recipe = self.reader.recipe
        slices, tally = [], Tally(recipe.silver.cap_per_sense)
        with storage.publish(_slice_file(self.folder, piece)) as path, path.open("wb") as file:
            for chunk in chunks:
                tally.count(chunk)
                for own in chunk.split(-(-recipe.shard_characters // _SLICES_IN_A_SHARD)):
                    slices.append(Slice(piece, file.tell(), file.write(pack(own)), own.characters))
        return piece, slices, tally


def deal(slices: list[Slice], weights: list[float], recipe: Recipe) -> list[Hand]:
    """Each hand gets the same mix of corpora. A slice with a weight above 1 goes to several."""
    characters = np.bincount([s.piece.corpus for s in slices], [s.characters for s in slices])
    wanted = sum(own * math.ceil(weight) for own, weight in zip(characters, weights, strict=False))
    hands: list[Counter[Slice]] = [
        Counter() for _ in range(math.ceil(wanted / recipe.shard_characters))
    ]
    random, turn = np.random.default_rng(recipe.seed), 0
    for corpus, group in groupby(sorted(slices), lambda own: own.piece.corpus):
        own = list(group)
        for number in random.permutation(len(own)):
            for _copy in range(math.ceil(weights[corpus])):
                hands[turn % len(hands)][own[number]] += 1
                turn += 1
    shares = [weight / math.ceil(weight) for weight in weights]
    return [
        {own: copies * shares[own.piece.corpus] for own, copies in sorted(hand.items())}
        for hand in hands
        if hand
    ]


class Built(NamedTuple):
    number: int
    shard: Shard
    tokens: dict[Slice, int]
    synset_counts: np.ndarray


@dataclass(frozen=True)
class ShardBuilder:
    recipe: Recipe
    lexicon: Lexicon
    highest_lots: list[np.ndarray]  # for each corpus
    folder: str

    def __call__(self, task: tuple[int, Hand]) -> Built:
        number, hand = task
        parts = []
        for piece, slices in groupby(hand, lambda own: own.piece):
            with storage.open_binary(_slice_file(self.folder, piece)) as file:
                for own in slices:
                    file.seek(own.start)
                    labelled = unpack(LabelledTexts, file.read(own.size))
                    parts.append(labelled.capped(self.highest_lots[piece.corpus]))
        examples = build_examples(parts, list(hand.values()), self.lexicon, self.recipe)
        uri = storage.join(self.folder, f"shard-{number}.arrows")
        storage.write_bytes(uri, pack(examples))
        return Built(
            number,
            Shard.of(examples, self.recipe, uri),
            dict(zip(hand, examples.tokens.tolist(), strict=True)),
            synset_counts(examples, self.lexicon.inventory),
        )


def _slice_file(folder: str, piece: Piece) -> str:
    return storage.join(folder, f"slices-{piece.corpus}-{piece.number}.arrows")
