"""Reads WordNet's database files (wndb(5)) directly, since NLTK's reader takes seconds to open."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ray_wsd.corpora.locations import Folder
from ray_wsd.corpora.sense_keys import lemma_of, pos_of, without_adjective_marker

_FILE_OF_POS = {"NOUN": "noun", "VERB": "verb", "ADJ": "adj", "ADV": "adv"}
_POS_OF_LETTER = {"n": "NOUN", "v": "VERB", "a": "ADJ", "s": "ADJ", "r": "ADV"}
# A quotation within a definition follows a word; an example follows punctuation.
_FIRST_EXAMPLE = re.compile(r'(?:[;:,]\s*(?:e\.g\.,?\s*)?|\s\s+)(?=")')
_EXAMPLE = re.compile(r'"([^"]+)"')


@dataclass(frozen=True, slots=True)
class Synset:
    id: str  # 08420278-n
    pos: str
    words: tuple[str, ...]  # As written: with spaces and capitals.
    definition: str
    examples: tuple[str, ...]


def read_synsets(wordnet: Folder) -> Iterator[Synset]:
    for name in _FILE_OF_POS.values():
        for line in (wordnet / f"data.{name}").read_text("utf-8").splitlines():
            if not line.startswith(" "):
                yield _parse_synset(line)


def look_up_definitions(wordnet: Folder, synset_ids: Collection[str]) -> dict[str, str]:
    """A synset's number is the place of its line in the file."""
    definitions = {}
    for pos, name in _FILE_OF_POS.items():
        with (wordnet / f"data.{name}").open("rb") as file:
            # In order, since going back in a zipped file means unpacking it from the start.
            for synset_id in sorted(synset_ids):
                if _POS_OF_LETTER[synset_id[-1]] == pos:
                    file.seek(int(synset_id[:-2]))
                    definitions[synset_id] = _parse_synset(file.readline().decode()).definition
    return definitions


def read_sense_keys(wordnet: Folder) -> dict[tuple[str, str], dict[str, str]]:
    """For each (lemma, part of speech), the sense key that it has in each synset offset."""
    keys: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for line in (wordnet / "index.sense").read_text("utf-8").splitlines():
        key, offset, _ = line.split(" ", 2)
        keys[lemma_of(key), pos_of(key)][offset] = key
    return dict(keys)


def read_irregular_forms(wordnet: Folder) -> dict[tuple[str, str], list[str]]:
    """For each (lemma, part of speech), its irregular inflections."""
    forms = defaultdict(list)
    for pos, name in _FILE_OF_POS.items():
        for line in (wordnet / f"{name}.exc").read_text("utf-8").splitlines():
            form, *lemmas = line.split()
            for lemma in lemmas:
                forms[lemma, pos].append(form)
    return dict(forms)


def _parse_synset(line: str) -> Synset:
    head, _, gloss = line.partition("|")
    offset, _, letter, word_count, *rest = head.split()
    words = rest[: 2 * int(word_count, 16) : 2]
    definition, *tail = _FIRST_EXAMPLE.split(gloss.strip(), maxsplit=1)
    return Synset(
        f"{offset}-{letter.replace('s', 'a')}",
        _POS_OF_LETTER[letter],
        tuple(without_adjective_marker(word).replace("_", " ") for word in words),
        definition.strip("; "),
        tuple(example.strip() for example in _EXAMPLE.findall("".join(tail))),
    )
