import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ray_wsd.corpora.prose import Prose, detokenise


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("No , it is n't Ann 's .", "No, it isn't Ann's."),
        ("He said , `` Go -LRB- now -RRB- ! ''", 'He said, "Go (now)!"'),
        ('a " big " one and a " small " one', 'a "big" one and a "small" one'),
        ("the taxpayers ' money", "the taxpayers' money"),
        ("more ' pro ' than ` con '", "more 'pro' than 'con'"),
        ("a 4 - year plan - at 10 : 30", "a 4-year plan - at 10:30"),
        ("$ 5 , or 10 % and / or more", "$5, or 10% and/or more"),
        ("he is takin ' me", "he is takin' me"),
        ("I 'm gon na go", "I'm gonna go"),
        ("Harper_'s_Ferry took_place at 5 o_'_clock", "Harper's Ferry took place at 5 o'clock"),
        ("sign here : ____", "sign here: ____"),
    ],
)
def test_tokens_become_prose(tokens, text):
    assert detokenise(tokens.split()) == text


def test_a_corpus_that_splits_hyphens_gets_them_back():
    assert detokenise(["year", "-", "end"], split_hyphens=True) == "year-end"


def test_quotations_run_across_sentences_but_not_paragraphs():
    prose = Prose()
    prose.add_sentence(['"', "Stop", "."])
    prose.add_sentence(["Wait", ",", '"', "she", "said", ",", '"', "for", "me"])
    prose.end_paragraph()
    prose.add_sentence(["A", '"', "no", '"'])
    assert prose.text == '"Stop. Wait," she said, "for me\n\nA "no"'


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from(["a", "né𝔞", "n't", "``", '"', "'", "-", "3", ",", "x_y"])))
)
def test_each_token_is_where_its_span_says(sentences):
    prose = Prose()
    spans = [span for sentence in sentences for span in prose.add_sentence(sentence)]
    expected = [t.replace("``", '"').replace("_", " ") for tokens in sentences for t in tokens]
    assert [prose.text[start:end] for start, end in spans] == expected
