"""What each sense's vector starts from: its gloss, or its vector in another model."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from hashlib import sha256
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from ray_wsd.core import storage
from ray_wsd.core.errors import ModelError
from ray_wsd.corpora import locations
from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.lexicon.wordnet import read_glosses
from ray_wsd.model.folder import load_model
from ray_wsd.model.network.encoder import Encoder
from ray_wsd.model.network.transformer import load_pretrained
from ray_wsd.model.passage import Passage
from ray_wsd.model.training.recipe import Recipe
from ray_wsd.model.weights import SENSE_TABLE, table_of

_SPREAD = 0.1
_GLOSS_BATCH, _GLOSS_PIECES, _GLOSS_BATCH_TOKENS = 128, 64, 2_048


def reads_own_glosses(recipe: Recipe) -> bool:
    """Whether glosses and words go through one transformer, and so can be compared at once."""
    encoder = recipe.architecture.encoder
    return bool(encoder) and recipe.gloss_encoder == encoder and not recipe.senses_from


def new_anchors(recipe: Recipe, lexicon: Lexicon, encoder: Encoder, device: str) -> Tensor:
    """(contested synsets, any size), centred."""
    inventory, name = lexicon.inventory, recipe.gloss_encoder
    if recipe.senses_from:
        anchors = _sense_table(recipe.senses_from, inventory)
    elif name and reads_own_glosses(recipe):
        embed = partial(_embed_as_text, encoder, recipe, lexicon, device)
        anchors = _cached(f"{_identity(name)} as text", inventory, embed)
    elif name:
        anchors = _cached(_identity(name), inventory, partial(_embed, name, device))
    else:
        return torch.zeros(len(inventory.contested_synsets), 1)
    anchors -= anchors.mean(axis=0)
    return torch.from_numpy(anchors * (_SPREAD / anchors.std()))


def contested_glosses(inventory: Inventory) -> list[str]:
    ids = inventory.synsets["id"].take(inventory.contested_synsets).to_pylist()
    if inventory.has_wordnet_synsets:
        return read_glosses(locations.wordnet(), ids)
    glosses = inventory.glosses(ids)
    return [glosses.get(synset, "") for synset in ids]


def _sense_table(location: str, inventory: Inventory) -> np.ndarray:
    model = load_model(location)
    if model.lexicon.inventory.name != inventory.name or model.architecture.head != "gloss":
        raise ModelError(
            f"{storage.redact(location)} has no vectors for the senses of {inventory.name}. "
            "Give senses_from a model of that inventory, with the gloss head."
        )
    return table_of(model.weights, SENSE_TABLE)[:]


def _identity(encoder: str) -> str:
    """A folder's name says too little: another encoder may be saved there."""
    if not Path(encoder).is_dir():
        return encoder
    return str(storage.scan(storage.absolute(encoder), recursive=False))


def _cached(
    method: str, inventory: Inventory, embed: Callable[[list[str]], np.ndarray]
) -> np.ndarray:
    name = sha256(f"{inventory.name} {method}".encode()).hexdigest()[:16]
    cached = locations.data_folder() / "glosses" / f"{name}.safetensors"
    if not cached.exists():
        glosses = contested_glosses(inventory)
        if len(set(glosses)) < 2:
            raise ModelError(
                "The inventory has no glosses to embed. Add a gloss column, or leave out "
                "gloss_encoder."
            )
        embeddings = embed(glosses)
        storage.write_bytes(cached, safetensors.numpy.save({"embeddings": embeddings}))
    return safetensors.numpy.load_file(cached)["embeddings"].astype(np.float32)


@torch.inference_mode()
def _embed(encoder: str, device: str, texts: list[str]) -> np.ndarray:
    """(texts, size) in half precision: the direction of the mean of each text's last states."""
    body, tokenizer = load_pretrained(encoder)
    body = body.cuda() if device != "cpu" else body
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


@torch.no_grad()
def _embed_as_text(
    encoder: Encoder, recipe: Recipe, lexicon: Lexicon, device: str, texts: list[str]
) -> np.ndarray:
    """(texts, state) in half precision: the mean top state in each text's first window."""
    reader = deepcopy(encoder).to(device).eval()
    reader.freeze(remember=False)
    passage = Passage.of(texts, lexicon.forms, recipe.architecture)
    windows, offsets = passage.windows, passage.tokens.document_offsets
    described = reader.describe(passage)
    first = windows.of_tokens(offsets[:-1][np.diff(offsets) > 0])
    longest_first = first[np.argsort(-windows.lengths[first], kind="stable")]
    embeddings = np.zeros((len(texts), reader.state_size), np.float16)
    batches = windows.batches(longest_first, _GLOSS_BATCH_TOKENS)
    for batch in tqdm(batches, "Embedding glosses", disable=None, leave=False):
        states = reader(passage, described, batch).closing.cpu().numpy()  # (batch, longest, state)
        is_real = np.arange(states.shape[1]) < windows.lengths[batch, None]
        owners = passage.tokens.documents_of(windows.starts[batch])
        embeddings[owners] = states.mean(axis=1, where=is_real[..., None])
    return embeddings
