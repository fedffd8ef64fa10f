"""An inventory and the forms that lead to it, and the Arrow files that store both."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa

from ray_wsd.core.records import POS_NAMES
from ray_wsd.lexicon.forms import FormIndex
from ray_wsd.lexicon.inventory import Inventory, stored_lemma
from ray_wsd.lexicon.stems import only_lemma_of, share_a_stem
from ray_wsd.text.languages import ENGLISH
from ray_wsd.text.segmentation import phrase_words

_INVENTORY_TABLES = ("entries", "senses", "synsets")
_FORM_TABLES = ("words", "edges", "readings")
_MOST_SYNONYMS = 50  # An id that more lemmas have is a sense's number.


class Sense(NamedTuple):
    key: str
    lemma: str
    pos: str


@dataclass(frozen=True)
class Lexicon:
    inventory: Inventory
    forms: FormIndex

    @classmethod
    def from_files(cls, name: str, language: str, read: Callable[[str], bytes]) -> Lexicon:
        def table(name: str) -> pa.Table:
            return pa.ipc.open_file(read(f"{name}.arrow")).read_all()

        inventory = Inventory(name, *map(table, _INVENTORY_TABLES))
        words, edges, readings = map(table, _FORM_TABLES)
        return cls(inventory, FormIndex(words, edges, readings, language, inventory.is_wordnet))

    @property
    def language(self) -> str:
        return self.forms.language

    def find_sense(
        self, sense_id: str, surface: str, lemma: str | None = None, pos: str | None = None
    ) -> Sense | None:
        """The sense that a label means by a sense key, or by an id that several lemmas share.

        None if the id is unknown, or if nothing tells which of those lemmas it is.
        """
        sense_id = unicodedata.normalize("NFC", sense_id)
        senses = self._senses_by_id.get(sense_id, [])
        if len(senses) > _MOST_SYNONYMS:
            senses = self._numbered_senses(sense_id, surface, lemma) or senses
        senses = [each for each in senses if each.pos == pos] or senses
        if named := [each for each in senses if lemma and each.lemma == stored_lemma(lemma)]:
            senses = named
        # A sense's number needs the word to agree. So does a synset id, as languages share those.
        if not senses or (len(senses) == 1 and (named or senses[0].key == sense_id)):
            return senses[0] if senses else None
        if entries := self._entries_of(surface):
            fitting = (s for s in senses if self.inventory.entry_id(s.lemma, s.pos) in entries)
            return next(fitting, None)
        # An inflected form that the lexicon lacks still starts as its lemma does.
        rivals = {(each.lemma, each.pos) for each in senses}
        is_number = self._synsets_by_key[senses[0].key] != sense_id  # which fits any lemma
        guess = only_lemma_of(stored_lemma(surface), rivals, is_strict=is_number)
        return next((each for each in senses if each.lemma == guess), None)

    def may_be_form(self, surface: str, lemma: str) -> bool:
        """Whether the lexicon or their spelling links some word of the one to one of the other."""
        if lemma in self.lemmas_of(surface):
            return True
        parts, words = phrase_words(lemma, self.language), phrase_words(surface, self.language)
        return share_a_stem("".join(parts), "".join(words)) or any(
            share_a_stem(part, word) or part in self.lemmas_of(word)
            for word in words
            for part in parts
        )

    def lemmas_of(self, surface: str) -> list[str]:
        """Those that the lexicon has it as a form of."""
        names = self.inventory.entries["lemma"]
        return [names[entry].as_py() for entry in self._entries_of(surface)]

    def rules_out(self, surface: str, pos: str) -> bool:
        """Whether the word is known as something other than an unlisted form with that tag.

        Outside English, few forms are listed, and the verb in "er stand" is spelt like a noun.
        """
        known = {POS_NAMES[own] for own in self.inventory.entry_pos[self._entries_of(surface)]}
        return bool(known) if self.language == ENGLISH else pos in known

    def synonym_for(self, key: str, surface: str) -> Sense | None:
        """The word's own sense in the synset of that key."""
        synset = self._synsets_by_key.get(key)
        sense = self.find_sense(synset, surface) if synset else None
        return sense if sense and sense.lemma in self.lemmas_of(surface) else None

    def _entries_of(self, surface: str) -> list[int]:
        node = self.forms.node_of(phrase_words(surface, self.language))
        own = slice(*self.forms.node_readings.offsets[node : node + 2]) if node >= 0 else slice(0)
        return self.forms.reading_entries[own].tolist()

    def _numbered_senses(self, number: str, surface: str, lemma: str | None) -> list[Sense]:
        """This word's senses of that number, without a search through those of every lemma."""
        lemmas = [stored_lemma(lemma or surface), *self.lemmas_of(surface)]
        middles = ["", *(f"%{pos.lower()}" for pos in POS_NAMES)]
        keys = (f"{own}{middle}%{number}" for own in dict.fromkeys(lemmas) for middle in middles)
        return [sense for key in keys for sense in self._senses_by_id.get(key, ())]

    @cached_property
    def _senses_by_id(self) -> dict[str, list[Sense]]:
        inventory = self.inventory
        keys = inventory.senses["key"].to_pylist()
        lemmas = inventory.entries["lemma"].take(inventory.sense_entries).to_pylist()
        names = [POS_NAMES[pos] for pos in inventory.entry_pos[inventory.sense_entries].tolist()]
        by_id = defaultdict(list)
        for sense in map(Sense, keys, lemmas, names):
            synset = self._synsets_by_key[sense.key]
            # A table that numbers each lemma's senses has the synset "bank%2" for the id "2".
            number = synset.removeprefix(f"{sense.lemma}%").removeprefix(f"{sense.pos.lower()}%")
            for sense_id in {sense.key, synset, number}:
                by_id[sense_id].append(sense)
        return dict(by_id)

    @cached_property
    def _synsets_by_key(self) -> dict[str, str]:
        inventory = self.inventory
        synsets = inventory.synsets["id"].take(inventory.sense_synsets).to_pylist()
        return dict(zip(inventory.senses["key"].to_pylist(), synsets, strict=True))

    def to_files(self) -> dict[str, bytes]:
        tables = {name: getattr(self.inventory, name) for name in _INVENTORY_TABLES}
        tables |= {name: getattr(self.forms, name) for name in _FORM_TABLES}
        return {f"{name}.arrow": _serialise(table) for name, table in tables.items()}


def _serialise(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression=pa.Codec("zstd", compression_level=9))
    with pa.ipc.new_file(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()
