from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ray_wsd.text.characters import SPACES, normalise
from ray_wsd.text.sentences import sentence_offsets
from ray_wsd.text.tokens import tokenise
from ray_wsd.text.windows import LONGEST_CORE, MARGIN, plan_windows

AWKWARD = st.text(alphabet="ab.N't’-@/_ \n\r\u2028\xa0\u200b\u0301😀1,", max_size=60)
TEXTS = st.lists(AWKWARD | st.text(max_size=30), max_size=4)


def words(text):
    tokens = tokenise([text])
    return [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]


def sentences(text):
    tokens = tokenise([text])
    bounds = pairwise(sentence_offsets(tokens))
    return [text[tokens.starts[first] : tokens.ends[stop - 1]] for first, stop in bounds]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She doesn’t, and I can't.", "She does n’t , and I can't ."),
        ("Ann's dogs' five o'clock walk", "Ann 's dogs ' five o'clock walk"),
        ("well-known—or not--yet", "well - known — or not -- yet"),
        ("(see https://example.org/a?b=c).", "( see https://example.org/a?b=c ) ."),
        ("ann.lee@example.org, example.org/dogs", "ann.lee@example.org , example.org/dogs"),
        ("Dr. J. Lee paid $1,200.50 in the U.S.", "Dr. J. Lee paid $ 1,200.50 in the U.S."),
        ("_very_ snake_case #tag @name", "_ very _ snake_case #tag @name"),
        ("cafe\u0301 co\xadop\u200bnext\xa0word", "cafe\u0301 co\xadop next word"),
    ],
)
def test_tokens(text, expected):
    assert words(text) == expected.split(" ")


@pytest.mark.parametrize(
    "expected",
    [
        ["Mr. Lee left.", "He came back."],
        ["“Stop!” she said.", "“Why?”", "Nobody knew."],
        ["They make it in the U.S.", "The U.S. Army buys it."],
        ["It weighs approx. 5 lbs. and ships on Apr. 3.", "It is 6 ft.", "The end."],
        ["Take vitamin C.", "It helps."],
        ["all in lower case .", "and it goes on ."],
        ["A wrapped\r\nline."],
    ],
)
def test_sentences(expected):
    assert sentences(" ".join(expected)) == expected


def test_a_blank_line_ends_a_headline():
    assert sentences("Big News\r\n \r\nit rained") == ["Big News", "it rained"]


def test_spellings_of_one_word_are_alike():
    assert {normalise(form) for form in ["Café", "CAFE\u0301", "ca\xadfe", "ｃａｆｅ"]} == {"cafe"}
    assert normalise("ﬁsh") == "fish"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TEXTS)
def test_tokens_hold_everything_but_space_at_exact_offsets(texts):
    tokens = tokenise(texts)
    for text, (first, stop) in zip(texts, pairwise(tokens.document_offsets), strict=True):
        found = [text[tokens.starts[i] : tokens.ends[i]] for i in range(first, stop)]
        assert found == [tokens.forms[form] for form in tokens.form_ids[first:stop]]
        assert found == words(text)
        assert "".join(found) == "".join(c for c in text if c not in SPACES)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(st.integers(1, 400), max_size=5), max_size=3), st.sampled_from([1, 48]))
def test_windows_cover_every_token_and_stay_in_their_document(documents, pack_tokens):
    tokens = tokenise(["\n\n".join("word " * n for n in lengths) for lengths in documents])
    windows = plan_windows(
        tokens, sentence_offsets(tokens), pack_tokens=pack_tokens, context_windows=2
    )
    cores = np.diff(windows.core_offsets)
    assert cores.sum() == len(tokens)
    assert ((cores > 0) & (cores <= LONGEST_CORE)).all()
    assert (windows.lengths <= LONGEST_CORE + 2 * MARGIN).all()
    assert (windows.starts <= windows.core_offsets[:-1]).all()
    assert (windows.starts + windows.lengths >= windows.core_offsets[1:]).all()
    own = tokens.documents_of(windows.starts)
    assert (own == tokens.documents_of(windows.starts + windows.lengths - 1)).all()
    assert (own[windows.neighbours[0]] == own).all()
    assert (own[windows.neighbours[1] - 1] == own).all()
