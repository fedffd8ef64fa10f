"""What a new network starts from: word vectors and gloss embeddings."""

from hashlib import sha256

import numpy as np
import safetensors.numpy
import torch
from torch.nn import functional
from tqdm import tqdm

from ray_wsd.core import storage
from ray_wsd.corpora import locations
from ray_wsd.corpora.vectors import read_vectors
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.lexicon.wordnet import read_glosses
from ray_wsd.model.network.transformer import load_pretrained
from ray_wsd.model.passage import Passage
from ray_wsd.text.characters import normaliser

_LEARNT_VECTOR_SIZE = 32
_VECTOR_SPREAD = 0.4  # standard deviation, as in GloVe's files
_ANCHOR_SPREAD = 0.1
_FUNCTION_WORD_RANKS = 100
_GLOSS_BATCH, _GLOSS_PIECES = 128, 64


def word_vectors(source: str, size: int, lexicon: Lexicon) -> tuple[list[str], np.ndarray]:
    """Up to `size` words, and (1 + words, vector) centred vectors; row 0 is for unknown words."""
    seen: set[str] = set()
    normalise = normaliser(lexicon.language)

    def keep(rank: int, word: str) -> bool:
        # Past the commonest words, the room goes to those that can have a sense.
        word = normalise(word)
        is_useful = rank < size // 3 or (word.isalpha() and word in lexicon.forms.word_nodes)
        if len(seen) == size or word in seen or not is_useful:
            return False
        seen.add(word)
        return True

    words, vectors = read_vectors(source, keep)
    # Centred on running text, by Zipf's law, so that its summaries do not all point one way.
    frequencies = 1 / (np.arange(len(words), dtype=np.float32) + _FUNCTION_WORD_RANKS)
    vectors = vectors - np.average(vectors, axis=0, weights=frequencies)
    vectors *= _VECTOR_SPREAD / max(vectors.std(), 1e-9)
    return list(map(normalise, words)), np.vstack([np.zeros_like(vectors[:1]), vectors])


def random_vectors(passage: Passage, size: int) -> tuple[list[str], np.ndarray]:
    """The same for the corpus's own commonest words."""
    commonest = np.argsort(-np.bincount(passage.tokens.form_ids), kind="stable")
    words = list(dict.fromkeys(passage.words[form] for form in commonest))[:size]
    return words, (_VECTOR_SPREAD * torch.randn(1 + len(words), _LEARNT_VECTOR_SIZE)).numpy()


def gloss_anchors(encoder: str, inventory: Inventory) -> np.ndarray:
    """(contested synsets, size) centred gloss embeddings. They take minutes, so they are cached."""
    name = sha256(f"{inventory.name} {encoder}".encode()).hexdigest()[:16]
    cached = locations.data_folder() / "glosses" / f"{name}.safetensors"
    if not cached.exists():
        ids = inventory.synsets["id"].take(inventory.contested_synsets).to_pylist()
        embeddings = _embed(encoder, _glosses(inventory, ids))
        storage.write_bytes(cached, safetensors.numpy.save({"embeddings": embeddings}))
    anchors = safetensors.numpy.load_file(cached)["embeddings"].astype(np.float32)
    anchors -= anchors.mean(axis=0)
    return anchors * (_ANCHOR_SPREAD / anchors.std())


def _glosses(inventory: Inventory, ids: list[str]) -> list[str]:
    if inventory.has_wordnet_synsets:
        return read_glosses(locations.wordnet(), ids)
    glosses = inventory.glosses(ids)
    return [glosses.get(synset, "") for synset in ids]


@torch.inference_mode()
def _embed(encoder: str, texts: list[str]) -> np.ndarray:
    """(texts, size) in half precision: the direction of the mean of each text's last states."""
    body, tokenizer = load_pretrained(encoder)
    body = body.cuda() if torch.cuda.is_available() else body
    tokenizer.enable_truncation(_GLOSS_PIECES)
    pieces = [torch.tensor(encoding.ids) for encoding in tokenizer.encode_batch_fast(texts)]
    embeddings = np.zeros((len(texts), body.config.hidden_size), np.float16)
    lengths = torch.tensor([len(own) for own in pieces])
    batches = lengths.argsort(stable=True).split(_GLOSS_BATCH)
    for batch in tqdm(batches, "Embedding glosses", disable=None, leave=False):
        ids = torch.nn.utils.rnn.pad_sequence([pieces[i] for i in batch], batch_first=True)
        mask = (torch.arange(ids.shape[1]) < lengths[batch, None]).to(body.device)
        states = body(input_ids=ids.to(body.device), attention_mask=mask.long()).last_hidden_state
        embeddings[batch] = (
            functional.normalize((states * mask[..., None]).sum(dim=1)).cpu().numpy()
        )
    return embeddings
