"""Senseval's lexical samples: short passages, each with one labelled word, its <head>."""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.records import Corpus, Label, LabelledDocument
from ray_wsd.corpora.locations import nltk_corpus
from ray_wsd.corpora.prose import Prose
from ray_wsd.corpora.xml_files import read_elements

_NLTK_WORDS = ("hard", "interest", "line", "serve")
SAMPLE_NAMES = {"senseval": _NLTK_WORDS} | {f"senseval:{word}": (word,) for word in _NLTK_WORDS}

_ITEM = re.compile(r"(.+)[.-]([nvar])", re.IGNORECASE)  # art.n, line-n
_POS_OF_LETTER = {"n": "NOUN", "v": "VERB", "a": "ADJ", "r": "ADV"}
_HEAD_BYTES = 1 << 16


def is_lexical_sample(name_or_path: str) -> bool:
    if name_or_path in SAMPLE_NAMES:
        return True
    if storage.stat(name_or_path) is None:
        return False
    with storage.open_binary(name_or_path) as file:
        head = file.read(_HEAD_BYTES).replace(b"\0", b"")  # UTF-16 too
    return re.match(rb"[^\w<{]*<.*?<lexelt\s", head, re.DOTALL) is not None


def read_lexical_sample(name_or_path: str) -> Corpus:
    """A document for each instance. Where the XML has no answers, X.key beside X.xml gives them."""
    corpus = Corpus(storage.redact(name_or_path), [])
    key_path = re.sub(r"\.xml(\.\w+)?$", "", name_or_path) + ".key"
    if name_or_path in SAMPLE_NAMES:
        items: Iterable[Element] = _nltk_items(SAMPLE_NAMES[name_or_path])
        answers = {}
    else:
        items = read_elements(name_or_path, "lexelt")
        answers = _read_answers(key_path) if storage.stat(key_path) else {}
    for item in items:
        name = item.get("item", "").strip()
        if not (match := _ITEM.fullmatch(name)):
            raise InputError(
                f"{corpus.name} has <lexelt item={name!r}>. An item is a word and its part of "
                "speech (n, v, a or r), as in line.n."
            )
        for instance in item.iter("instance"):
            own_id = instance.get("id", "").strip()
            written = (answer.get("senseid", "").strip() for answer in instance.iter("answer"))
            keys = tuple(filter(None, written)) or answers.get((name, own_id))
            if (context := instance.find("context")) is None or not (found := _passage(context)):
                raise InputError(
                    f"{corpus.name}: the instance {own_id!r} has no <context> with a <head> word. "
                    "Mark the word, as in <head>line</head>."
                )
            if not keys:
                corpus.unusable["instance with no answer"] += 1
                continue
            text, start, end = found
            label = Label(start, end, _POS_OF_LETTER[match[2].lower()], keys, match[1], own_id)
            corpus.documents.append(LabelledDocument(own_id, text, [label]))
    if not corpus.documents:
        raise InputError(
            f"{corpus.name} has no instance with an <answer>. Put the answers in "
            f"{storage.redact(key_path)}, a line each: the item, the instance's id and its senses."
        )
    return corpus


def _nltk_items(words: Iterable[str]) -> Iterator[Element]:
    for word in words:
        file = nltk_corpus("senseval") / f"{word}.pos"
        try:
            yield from fromstring(file.read_bytes()).iter("lexelt")
        except (ParseError, OSError) as error:
            raise InputError(f"{file} is damaged: {error}. Delete it and get it again.") from error


def _read_answers(path: str) -> dict[tuple[str, str], tuple[str, ...]]:
    answers = {}
    with storage.open_binary(path) as file:
        lines = file.read().decode("utf-8-sig", "replace").splitlines()
    for number, line in enumerate(lines, 1):
        fields = line.partition("!!")[0].split()  # !! starts a comment
        if 0 < len(fields) < 3:
            raise InputError(
                f"{storage.redact(path)}, line {number}: expected an item, an instance's id and "
                f"its senses, in UTF-8 with spaces between, but found {line[:60]!r}."
            )
        if fields:
            answers[fields[0], fields[1]] = tuple(fields[2:])
    return answers


def _passage(context: Element) -> tuple[str, int, int] | None:
    """The text, and the place of its first head."""
    head = context.find(".//head")
    if head is None or not (word := "".join(head.itertext()).strip()):
        return None
    # No XML text can hold this character, so it marks the place safely.
    tail = head.tail
    head.clear()
    head.text, head.tail = "\0", tail
    text = "".join(context.itertext())
    if context.find(".//wf") is not None:  # tokens, with a sentence on each line
        prose = Prose()
        for line in text.splitlines():
            prose.add_sentence(line.split())
        text = prose.text
    before, _, after = text.strip().partition("\0")
    return before + word + after, len(before), len(before) + len(word)
