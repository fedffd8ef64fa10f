"""Builds the lexicon from Princeton WordNet 3.0, through NLTK's reader."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ray_wsd.core.records import POS_NAMES
from ray_wsd.lexicon.english import Inflector, lemma_words
from ray_wsd.lexicon.forms import Form, FormIndex, reading_kind
from ray_wsd.lexicon.inventory import WORDNET, Inventory, SenseRow
from ray_wsd.lexicon.lexicon import Lexicon

if TYPE_CHECKING:
    from nltk.corpus.reader.wordnet import Synset, WordNetCorpusReader

_POS_LETTERS = "nvar"
_POS_OF_KEY_DIGIT = {"1": 0, "2": 1, "3": 2, "4": 3, "5": 2}


def build_lexicon(wordnet: WordNetCorpusReader) -> Lexicon:
    inventory = _build_inventory(wordnet)
    return Lexicon(inventory, FormIndex.build(_forms(wordnet, inventory)))


def read_glosses(wordnet: WordNetCorpusReader, synset_ids: list[str]) -> list[str]:
    """Each synset as "synonyms: definition"."""
    synsets = (wordnet.synset_from_pos_and_offset(id[-1], int(id[:-2])) for id in synset_ids)
    return [f"{', '.join(s.lemma_names()).replace('_', ' ')}: {s.definition()}" for s in synsets]


def _synset_id(synset: Synset) -> str:
    return f"{synset.offset():08d}-{synset.pos().replace('s', 'a')}"


def _hypernym_id(synset: Synset) -> str | None:
    """A satellite adjective has no hypernym; the head of its cluster stands in."""
    is_satellite = synset.pos() == "s"
    above = synset.similar_tos() if is_satellite else synset.hypernyms()
    return min(map(_synset_id, above or synset.instance_hypernyms()), default=None)


def _lines(wordnet: WordNetCorpusReader, name: str) -> Iterator[list[str]]:
    with wordnet.open(name) as file:
        return map(str.split, file.read().splitlines())


def _build_inventory(wordnet: WordNetCorpusReader) -> Inventory:
    synsets = sorted(wordnet.all_synsets(), key=_synset_id)
    rows = {_synset_id(synset): row for row, synset in enumerate(synsets)}
    senses = []
    for key, offset, number, count in _lines(wordnet, "index.sense"):
        lemma, _, place = key.partition("%")
        pos = _POS_OF_KEY_DIGIT[place[0]]
        synset = rows[f"{offset}-{_POS_LETTERS[pos]}"]
        senses.append((int(number), SenseRow(lemma, pos, key, synset, int(count))))
    return Inventory.build(
        WORDNET,
        (sense for _, sense in sorted(senses)),
        pa.table(
            {
                "id": list(rows),
                "supersense": pa.array([s.lexname() for s in synsets]).dictionary_encode(),
                "hypernym": pa.array([rows.get(_hypernym_id(s) or "", -1) for s in synsets], "i4"),
                "is_name": [not s.lemma_names()[0].islower() for s in synsets],
            }
        ),
    )


def _forms(wordnet: WordNetCorpusReader, inventory: Inventory) -> Iterator[Form]:
    inflectors = [
        Inflector(
            pos,
            [
                (form, lemma)
                for form, *own in _lines(wordnet, f"{pos.lower()}.exc")
                for lemma in own
            ],
        )
        for pos in POS_NAMES
    ]
    sense_is_name = inventory.synsets["is_name"].to_numpy()[inventory.sense_synsets]
    only_names = np.logical_and.reduceat(sense_is_name, inventory.entry_senses.offsets[:-1])
    for entry, lemma in enumerate(inventory.entries["lemma"].to_pylist()):
        pos, is_name = int(inventory.entry_pos[entry]), bool(only_names[entry])
        joint = 2 if "-" in lemma else int("_" in lemma)
        plain = lemma_words(lemma)
        for words in [plain, *inflectors[pos].inflections(lemma)]:
            kind = reading_kind(pos, inflected=words != plain, is_name=is_name, joint=joint)
            yield Form(words, entry, kind)
