from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ray_wsd.text.characters import SPACES
from ray_wsd.text.segmentation import segment, words_of


def sentences(text, language):
    if language == "ja":
        pytest.importorskip("sudachipy")
    tokens, offsets = segment([text], language)
    forms = [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    assert forms == [tokens.forms[form] for form in tokens.form_ids]
    return ["|".join(forms[start:stop]) for start, stop in pairwise(offsets)]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("fr", "L'été vient. Où ?", ["L|'|été|vient|.", "Où|?"]),
        ("de", "Am 3. Mai kam J. Roth usw. mit.", ["Am|3|.|Mai|kam|J|.|Roth|usw|.|mit|."]),
        ("hi", "मैं हिंदी बोलता हूँ। ठीक", ["मैं|हिंदी|बोलता|हूँ|।", "ठीक"]),
        ("zh", "他用PDF了。好", ["他|用|PDF|了|。", "好"]),
        ("ja", "𠮷と😀。「行く。」と言った\n猫", ["𠮷|と|😀|。", "「|行く|。|」|と|言っ|た", "猫"]),
    ],
)
def test_tokens_and_sentences(language, text, expected):
    assert sentences(text, language) == expected


def test_only_english_drops_accents():
    assert words_of(segment(["An\u0303o"], "es").tokens, "es") == ["año"]
    assert words_of(segment(["An\u0303o"]).tokens, "en") == ["ano"]


@pytest.mark.parametrize("language", ["de", "zh", "ja"])
@settings(max_examples=40, derandomize=True, deadline=None)
@given(text=st.text() | st.text("㍿…ｶﾞ猫。」 \n\u3000\u200b\0a.1"))
def test_tokens_hold_everything_but_spaces(language, text):
    unwanted = dict.fromkeys(map(ord, SPACES + "|"))
    assert "".join(sentences(text, language)).translate(unwanted) == text.translate(unwanted)


@pytest.mark.parametrize("unit", ["猫が鳴いた。", "猫が鳴き、", "ﷺ"])
def test_japanese_past_the_tokenisers_limit(unit):
    text = unit * (20_000 // len(unit))
    assert "".join(sentences(text, "ja")).replace("|", "") == text
