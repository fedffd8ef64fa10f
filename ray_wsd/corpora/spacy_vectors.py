"""Turns the word vectors in a spaCy model's wheel into GloVe's text format, without spaCy."""

import io
import json
import struct
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from tqdm import tqdm

# spaCy keys a word by its hash, unless the word is also one of spaCy's own symbols. These are the
# lower-case ones (symbols.pxd), numbered from 398. Among them are "agent", "mark" and "number".
_FIRST_SYMBOL = 398
_SYMBOLS = (
    "acomp advcl advmod agent amod appos attr aux auxpass cc ccomp complm conj cop csubj csubjpass "
    "dep det dobj expl hmod hyph infmod intj iobj mark meta neg nmod nn npadvmod nsubj nsubjpass "
    "num number oprd obj obl parataxis partmod pcomp pobj poss possessive preconj prep prt punct "
    "quantmod relcl rcmod root xcomp acl"
)
_MULTIPLIER = 0xC6A4A7935BD1E995
_WORD_SIZE = 2**64


def write_lower_case_vectors(wheel: ZipFile, target: Path) -> None:
    """The order is that of the model's own index: most frequent first."""
    import msgpack

    files = {name.partition("/vocab/")[2]: name for name in wheel.namelist()}
    rows = msgpack.unpackb(wheel.read(files["key2row"]), strict_map_key=False)
    table = np.load(io.BytesIO(wheel.read(files["vectors"])))  # (rows, width)
    words = dict(enumerate(_SYMBOLS.split(), _FIRST_SYMBOL))
    for word in json.loads(wheel.read(files["strings.json"])):
        if word == word.lower() and not any(map(str.isspace, word)):
            words[string_key(word)] = word
    wanted = [(words[key], row) for key, row in rows.items() if words.get(key)]
    line = "%s" + " %.5g" * table.shape[1] + "\n"
    with target.open("w", encoding="utf-8", newline="\n") as file:
        for word, row in tqdm(wanted, "converting", unit=" words", disable=None):
            file.write(line % (word, *table[row].tolist()))


def string_key(word: str) -> int:
    """Austin Appleby's MurmurHash64A of the UTF-8 bytes, with spaCy's seed of 1."""
    data = word.encode(errors="replace")
    blocks = len(data) // 8
    state = 1 ^ _scale(len(data))
    for block in struct.unpack_from(f"<{blocks}Q", data):
        state = _scale(state ^ _scale(_fold(_scale(block))))
    if tail := data[8 * blocks :]:
        state = _scale(state ^ int.from_bytes(tail, "little"))
    return _fold(_scale(_fold(state)))


def _scale(value: int) -> int:
    return value * _MULTIPLIER % _WORD_SIZE


def _fold(value: int) -> int:
    return value ^ (value >> 47)
