"""From a recipe to everything that a worker needs. This runs once, however many workers follow."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch

from ray_wsd.core.errors import WsdError
from ray_wsd.corpora import locations
from ray_wsd.corpora.annotated import is_annotated
from ray_wsd.corpora.catalogue import read_corpus, stream_corpus
from ray_wsd.corpora.inventory_check import check_inventory
from ray_wsd.corpora.vectors import read_vectors
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.lexicon.learning import learn_from_labels
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.lexicon.wordnet import build_lexicon
from ray_wsd.model.config import Calibration
from ray_wsd.model.folder import load_model, read_lexicon
from ray_wsd.model.inventories import load_lexicon
from ray_wsd.model.network.bilstm import BiLstmEncoder
from ray_wsd.model.network.encoder import Encoder
from ray_wsd.model.network.sense_shifts import SenseShifts
from ray_wsd.model.network.sense_softmax import SenseSoftmax
from ray_wsd.model.network.sense_vectors import SenseVectors
from ray_wsd.model.network.tagger import Tagger
from ray_wsd.model.network.transformer import TransformerEncoder, load_pretrained
from ray_wsd.model.passage import Passage
from ray_wsd.model.training import pretrained
from ray_wsd.model.training.anchors import new_anchors, reads_own_glosses
from ray_wsd.model.training.data import Scratch, TrainingData, gather
from ray_wsd.model.training.dev_sets import DevSets
from ray_wsd.model.training.objective import Objective, SenseHead
from ray_wsd.model.training.recipe import Recipe
from ray_wsd.model.vocabulary import Vocabulary
from ray_wsd.model.weights import SYNSET_COUNTS
from ray_wsd.text.characters import normaliser


@dataclass(frozen=True)
class Prepared:
    recipe: Recipe  # with the architecture of its `init` model, if it has one
    objective: Objective
    data: TrainingData
    dev: DevSets
    calibration: Calibration  # stands unless there are dev labels enough to fit another


def prepare(recipe: Recipe, scratch: Scratch | None = None, device: str = "cpu") -> Prepared:
    """`device` embeds the glosses. All that is returned is on the CPU."""
    start = load_model(recipe.init) if recipe.init else None
    if start:
        recipe = replace(recipe, architecture=start.architecture)
    architecture, lexicon = recipe.architecture, start.lexicon if start else _new_lexicon(recipe)
    if recipe.corrections and architecture.head == "softmax":
        raise WsdError("A softmax head takes no corrections. Give --preset fine-tune.")
    dev_corpora = [read_corpus(name, lexicon=lexicon) for name in recipe.dev]
    for corpus in dev_corpora:
        check_inventory(corpus, lexicon.inventory)
    dev = DevSets(dev_corpora, lexicon)
    data = gather(recipe, lexicon, scratch)
    counts = data.synset_counts + (start.weights.get(SYNSET_COUNTS, 0) if start else 0)

    torch.manual_seed(recipe.seed)
    if start:
        tagger, anchors = Tagger.restore(start, recipe.dropout)
    else:
        encoder = _new_encoder(recipe, lexicon, data.shards[0].load().passage)
        tagger = Tagger(encoder, architecture, len(lexicon.inventory.entries), recipe.dropout)
        if recipe.inventory:
            tagger.expect_senses()
        anchors = new_anchors(recipe, lexicon, encoder, device)
    head: SenseHead
    if recipe.corrections:
        tagger.requires_grad_(False).entry_bias.requires_grad_(True)
        head = SenseShifts(anchors, _rows_in_question(data, lexicon.inventory))
    elif architecture.head == "gloss":
        head = SenseVectors(lexicon.inventory, anchors, architecture.query_size, recipe.dropout)
        if not start and reads_own_glosses(recipe):
            tagger.start_from_similarity(head.projection.weight)
    else:
        head = SenseSoftmax(counts, tagger.query_size)
        if start:
            head.go_on_from(start.weights)
    calibration = start.calibration if start else Calibration()
    return Prepared(
        recipe, Objective(tagger, head, lexicon, counts, recipe), data, dev, calibration
    )


def _new_lexicon(recipe: Recipe) -> Lexicon:
    if not recipe.inventory:
        return build_lexicon(locations.wordnet()) if recipe.gloss_encoder else read_lexicon()
    lexicon = load_lexicon(recipe.inventory, recipe.language)
    return learn_from_labels(lexicon, _labelled_words(recipe, lexicon))


def _labelled_words(recipe: Recipe, lexicon: Lexicon) -> Iterator[tuple[str, str]]:
    """The words and the key of each gold label."""
    for name in dict.fromkeys(recipe.train):
        stream = stream_corpus(name, lexicon=lexicon)
        check_inventory(stream, lexicon.inventory)
        for document in () if is_annotated(name) else stream:
            for label in document.labels:
                yield from ((document.text[label.start : label.end], key) for key in label.keys)


def _rows_in_question(data: TrainingData, inventory: Inventory) -> np.ndarray:
    """The rows of the sense table that belong to the labelled words."""
    entries = np.unique(np.concatenate([shard.load().senses.sources for shard in data.shards]))
    rows = inventory.sense_vector_rows[inventory.entry_senses.take(entries).values]
    return np.unique(rows[rows >= 0])


def _new_encoder(recipe: Recipe, lexicon: Lexicon, passage: Passage) -> Encoder:
    if recipe.architecture.encoder:
        encoder = TransformerEncoder(*load_pretrained(recipe.architecture.encoder), recipe.dropout)
        encoder.standardise(passage)
        return encoder
    if recipe.vectors and recipe.architecture.words_only:
        words, vectors = _vectors_as_given(recipe.vectors, recipe.vocabulary_size, lexicon)
    elif recipe.vectors:
        words, vectors = pretrained.word_vectors(recipe.vectors, recipe.vocabulary_size, lexicon)
    else:
        words, vectors = pretrained.random_vectors(passage, recipe.vocabulary_size)
    vocabulary, table = Vocabulary(words, lexicon), torch.from_numpy(vectors)
    return BiLstmEncoder(vocabulary, table, recipe.architecture, recipe.dropout)


def _vectors_as_given(source: str, size: int, lexicon: Lexicon) -> tuple[list[str], np.ndarray]:
    """The first `size` words, and (1 + words, vector); row 0 is for unknown words."""
    seen: set[str] = set()
    normalise = normaliser(lexicon.language)

    def keep(_rank: int, word: str) -> bool:
        before = len(seen)
        if before < size:
            seen.add(normalise(word))
        return len(seen) > before

    words, vectors = read_vectors(source, keep)
    return list(map(normalise, words)), np.vstack([np.zeros_like(vectors[:1]), vectors])
