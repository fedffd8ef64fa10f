"""From a recipe to everything that a worker needs. This runs once, however many workers follow."""

from collections import Counter
from dataclasses import dataclass, replace

import torch

from ray_wsd.core import storage
from ray_wsd.corpora import locations
from ray_wsd.corpora.annotated import is_annotated, read_annotations
from ray_wsd.corpora.catalogue import read_corpus
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.lexicon.wordnet import build_lexicon
from ray_wsd.model.folder import load_model, read_lexicon
from ray_wsd.model.network.bilstm import BiLstmEncoder
from ray_wsd.model.network.encoder import Encoder
from ray_wsd.model.network.sense_vectors import SenseVectors
from ray_wsd.model.network.tagger import Tagger
from ray_wsd.model.network.transformer import TransformerEncoder, load_pretrained
from ray_wsd.model.passage import Passage
from ray_wsd.model.training import pretrained
from ray_wsd.model.training.dev_sets import DevSets
from ray_wsd.model.training.examples import build_examples
from ray_wsd.model.training.labelled_texts import LabelledTexts, from_annotations, from_corpus
from ray_wsd.model.training.objective import Objective
from ray_wsd.model.training.recipe import Recipe
from ray_wsd.model.vocabulary import Vocabulary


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
    examples = build_examples(
        corpora, list(repeats.values()), lexicon, architecture, recipe.balance
    )

    torch.manual_seed(recipe.seed)
    if start:
        tagger, anchors = Tagger.restore(start, recipe.dropout)
    else:
        encoder = _new_encoder(recipe, lexicon, examples.passage)
        tagger = Tagger(encoder, architecture, len(lexicon.inventory.entries), recipe.dropout)
        anchors = _anchors(recipe, lexicon.inventory)
    vectors = SenseVectors(lexicon.inventory, anchors, architecture.query_size, recipe.dropout)
    objective = Objective(tagger, vectors, examples, lexicon, architecture.prior_weight)
    return Prepared(recipe, objective, dev)


def _read(name: str, inventory: Inventory, recipe: Recipe) -> LabelledTexts:
    if not is_annotated(name):
        return from_corpus(read_corpus(name), inventory)
    table = read_annotations(name, inventory.name)
    return from_annotations(storage.redact(name), table, inventory, recipe.silver, recipe.seed)


def _new_encoder(recipe: Recipe, lexicon: Lexicon, passage: Passage) -> Encoder:
    if recipe.architecture.encoder:
        return TransformerEncoder(*load_pretrained(recipe.architecture.encoder), recipe.dropout)
    if recipe.vectors:
        words, vectors = pretrained.word_vectors(recipe.vectors, recipe.vocabulary_size, lexicon)
    else:
        words, vectors = pretrained.random_vectors(passage, recipe.vocabulary_size)
    vocabulary, units = Vocabulary(words, lexicon), recipe.architecture.lstm_units
    return BiLstmEncoder(vocabulary, torch.from_numpy(vectors), units, recipe.dropout)


def _anchors(recipe: Recipe, inventory: Inventory) -> torch.Tensor:
    if recipe.gloss_encoder:
        return torch.from_numpy(pretrained.gloss_anchors(recipe.gloss_encoder, inventory))
    return torch.zeros(len(inventory.contested_synsets), 1)
