"""The network on PyTorch: half precision on a GPU, and the plain float32 reference on a CPU."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

from ray_wsd.core.errors import WsdError
from ray_wsd.core.ragged import Ragged
from ray_wsd.model.config import READING_SCORES
from ray_wsd.model.engines.engine import length_sorted_batches
from ray_wsd.model.folder import Model
from ray_wsd.model.network.bilstm import BiLstmEncoder
from ray_wsd.model.network.encoder import send
from ray_wsd.model.network.tagger import Tagger
from ray_wsd.model.passage import Passage, Spans

Result = TypeVar("Result")
_SMALLEST_BATCH_TOKENS = 128
_SUCCESSES_TO_GROW = 8
# cuBLAS and cuDNN report it in their own words.
_OUT_OF_MEMORY = re.compile("out of memory|ALLOC_FAILED|ALLOCATION_FAILED")


def torch_device(name: str) -> torch.device:
    if name.partition(":")[0] not in ("cpu", "cuda"):
        raise WsdError(f'Unknown device "{name}". Use "cpu" or "cuda".')
    if name != "cpu" and not torch.cuda.is_available():
        raise WsdError('PyTorch finds no GPU here. Use the device "cpu", or install a CUDA build.')
    return torch.device(name)


class TorchEngine:
    def __init__(self, tagger: Tagger, sense_table: Tensor) -> None:
        self._tagger, self._sense_table = tagger, sense_table
        on_gpu, is_bilstm = sense_table.is_cuda, isinstance(tagger.encoder, BiLstmEncoder)
        self.chunk_spans = 200_000 if on_gpu else 20_000
        # Modest, because many actors share a card.
        self.batch_tokens = (32_768 if is_bilstm else 8_192) if on_gpu else 2_048
        self._halvings = self._successes = 0

    @classmethod
    def load(cls, model: Model, device: str) -> TorchEngine:
        place = torch_device(device)
        precision = torch.float16 if place.type == "cuda" else torch.float32
        tagger, sense_table = Tagger.restore(model)
        tagger.to(place, precision).eval().encoder.freeze(remember=False)
        return cls(tagger, sense_table.to(place, precision))

    def describe(self, passage: Passage) -> Any:
        return self._tagger.encoder.describe(passage)

    def read(self, passage: Passage, described: Any, spans: Spans) -> tuple[np.ndarray, Tensor]:
        table = self._sense_table

        def run() -> tuple[np.ndarray, Tensor]:
            scores = table.new_empty(len(spans), READING_SCORES)
            queries = table.new_empty(len(spans), table.shape[1])
            # Nothing in this loop waits for the GPU, so it prepares a batch while the last runs.
            for windows, members in length_sorted_batches(passage, spans, self.batch_tokens):
                places = send(members.values, table)
                scores[places], queries[places] = self._tagger(
                    passage, described, windows, spans[members.values], members.owners
                )
            return scores.cpu().numpy(), queries

        return self._within_memory(run)

    def match(self, queries: Tensor, spans: np.ndarray, vector_rows: Ragged) -> np.ndarray:
        table = self._sense_table

        def run() -> np.ndarray:
            pairs = send(np.stack([spans[vector_rows.owners], vector_rows.values]), table)
            products = [
                (queries[own].float() * table[rows]).sum(dim=1)
                for own, rows in pairs.split(self.batch_tokens, dim=1)
            ]
            return torch.cat(products).cpu().numpy()

        return self._within_memory(run)

    def fetch(self, queries: Tensor, spans: np.ndarray) -> np.ndarray:
        rows = self._within_memory(lambda: queries[send(spans, queries)].cpu())
        return rows.float().numpy()

    def _within_memory(self, work: Callable[[], Result]) -> Result:
        """Halve the batch until the work fits. After some successes, try twice the size again."""
        while True:
            try:
                with torch.inference_mode():
                    result = work()
                break
            except RuntimeError as error:
                is_smallest = self.batch_tokens <= _SMALLEST_BATCH_TOKENS
                if is_smallest or not _OUT_OF_MEMORY.search(str(error)):
                    raise
                self.batch_tokens //= 2
                self._halvings, self._successes = self._halvings + 1, 0
            torch.cuda.empty_cache()
        self._successes += 1
        if self._halvings and self._successes >= _SUCCESSES_TO_GROW:
            self.batch_tokens *= 2
            self._halvings, self._successes = self._halvings - 1, 0
        return result
