import json
from itertools import pairwise

import pyarrow.parquet as pq
import pytest

from ray_wsd.bulk.options import AnnotateOptions
from ray_wsd.bulk.run import annotate_collection
from ray_wsd.core.errors import InputError
from ray_wsd.text.collection.discovery import discover
from ray_wsd.text.collection.options import ReadOptions
from ray_wsd.text.collection.reader import read_file
from ray_wsd.text.collection.records import to_table
from ray_wsd.text.segmentation import segment, texts_of


def conllu(short):
    """From lines of ID, FORM, and perhaps LEMMA, UPOS and MISC."""

    def expand(line):
        if not line or line.startswith("#"):
            return line
        *first, misc = (line.split(" ") + ["_"] * 3)[:5]
        return "\t".join([*first, *"_____", misc])

    return "".join(expand(line) + "\n" for line in short.split("\n"))


CLEAN = conllu("""# newdoc id = 007
# sent_id = a
# text = We don't  saw.
1 We we PRON
2-3 don't
2 do do AUX
3 n't not PART
3.1 ever
4 saw saw VERB SpaceAfter=No
5 . . PUNCT

# newpar
1-3 Dámelo _ _ SpaceAfter=No
1 Da dar VERB
2 me yo PRON
3 lo él PRON
4 ! _ _ SpacesAfter=\\s\\n
5 ya

# newdoc
1 Well-known well-known ADJ
2 U.S. U.S. PROPN
3 Bye
""")


@pytest.fixture
def read(tmp_path):
    def read(text, name="corpus.conllu"):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        (file,) = discover([path], ReadOptions()).files
        return list(read_file(file, ReadOptions()))

    return read


def test_text_tokens_and_sentences_are_the_files_own(read):
    first, second = records = read(CLEAN)
    assert (first.doc_id, first.position, second.doc_id, second.position) == ("007", 1, None, 20)
    assert first.text == "We don't  saw.\n\nDámelo! \nya"
    assert json.loads(first.metadata)["sentences"][0]["sent_id"] == "a"
    texts, given = texts_of(to_table(records))
    tokens, offsets = segment(texts, "en", given)
    forms = [tokens.forms[form] for form in tokens.form_ids]
    assert [" ".join(forms[start:stop]) for start, stop in pairwise(offsets)] == [
        "We do n't saw .",
        "Dámelo ! ya",
        "Well-known U.S. Bye",
    ]
    assert tokens.analyses[tokens.form_ids[5]][:2] == ("dar", "VERB")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), "a.conllu"),
        (CLEAN.replace("\n", "\r"), "a.conllu"),
        (CLEAN.replace("\n\n", "\n").rstrip(), "a.conllu"),
        (CLEAN.replace("\n\n", "\n \t\n\n").replace("_\n", "_\t\n"), "a.conllu"),
        (CLEAN, "a.conll"),
    ],
)
def test_a_file_as_people_save_it(read, text, name):
    assert [record[2:] for record in read(text, name)] == [record[2:] for record in read(CLEAN)]


def test_without_newdoc_each_sentence_is_a_record(read):
    one, two = read(conllu("# sent_id = s1\n# text = “Hi”\n1 ``\n2 Hi\n3 ''\n\n1 Bye"))
    assert (one.doc_id, one.text, two.text) == ("s1", "`` Hi ''", "Bye")
    assert json.loads(one.metadata)["sentences"][0]["text"] == "“Hi”"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"4\tsaw\tsaw\t", b"4 saw saw ", "line 9: CoNLL-U has 10 fields"),
        (b"4\tsaw", b"6\tsaw", "line 9: the ID is '6'"),
        (b"1-3", b"1-9", "line 18: the sentence ends before word 6"),
        (b"\tsaw\tsaw", b"\tsaw\ts\xe1w", "line 1: the bytes are not valid"),
    ],
)
def test_a_bad_sentence_spoils_only_its_document(read, old, new, message):
    bad, good = read(CLEAN.encode().replace(old, new))
    assert (bad.doc_id, bad.text, good.error) == ("007", None, None)
    assert bad.error.startswith(message)


def test_a_file_of_another_format_is_refused(read):
    with pytest.raises(InputError, match="line 1: CoNLL-U has 10 fields"):
        read("EU NNP B-NP B-ORG\n\nPeter NNP B-NP B-PER\n")


def test_annotate_keeps_tokens_and_obeys_tags_whatever_the_shards(tmp_path):
    sentences = conllu("""1 They they PRON
2 saw saw VERB
3 well-known _ ADJ
4 ducks _ VERB
5 . . PUNCT
6 Like like ADP
7 ice ice NOUN
8 cream cream NOUN
""")
    (tmp_path / "a.conllu").write_text(sentences * 20)
    (tmp_path / "b.txt").write_text("They saw well-known ducks.")
    inputs, tables = [tmp_path / "a.conllu", tmp_path / "b.txt"], []
    for size in (1500, 100_000):
        summary = annotate_collection(
            inputs, tmp_path / str(size), AnnotateOptions(shard_size=size)
        )
        assert (summary.shards > 1) == (size == 1500)
        tables.append(pq.read_table(tmp_path / str(size)).to_pylist())
    for *given, raw in tables:
        assert [row["position"] for row in given] == list(range(1, 180, 9))
        assert [sense["lemma"] for sense in raw["senses"]] == ["see", "well-known", "duck"]
        for row in given:
            assert (len(row["tokens"]), len(row["sentences"])) == (8, 1)
            assert [(sense["lemma"], sense["pos"]) for sense in row["senses"]] == [
                ("saw", "VERB"),
                ("well-known", "ADJ"),
                ("duck", "VERB"),
                ("ice_cream", "NOUN"),
            ]
