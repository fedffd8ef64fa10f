"""How well `train --init bundled` learns corrections, and what else they change.

    python benchmarks/corrections.py --count 20 200

The corrections are a random choice of the bundled model's mistakes on held-out SemCor documents.
"""

import argparse
import json
import random
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import ray_wsd
from ray_wsd.core.records import LabelledDocument
from ray_wsd.corpora import download
from ray_wsd.corpora.catalogue import read_corpus
from ray_wsd.model.annotator import Annotator
from ray_wsd.model.folder import BUNDLED_MODEL
from ray_wsd.model.training.overrides import override, parse_setting
from ray_wsd.model.training.recipe import PRESETS
from ray_wsd.model.training.run import run_training
from ray_wsd.scoring import answers

CORPUS = "semcor:dev"


def right_from_raw_text(annotator: Annotator, documents: list[LabelledDocument]) -> np.ndarray:
    said = answers.from_annotations(documents, annotator.annotate(doc.text for doc in documents))
    pairs = zip(answers.instances_of(documents), said, strict=True)
    return np.array([not set(label.keys).isdisjoint(answer.keys) for label, answer in pairs])


def write_corrections(documents: list[LabelledDocument], chosen: set[str], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for document in documents:
            spans = [
                {"start": label.start, "end": label.end, "sense_key": label.keys[0]}
                for label in document.labels
                if label.id in chosen
            ]
            print(
                json.dumps({"id": document.id, "text": document.text, "senses": spans}), file=file
            )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--count", type=int, nargs="+", default=[20, 200])
    parser.add_argument("--set", nargs="+", default=[], metavar="FIELD=VALUE")
    arguments = parser.parse_args()
    download.ensure([CORPUS])
    documents = read_corpus(CORPUS).documents
    labels, before = answers.instances_of(documents), right_from_raw_text(ray_wsd.load(), documents)
    mistakes, lemmas = np.flatnonzero(~before).tolist(), np.array([own.lemma for own in labels])
    recipe = replace(PRESETS["corrections"], init=str(BUNDLED_MODEL))
    recipe = override(recipe, dict(map(parse_setting, arguments.set)))

    print("| Corrections | Learnt | Other uses of those words | All other words | CPU seconds |")
    print("|---:|---:|---:|---:|---:|")
    for count in arguments.count:
        chosen = np.isin(np.arange(len(labels)), random.Random(0).sample(mistakes, count))
        with tempfile.TemporaryDirectory(prefix="corrections-") as folder:
            file, model = Path(folder, "corrections.jsonl"), Path(folder, "model")
            write_corrections(documents, {str(labels[n].id) for n in np.flatnonzero(chosen)}, file)
            started = time.process_time()
            run_training(replace(recipe, train=(str(file),)), model)
            seconds = time.process_time() - started
            after = right_from_raw_text(ray_wsd.load(model), documents)
        is_same_word = np.isin(lemmas, lemmas[chosen])
        changes = " | ".join(
            f"{before[rows].mean():.1%} → {after[rows].mean():.1%} of {rows.sum():,}"
            for rows in (is_same_word & ~chosen, ~is_same_word)
        )
        print(f"| {count} | {after[chosen].sum()} | {changes} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
