import csv
import gzip
import io
import random
import re
from xml.etree import ElementTree

import conllu
import pyarrow.parquet as pq
import pytest

from ray_wsd.corpora.catalogue import read_corpus
from ray_wsd.model.folder import read_lexicon
from ray_wsd.results.export.sentences import MAX_SENTENCE_WORDS
from ray_wsd.results.plain_text import visible

CORPORA = ["x.conllu", "x.ufsac.xml", "x.data.xml"]
BANK = "bank%1:14:00::"
UNSAFE = re.compile("[\x00\x07\x1b\x9b\u202e\uffff]")


@pytest.fixture(scope="module")
def lexicon():
    return read_lexicon()


def labels_in(path, lexicon=None):
    """Spaces are left out, as the XML formats do not keep them."""
    return [
        (
            "".join(document.text[label.start : label.end].split()),
            label.lemma,
            label.pos,
            label.keys,
        )
        for document in read_corpus(str(path), lexicon=lexicon).documents
        for label in document.labels
    ]


def labels_of(tags):
    return [
        ("".join(tag["word"].split()), tag["lemma"], tag["pos"], (tag["sense_key"],))
        for tag in tags
    ]


@pytest.mark.parametrize("name", [*CORPORA, "x.data.xml.gz", "x.conllu.zst"])
def test_a_corpus_reads_back_with_the_same_labels(cli, annotated, tags, lexicon, tmp_path, name):
    assert any("%5" in tag["sense_key"] for tag in tags)
    assert any("\n" in tag["word"] for tag in tags)
    result = cli("export", annotated, "-o", tmp_path / name)
    assert labels_in(tmp_path / name, lexicon) == labels_of(tags)
    assert f"Exported {len(tags)} tags from 17 records" in result.stdout
    assert "Left out 2 bad records" in result.stderr


@pytest.mark.parametrize("name", CORPORA)
def test_a_filter_takes_labels_off_the_text(cli, annotated, tags, lexicon, tmp_path, name):
    kept = [tag for tag in tags if tag["confidence"] >= 0.75 and tag["pos"] == "NOUN"]
    assert 0 < len(kept) < len(tags)
    path = tmp_path / name
    result = cli("export", annotated, "-o", path, "--min-confidence", 0.75, "--pos", "noun")
    assert labels_in(path, lexicon) == labels_of(kept)
    assert f"{len(kept)} of {len(tags)} tags" in result.stdout
    assert "muddy" in path.read_text("utf-8")
    assert not UNSAFE.search(path.read_text("utf-8"))


def test_conllu_keeps_text_and_offsets(cli, annotated, records, tmp_path):
    cli("export", annotated, "-o", tmp_path / "x.conllu")
    read = read_corpus(str(tmp_path / "x.conllu")).documents
    for document, record in zip(read, [r for r in records if r["tokens"]], strict=True):
        assert visible(document.text) == visible(record["text"].rstrip())
        assert [(label.start, label.end) for label in document.labels] == [
            (span["start"], span["end"]) for span in record["senses"]
        ]


def test_the_conllu_package_reads_it(cli, annotated, records, tags):
    sentences = conllu.parse(cli("export", annotated, "--format", "conllu", "-o", "-").stdout)
    words = [word for sentence in sentences for word in sentence]
    assert [word["form"] for word in words] == [
        visible(record["text"][token["start"] : token["end"]])
        for record in records
        for token in record["tokens"]
    ]
    labelled = [word["misc"] for word in words if "Sense" in (word["misc"] or {})]
    assert [misc["Sense"] for misc in labelled] == [tag["sense_key"] for tag in tags]
    assert len({sentence.metadata["sent_id"] for sentence in sentences}) == len(sentences)
    assert len(sentences) == sum(len(record["sentences"]) for record in records)
    assert sentences[0].metadata["newdoc id"] == "=cmd|' /C calc'!A0 <b>␛]0;title␇ \ufffd\""


def test_markup_stays_text_in_xml(cli, annotated, tmp_path):
    cli("export", annotated, "-o", tmp_path / "x.data.xml")
    cli("export", annotated, "-o", tmp_path / "u.xml", "--format", "ufsac")
    raganato, ufsac = (ElementTree.parse(tmp_path / name) for name in ("x.data.xml", "u.xml"))
    assert {each.tag for each in raganato.iter()} == {
        "corpus",
        "text",
        "sentence",
        "wf",
        "instance",
    }
    assert {"<script>", "&", "␛", '"'} <= {each.text for each in raganato.iter("wf")}
    words = [word.attrib for word in ufsac.iter("word")]
    assert {"<script>", "␀", '"', "interest_rate"} <= {word["surface_form"] for word in words}
    assert not any("%5" in word.get("wn30_key", "") for word in words)
    assert len(ufsac.findall("document[@id='007']/paragraph")) == 20


def test_flat_parquet_is_exact(cli, annotated, tags, tmp_path):
    cli("export", annotated, "-o", tmp_path / "x.parquet")
    table = pq.read_table(tmp_path / "x.parquet")
    assert table.column_names[-3:] == ["method", "alternatives", "vector"]
    assert table.to_pylist() == [{name: tag[name] for name in table.column_names} for tag in tags]


def test_csv_has_a_row_for_each_tag_and_no_formula(cli, annotated, tags, tmp_path):
    cli("export", annotated, "-o", tmp_path / "x.csv.gz")
    text = gzip.decompress((tmp_path / "x.csv.gz").read_bytes()).decode()
    rows = list(csv.DictReader(io.StringIO(text, newline="")))
    names = ("position", "start", "end", "word", "lemma", "sense_key", "method")
    assert [[row[name] for name in names] for row in rows] == [
        [str(tag[name]) for name in names] for tag in tags
    ]
    assert rows[0]["doc_id"].startswith("'=cmd")
    assert "007" in {row["doc_id"] for row in rows}
    assert not UNSAFE.search(text)


def test_a_bound_includes_its_own_value(cli, write_run):
    folder = write_run(("bank", [(0, 4)], [(0, 4)], [(0, 4, "bank", BANK)]))
    bounds = ["--min-confidence", 0.9, "--max-confidence", 0.9]
    assert BANK in cli("export", folder, "--format", "csv", "-o", "-", *bounds).stdout


@pytest.mark.parametrize("bound", ["nan", "80", "-0.1"])
def test_a_confidence_is_from_0_to_1(cli, annotated, tmp_path, bound):
    result = cli("export", annotated, "-o", tmp_path / "x.csv", "--min-confidence", bound, status=1)
    assert "from 0 to 1" in result.stderr


@pytest.mark.parametrize("name", CORPORA)
def test_spans_may_split_tokens_and_cross_sentences(cli, write_run, tmp_path, name):
    generator, documents, expected = random.Random(8), [], []
    for _ in range(40):
        text = " ".join("abcd"[: generator.randint(1, 4)] for _ in range(generator.randint(0, 12)))
        tokens = [match.span() for match in re.finditer(r"\S+", text)]
        sentences = [(tokens[n][0], tokens[n : n + 3][-1][1]) for n in range(0, len(tokens), 3)]
        letters = [place for place, letter in enumerate(text) if letter != " "]
        chosen = sorted(generator.sample(letters, len(letters) // 4 * 2))
        spans = [(first, last + 1) for first, last in zip(chosen[::2], chosen[1::2], strict=True)]
        documents.append((text, tokens, sentences, [(*span, "bank", BANK) for span in spans]))
        expected += [(text[a:b].replace(" ", ""), "bank", "NOUN", (BANK,)) for a, b in spans]
    cli("export", write_run(*documents), "-o", tmp_path / name)
    assert labels_in(tmp_path / name) == expected


def test_an_endless_sentence_is_cut_between_labels(cli, write_run):
    count = 2 * MAX_SENTENCE_WORDS + 5
    tokens = [(2 * n, 2 * n + 1) for n in range(count)]
    across = (tokens[MAX_SENTENCE_WORDS - 1][0], tokens[MAX_SENTENCE_WORDS][1], "bank", BANK)
    folder = write_run(("a " * count, tokens, [(0, 2 * count - 1)], [across]))
    sentences = conllu.parse(cli("export", folder, "--format", "conllu", "-o", "-").stdout)
    assert list(map(len, sentences)) == [MAX_SENTENCE_WORDS + 1, MAX_SENTENCE_WORDS - 1, 5]


def test_keys_that_a_format_cannot_hold(cli, write_run, tmp_path):
    key = "a b;c|d,e=f\\s"
    folder = write_run(("Bank", [(0, 4)], [(0, 4)], [(0, 4, "bank", key)]), inventory="table-1")
    for name in ("x.ufsac.xml", "x.data.xml"):
        assert "Export CoNLL-U" in cli("export", folder, "-o", tmp_path / name, status=1).stderr
    assert list(tmp_path.iterdir()) == [folder]
    cli("export", folder, "-o", tmp_path / "x.conllu")
    assert labels_in(tmp_path / "x.conllu") == [("Bank", "bank", "NOUN", (key,))]


def test_another_corpus_keeps_its_key_file(cli, annotated, tmp_path):
    (tmp_path / "x.gold.key.txt").write_text("gold")
    result = cli("export", annotated, "--format", "raganato", "-o", tmp_path / "x.xml", status=1)
    assert "belongs to another corpus" in result.stderr
    assert (tmp_path / "x.gold.key.txt").read_text() == "gold"


def test_the_format_is_not_guessed(cli, annotated, tmp_path):
    assert "Give --format" in cli("export", annotated, "-o", tmp_path / "x.xml", status=2).stderr
