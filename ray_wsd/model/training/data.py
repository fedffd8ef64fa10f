"""From corpora to examples: in memory if they are few, and else as shards in a scratch folder."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ray_wsd.core.errors import InputError
from ray_wsd.corpora.catalogue import CORPUS_NAMES, corpus_files
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.model.training.batches import Shard
from ray_wsd.model.training.examples import build_examples, synset_counts
from ray_wsd.model.training.labelled_texts import LabelledTexts
from ray_wsd.model.training.pieces import Piece, PieceReader, Tally
from ray_wsd.model.training.recipe import Recipe
from ray_wsd.model.training.shards import ShardBuilder, Slice, Slicer, deal

_SHARDS_IN_MEMORY = 4  # Corpora that would make no more shards than this stay in memory, as one.

# Applies a function to each item, in any order. The last argument names the files that it reads.
Spread = Callable[[Callable[[Any], Any], Sequence[Any], Sequence[str]], Iterator[Any]]


class Scratch(NamedTuple):
    """Where and how large corpora are prepared."""

    folder: str  # that every worker sees
    spread: Spread
    note: Callable[[str], None]


@dataclass(frozen=True)
class TrainingData:
    shards: list[Shard]
    synset_counts: np.ndarray  # (synsets,) how many labels speak for each
    summary: list[str]  # lines for the user


def gather(recipe: Recipe, lexicon: Lexicon, scratch: Scratch | None) -> TrainingData:
    """With no scratch folder, everything stays in memory."""
    reader = PieceReader(recipe, lexicon)
    pieces = list(reader.sources)
    held: dict[Piece, list[LabelledTexts]] = {}
    room = _SHARDS_IN_MEMORY * recipe.shard_characters
    for piece in pieces:
        chunks, held[piece] = reader.read(piece), []
        for chunk in chunks:
            held[piece].append(chunk)
            room -= chunk.characters
            if scratch and room < 0:
                scratch.note("The corpora are large, so they go to shards in the output folder.")
                slicer = Slicer(reader, scratch.folder)
                sliced = [slicer.write(piece, chain(held.pop(piece), chunks))]
                sliced += [slicer.write(own, held.pop(own)) for own in list(held)]
                rest = _slice(slicer, pieces[len(sliced) :], scratch)
                return _in_shards(reader, chain(sliced, rest), scratch)
    return _in_memory(reader, held)


def _in_memory(reader: PieceReader, held: dict[Piece, list[LabelledTexts]]) -> TrainingData:
    recipe, inventory = reader.recipe, reader.lexicon.inventory
    tallies = [Tally(recipe.silver.cap_per_sense) for _ in reader.names]
    chunks = [(piece.corpus, chunk) for piece, own in held.items() for chunk in own]
    for corpus, chunk in chunks:
        tallies[corpus].count(chunk)
    if not any(chunk.texts for _, chunk in chunks):
        return _checked(reader, [], np.zeros(0), tallies, np.zeros(len(tallies)))
    lots = [tally.highest_lots(len(inventory.senses)) for tally in tallies]
    examples = build_examples(
        [chunk.capped(lots[corpus]) for corpus, chunk in chunks],
        [reader.weights[corpus] for corpus, _ in chunks],
        reader.lexicon,
        recipe,
    )
    tokens = np.bincount([corpus for corpus, _ in chunks], examples.tokens, len(tallies))
    shards = [Shard.of(examples, recipe)]
    return _checked(reader, shards, synset_counts(examples, inventory), tallies, tokens)


def _slice(
    slicer: Slicer, pieces: list[Piece], scratch: Scratch
) -> Iterator[tuple[Piece, list[Slice], Tally]]:
    places = slicer.reader.places
    # Only this machine is known to have the downloads.
    yield from (slicer(piece) for piece in pieces if places[piece.corpus] in CORPUS_NAMES)
    if others := [piece for piece in pieces if places[piece.corpus] not in CORPUS_NAMES]:
        corpora = sorted({piece.corpus for piece in others})
        files = [file for corpus in corpora for file in corpus_files(places[corpus])]
        yield from scratch.spread(slicer, others, files)


def _in_shards(
    reader: PieceReader, sliced: Iterator[tuple[Piece, list[Slice], Tally]], scratch: Scratch
) -> TrainingData:
    recipe, inventory = reader.recipe, reader.lexicon.inventory
    slices, tallies = [], [Tally(recipe.silver.cap_per_sense) for _ in reader.names]
    for piece, own, tally in sliced:
        slices += own
        tallies[piece.corpus].add(tally)
    hands = deal(slices, reader.weights, recipe)
    scratch.note(f"Building {len(hands):,} shards.")
    lots = [tally.highest_lots(len(inventory.senses)) for tally in tallies]
    builder = ShardBuilder(recipe, reader.lexicon, lots, scratch.folder)
    shards, tokens, counts = {}, {}, np.zeros(len(inventory.synsets), np.int32)
    for built in scratch.spread(builder, list(enumerate(hands)), []):
        shards[built.number] = built.shard
        tokens.update(built.tokens)
        counts += built.synset_counts
    totals = np.bincount([own.piece.corpus for own in tokens], list(tokens.values()), len(tallies))
    return _checked(reader, [shards[n] for n in sorted(shards)], counts, tallies, totals)


def _checked(
    reader: PieceReader,
    shards: list[Shard],
    counts: np.ndarray,
    tallies: list[Tally],
    tokens: np.ndarray,
) -> TrainingData:
    inventory, summary = reader.lexicon.inventory.name, list[str]()
    for name, weight, tally, own in zip(reader.names, reader.weights, tallies, tokens, strict=True):
        summary += tally.describe(name, int(own), weight, inventory)
    shards = [shard for shard in shards if shard.steps]
    if not shards or (reader.recipe.architecture.head == "softmax" and not counts.any()):
        lines = "".join(f"\n  {line}" for line in summary)
        raise InputError(f"The training corpora hold no usable label.{lines}")
    if empty := [name for name, own in zip(reader.names, tokens, strict=True) if not own]:
        raise InputError(f"The corpus {empty[0]} holds no text. Check its format, or leave it out.")
    return TrainingData(shards, counts, summary)
