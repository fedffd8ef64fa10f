import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from ray_wsd.bulk.options import AnnotateOptions
from ray_wsd.bulk.run import annotate_collection
from ray_wsd.cli.main import main
from ray_wsd.core.schema import annotation_schema

AWKWARD = (
    '\n  The bank </script><script>window.ran=1</script> "said" <img src=x onerror="ran=1"> '
    "=SUM(A1) & ]]> \x1b[31mred\x1b[0m \x00 \x9b2J \u202emoney\u202c \uffff a|b\\c _ # bank.\x0c"
    "The interest\r\nrate\u2028rose 😀 in the cafe\u0301.\t "
)
RECORDS = [
    {"id": "=cmd|' /C calc'!A0 <b>\x1b]0;title\x07\n\u202e\"", "text": AWKWARD},
    *(
        {"id": "007", "text": f"{who} took a loan from the bank.\n\nThe banks charge {n} dollars."}
        for n, who in enumerate(["He", "She", "We", "They", "You"] * 2)
    ),
    {"id": "<i>no text</i>\x1b[2J"},
    {"id": "empty", "text": ""},
    {"id": "-1", "text": "Of the, and to it."},
    *(
        {"text": f"We fished from the muddy bank of the {size} river, and the plane banked."}
        for size in ("big", "small", "old", "wide")
    ),
]


@pytest.fixture(scope="session")
def annotated(tmp_path_factory):
    """A finished folder of several parts, with two bad records. Do not change it."""
    folder = tmp_path_factory.mktemp("results")
    texts = folder / "<u>texts\x1b.jsonl"
    texts.write_text("\n".join([*map(json.dumps, RECORDS), "{broken"]))
    options = AnnotateOptions(alternatives=2, vectors=True, shard_size=500)
    annotate_collection(texts, folder / "out", options)
    return folder / "out"


@pytest.fixture
def copy(annotated, tmp_path):
    return shutil.copytree(annotated, tmp_path / "copy")


@pytest.fixture(scope="session")
def records(annotated):
    return pq.read_table(annotated).to_pylist()


@pytest.fixture(scope="session")
def tags(records):
    """Each span, with its record's columns and its `word`."""
    return [
        record | span | {"word": record["text"][span["start"] : span["end"]]}
        for record in records
        for span in record["senses"]
    ]


@pytest.fixture(scope="session")
def cli():
    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def write_run(tmp_path):
    """A finished folder, from records as (text, tokens, sentences, [(start, end, lemma, key)])."""

    def write(*documents, inventory="wordnet-3.0"):
        def spans(bounds):
            return [{"start": start, "end": end} for start, end in bounds]

        def synset(key):
            return key if inventory.startswith("table") else "08420278-n"

        fixed = {"pos": "NOUN", "supersense": "noun", "confidence": 0.9, "method": "model"}
        rows = [
            {
                "doc_id": f"doc{number}",
                "source": "/texts/made.jsonl",
                "position": number,
                "text": text,
                "tokens": spans(tokens),
                "sentences": spans(sentences),
                "senses": [
                    dict(
                        fixed, start=start, end=end, lemma=lemma, sense_key=key, synset=synset(key)
                    )
                    for start, end, lemma, key in senses
                ],
            }
            for number, (text, tokens, sentences, senses) in enumerate(documents)
        ]
        folder = tmp_path / "made"
        folder.mkdir()
        table = pa.Table.from_pylist(rows, annotation_schema("0" * 16, inventory))
        pq.write_table(table, folder / "part-000000.parquet", row_group_size=2)
        (folder / "_SUCCESS").touch()
        return folder

    return write
