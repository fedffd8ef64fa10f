"""Two steps of the Japanese recipe in docs/languages.md.

python benchmarks/japanese.py vectors GINZA_WHEEL FILE.bin
python benchmarks/japanese.py hold-out MODEL COPY
"""

import io
import json
import sys
from dataclasses import replace
from zipfile import ZipFile

import msgpack
import numpy as np

from ray_wsd.corpora.catalogue import stream_corpus
from ray_wsd.corpora.spacy_vectors import string_key
from ray_wsd.model.folder import load_model, read_inventory, save_model

WORDS = 100_000


def vectors(wheel_path: str, target: str) -> None:
    """Write the chiVe vectors that GiNZA carries, commonest first, in word2vec's binary format."""
    with ZipFile(wheel_path) as wheel:
        files = {name.partition("/vocab/")[2]: name for name in wheel.namelist()}
        rows = msgpack.unpackb(wheel.read(files["key2row"]), strict_map_key=False)
        table = np.load(io.BytesIO(wheel.read(files["vectors"])))  # (rows, width)
        strings = json.loads(wheel.read(files["strings.json"]))
    words = {string_key(word): word for word in strings if word.split() == [word]}
    wanted = [(words[key], row) for key, row in rows.items() if key in words][:WORDS]
    with open(target, "wb") as file:  # noqa: PTH123
        file.write(b"%d %d\n" % (len(wanted), table.shape[1]))
        for word, row in wanted:
            file.write(word.encode() + b" " + table[row].astype("<f4").tobytes())


def hold_out(location: str, target: str) -> None:
    """Copy a model, ranking its senses without the English originals of the held-out documents.

    Japanese SemCor is translated from SemCor, whose tags are in WordNet's counts.
    """
    names = {doc.id for split in ("dev", "test") for doc in stream_corpus(f"jsemcor:{split}")}
    originals = [doc for doc in stream_corpus("semcor") if doc.id in names]
    assert len(originals) == len(names)
    wordnet = read_inventory()
    senses = wordnet.sense_ids([key for d in originals for label in d.labels for key in label.keys])
    counts = wordnet.without_counts_of(senses[senses >= 0]).senses["count"].to_numpy()
    uses = np.bincount(wordnet.sense_synsets, counts)

    model = load_model(location)
    inventory = model.lexicon.inventory
    synsets = inventory.sense_synsets
    order = np.lexsort((synsets, -uses[synsets], inventory.sense_entries))
    ranked = replace(inventory, senses=inventory.senses.take(order))
    save_model(replace(model, lexicon=replace(model.lexicon, inventory=ranked)), target)


if __name__ == "__main__":
    steps = {"vectors": vectors, "hold-out": hold_out}
    if len(sys.argv) != 4 or sys.argv[1] not in steps:
        sys.exit(__doc__)
    steps[sys.argv[1]](*sys.argv[2:])
