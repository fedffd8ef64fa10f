"""From a recipe to everything that a worker needs. This runs once, however many workers follow."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import torch

from ray_wsd.core import storage
from ray_wsd.corpora import locations
from ray_wsd.corpora.annotated import is_annotated, read_annotations
from ray_wsd.corpora.catalogue import read_corpus
from ray_wsd.corpora.vectors import read_vectors
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.lexicon.wordnet import build_lexicon
from ray_wsd.model.folder import load_model, read_lexicon
from ray_wsd.model.network.bilstm import BiLstmEncoder
from ray_wsd.model.network.encoder import Encoder
from ray_wsd.model.network.sense_softmax import SenseSoftmax
from ray_wsd.model.network.sense_vectors import SenseVectors
from ray_wsd.model.network.tagger import Tagger
from ray_wsd.model.network.transformer import TransformerEncoder, load_pretrained
from ray_wsd.model.passage import Passage
from ray_wsd.model.training import pretrained
from ray_wsd.model.training.dev_sets import DevSets
from ray_wsd.model.training.examples import build_examples, synset_counts
from ray_wsd.model.training.labelled_texts import LabelledTexts, from_annotations, from_corpus
from ray_wsd.model.training.objective import Objective
from ray_wsd.model.training.recipe import Recipe
from ray_wsd.model.vocabulary import Vocabulary
from ray_wsd.model.weights import SYNSET_COUNTS
from ray_wsd.text.characters import normalise


@dataclass(frozen=True)
class Prepared:
    recipe: Recipe  # with the architecture of its `init` model, if it has one
    objective: Objective
    dev: DevSets


def prepare(recipe: Recipe) -> Prepared:
    dev_corpora = [read_corpus(name) for name in recipe.dev]
    start = load_model(recipe.init) if recipe.init else None
    if start:
        recipe, lexicon = replace(recipe, architecture=start.architecture), start.lexicon
    else:
        lexicon = build_lexicon(locations.wordnet()) if recipe.gloss_encoder else read_lexicon()
    dev = DevSets(dev_corpora, lexicon)
    repeats = Counter(recipe.train)
    corpora = [_read(name, lexicon.inventory, recipe) for name in repeats]
    architecture = recipe.architecture
    examples = build_examples(corpora, list(repeats.values()), lexicon, recipe)
    counts = synset_counts(examples, lexicon.inventory)
    if start:
        counts += start.weights.get(SYNSET_COUNTS, 0)

    torch.manual_seed(recipe.seed)
    if start:
        tagger, anchors = Tagger.restore(start, recipe.dropout)
    else:
        encoder = _new_encoder(recipe, lexicon, examples.passage)
        tagger = Tagger(encoder, architecture, len(lexicon.inventory.entries), recipe.dropout)
        anchors = _anchors(recipe, lexicon.inventory)
    head: SenseVectors | SenseSoftmax
    if architecture.head == "gloss":
        head = SenseVectors(lexicon.inventory, anchors, architecture.query_size, recipe.dropout)
    else:
        head = SenseSoftmax(counts, tagger.query_size)
        if start:
            head.go_on_from(start.weights)
    return Prepared(recipe, Objective(tagger, head, examples, lexicon, counts, recipe), dev)


def _read(name: str, inventory: Inventory, recipe: Recipe) -> LabelledTexts:
    if not is_annotated(name):
        return from_corpus(read_corpus(name), inventory)
    table = read_annotations(name, inventory.name)
    return from_annotations(storage.redact(name), table, inventory, recipe.silver, recipe.seed)


def _new_encoder(recipe: Recipe, lexicon: Lexicon, passage: Passage) -> Encoder:
    if recipe.architecture.encoder:
        return TransformerEncoder(*load_pretrained(recipe.architecture.encoder), recipe.dropout)
    if recipe.vectors and recipe.architecture.words_only:
        words, vectors = _vectors_as_given(recipe.vectors, recipe.vocabulary_size)
    elif recipe.vectors:
        words, vectors = pretrained.word_vectors(recipe.vectors, recipe.vocabulary_size, lexicon)
    else:
        words, vectors = pretrained.random_vectors(passage, recipe.vocabulary_size)
    vocabulary, table = Vocabulary(words, lexicon), torch.from_numpy(vectors)
    return BiLstmEncoder(vocabulary, table, recipe.architecture, recipe.dropout)


def _vectors_as_given(source: str, size: int) -> tuple[list[str], np.ndarray]:
    """The first `size` words, and (1 + words, vector); row 0 is for unknown words."""
    seen: set[str] = set()

    def keep(_rank: int, word: str) -> bool:
        before = len(seen)
        if before < size:
            seen.add(normalise(word))
        return len(seen) > before

    words, vectors = read_vectors(source, keep)
    return list(map(normalise, words)), np.vstack([np.zeros_like(vectors[:1]), vectors])


def _anchors(recipe: Recipe, inventory: Inventory) -> torch.Tensor:
    if recipe.gloss_encoder:
        return torch.from_numpy(pretrained.gloss_anchors(recipe.gloss_encoder, inventory))
    return torch.zeros(len(inventory.contested_synsets), 1)
