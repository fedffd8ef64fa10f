"""The word vectors that a new BiLSTM starts from."""

import numpy as np
import torch

from ray_wsd.corpora.vectors import read_vectors
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.model.passage import Passage
from ray_wsd.text.characters import normaliser

_LEARNT_VECTOR_SIZE = 32
_VECTOR_SPREAD = 0.4  # standard deviation, as in GloVe's files
_FUNCTION_WORD_RANKS = 100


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
