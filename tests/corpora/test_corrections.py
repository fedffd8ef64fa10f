import json

import duckdb
import pytest

import ray_wsd
from ray_wsd.core.errors import InputError
from ray_wsd.corpora.annotated import is_annotated, read_annotation_batches
from ray_wsd.corpora.catalogue import read_corpus
from ray_wsd.corpora.inventory_check import stray_keys
from ray_wsd.corpora.labelling import OF_ANOTHER_WORD

TEXT = "😀 Apple's banks don't bank on a river bank."
BANK = "bank%1:17:01::"


@pytest.fixture(scope="module")
def annotator():
    return ray_wsd.load()


@pytest.fixture
def read(write, annotator):
    def read(*spans, text=TEXT):
        lines = [{"text": "", "senses": []}, {"id": "007", "text": text, "senses": spans}]
        path = write("x.jsonl", "\n".join(map(json.dumps, lines)))
        return read_corpus(path, lexicon=annotator.model.lexicon)

    return read


def test_spans_as_people_write_them(read, labelled):
    doc = read(
        {"start": 38.0, "end": 42.0, "sense_key": BANK, "lemma": "stale", "pos": "VERB"},
        {"word": "Apple", "sense_key": "None"},
        {"word": "banks", "synset": "08420278-n"},
        {"word": "do", "sense_key": ["do%2:41:01::", "do%2:36:01::"]},
    ).documents[1]
    assert labelled(doc) == [
        ("banks", "NOUN", "bank%1:14:00::"),
        ("do", "VERB", "do%2:41:01::", "do%2:36:01::"),
        ("bank", "NOUN", BANK),
    ]
    assert [label.lemma for label in doc.labels] == ["bank", "do", "bank"]
    assert (doc.id, doc.senseless) == ("007", [(2, 7)])


def test_unknown_keys_are_kept_for_counting(read, annotator):
    corpus = read(
        {"word": "banks", "sense_key": "bank%1:99:00::"}, {"word": "river", "synset": "x"}
    )
    assert stray_keys(corpus.documents, annotator.inventory) == {"bank%1:99:00::": 1, "x": 1}


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([{"word": "bank", "sense_key": BANK}], "at 22 to 26, and again at 38 to 42"),
        ([{"word": "shore", "sense_key": BANK}], "no word 'shore'"),
        ([{"start": 39, "end": 43, "sense_key": BANK}], "'ank.' .* is not a whole word"),
        ([{"start": 38, "end": 41, "sense_key": BANK}], "'ban' .* is not a whole word"),
        ([{"start": 32, "end": 37, "word": "bank", "sense_key": BANK}], "'river' .* not 'bank'"),
        ([{"start": 38, "end": 99, "sense_key": BANK}], "no span of a text of 43"),
        ([{"start": 1.5, "end": 7, "sense_key": BANK}], '"start" is 1.5'),
        ([{"word": "river", "sense_key": BANK}] * 2, "overlap"),
        ([{"word": "river", "sense_key": None}], 'or "none"'),
        ([{"word": "river", "sense_key": None, "synset": "09411430-n"}], 'or "none"'),
        ([{"word": "river", "sense_key": "x", "pos": "thing"}], "not one of NOUN"),
        ([{"word": "river", "sense_key": BANK}], "'river' is no form of 'bank'"),
        ([[32, 37, BANK]], "not a list of objects"),
    ],
)
def test_a_doubtful_span_is_refused_with_its_line(read, spans, message):
    with pytest.raises(InputError, match=rf"x\.jsonl, line 2: .*{message}"):
        read(*spans)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "a", "senses": []}\n{"text": "b", "sen', "line 2: broken JSON"),
        ("\n", "is empty"),
        ('{"text": "a", "senses": [{"word": "a", "word": "b"}]}', "line 1: .* 'word' twice"),
        ('[\n{"text": "a", "senses": [], "senses": []}]', "line 2: .* 'senses' twice"),
        ('{"text": "a", "labels": []}', 'no "senses" field'),
        ('{"body": "a", "senses": []}', "no field 'text'"),
        ('{"text": "é", "senses": []}\n'.encode("cp1252") * 2, "not valid utf-8"),
    ],
)
def test_a_bad_file_names_no_option_that_a_corpus_lacks(write, content, message):
    with pytest.raises(InputError, match=message) as error:
        read_corpus(write("x.jsonl", content))
    assert " --" not in str(error.value)


@pytest.fixture
def part(annotator, tmp_path):
    import pyarrow.parquet as pq

    texts = ["We sat on the river bank. She didn't pay.", None, ""]
    pq.write_table(annotator.annotate(texts), tmp_path / "part-0.parquet")
    (tmp_path / "_SUCCESS").touch()
    return tmp_path / "part-0.parquet"


def test_a_run_reads_back_as_a_corpus(part, labelled):
    corpus = read_corpus(str(part.parent))
    assert (corpus.inventory, [doc.id for doc in corpus.documents]) == ("wordnet-3.0", ["0", "2"])
    assert corpus.unusable == {"row that could not be annotated": 1}
    (table,) = read_annotation_batches(str(part), "wordnet-3.0")
    keys = [span["sense_key"] for span in table["senses"][0].as_py()]
    assert len(keys) > 2
    assert [key for _, _, key in labelled(corpus.documents[0])] == keys


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.json", "rows.parquet"])
def test_rows_that_duckdb_dumps_give_the_same_labels(part, annotator, name):
    dump = part.with_name(name)
    options = "(ARRAY true)" if name == "rows.json" else ""
    duckdb.sql(f"COPY (FROM '{part}') TO '{dump}' {options}")
    assert not is_annotated(str(dump))
    corpus, original = read_corpus(str(dump), None, annotator.model.lexicon), read_corpus(str(part))
    assert corpus.documents[0] == original.documents[0]
    assert corpus.unusable == original.unusable


def test_an_edited_key_wins_over_the_synset_beside_it_and_says_so(read, labelled):
    corpus = read({"word": "banks", "sense_key": BANK, "synset": "08420278-n"})
    assert labelled(corpus.documents[1]) == [("banks", "NOUN", BANK)]
    assert list(corpus.unusable) == [
        "synset that differs from the sense_key beside it, which was used"
    ]


@pytest.mark.parametrize(
    ("text", "start", "cause"),
    [
        ("😀😀😀😀😀 The bank shut down.", 15, "UTF-16"),
        ("ééééé The bank shut down.", 15, "bytes"),
        ("\n\n\n\n\nThe bank shut down.", 14, "two characters"),
        ("\r\n" * 5 + "That bank shut.", 10, "one character"),
    ],
)
def test_offsets_that_land_on_another_word_are_refused_with_the_cause(read, text, start, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}.* gives 'bank'"):
        read({"start": start, "end": start + 4, "sense_key": BANK}, text=text)


@pytest.mark.parametrize(
    ("span", "key"),
    [
        ({"word": "cars", "sense_key": "automobile%1:06:00::"}, "car%1:06:00::"),
        ({"word": "gave", "sense_key": "give_up%2:41:00::"}, "give_up%2:41:00::"),
        ({"word": "Smith", "sense_key": "person%1:03:00::", "lemma": "person"}, "person%1:03:00::"),
        ({"word": "bnak", "sense_key": BANK}, BANK),
    ],
)
def test_a_key_of_another_lemma_stands_where_the_meaning_is_plain(read, span, key):
    (label,) = read(span, text="Smith gave the cars up to the bnak.").documents[1].labels
    assert label.keys == (key,)


def test_a_key_of_another_word_at_given_offsets_is_left_out_and_counted(read):
    corpus = read({"start": 32, "end": 37, "sense_key": BANK})
    assert (corpus.documents[1].labels, corpus.unusable) == ([], {OF_ANOTHER_WORD: 1})


def test_a_word_is_found_however_its_accents_and_spaces_are_encoded(read):
    text = "A cafe\u0301 with ice\xa0cream."
    cafe, ice = {"word": "café", "sense_key": "cafe%1:06:00::"}, "ice_cream%1:13:00::"
    labels = read(cafe, {"word": "ice cream", "sense_key": ice}, text=text).documents[1].labels
    assert [(label.start, label.end) for label in labels] == [(2, 7), (13, 22)]
    with pytest.raises(InputError, match="not a whole word"):
        read({"start": 2, "end": 6, "sense_key": "cafe%1:06:00::"}, text=text)


def test_a_folder_names_a_file_that_it_passes_over(write, data):
    for name in ("a.jsonl", "b.jsonl.txt", ".DS_Store"):
        write(name, '{"text": "a", "senses": []}')
    unusable = read_corpus(str(data)).unusable
    assert unusable == {"file with no corpus's extension, such as b.jsonl.txt": 1}
