"""MASC with crowd-sourced NOAD senses (Yuan et al. 2016), mapped to WordNet."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from ray_wsd.core.records import CorpusStream, Label, LabelledDocument
from ray_wsd.corpora.locations import data_file
from ray_wsd.corpora.prose import PENN_SPELLINGS
from ray_wsd.corpora.sense_keys import lemma_of, pos_of, without_adjective_marker
from ray_wsd.corpora.xml_files import read_elements

_GAPS = {"NO_BREAK": "", "LINE_BREAK": "\n", "PARAGRAPH_BREAK": "\n\n"}


def stream_masc() -> CorpusStream:
    sense_map = data_file("masc/manual_map.txt", "masc")
    paths = sorted(sense_map.parent.glob("masc/**/*.xml"))
    return CorpusStream("masc", [partial(_read_file, path, sense_map) for path in paths])


@cache
def _read_map(path: Path) -> dict[str, tuple[str, ...]]:
    lines = path.read_text("utf-8").splitlines()
    return {sense: _split_keys(keys) for sense, keys in map(str.split, lines)}


def _split_keys(field: str) -> tuple[str, ...]:
    """The map has SemCor's way to write two senses in one key: be%2:42:00::;2:42:03::."""
    entries = (entry.partition("%") for entry in without_adjective_marker(field).split(","))
    keys = (f"{lemma}%{sense}" for lemma, _, senses in entries for sense in senses.split(";"))
    return tuple(dict.fromkeys(keys))


def _read_file(path: Path, sense_map: Path, unusable: Counter[str]) -> Iterator[LabelledDocument]:
    keys_of = _read_map(sense_map)
    name = f"{path.parent.name}/{path.stem}"
    parts: list[str] = []
    length = 0
    labels = []
    for place, word in enumerate(read_elements(str(path), "word")):
        level, sense = word.get("break_level", ""), word.get("sense")
        # The first paragraph is the file's own name.
        if not parts and level != "PARAGRAPH_BREAK":
            if sense:
                unusable["word of a file name"] += 1
            continue
        gap = _GAPS.get(level, " ") if parts else ""
        token = word.get("text", "")
        parts.append(gap + PENN_SPELLINGS.get(token, token))
        start, length = length + len(gap), length + len(parts[-1])
        if sense in keys_of:
            keys = keys_of[sense]
            # A NOAD sense may span several of WordNet's lemmas and parts of speech.
            own = (word.get("lemma"), word.get("pos"))
            key = next((key for key in keys if (lemma_of(key), pos_of(key)) == own), keys[0])
            labels.append(
                Label(start, length, pos_of(key), keys, lemma_of(key), f"{name}.t{place}")
            )
        elif sense:
            unusable["NOAD sense that is not mapped to WordNet"] += 1
    yield LabelledDocument(name, "".join(parts), labels)
