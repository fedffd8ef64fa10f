"""MSSG and NP-MSSG, from the command to the files."""

import gzip
import json
import sys

import numpy as np
import pytest

from ray_wsd.embeddings import folder

QUICK = "--dimensions", 16, "--epochs", 3


def senses_of(run, embeddings, word, top=5):
    entries = json.loads(run("neighbors", embeddings, word, "--json", "--top", top).stdout)
    return [(e["share"], {near["word"] for near in e["neighbors"]}) for e in entries[1:]]


def test_mssg_separates_two_topics_with_default_settings(run, mssg, text, topics):
    (river_share, river), (_, money) = senses_of(run, mssg, "Bank")
    assert river <= topics["river"] and money <= topics["money"]
    lines = [line for line in text.read_text().splitlines() if "bank" in line]
    expected = np.mean([bool(topics["river"] & set(line.split())) for line in lines])
    assert river_share == pytest.approx(expected)
    assert f"{expected:.0%}" in run("neighbors", mssg, "bank").stdout


def test_np_mssg_finds_how_many_senses_there_are(run, write_text, topics, tmp_path):
    text = write_text(tmp_path / "text.txt", river=300, money=200, plane=100)
    run("train", text, "--method", "np-mssg", "-o", tmp_path / "out")
    found = [near for _, near in senses_of(run, tmp_path / "out", "bank")]
    assert [[t for t, words in topics.items() if near <= words] for near in found] == [
        [topic] for topic in topics
    ]
    assert len(senses_of(run, tmp_path / "out", "loan")) == 1


def test_gensim_loads_the_vectors(mssg, topics):
    from gensim.models import KeyedVectors

    loaded = KeyedVectors.load_word2vec_format(mssg / "vectors.txt")
    assert {"the", "bank", "bank#1", "bank#2"} <= set(loaded.index_to_key)
    assert "the#1" not in loaded and loaded.vector_size == 200
    assert np.array_equal(loaded["bank#2"], folder.load(mssg).senses["bank"].vectors[1])
    assert loaded.most_similar("bank#2")[0][0].partition("#")[0] in topics["money"]


def test_the_seed_fixes_the_result_whatever_the_format(run, text, tmp_path):
    records = "".join(json.dumps({"text": line}) + "\n" for line in text.read_text().splitlines())
    (tmp_path / "text.jsonl.gz").write_bytes(gzip.compress(f"{records}{{broken\n".encode()))

    def train(name, *arguments, **options):
        result = run("train", *arguments, *QUICK, "-o", tmp_path / name, **options)
        return (tmp_path / name / "vectors.txt").read_bytes(), result.stderr

    plain, _ = train("plain", text)
    packed, notes = train("packed", tmp_path / "text.jsonl.gz")
    assert packed == plain and "Bad records left out: 1" in notes
    assert train("piped", "-", "--lines", input=text.read_text())[0] == plain
    assert train("other", text, "--seed", 1)[0] != plain


def test_threads_share_the_work(run, write_text, topics, tmp_path):
    text = write_text(tmp_path / "text.txt", river=3000, money=2000)
    arguments = "--senses", 2, "--threads", 2, "--epochs", 10, "--dimensions", 32
    run("train", text, *arguments, "-o", tmp_path / "out")
    (_, river), (_, money) = senses_of(run, tmp_path / "out", "bank")
    assert river <= topics["river"] and money <= topics["money"]


def test_listed_words_alone_get_senses_and_rare_words_no_vector(run, text, tmp_path):
    (tmp_path / "more.txt").write_text("An otter swam by the weir in the river.")
    inputs = text, tmp_path / "more.txt"
    run("train", *inputs, *QUICK, "--min-count", 2, "--words", "Bank,otter", "-o", tmp_path / "out")
    embeddings = folder.load(tmp_path / "out")
    assert set(embeddings.senses) == {"bank", "otter"}
    assert embeddings.senses["otter"].counts.tolist() == [1]
    assert "weir" not in embeddings.vectors.words
    assert "no senses" in run("neighbors", tmp_path / "out", "river").stderr


def test_tokenised_japanese(run, text, topics, tmp_path):
    words = "川 水 魚 泥 舟 岸 葦 流れ 金 貸付 現金 信用 預金 小切手 口座 窓口 の バンク".split()  # noqa: SIM905
    english = [*sorted(topics["river"]), *sorted(topics["money"]), "the", "bank"]
    spelling = dict(zip(english, words, strict=True))
    lines = [[spelling[word] for word in line.split()] for line in text.read_text().splitlines()]
    (tmp_path / "spaced.txt").write_text("".join(" ".join(line) + " 。\n" for line in lines))
    (tmp_path / "text.conllu").write_text(
        "".join(
            "".join(
                f"{n}\t{w}\t{w}" + "\t_" * 6 + "\tSpaceAfter=No\n" for n, w in enumerate(own, 1)
            )
            + "\n"
            for own in lines
        )
    )
    for name in "spaced.txt", "text.conllu":
        run("train", tmp_path / name, "--senses", 2, "-o", tmp_path / "out", "--overwrite")
        (_, river), (_, money) = senses_of(run, tmp_path / "out", "バンク")
        assert river <= set(words[:8]) and money <= set(words[8:16])
        assert "の" not in folder.load(tmp_path / "out").senses


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ("", [], "no words in"),
        ("... !\n", [], "no words in"),
        ("the bank of the", [], "Give more text"),
        ("river bank money", [], "none would get senses"),
        ("River. Bank. " * 9, [], "not a list of words"),
        ("river bank " * 9, ["--words", "zebra"], "no vector for 'zebra'"),
        ("river bank " * 9, ["--senses", 0], "--senses must be from 1 to 100"),
        ("river bank " * 9, ["--lambda", 0.5], "no effect with --method mssg"),
        ("私は昨日川の土手を歩いて銀行へ行きました。", [], "--language ja"),
    ],
)
def test_bad_input_gets_a_message_and_writes_nothing(run, tmp_path, content, arguments, message):
    (tmp_path / "text.txt").write_text(content)
    out = tmp_path / "out"
    assert message in run("train", tmp_path / "text.txt", *QUICK, *arguments, "-o", out, fails=True)
    assert not list(out.glob("*"))


def test_earlier_output_is_neither_replaced_nor_read_as_text(run, write_text, tmp_path):
    write_text(tmp_path / "text.txt", river=20)
    run("train", tmp_path, *QUICK, "-o", tmp_path / "out")
    first = (tmp_path / "out/vectors.txt").read_bytes()
    assert "--overwrite" in run("train", tmp_path, "-o", tmp_path / "out", fails=True)
    run("train", tmp_path, *QUICK, "-o", tmp_path / "out", "--overwrite")
    assert (tmp_path / "out/vectors.txt").read_bytes() == first


def test_neighbors_names_what_is_wrong(run, mssg, tmp_path, monkeypatch):
    assert "They do have bank" in run("neighbors", mssg, "banks", fails=True)
    assert "`embed train` wrote" in run("neighbors", tmp_path, "bank", fails=True)
    for name in folder.FILES:
        (tmp_path / name).write_bytes((mssg / name).read_bytes())
    monkeypatch.chdir(tmp_path)
    assert "bank#2" in run("neighbors", "bank").stdout
    (tmp_path / "vectors.txt").write_text("bank 1 2 3\n")
    assert "has 3 dimensions" in run("neighbors", "bank", fails=True)


def test_a_missing_extra_is_named(run, text, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    assert 'pip install ".[embed]"' in run("train", text, "-o", tmp_path, fails=True)


def test_one_epoch_still_has_a_warm_up(run, write_text, topics, tmp_path):
    text = write_text(tmp_path / "text.txt", river=6000, money=4000)
    run("train", text, "--senses=2", "--epochs=1", "--dimensions=32", "-o", tmp_path / "out")
    (share, river), (_, money) = senses_of(run, tmp_path / "out", "bank")
    assert river <= topics["river"] and money <= topics["money"]
    assert share == pytest.approx(0.6, abs=0.03)


def test_a_file_too_long_for_one_document_is_not_left_out(run, text, tmp_path):
    padded = text.read_bytes().replace(b"\n", b" " * 17_000 + b"\n")
    (tmp_path / "long.txt").write_bytes(padded)
    run("train", tmp_path / "long.txt", *QUICK, "-o", tmp_path / "out")
    assert folder.load(tmp_path / "out").settings["corpus_words"] == len(padded.split())
    assert "--lines" in run("train", text, "-", "-o", tmp_path / "piped", input=padded, fails=True)


def test_a_file_is_no_output_folder(run, text):
    assert "is a file" in run("train", text, "-o", text, fails=True)
