import pytest

from ray_wsd.corpora.catalogue import read_corpus
from ray_wsd.corpora.leakage import EvaluationFilter

EVALUATION = "Mr. Lee didn't ring the well-known bells (of St. Mary's) on Sunday. It cannot last."


@pytest.mark.parametrize(
    "leak",
    [
        "mr. lee did n't ring the well - known bells -LRB- of st. mary 's -RRB- on sunday .",
        "They say that Lee didn’t ring the well known\nbells at all!",
        "IT CAN NOT LAST!",
    ],
)
def test_a_leaked_sentence_goes_and_its_neighbours_stay(leak):
    leakage = EvaluationFilter([EVALUATION])
    texts = [("a", f"First one. {leak} Last one."), ("b", leak)]
    assert list(leakage.clean(texts)) == [("a", "First one. Last one.")]
    assert leakage.removed_sentences == 2


def test_similar_text_is_left_as_it_is():
    leakage = EvaluationFilter([EVALUATION])
    texts = [("a", "Mr. Lee didn't ring.\n\n***\n\nIt cannot last long.")]
    assert list(leakage.clean(texts)) == texts
    assert leakage.removed_sentences == 0


def test_nothing_of_the_real_evaluation_sets_gets_through(needs):
    needs("ALL", "semcor")
    documents = read_corpus("senseval2").documents + read_corpus("semcor:dev").documents
    left = EvaluationFilter.of_corpora().clean((doc.id, doc.text.upper()) for doc in documents)
    assert [text for _, text in left if any(map(str.isalpha, text))] == []
