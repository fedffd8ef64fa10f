"""Chooses the passages that are most worth a slow teacher's time."""

from collections.abc import Sequence

import numpy as np

from ray_wsd.core.ragged import Ragged
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.model.config import Architecture
from ray_wsd.model.passage import Passage

# Passages are cut as a transformer reads them: a few whole sentences.
_READER = Architecture(encoder="any")
_ROUNDS = 40
_LEAST_TOKENS = 12  # what a passage is taken to cost, so that fragments do not win
_IMAGINED_SIGHTINGS = 8  # added to every count, so that one very rare word does not decide


def choose_passages(
    texts: Sequence[tuple[str, str]], known: Sequence[str], tokens: int, lexicon: Lexicon
) -> list[tuple[str, str]]:
    """About `tokens` tokens of the (id, text) pairs, the most useful first.

    A passage is useful if its ambiguous lemmas are rare in the `known` texts and in the passages
    chosen so far. Each lemma's share tends to the square root of its frequency.
    """
    pool = Passage.of([text for _, text in texts], lexicon.forms, _READER)
    lemmas, entries = _ambiguous_lemmas(pool, lexicon), len(lexicon.inventory.entries)
    met = _ambiguous_lemmas(Passage.of(known, lexicon.forms, _READER), lexicon)
    sightings = np.bincount(met.values, minlength=entries) + _IMAGINED_SIGHTINGS
    importance = np.sqrt(np.bincount(lemmas.values, minlength=entries))
    sizes = np.diff(pool.windows.core_offsets)

    chosen: list[int] = []
    left, room = np.arange(len(sizes)), tokens
    while room > 0 and len(left):
        worth = np.bincount(lemmas.owners, (importance / sightings)[lemmas.values], len(sizes))
        left = left[np.argsort(-(worth / sizes.clip(_LEAST_TOKENS))[left], kind="stable")]
        count = np.searchsorted(sizes[left].cumsum(), min(room, tokens / _ROUNDS)) + 1
        best, left = left[:count], left[count:]
        sightings += np.bincount(lemmas.take(best).values, minlength=entries)
        room -= int(sizes[best].sum())
        chosen += best.tolist()

    first = pool.windows.core_offsets[chosen]
    starts, ends = pool.tokens.starts[first], pool.tokens.ends[first + sizes[chosen] - 1]
    places = zip(pool.tokens.documents_of(first), starts, ends, strict=True)
    return [(f"{texts[n][0]}@{start}", texts[n][1][start:end]) for n, start, end in places]


def _ambiguous_lemmas(passage: Passage, lexicon: Lexicon) -> Ragged:
    """Each window's ambiguous entries, once each. A form stands for its most ambiguous reading."""
    index, entries = lexicon.forms, len(lexicon.inventory.entries)
    forms = np.flatnonzero(passage.can_have_sense)
    readings = index.node_readings.take(passage.nodes[forms])
    candidates = index.reading_entries[readings.values]
    senses = lexicon.inventory.entry_senses.lengths[candidates]
    best = np.lexsort((-senses, readings.owners))[readings.offsets[:-1]]
    form_entries = np.full(len(passage.nodes), -1)
    form_entries[forms] = np.where(senses[best] > 1, candidates[best], -1)

    content = passage.content_forms
    found = form_entries[content.values]
    pairs = np.unique((content.owners.astype(np.int64) * entries + found)[found >= 0])
    return Ragged(pairs % entries, np.searchsorted(pairs // entries, np.arange(len(content) + 1)))
