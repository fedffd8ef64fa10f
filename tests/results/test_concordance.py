import re
from collections import Counter

from ray_wsd.cli.terminal import width_of

RIVER = "bank%1:17:01::"


def groups_in(output):
    """The lines under each sense key."""
    blocks = [block.splitlines() for block in output.split("\n\n") if block]
    return {
        block[0].split()[0]: [line for line in block if re.match(r"  \d\.\d\d  ", line)]
        for block in blocks
    }


def sizes(output):
    return [(key, len(lines)) for key, lines in groups_in(output).items()]


def test_every_use_is_shown_under_its_sense(cli, annotated, tags):
    result = cli("concordance", annotated, "Bank")
    uses = Counter(tag["sense_key"] for tag in tags if tag["lemma"] == "bank")
    assert len(uses) >= 3
    assert sizes(result.stdout) == sorted(uses.items(), key=lambda item: (-item[1], item[0]))
    assert "The banks charge 3 dollars." in result.stdout


def test_filters(cli, annotated, tags):
    def count(*options):
        return sum(dict(sizes(cli("concordance", annotated, "bank", *options).stdout)).values())

    banks = [tag for tag in tags if tag["lemma"] == "bank"]
    rivers = [tag for tag in banks if tag["sense_key"] == RIVER]
    assert count("--sense", RIVER) == count("--sense", rivers[0]["synset"]) == len(rivers)
    assert count("--pos", "verb") == sum(tag["pos"] == "VERB" for tag in banks)
    assert count("--min-confidence", 0.7) == sum(tag["confidence"] >= 0.7 for tag in banks)
    assert count("--max-confidence", 0.7) == sum(tag["confidence"] <= 0.7 for tag in banks)
    assert "the filters keep none" in cli("concordance", annotated, "bank", "--pos", "adv").stderr


def test_a_limit_draws_from_the_whole_run(cli, write_run):
    record = ("bank", [(0, 4)], [(0, 4)], [(0, 4, "bank", RIVER)])
    output = cli("concordance", write_run(*[record] * 9), "bank", "--limit", 3).stdout
    assert [line.split()[-1] for line in groups_in(output)[RIVER]] == ["doc1", "doc4", "doc7"]
    assert "9 uses, 100%; 3 shown" in output


def test_multiwords_spellings_and_unknown_words(cli, annotated):
    for word in (["interest", "rate"], ["interest_rate"], [" Interest  rate"]):
        assert "The interest rate rose" in cli("concordance", annotated, *word).stdout
    result = cli("concordance", annotated, "fished")
    assert sum(dict(sizes(result.stdout)).values()) == 4
    assert "spelled that way" in result.stderr
    result = cli("concordance", annotated, "zebra\x1b")
    assert not result.stdout
    assert "No tagged word" in result.stderr


def test_text_cannot_steer_the_terminal(cli, annotated):
    output = cli("concordance", annotated, "red", "--width", 400).stdout
    output += cli("concordance", annotated, "money", "--width", 400).stdout
    assert output.replace("\n", "").isprintable()
    assert r"\x1b[31m" in output
    assert r"\u202e" in output


def test_wide_characters_line_up(cli, write_run):
    def record(before):
        start = len(before)
        text = f"{before}銀行{before}"
        return (
            text,
            [(0, len(text))],
            [(0, len(text))],
            [(start, start + 2, "銀行", "銀行%08420278-n")],
        )

    folder = write_run(
        record("昨日"), record("a" * 90), record("昨日e\u0301" * 40), inventory="omw:jpn"
    )
    output = cli("concordance", folder, "銀行", "--width", 80).stdout
    (lines,) = groups_in(output).values()
    assert len({width_of(line.partition("銀行")[0]) for line in lines}) == 1
    assert max(map(width_of, lines)) <= 80
    assert "financial institution" in output
