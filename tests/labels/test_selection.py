from ray_wsd.labels.selection import choose_passages
from ray_wsd.model.folder import read_lexicon

BANKS = [(f"bank{n}", f"They were at the bank on the {n}th.") for n in range(10, 40)]
CRANES = [(f"crane{n}", f"They were at the crane on the {n}th.") for n in range(10, 40)]


def words_chosen(known, tokens):
    chosen = choose_passages(BANKS + CRANES, known, tokens, read_lexicon())
    return [text.split()[4] for _, text in chosen]


def test_lemmas_that_the_known_text_lacks_come_first():
    assert words_chosen(["Two banks."] * 50, 90) == ["crane"] * 10


def test_a_lemma_gives_way_once_it_has_been_chosen():
    assert sorted(words_chosen([], 90)) == ["bank"] * 5 + ["crane"] * 5


def test_passages_are_whole_sentences_and_a_large_budget_takes_each_once():
    sentences = [f"The plant number {n} grew in a field by the old bank." for n in range(20)]
    text = " ".join(sentences)
    chosen = choose_passages([("long", text), ("none", "")], [], 10_000, read_lexicon())
    assert len(chosen) > 3
    in_order = sorted(chosen, key=lambda pair: int(pair[0].removeprefix("long@")))
    assert " ".join(part for _, part in in_order) == text
    assert all(part.startswith("The") for _, part in chosen)
