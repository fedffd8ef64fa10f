"""What a training corpus adds to a lexicon that came without tag counts or inflections."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

import numpy as np

from ray_wsd.lexicon.forms import FormIndex
from ray_wsd.lexicon.lemma_forms import listed_form
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.text.languages import JAPANESE


def learn_from_labels(lexicon: Lexicon, labels: Iterable[tuple[str, str]]) -> Lexicon:
    """`labels` are pairs of a surface form and its sense key. Unknown keys are passed over."""
    inventory, index = lexicon.inventory, lexicon.forms
    seen = Counter(labels)
    senses = inventory.sense_ids([key for _, key in seen])
    known = np.flatnonzero(senses >= 0)
    uses = np.fromiter(seen.values(), np.int64, len(seen))
    counts = np.bincount(senses[known], uses[known], len(inventory.senses))
    counted = inventory.with_counts(inventory.senses["count"].to_numpy() + counts)
    if index.language == JAPANESE:  # Its tokeniser gives dictionary forms.
        return Lexicon(counted, index)
    surfaces = [surface for surface, _ in seen]
    entries = inventory.sense_entries[senses[known]].tolist()
    forms = (
        listed_form(surfaces[row], entry, int(inventory.entry_pos[entry]), index.language)
        for row, entry in zip(known, entries, strict=True)
    )
    rebuilt = FormIndex.build(
        chain(index.all_forms(), forms), index.language, is_wordnet=index.is_wordnet
    )
    return Lexicon(counted, rebuilt)
