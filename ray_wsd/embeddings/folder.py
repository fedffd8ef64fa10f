"""Sense embeddings on disk. docs/embeddings.md describes the files."""

import json
from collections.abc import Iterator

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from ray_wsd.bulk.errors import OutputError
from ray_wsd.core import storage
from ray_wsd.core.errors import ModelError
from ray_wsd.corpora.vectors import read_vectors
from ray_wsd.embeddings.options import DECOMPOSE
from ray_wsd.embeddings.vectors import SenseEmbeddings, Senses, WordVectors
from ray_wsd.embeddings.words import SENSE_ENTRY
from ray_wsd.text.collection.discovery import RUN_ID_FILE

FORMAT_VERSION = 1
VECTORS_FILE, CENTRES_FILE, INDEX_FILE = FILES = (
    "vectors.txt",
    "centres.safetensors",
    "embeddings.json",
)


def check_output(folder: storage.Location, *, overwrite: bool) -> None:
    """Before the long work: raises if saving would fail, or lose something."""
    if storage.stat(folder):
        raise OutputError(f"{storage.redact(folder)} is a file. Give -o a folder.")
    if storage.stat(storage.join(folder, RUN_ID_FILE)):
        raise OutputError(f"{storage.redact(folder)} holds annotations. Give -o a new folder.")
    for name in FILES:
        if not overwrite and storage.stat(storage.join(folder, name)):
            raise OutputError(
                f"{storage.redact(folder)} already has a {name}. Choose another output folder, "
                "or give --overwrite to replace it."
            )
    probe = storage.join(folder, f".{INDEX_FILE}.probe")
    storage.write_bytes(probe, b"")
    storage.delete(probe)


def save(embeddings: SenseEmbeddings, folder: storage.Location) -> None:
    vectors, senses = embeddings.vectors, embeddings.senses
    width = vectors.table.shape[1]
    index = {
        "format_version": FORMAT_VERSION,
        "method": embeddings.method,
        "language": vectors.language,
        "window": embeddings.window,
        "settings": embeddings.settings,
        "senses": {
            word: {"counts": own.counts.tolist()} | ({"keys": own.keys} if own.keys else {})
            for word, own in senses.items()
        },
    }
    tensors = {"origin": embeddings.origin}
    if embeddings.method != DECOMPOSE:
        tensors["centres"] = np.vstack([own.centres for own in senses.values()])
    with storage.publish(storage.join(folder, VECTORS_FILE)) as path:
        with path.open("w", encoding="utf-8", newline="\n") as file:
            entries = len(vectors.words) + sum(len(own.counts) for own in senses.values())
            file.write(f"{entries} {width}\n")
            line = "%s" + " %.7g" * width + "\n"
            file.writelines(line % (name, *row.tolist()) for name, row in _entries(embeddings))
        # Until the new index is there, the folder does not load, so it never mixes two runs.
        storage.delete(storage.join(folder, INDEX_FILE))
    storage.write_bytes(storage.join(folder, CENTRES_FILE), safetensors.numpy.save(tensors))
    index_text = json.dumps(index, ensure_ascii=False)
    storage.write_bytes(storage.join(folder, INDEX_FILE), index_text.encode())


def _entries(embeddings: SenseEmbeddings) -> Iterator[tuple[str, np.ndarray]]:
    for word, vector in zip(embeddings.vectors.words, embeddings.vectors.table, strict=True):
        yield word, vector
        if word in embeddings.senses:
            for number, sense in enumerate(embeddings.senses[word].vectors, 1):
                yield f"{word}#{number}", sense


def load(folder: storage.Location) -> SenseEmbeddings:
    shown = storage.redact(folder)
    if not storage.stat(storage.join(folder, INDEX_FILE)):
        raise ModelError(f"{shown} has no {INDEX_FILE}. Give a folder that `embed train` wrote.")
    try:
        return _load(folder)
    except (ValueError, KeyError, TypeError, SafetensorError) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ModelError(f"{shown} is damaged: {fault}. Train the embeddings again.") from error


def _load(folder: storage.Location) -> SenseEmbeddings:
    index = json.loads(storage.read_bytes(storage.join(folder, INDEX_FILE)))
    if index["format_version"] > FORMAT_VERSION:
        raise ModelError(f"{storage.redact(folder)} is from a later release. Upgrade ray-wsd.")
    tensors = safetensors.numpy.load(storage.read_bytes(storage.join(folder, CENTRES_FILE)))
    names, table = read_vectors(storage.join(folder, VECTORS_FILE), lambda _rank, _word: True)
    if table.shape[1] != len(tensors["origin"]):
        raise ValueError(
            f"{VECTORS_FILE} has {table.shape[1]} dimensions, and {CENTRES_FILE} has "
            f"{len(tensors['origin'])}"
        )
    row_of = {name: row for row, name in enumerate(names)}
    senses, start = {}, 0
    for word, own in index["senses"].items():
        count = len(own["counts"])
        vectors = table[[row_of[f"{word}#{number}"] for number in range(1, count + 1)]]
        centres = vectors if index["method"] == DECOMPOSE else tensors["centres"][start:][:count]
        senses[word] = Senses(vectors, np.array(own["counts"]), centres, tuple(own.get("keys", ())))
        start += count
    words = [name for name in names if not SENSE_ENTRY.fullmatch(name)]
    word_vectors = WordVectors(words, table[[row_of[word] for word in words]], index["language"])
    return SenseEmbeddings(
        index["method"], word_vectors, senses, index["window"], tensors["origin"], index["settings"]
    )
