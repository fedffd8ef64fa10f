"""Japanese SemCor (Bond et al. 2012), in KAF: a file for each document."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import PurePath
from typing import Literal
from xml.etree.ElementTree import Element

from ray_wsd.core import storage
from ray_wsd.core.records import CorpusStream, Label, LabelledDocument, Span
from ray_wsd.corpora.locations import data_file
from ray_wsd.corpora.sense_keys import POS_OF_LETTER
from ray_wsd.corpora.xml_files import error_at, walk
from ray_wsd.lexicon.inventory import stored_lemma

# Every tenth of the 116 documents in order of name, which spreads each split over the genres.
_DEV = "c02 e28 f23 g18 h17 j23 j42 k05 k24 m01 p09"
_TEST = "a13 e01 f14 g12 g43 j04 j34 j58 k15 l11 n15 r06"
_SPLIT_OF = {
    f"br-{code}": split
    for split, codes in [("dev", _DEV), ("test", _TEST)]
    for code in codes.split()
}
_SYNSET = re.compile(r".*-(\d{8})-([nvasr])")


def stream_jsemcor(split: Literal["", "train", "dev", "test"] = "") -> CorpusStream:
    paths = sorted(data_file("jsemcor/data", "jsemcor").glob("*.xml"))
    chosen = [path for path in paths if split in ("", _SPLIT_OF.get(path.stem, "train"))]
    parts = [partial(read_kaf, str(path)) for path in chosen]
    return CorpusStream(f"jsemcor:{split}" if split else "jsemcor", parts)


def read_kaf(path: str, unusable: Counter[str]) -> Iterator[LabelledDocument]:
    """The words are joined with no spaces, and each sentence gets a line of its own."""
    name = PurePath(storage.name_of(path)).name.partition(".")[0]
    pieces: list[str] = []
    spans: dict[str, Span] = {}
    in_terms: set[str] = set()
    labels = []
    length, sentence = 0, None
    for element, line in walk(path, "wf", "term"):
        # Each sentence has empty words at its ends.
        if element.tag == "wf" and (word := element.text or "").strip("\r\n"):
            gap = "\n" if length and element.get("sent") != sentence else ""
            pieces += [gap, word]
            start, sentence = length + len(gap), element.get("sent")
            length = start + len(word)
            spans[element.get("wid", "")] = (start, length)
        elif element.tag == "term":
            ids = [target.get("id", "") for target in element.iterfind("span/target")]
            if not ids or not all(own in spans for own in ids):
                raise error_at(path, line, "this term's <span> names no word above it. Mend it.")
            in_terms.update(ids)
            members = [spans[own] for own in ids]
            if sum(end - start for start, end in members) != members[-1][1] - members[0][0]:
                unusable["multiword that is not in one piece"] += 1
            elif label := _label_of(element, (members[0][0], members[-1][1]), name):
                labels.append(label)
    # Particles, auxiliaries, pronouns and punctuation.
    senseless = [span for own, span in spans.items() if own not in in_terms]
    yield LabelledDocument(name, "".join(pieces), labels, senseless)


def _label_of(term: Element, span: Span, document: str) -> Label | None:
    """None for a word that the Japanese WordNet of the time lacked, since it may have it now."""
    pos = POS_OF_LETTER.get(term.get("pos", "").partition(".")[2])
    lemma = stored_lemma(term.get("lemma", ""))
    references = (reference.get("reference", "") for reference in term.iter("externalRef"))
    synsets = [match for match in map(_SYNSET.fullmatch, references) if match]
    keys = tuple(f"{lemma}%{match[1]}-{match[2].replace('s', 'a')}" for match in synsets)
    if synsets:
        pos = POS_OF_LETTER[synsets[0][2]]
    return Label(*span, pos, keys, lemma, f"{document}.{term.get('tid')}") if pos else None
