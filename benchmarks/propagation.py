"""How good propagated labels are, beside the model's own labels of the same spans. Needs no Ray.

    python benchmarks/propagation.py [--model MODEL] [--text FILE...]   # about two minutes

Held-out corpora are annotated as raw text, with their labels hidden, and then propagated. The model
must not have trained on them. The table goes to standard output as Markdown.
"""

import argparse
import json
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ray_wsd.bulk.options import AnnotateOptions
from ray_wsd.bulk.run import annotate_collection
from ray_wsd.core.records import Corpus
from ray_wsd.corpora import download
from ray_wsd.corpora.catalogue import read_corpus
from ray_wsd.labels.propagation.options import PropagateOptions
from ray_wsd.labels.propagation.run import propagate_folder
from ray_wsd.model.folder import load_model, save_model
from ray_wsd.model.training.labelled_texts import from_corpus
from ray_wsd.scoring import answers
from ray_wsd.scoring.bootstrap import paired_bootstrap
from ray_wsd.scoring.confidence import expected_calibration_error
from ray_wsd.scoring.outcomes import Outcomes

HELD_OUT = ("semcor:dev", "semeval2007")


def save_without_counts(location: str | None, corpora: list[Corpus], folder: Path) -> str:
    """WordNet's tag counts include SemCor's labels, which would give the hidden ones away."""
    model = load_model(location)
    inventory = model.lexicon.inventory
    for corpus in corpora:
        if corpus.in_tag_counts:
            inventory = inventory.without_counts_of(from_corpus(corpus, inventory).senses.values)
    save_model(replace(model, lexicon=replace(model.lexicon, inventory=inventory)), folder)
    return str(folder)


def annotate_hidden(corpora: list[Corpus], texts: list[str], model: str, folder: Path) -> Path:
    hidden = folder / "hidden.jsonl"
    records = (
        {"id": f"hidden/{corpus.name}", "text": document.text}
        for corpus in corpora
        for document in corpus.documents
    )
    hidden.write_text("".join(json.dumps(record) + "\n" for record in records))
    annotate_collection([hidden, *texts], folder / "own", AnnotateOptions(model))
    return folder / "own"


def outcomes_of(corpus: Corpus, output: Path) -> tuple[Outcomes, np.ndarray]:
    """For each instance: how its span fares, and whether that span was propagated."""
    table = pq.read_table(output, filters=pc.field("doc_id") == f"hidden/{corpus.name}")
    table = table.sort_by("position")
    said = answers.from_annotations(corpus.documents, table)
    # The same look-up, on a table that has each span's method in place of its sense.
    rows = [
        {"error": None, "senses": [span | {"sense_key": span["method"]} for span in spans]}
        for spans in table["senses"].to_pylist()
    ]
    methods = answers.from_annotations(corpus.documents, pa.Table.from_pylist(rows))
    is_propagated = np.array([method.keys == ("propagated",) for method in methods])
    return Outcomes.of(answers.instances_of(corpus.documents), said), is_propagated


def print_row(corpus: Corpus, own: Path, propagated: Path) -> None:
    after, is_propagated = outcomes_of(corpus, propagated)
    rows = np.flatnonzero(is_propagated)
    before, after = outcomes_of(corpus, own)[0][rows], after[rows]
    gain = paired_bootstrap(after, before)
    errors = " → ".join(f"{expected_calibration_error(each):.3f}" for each in (before, after))
    print(
        f"| {corpus.name} | {len(rows):,} | {before.score().f1:.1f} | {after.score().f1:.1f} "
        f"| {gain.f1:+.1f} ({gain.low:+.1f} to {gain.high:+.1f}) | {errors} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--model", help="a model folder; by default the bundled one")
    parser.add_argument("--seeds", nargs="+", default=["semcor:train"])
    parser.add_argument("--text", nargs="+", default=[], help="more raw text to join the graphs")
    arguments = parser.parse_args()

    download.ensure(HELD_OUT)
    corpora = [read_corpus(name) for name in HELD_OUT]
    with tempfile.TemporaryDirectory(prefix="propagation-") as name:
        folder = Path(name)
        model = save_without_counts(arguments.model, corpora, folder / "model")
        own = annotate_hidden(corpora, arguments.text, model, folder)
        propagated = folder / "propagated"
        propagate_folder(own, propagated, PropagateOptions(tuple(arguments.seeds), model))
        print("| Hidden labels | Spans | Model | Propagated | Gain (95% interval) | ECE |")
        print("|---|---:|---:|---:|---|---|")
        for corpus in corpora:
            print_row(corpus, own, propagated)


if __name__ == "__main__":
    main()
