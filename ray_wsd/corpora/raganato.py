"""The XML of Raganato, Camacho-Collados and Navigli's evaluation framework."""

import re
from xml.etree.ElementTree import Element

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.records import POS_NAMES, Corpus, Label, LabelledDocument
from ray_wsd.core.storage import redact
from ray_wsd.corpora.key_files import read_keys
from ray_wsd.corpora.locations import data_file
from ray_wsd.corpora.prose import Prose
from ray_wsd.corpora.xml_files import read_elements

BENCHMARKS = ("ALL", "senseval2", "senseval3", "semeval2007", "semeval2013", "semeval2015")

_DATA_SUFFIX = re.compile(r"\.data\.xml(\.\w+)?$")


def benchmark_path(name: str) -> str:
    return str(data_file(f"raganato/{name}/{name}.data.xml", name))


def gold_path(path: str) -> str:
    return _DATA_SUFFIX.sub(".gold.key.txt", path)


def read_raganato(path: str, gold: str | None = None) -> Corpus:
    gold = gold or _gold_beside(path)
    keys = read_keys(gold)
    corpus = Corpus(_DATA_SUFFIX.sub("", storage.name_of(path)), [])
    seen: set[str] = set()
    for text in read_elements(path, "text"):
        prose = Prose()
        labels = []
        for sentence in text.iter("sentence"):
            # The benchmarks write `` at both ends of a quotation.
            words = ['"' if token.text == "``" else token.text or "" for token in sentence]
            for token, span in zip(sentence, prose.add_sentence(words), strict=True):
                if token.tag == "instance":
                    instance, lemma, pos = _read_instance(token, path, seen)
                    labels.append(Label(*span, pos, keys.get(instance, ()), lemma, instance))
        document_id = text.get("id", str(len(corpus.documents)))
        corpus.documents.append(LabelledDocument(document_id, prose.text, labels))
    if not seen & keys.keys():
        raise InputError(
            f"{redact(gold)} has a key for no <instance> of {redact(path)}. "
            "Check that the two files belong together."
        )
    if strays := keys.keys() - seen:
        corpus.unusable["gold key for an instance that the text lacks"] = len(strays)
    if unanswered := seen - keys.keys():
        corpus.unusable["instance without a gold key"] = len(unanswered)
    return corpus


def _gold_beside(path: str) -> str:
    gold = gold_path(path)
    if gold == path or not storage.exists(gold):
        raise InputError(
            f"{redact(path)} has no gold keys beside it. Name the pair X.data.xml and "
            "X.gold.key.txt, or give `evaluate` the key file with --gold."
        )
    return gold


def _read_instance(token: Element, path: str, seen: set[str]) -> tuple[str, str, str]:
    instance, lemma, pos = (token.get(name, "").strip() for name in ("id", "lemma", "pos"))
    if not instance or not lemma or pos not in POS_NAMES or not (token.text or "").strip():
        raise InputError(
            f"{redact(path)}: the instance {token.text!r} has {token.attrib}. It needs a word, "
            f"an id, a lemma and a pos that is one of {', '.join(POS_NAMES)}."
        )
    if instance in seen:
        raise InputError(f"{redact(path)}: the id {instance!r} occurs twice. Make each unique.")
    seen.add(instance)
    return instance, lemma.lower().replace(" ", "_"), pos
