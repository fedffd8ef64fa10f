"""Training corpora read a file at a time, in bounded memory, with a tally of what they hold."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from ray_wsd.core import storage
from ray_wsd.core.records import CorpusStream
from ray_wsd.corpora.annotated import is_annotated, part_files, read_annotation_batches
from ray_wsd.corpora.catalogue import CORPUS_NAMES, stream_corpus
from ray_wsd.corpora.inventory_check import check_inventory, describe_strays
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.model.training.labelled_texts import (
    OVER_CAP,
    LabelledTexts,
    from_annotations,
    from_corpus,
    is_within_cap,
)
from ray_wsd.model.training.recipe import Recipe

_CHUNK_CHARACTERS = 1_000_000


class Piece(NamedTuple):
    corpus: int
    number: int


class PieceReader:
    """It can be sent to a worker, which opens the files for itself."""

    def __init__(self, recipe: Recipe, lexicon: Lexicon) -> None:
        """Raises, before the long work, if a corpus was made for another inventory."""
        self.recipe, self.lexicon = recipe, lexicon
        given = list(dict.fromkeys(recipe.train))
        self.places = [name if name in CORPUS_NAMES else storage.absolute(name) for name in given]
        self.weights = list(map(recipe.weight_of, given))
        self.names: list[str] = []
        self.sources: dict[Piece, CorpusStream | str] = {}
        for corpus, place in enumerate(self.places):
            stream = stream_corpus(place, lexicon=lexicon)
            check_inventory(stream, lexicon.inventory)
            self.names.append(stream.name)
            own: Sequence[CorpusStream | str] = [stream]
            if place not in CORPUS_NAMES:
                is_silver = is_annotated(place) and not recipe.corrections
                own = part_files(place) if is_silver else stream.pieces()
            self.sources |= {Piece(corpus, number): source for number, source in enumerate(own)}

    def read(self, piece: Piece) -> Iterator[LabelledTexts]:
        inventory, source = self.lexicon.inventory, self.sources[piece]
        if not isinstance(source, str):
            yield from (from_corpus(own, inventory) for own in source.batches(_CHUNK_CHARACTERS))
            return
        for number, table in enumerate(read_annotation_batches(source, inventory.name)):
            name, seed = self.names[piece.corpus], (self.recipe.seed, *piece, number)
            yield from_annotations(name, table, inventory, self.recipe.silver, seed)


@dataclass
class Tally:
    """What a corpus holds. The order in which its parts are added makes no difference."""

    cap: int | None
    labels: int = 0
    unusable: Counter[str] = field(default_factory=Counter)
    strays: Counter[str] = field(default_factory=Counter)
    # Of the labels that are within the cap so far:
    senses: np.ndarray = field(default_factory=partial(np.zeros, 0, np.int32))
    lots: np.ndarray = field(default_factory=partial(np.zeros, 0))

    def count(self, chunk: LabelledTexts) -> None:
        rows = chunk.usable
        own = Tally(self.cap, len(rows), chunk.unusable, chunk.strays)
        if chunk.lots is not None:
            own.senses, own.lots = chunk.leading_senses(rows), chunk.lots[rows]
        self.add(own)

    def add(self, other: Tally) -> None:
        self.labels += other.labels
        self.unusable += other.unusable
        self.strays += other.strays
        if self.cap and len(other.lots):
            senses, lots = np.append(self.senses, other.senses), np.append(self.lots, other.lots)
            is_kept = is_within_cap(senses, lots, self.cap)
            self.senses, self.lots = senses[is_kept], lots[is_kept]
            self.labels -= len(lots) - len(self.lots)
            self.unusable += Counter({OVER_CAP: len(lots) - len(self.lots)})

    def highest_lots(self, senses: int) -> np.ndarray:
        """(senses,) a label with a higher lot than this is over the cap."""
        highest = np.zeros(senses)
        np.maximum.at(highest, self.senses, self.lots)
        return highest

    def describe(self, name: str, tokens: int, weight: float, inventory: str) -> Iterator[str]:
        reasons = "; ".join(f"{n:,} {reason}" for reason, n in self.unusable.most_common())
        line = f"{name}: {tokens:,} tokens, {self.labels:,} sense labels"
        line += f", at a weight of {weight:g}" if weight != 1 else ""
        yield f"{line} (not used: {reasons})" if reasons else line
        if self.strays:
            yield f"  {describe_strays(self.strays, inventory)}"
