"""The one Parquet format: a row for each input record. docs/output.md describes it."""

import pyarrow as pa

FORMAT_VERSION = 1
METHODS = ("model", "monosemous", "backoff", "propagated")
MAX_DOCUMENT_CHARACTERS = 10_000_000
SUCCESS_FILE = "_SUCCESS"  # in a folder of parts, once they are all there

FORMAT_VERSION_KEY = b"ray_wsd.format_version"
MODEL_HASH_KEY = b"ray_wsd.model_hash"
INVENTORY_KEY = b"ray_wsd.inventory"

# The columns that a reader of raw text fills.
RECORD_SCHEMA = pa.schema(
    [
        ("doc_id", pa.string()),
        ("source", pa.string()),
        ("position", pa.int64()),
        ("text", pa.large_string()),
        ("metadata", pa.large_string()),
        ("error", pa.string()),
    ]
)
# Readers add the tokens of text that came with them. text/segmentation.py writes and reads these.
GIVEN_TOKENS = "given"
READ_SCHEMA = RECORD_SCHEMA.append(pa.field(GIVEN_TOKENS, pa.large_string()))
SPAN = pa.struct([("start", pa.int32()), ("end", pa.int32())])
ALTERNATIVE = pa.struct([("sense_key", pa.string()), ("probability", pa.float32())])


def sense_type(*, alternatives: bool = False, vectors: bool = False) -> pa.StructType:
    fields = [
        *SPAN,
        ("lemma", pa.string()),
        ("pos", pa.string()),
        ("sense_key", pa.string()),
        ("synset", pa.string()),
        ("supersense", pa.string()),
        ("confidence", pa.float32()),
        ("method", pa.string()),
    ]
    if alternatives:
        fields.append(("alternatives", pa.list_(ALTERNATIVE)))
    if vectors:
        fields.append(("vector", pa.list_(pa.float32())))
    return pa.struct(fields)


def annotation_schema(
    model_hash: str, inventory: str, *, alternatives: bool = False, vectors: bool = False
) -> pa.Schema:
    return pa.schema(
        [
            *RECORD_SCHEMA,
            ("sentences", pa.list_(SPAN)),
            ("tokens", pa.list_(SPAN)),
            ("senses", pa.list_(sense_type(alternatives=alternatives, vectors=vectors))),
        ],
        metadata={
            FORMAT_VERSION_KEY: str(FORMAT_VERSION),
            MODEL_HASH_KEY: model_hash,
            INVENTORY_KEY: inventory,
        },
    )
