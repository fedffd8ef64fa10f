"""Any Hugging Face encoder, in the BiLSTM's place."""

from __future__ import annotations

import json
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ray_wsd.core.errors import ModelError
from ray_wsd.core.ragged import Ragged, offsets_of, owners_of, ranges
from ray_wsd.model.network.encoder import Encoded, Encoder, recase, send
from ray_wsd.model.network.int8_linear import in_int8
from ray_wsd.model.network.state_store import StateStore
from ray_wsd.model.passage import Passage
from ray_wsd.text.characters import Shape
from ray_wsd.text.windows import LONGEST_CORE, MARGIN

if TYPE_CHECKING:
    from tokenizers import Tokenizer
    from transformers import PreTrainedModel

_SETTINGS_FILE, _TOKENIZER_FILE = "encoder.json", "tokenizer.json"
_MOST_PIECES = 8  # The start of a very long token, such as a URL, says enough about it.
_SAMPLE_WINDOWS, _LEAST_SPREAD = 48, 0.05
_RESERVED_POSITIONS = 4  # special tokens, and the positions that RoBERTa skips


def _transformers() -> ModuleType:
    try:
        import transformers
    except ImportError as error:
        raise ModelError(
            'Transformer encoders need an extra. In the checkout, run: pip install ".[train]"'
        ) from error
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def load_pretrained(name: str) -> tuple[PreTrainedModel, Tokenizer]:
    library = _transformers()
    try:
        # Else it offers to run the repository's own code, which no model folder could hold.
        body = library.AutoModel.from_pretrained(name, dtype=torch.float32, trust_remote_code=False)
        wrapper = library.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (ImportError, OSError, ValueError) as error:
        raise ModelError(
            f"Cannot load the encoder {name}: give a Hugging Face model name or folder. {error}"
        ) from error
    if body.config.is_encoder_decoder:
        raise ModelError(f"{name} has a decoder too. Choose a plain encoder, such as BERT.")
    tokenizer = getattr(wrapper, "backend_tokenizer", None)
    # From a folder that has no tokeniser, the library makes one of special tokens alone.
    if tokenizer is None or len(wrapper) <= len(wrapper.all_special_ids) + 1:
        raise ModelError(
            f"The encoder {name} has no tokeniser that can be saved as {_TOKENIZER_FILE}. "
            "Save its tokeniser beside it, or choose another encoder."
        )
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return body, tokenizer


class TransformerEncoder(Encoder):
    context_size = 0
    centre: Tensor
    spread: Tensor

    def __init__(self, body: PreTrainedModel, tokenizer: Tokenizer, dropout: float) -> None:
        super().__init__()
        self.body, self._tokenizer, self._dropout = body, tokenizer, dropout
        self.state_size = body.config.hidden_size
        positions = getattr(body.config, "max_position_embeddings", -1)  # -1: any number
        self._room = (positions if positions > 0 else 512) - _RESERVED_POSITIONS
        if self._room < LONGEST_CORE + 2 * MARGIN:
            raise ModelError(f"This encoder reads {self._room} tokens at a time: too few.")
        # An uncased encoder cannot tell a name from a noun without this.
        self.shapes = nn.Embedding(len(Shape), self.state_size)
        nn.init.zeros_(self.shapes.weight)
        self.register_buffer("centre", torch.zeros(2, self.state_size))
        self.register_buffer("spread", torch.ones(2, self.state_size))
        sample = tokenizer.encode("a")
        inside = [i for i, special in enumerate(sample.special_tokens_mask) if not special]
        self._prefix, self._suffix = sample.ids[: inside[0]], sample.ids[inside[-1] + 1 :]
        self._stand_in = tokenizer.encode("?", add_special_tokens=False).ids
        self._frozen_body: Callable[..., Any] | None = None
        self._store: StateStore | None = None

    @classmethod
    def from_files(cls, files: dict[str, bytes], dropout: float) -> TransformerEncoder:
        library = _transformers()
        from tokenizers import Tokenizer

        settings = library.AutoConfig.for_model(**json.loads(files[_SETTINGS_FILE]))
        body = library.AutoModel.from_config(settings, dtype=torch.float32)
        return cls(body, Tokenizer.from_buffer(files[_TOKENIZER_FILE]), dropout)

    def to_files(self) -> dict[str, bytes]:
        return {
            _SETTINGS_FILE: self.body.config.to_json_string().encode(),
            _TOKENIZER_FILE: self._tokenizer.to_str().encode(),
        }

    def pretrained_parameters(self) -> list[nn.Parameter]:
        return list(self.body.parameters())

    def freeze(self, *, remember: bool) -> None:
        super().freeze(remember=remember)
        # `forward` and not the module, which would be saved along with this one.
        self._frozen_body = (
            in_int8(self.body) if self.body.device.type == "cpu" else self.body
        ).forward
        self._store = StateStore() if remember else None

    def describe(self, passage: Passage) -> Ragged:
        """The subword pieces of each form."""
        spaced = [f" {form[:100]}" for form in passage.tokens.forms]
        encodings = self._tokenizer.encode_batch_fast(spaced, add_special_tokens=False)
        return Ragged.from_lists([e.ids[:_MOST_PIECES] or self._stand_in for e in encodings])

    @torch.no_grad()
    def standardise(self, passage: Passage) -> None:
        """Fit the states' mean and spread to a sample, or a few huge dimensions drown the rest."""
        windows = np.linspace(0, len(passage.windows) - 1, _SAMPLE_WINDOWS).astype(np.int64)
        lengths = passage.windows.lengths[windows]
        # A copy, since a pass leaves hooks in the body that could not be pickled for a worker.
        states = deepcopy(self).eval()._read(passage, self.describe(passage), windows)
        real = states[torch.from_numpy(np.arange(lengths.max()) < lengths[:, None])]
        self.centre.copy_(real.mean(dim=0))
        self.spread.copy_(real.std(dim=0).clamp(min=_LEAST_SPREAD))

    def forward(self, passage: Passage, described: Ragged, windows: np.ndarray) -> Encoded:
        read = self._read if self._store is None else partial(self._recall, self._store)
        states = read(passage, described, windows)  # (windows, longest, 2, state)
        top, middle = ((states - self.centre) / self.spread).unbind(dim=2)
        form_ids = passage.tokens.form_ids[passage.windows.padded_tokens(windows)]
        shapes = send(passage.shapes[form_ids], top)  # (windows, longest)
        if self.training:
            shapes = recase(shapes, self._dropout)
        return Encoded(top + self.shapes(shapes), middle, None)

    def _recall(
        self, store: StateStore, passage: Passage, described: Ragged, windows: np.ndarray
    ) -> Tensor:
        forms, lengths = passage.tokens.forms, passage.windows.lengths[windows]
        rows = passage.tokens.form_ids[passage.windows.padded_tokens(windows)].tolist()
        texts = [" ".join(forms[f] for f in row[:n]) for row, n in zip(rows, lengths, strict=True)]
        if new := [row for row, text in enumerate(texts) if text not in store]:
            for row, states in zip(new, self._read(passage, described, windows[new]), strict=True):
                store[texts[row]] = states[: lengths[row]]
        known = nn.utils.rnn.pad_sequence([store[text] for text in texts], batch_first=True)
        return known.to(self.shapes.weight)

    def _read(self, passage: Passage, described: Ragged, windows: np.ndarray) -> Tensor:
        """(windows, longest, 2, state): each token as the top and the middle layers see it."""
        lengths = passage.windows.lengths[windows]
        form_ids = passage.tokens.form_ids[ranges(passage.windows.starts[windows], lengths)]
        token_rows, token_columns = owners_of(lengths), ranges(np.zeros_like(lengths), lengths)
        sizes = described.offsets[form_ids + 1] - described.offsets[form_ids]  # (tokens,)
        # Where a window has too many pieces, each token gives some up: no token is lost.
        overflows = np.bincount(token_rows, sizes) > self._room
        sizes = np.minimum(
            sizes, np.where(overflows, self._room // lengths, self._room)[token_rows]
        )
        totals = np.add.reduceat(sizes, offsets_of(lengths)[:-1])  # (windows,)

        ends = len(self._prefix) + totals
        width = int(ends.max()) + len(self._suffix)
        pieces = np.zeros((len(windows), width), np.int64)
        pieces[:, : len(self._prefix)] = self._prefix
        suffix_columns = ends[:, None] + np.arange(len(self._suffix))
        pieces[np.arange(len(windows))[:, None], suffix_columns] = self._suffix
        owners = owners_of(sizes)  # (pieces,) the token of each piece
        places = ranges(np.arange(len(windows)) * width + len(self._prefix), totals)
        pieces.flat[places] = described.values[ranges(described.offsets[form_ids], sizes)]

        layers = self._layers(pieces, np.arange(width) < ends[:, None] + len(self._suffix))
        longest, like = int(lengths.max()), self.shapes.weight
        sources = send(places, like)
        targets = send((token_rows * longest + token_columns)[owners], like)

        def by_token(chosen: tuple[Tensor, ...]) -> Tensor:
            states = torch.stack(chosen).mean(dim=0).flatten(0, 1)[sources]  # (pieces, state)
            sums = states.new_zeros(len(windows) * longest, self.state_size)
            sums = functional.layer_norm(sums.index_add(0, targets, states), [self.state_size])
            return sums.view(len(windows), longest, -1)

        # The top quarter of the layers, and the third below it, where senses are also clear.
        top = min(len(layers) * 3 // 4 + 1, len(layers) - 1)
        middle = layers[min(len(layers) // 2, top - 1) : top]
        return torch.stack([by_token(layers[top:]), by_token(middle)], dim=2)

    def _layers(self, pieces: np.ndarray, is_real: np.ndarray) -> tuple[Tensor, ...]:
        """Each is (windows, width, state), and the first is the embeddings."""
        ids, mask = send(np.stack([pieces, is_real]), self.shapes.weight)
        body = self._frozen_body or self.body
        self.body.train(self.training and not self._frozen_body)
        return body(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
