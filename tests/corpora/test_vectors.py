import gzip

import numpy as np
import pytest

from ray_wsd.core.errors import InputError
from ray_wsd.corpora.vectors import read_vectors

TEXT = "the 1 2\ncafé -0.5 1e-1\nbank 3 4\n"
ROWS = {"the": [1, 2], "café": [-0.5, 0.1], "bank": [3, 4]}


def binary(after):
    rows = (f"{w} ".encode() + np.array(v, "<f4").tobytes() + after for w, v in ROWS.items())
    return b"3 2\n" + b"".join(rows)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", TEXT),
        ("glove.txt.gz", gzip.compress(TEXT.encode(), mtime=0)),
        ("windows.txt", "\ufeff" + TEXT.replace("\n", " \r\n\r\n")),
        ("spaced-and-repeated.txt", TEXT + ". . . 5 6\nbank 7 8"),
        ("word2vec.txt", "3 2\n" + TEXT),
        ("word2vec.bin", binary(b"\n")),
        ("gensim.bin", binary(b"")),
    ],
)
def test_every_format_gives_the_kept_rows(write, name, content):
    words, vectors = read_vectors(write(name, content), lambda rank, word: rank > 0)
    assert words == ["café", "bank"]
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors, [ROWS["café"], ROWS["bank"]])


def test_rows_that_are_not_kept_are_not_parsed(write):
    words, _ = read_vectors(write("v.txt", TEXT + "junk x"), lambda rank, word: word == "bank")
    assert words == ["bank"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", TEXT + "short 1", "line 4"),
        ("v.txt", TEXT + "long 1 2 3", "line 4"),
        ("v.txt", TEXT + "comma 1,5 2", "line 4"),
        ("v.txt", TEXT + "infinite nan 2", "line 4"),
        ("v.txt", TEXT.encode("latin-1"), "line 2"),
        ("v.txt", "", "line 1"),
        ("v.txt", "4 2\n" + TEXT, "promises 4"),
        ("v.txt", binary(b"\n"), r"named \*\.bin"),
        ("v.bin", binary(b"")[:-1], "ends within vector 3"),
        ("v.bin", TEXT, "header"),
        ("v.bin", "3 2\nthe 0.1250 0.2500\nof 0.1250 0.2500\nto 0.1250 0.2500\n", "goes on"),
    ],
)
def test_bad_files_are_explained(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read_vectors(write(name, content), lambda rank, word: True)


def test_names_stand_for_downloads(write):
    with pytest.raises(InputError, match="ray-wsd download glove"):
        read_vectors("glove", lambda rank, word: True)
    write("vectors.300d.txt", TEXT)
    assert read_vectors("spacy", lambda rank, word: True)[0] == list(ROWS)
