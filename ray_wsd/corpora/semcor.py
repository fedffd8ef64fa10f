"""SemCor 3.0 in the XML that NLTK distributes."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Literal
from xml.etree import ElementTree

from ray_wsd.core.errors import InputError
from ray_wsd.core.records import CorpusStream, Label, LabelledDocument
from ray_wsd.corpora.function_words import is_function_word
from ray_wsd.corpora.locations import files_in, nltk_corpus
from ray_wsd.corpora.prose import Prose
from ray_wsd.corpora.sense_keys import lemma_of, pos_of, without_adjective_marker

# Fully tagged, and each of another genre: news, editorial, hobbies, lore, essays, government,
# science, general fiction, mystery, humour.
DEV_DOCUMENTS = frozenset(
    f"br-{code}" for code in ("a12", "b20", "e24", "f19", "g15", "h13", "j14", "k12", "l11", "r06")
)

_POS_OF_PENN_TAG = {"NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV"}


def stream_semcor(part: Literal["", "train", "dev"] = "") -> CorpusStream:
    folder = nltk_corpus("semcor")
    # By name, since a path into a zip archive cannot be pickled.
    names = [
        str(file).removeprefix(str(folder)).lstrip("/\\")
        for file in files_in(folder, ".xml")
        if not part or (file.name.removesuffix(".xml") in DEV_DOCUMENTS) == (part == "dev")
    ]
    parts = [partial(_read_file, name) for name in names]
    return CorpusStream(f"semcor:{part}" if part else "semcor", parts, in_tag_counts=True)


def _read_file(relative: str, unusable: Counter[str]) -> Iterator[LabelledDocument]:
    file = nltk_corpus("semcor") / relative
    name = file.name.removesuffix(".xml")
    try:
        root = ElementTree.fromstring(file.read_bytes())
    except ElementTree.ParseError as error:
        raise InputError(f"{file} is damaged: {error}. Delete SemCor and get it again.") from error
    prose = Prose()
    labels: list[Label] = []
    senseless = []
    for element in root.iter():
        if element.tag == "p":
            prose.end_paragraph()
        if element.tag != "s":
            continue
        spans = prose.add_sentence([token.text or "" for token in element])
        for index, (token, span) in enumerate(zip(element, spans, strict=True)):
            if token.tag != "wf":
                continue
            if "pn" in token.attrib and "lexsn" in token.attrib:
                unusable["name relabelled as person, group or location"] += 1
            if _is_senseless(token):
                senseless.append(span)
            elif keys := _keys_of(token):
                label_id = f"{name}.s{element.get('snum')}.t{index}"
                labels.append(Label(*span, pos_of(keys[0]), keys, lemma_of(keys[0]), label_id))
            elif pos := _content_pos(token):
                if "lexsn" in token.attrib:
                    unusable["sense that WordNet 3.0 dropped"] += 1
                labels.append(Label(*span, pos))
    yield LabelledDocument(name, prose.text, labels, senseless)


def _is_senseless(word: ElementTree.Element) -> bool:
    if word.get("cmd") == "ignore" or "pn" in word.attrib:
        return True
    if word.get("ot") != "notag":
        return False
    # "notag" also marks some content words that the taggers passed over.
    return _content_tag(word) is None or is_function_word(word.text or "")


def _keys_of(word: ElementTree.Element) -> tuple[str, ...]:
    numbers, senses = word.get("wnsn", "0").split(";"), word.get("lexsn", "").split(";")
    return tuple(
        f"{word.get('lemma', '').lower()}%{without_adjective_marker(sense)}"
        for number, sense in zip(numbers, senses, strict=False)
        if number != "0"
    )


def _content_pos(word: ElementTree.Element) -> str | None:
    """Idioms, metaphors and foreign words (ot) say nothing of the part of speech."""
    return None if "ot" in word.attrib else _content_tag(word)


def _content_tag(word: ElementTree.Element) -> str | None:
    # A name that nobody has looked at may be in WordNet (Sunday, Congress) or not.
    tag = word.get("pos", "")
    return None if tag.startswith("NNP") else _POS_OF_PENN_TAG.get(tag[:2])
