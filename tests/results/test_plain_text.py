import pytest

from ray_wsd.results.plain_text import as_cell, visible, without_credentials


@pytest.mark.parametrize("value", ["=SUM(A1)", "+A1", "-2+3", "@x", " =1", "\t1", "\r=1", "＝1"])
def test_a_formula_becomes_text(value):
    assert as_cell(value) == "'" + value


@pytest.mark.parametrize("value", ["007", "-1", "+0.5", "a=b", "", "well-known"])
def test_other_cells_stay(value):
    assert as_cell(value) == value


def test_only_unsafe_characters_change():
    assert visible("a\x00\x1b\x9b\u202e\udc80b") == "a␀␛\ufffd\ufffd\ufffdb"
    ordinary = "tab\t, line\r\n, می\u200cخواهم\u200f, 👩\u200d🔬"
    assert visible(ordinary) == ordinary


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("see s3://key:a/b@bucket/x now", "see s3://•••••••@bucket/x now"),
        ("https://token@host/x?sig=1", "https://•••••@host/x?•••••"),
        ("postgres://me:p@ss@db/x", "postgres://•••••••@db/x"),
        ("https://host/@name, or me@host?", "https://host/@name, or me@host?"),
    ],
)
def test_credentials_are_masked_in_place(text, masked):
    assert without_credentials(text) == masked
