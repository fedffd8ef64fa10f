"""The tokens and sentences of any text: as its file gave them, or as its language is cut."""

import json
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ray_wsd.core.ragged import offsets_of
from ray_wsd.core.schema import GIVEN_TOKENS
from ray_wsd.text import any_language, japanese
from ray_wsd.text.characters import SPACES, normaliser
from ray_wsd.text.languages import ENGLISH, JAPANESE, UNSPACED
from ray_wsd.text.sentences import sentence_offsets
from ray_wsd.text.tokens import ENGLISH_PIECE, Analysis, Tokens, from_analysed, tokenise


class Segments(NamedTuple):
    tokens: Tokens
    sentence_offsets: np.ndarray  # (sentences + 1,) into the tokens


def given_sentence(tokens: Iterable[tuple[int, int, str | None, str | None]]) -> str:
    """A sentence's start, end, lemma and UPOS for each token, as a line of a record's `given`.

    Text takes a tenth of the memory that tuples would while a shard waits.
    """
    return json.dumps(list(tokens), ensure_ascii=False, separators=(",", ":")) + "\n"


def segment(
    texts: Sequence[str], language: str = ENGLISH, given: Sequence[str | None] | None = None
) -> Segments:
    """`given` has, for each text that is already tokenised, its lines from `given_sentence`."""
    if not given or not any(given):
        return _raw(texts, language)
    parts = []
    for is_given, run in groupby(zip(texts, given, strict=True), lambda pair: bool(pair[1])):
        own, lines = zip(*run, strict=True)
        parts.append(_given(own, lines) if is_given else _raw(own, language))
    first_tokens = offsets_of(np.array([len(part.tokens) for part in parts]))
    starts = [part.sentence_offsets[:-1] + first_tokens[n] for n, part in enumerate(parts)]
    return Segments(
        Tokens.concatenate([part.tokens for part in parts]),
        np.concatenate([*starts, first_tokens[-1:]]),
    )


def texts_of(records: pa.Table) -> tuple[list[str], list[str | None]]:
    """What `segment` takes, from a reader's table. A bad record counts as an empty text."""
    pairs = zip(records["text"].to_pylist(), records["error"].to_pylist(), strict=True)
    texts = [text if text and error is None else "" for text, error in pairs]
    if GIVEN_TOKENS not in records.column_names:
        return texts, [None] * len(texts)
    given = zip(texts, records[GIVEN_TOKENS].to_pylist(), strict=True)
    return texts, [lines if text else None for text, lines in given]


def words_of(tokens: Tokens, language: str) -> list[str]:
    """The word that a network reads for each form. In Japanese, that is its dictionary form."""
    spellings = tokens.forms
    if language == JAPANESE and tokens.analyses:
        pairs = zip(spellings, tokens.analyses, strict=True)
        spellings = [analysis.standard or analysis.lemma or form for form, analysis in pairs]
    return list(map(normaliser(language), spellings))


def phrase_words(phrase: str, language: str) -> tuple[str, ...]:
    """A lemma or an inflected form, as the words under which a lexicon holds it."""
    normalise = normaliser(language)
    phrase = phrase.replace("_", " ").strip(SPACES)
    if language in UNSPACED:
        words = ["".join(normalise(phrase).split())]
    else:
        pattern = ENGLISH_PIECE if language == ENGLISH else any_language.piece_pattern()
        words = [normalise(piece.lstrip(SPACES)) for piece in pattern.findall(phrase)]
    return tuple(word for word in words if word not in ("", "-"))


def require_tokeniser(language: str) -> None:
    """Raises if the language's tokeniser is not installed."""
    if language == JAPANESE:
        japanese.dictionary()


def _raw(texts: Sequence[str], language: str) -> Segments:
    if language == ENGLISH:
        tokens = tokenise(texts)
        return Segments(tokens, sentence_offsets(tokens))
    if language == JAPANESE:
        tokens = from_analysed(texts, map(japanese.analyse, texts))
    else:
        tokens = tokenise(texts, any_language.piece_pattern())
    return Segments(tokens, any_language.sentence_offsets(tokens, is_unspaced=language in UNSPACED))


def _given(texts: Sequence[str], given: Sequence[str]) -> Segments:
    lengths = []

    def analysed(lines: str) -> Iterable[tuple[int, int, Analysis]]:
        for sentence in map(json.loads, lines.split("\n")[:-1]):
            lengths.append(len(sentence))
            yield from ((start, end, Analysis(lemma, upos)) for start, end, lemma, upos in sentence)

    tokens = from_analysed(texts, map(analysed, given))
    return Segments(tokens, offsets_of(np.array(lengths)))
