"""Builds a lexicon from one language of the Open Multilingual Wordnet 1.4.

Its files give that language's lemmas for the synsets of Princeton's WordNet 3.0.
"""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from ray_wsd.lexicon.forms import FormIndex
from ray_wsd.lexicon.inventory import OMW_PREFIX, Inventory, SenseRow, stored_lemma
from ray_wsd.lexicon.lemma_forms import entry_forms
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.text.languages import language_code

_POS_LETTERS = "nvar"
_NO_WORD = ("GAP!", "PSEUDOGAP!")  # the language has no word for the concept
# The word that makes a verb of a noun, as in 調査+する, is a token of its own.
_HELPER_WORD = re.compile(r"(?<=\w)\+[^\x00-\x7f]+$")


def build_omw_lexicon(code: str, lines: Iterable[str], wordnet: Inventory) -> Lexicon:
    """`lines` are those of wn-data-`code`.tab. The sense that English uses most comes first."""
    rows = {synset: row for row, synset in enumerate(wordnet.synsets["id"].to_pylist())}
    glosses: list[str | None] = [None] * len(rows)
    senses: dict[str, SenseRow] = {}
    for line in lines:
        written_id, kind, *values = [*line.rstrip("\r\n").split("\t"), ""]
        synset, kind = written_id.replace("-s", "-a"), kind.removeprefix(f"{code}:")
        if synset not in rows:
            continue
        if kind == "def":
            glosses[rows[synset]] = "; ".join(filter(None, [glosses[rows[synset]], *values[1:]]))
        elif kind == "lemma" and values[0].strip() not in ("", *_NO_WORD):
            lemma = stored_lemma(_HELPER_WORD.sub("", values[0].strip()))
            key = f"{lemma}%{synset}"
            senses[key] = SenseRow(lemma, _POS_LETTERS.index(synset[-1]), key, rows[synset])
    uses = np.bincount(wordnet.sense_synsets, wordnet.senses["count"].to_numpy()).tolist()
    inventory = Inventory.build(
        OMW_PREFIX + code,
        sorted(senses.values(), key=lambda sense: (-uses[sense.synset], sense.synset)),
        wordnet.synsets.append_column("gloss", pa.array(glosses, pa.string())),
    )
    language = language_code(code)
    forms = FormIndex.build(entry_forms(inventory, language, None), language, is_wordnet=False)
    return Lexicon(inventory, forms)
