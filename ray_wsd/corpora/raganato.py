"""The XML of Raganato, Camacho-Collados and Navigli's framework, and of SemEval-2007 task 7.

Task 7 leaves the words between instances bare, and writes a part of speech as one letter.
"""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from xml.etree.ElementTree import Element

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.records import POS_NAMES, Label, LabelledDocument
from ray_wsd.core.storage import redact
from ray_wsd.corpora.drafts import Draft
from ray_wsd.corpora.key_files import read_key_lines
from ray_wsd.corpora.labelling import Labeller
from ray_wsd.corpora.locations import data_file
from ray_wsd.corpora.sense_keys import POS_OF_LETTER
from ray_wsd.corpora.xml_files import error_at, walk
from ray_wsd.lexicon.inventory import stored_lemma

BENCHMARKS = ("ALL", "senseval2", "senseval3", "semeval2007", "semeval2013", "semeval2015")
TASK_7 = "semeval2007-task7"
TASK_7_TEXT, TASK_7_GOLD = "eng-coarse-all-words.xml", "dataset21.test.key"

_GOLD_SUFFIX = ".gold.key.txt"
_XML_SUFFIX = re.compile(r"(\.data)?\.xml(\.\w+)?$", re.IGNORECASE)
_TASK_7_NAME = re.compile(rf"{re.escape(TASK_7_TEXT)}(\.\w+)?$")


def benchmark_path(name: str) -> str:
    if name == TASK_7:
        return str(data_file(f"{TASK_7}/{TASK_7_TEXT}", name))
    return str(data_file(f"raganato/{name}/{name}.data.xml", name))


def gold_path(path: str) -> str | None:
    """The key file beside an XML file. Its name may be in capitals, or compressed like that one."""
    plain = _XML_SUFFIX.sub(_GOLD_SUFFIX, _TASK_7_NAME.sub(TASK_7_GOLD, path))
    if plain == path:
        return None
    names = (plain, plain.replace(_GOLD_SUFFIX, _GOLD_SUFFIX.upper()))
    endings = dict.fromkeys(["", storage.compression_of(path) or ""])
    return next(filter(storage.stat, (name + end for name in names for end in endings)), None)


def gold_beside(path: str) -> str:
    if not (gold := gold_path(path)):
        raise InputError(
            f"{redact(path)} has no gold keys beside it. Name the pair X.data.xml and "
            "X.gold.key.txt, or give `evaluate` the key file with --gold."
        )
    return gold


def read_raganato(
    path: str, gold: str, labeller: Labeller, unusable: Counter[str]
) -> Iterator[LabelledDocument]:
    draft = Draft()
    with closing(_GoldKeys(gold)) as keys:
        for element, line in walk(path, "sentence"):
            if element.tag == "text":
                yield from draft.start(element.get("id"))
            elif element.tag == "instance":
                raise error_at(path, line, "this <instance> is in no <sentence>. Put it in one.")
            elif element.tag == "sentence":
                words, instances = _words_of(element)
                spans = draft.add_words(words)
                for place, token in instances.items():
                    label = _read_instance(token, spans[place], path, line)
                    if (found := keys.take(str(label.id))) is None:
                        message = f"the id {label.id!r} occurs twice. Make each unique."
                        raise error_at(path, line, message)
                    label = replace(label, keys=labeller.keys(found, words[place], label))
                    draft.document.labels.append(label)
                yield from draft.cut_if_long()
        if not keys.answered:
            raise InputError(
                f"{redact(gold)} has a key for no <instance> of {redact(path)}. "
                "Check that the two files belong together."
            )
        if strays := keys.count() - keys.answered:
            unusable["gold key for an instance that the text lacks"] += strays
        if keys.unanswered:
            unusable["instance without a gold key"] += keys.unanswered
    yield from draft.finish()


class _GoldKeys:
    """On disk, since a large corpus has millions, in any order."""

    def __init__(self, path: str) -> None:
        self.answered = self.unanswered = 0
        # With no name, SQLite makes a temporary file once its cache is full.
        self._base = sqlite3.connect("", check_same_thread=False)
        self._base.execute("CREATE TABLE seen (id TEXT PRIMARY KEY) WITHOUT ROWID")
        self._base.execute("CREATE TABLE gold (id TEXT PRIMARY KEY, keys TEXT) WITHOUT ROWID")
        self._base.executemany(
            "INSERT INTO gold VALUES (?, ?) "
            "ON CONFLICT (id) DO UPDATE SET keys = keys || ' ' || excluded.keys",
            ((instance, " ".join(keys)) for instance, keys in read_key_lines(path)),
        )

    def take(self, instance: str) -> list[str] | None:
        """None if it has been taken before."""
        if not self._base.execute("INSERT OR IGNORE INTO seen VALUES (?)", [instance]).rowcount:
            return None
        row = self._base.execute("SELECT keys FROM gold WHERE id = ?", [instance]).fetchone()
        self.answered += bool(row)
        self.unanswered += not row
        return row[0].split() if row else []

    def count(self) -> int:
        return self._base.execute("SELECT count(*) FROM gold").fetchone()[0]

    def close(self) -> None:
        self._base.close()


def _words_of(sentence: Element) -> tuple[list[str], dict[int, Element]]:
    """The words, and the instances by their place among them."""
    words, instances = (sentence.text or "").split(), {}
    for token in sentence:
        if token.tag == "instance":
            instances[len(words)] = token
        words.append(token.text or "")
        words += (token.tail or "").split()
    # The benchmarks write `` at both ends of a quotation.
    return ['"' if word == "``" else word for word in words], instances


def _read_instance(token: Element, span: tuple[int, int], path: str, line: int) -> Label:
    instance, lemma, pos = (token.get(name, "").strip() for name in ("id", "lemma", "pos"))
    pos = POS_OF_LETTER.get(pos, pos.upper())
    if not instance or not lemma or pos not in POS_NAMES or not (token.text or "").strip():
        raise error_at(
            path,
            line,
            f"in this sentence, the instance {token.text!r} has {token.attrib}. It needs a word, "
            f"an id, a lemma and a pos that is one of {', '.join(POS_NAMES)}.",
        )
    return Label(*span, pos, (), stored_lemma(lemma), instance)
