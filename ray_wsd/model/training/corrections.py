"""A few labels that put a model's mistakes right."""

from collections.abc import Iterator

import pyarrow.compute as pc

from ray_wsd.core import storage
from ray_wsd.core.records import Label, LabelledDocument
from ray_wsd.corpora.annotated import are_edited, is_annotated, read_annotation_batches
from ray_wsd.corpora.catalogue import CORPUS_NAMES, read_corpus, stream_corpus
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.model.annotator import Annotator
from ray_wsd.model.folder import load_model
from ray_wsd.model.training.recipe import Recipe
from ray_wsd.scoring import answers

_FEW_LABELS = 5_000
# A model's own output with some labels edited may be longer.
_MOST_LABELS, _MOST_EDITED = 50_000, 0.05
_MISSES_SHOWN = 5


def are_corrections(recipe: Recipe) -> bool:
    """Whether the recipe goes on from a model with too few new labels to retrain its network."""
    if not recipe.init or any(name in CORPUS_NAMES for name in recipe.train):
        return False
    start = load_model(recipe.init)
    if start.architecture.head == "softmax":
        return False
    documents, labels = [], 0
    for name in dict.fromkeys(recipe.train):
        for document in stream_corpus(name, lexicon=start.lexicon):
            if document.labels:
                documents.append(document)
            labels += len(document.labels)
            if labels > _MOST_LABELS:
                return False
    if not all(
        _has_edits(name, start.lexicon.inventory) for name in filter(is_annotated, recipe.train)
    ):
        return False
    if labels <= _FEW_LABELS:
        return True
    return len(_misses(Annotator.load(recipe.init), documents)) <= _MOST_EDITED * labels


def _has_edits(location: str, inventory: Inventory) -> bool:
    for table in read_annotation_batches(location, inventory.name):
        spans = pc.list_flatten(table["senses"])
        senses = inventory.sense_ids(pc.struct_field(spans, "sense_key"))
        if are_edited(spans, senses, inventory).any():
            return True
    return False


def outcome(recipe: Recipe, model: str) -> Iterator[str]:
    """Lines that say which corrections the saved model has learnt, as `annotate` would show."""
    before, after = Annotator.load(recipe.init), Annotator.load(model)
    corpora = [read_corpus(name, lexicon=after.model.lexicon) for name in sorted({*recipe.train})]
    documents = [document for corpus in corpora for document in corpus.documents]
    total, misses = len(answers.instances_of(documents)), _misses(after, documents)
    if not total:
        return
    yield (
        f"On their own texts, the model now gets {total - len(misses):,} of the {total:,} sense "
        f"labels right. {storage.name_of(recipe.init or '')} got "
        f"{total - len(_misses(before, documents)):,}."
    )
    for document, label, said in misses[:_MISSES_SHOWN]:
        words = document.text[label.start : label.end]
        yield f'  Not learnt: "{words}" in {document.id} gets {said}, not {label.keys[0]}.'


def _misses(
    annotator: Annotator, documents: list[LabelledDocument]
) -> list[tuple[LabelledDocument, Label, str]]:
    inventory = annotator.inventory
    said = answers.from_annotations(documents, annotator.annotate(doc.text for doc in documents))
    instances = [(doc, label) for doc in documents for label in answers.instances_of([doc])]
    # As numbers, since a key can be spelt in two ways.
    keys = [key for _, label in instances for key in label.keys]
    keys += [key for answer in said for key in answer.keys]
    senses = dict(zip(keys, inventory.sense_ids(keys), strict=True))
    return [
        (document, label, answer.keys[0] if answer.keys else "no sense")
        for (document, label), answer in zip(instances, said, strict=True)
        if not {senses[key] for key in answer.keys} & {senses[key] for key in label.keys}
    ]
