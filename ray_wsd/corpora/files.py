"""A corpus that is given by path: which files it has, and which reader each needs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.records import CorpusStream, LabelledDocument, Part
from ray_wsd.corpora import annotated
from ray_wsd.corpora.conllu import read_conllu
from ray_wsd.corpora.corrections import read_corrections
from ray_wsd.corpora.jsemcor import read_kaf
from ray_wsd.corpora.labelling import Labeller
from ray_wsd.corpora.raganato import gold_beside, gold_path, read_raganato
from ray_wsd.corpora.ufsac import read_ufsac
from ray_wsd.corpora.wngt import read_tagged_glosses
from ray_wsd.corpora.xml_files import walk

_FORMAT_OF_SUFFIX = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".xml", ".kaf"), "xml"),
    ".parquet": "parquet",
    ".conllu": "conllu",
}
_FORMAT_OF_ROOT = {"wordnet": "glosses", "KAF": "kaf"}
# All start with <corpus>.
_FORMAT_OF_TAG = {
    **dict.fromkeys(("text", "wf", "instance"), "raganato"),
    **dict.fromkeys(("document", "paragraph", "word"), "ufsac"),
    "lexelt": "lexical sample",
}
_FORMATS = (
    "A corpus file is JSON lines (.jsonl), CoNLL-U (.conllu), Parquet (.parquet), or XML: "
    "Raganato's or UFSAC's (<corpus>), KAF, or WordNet's tagged glosses (<wordnet>)."
)


def labelled_files(location: str) -> list[str]:
    """The file itself, the parts of a run, or a folder's files of the formats that we know."""
    if storage.stat(location):
        return [location]
    if parts := annotated.part_files(location):
        return parts
    return [uri for uri in _visible_files(location) if _suffix(uri) in _FORMAT_OF_SUFFIX]


def _visible_files(folder: str) -> Iterator[str]:
    for uri in storage.list_files(folder):
        if not any(name.startswith((".", "_")) for name in _relative(uri, folder).split("/")):
            yield uri


def stream_files(location: str, gold: str | None, labeller: Labeller) -> CorpusStream:
    """`location` must have files. It is absolute, so that another process can find it."""
    files, name = labelled_files(location), storage.name_of(location)
    if gold and (files != [location] or _format_of(location) != "raganato"):
        raise takes_no_gold(storage.redact(location))
    inventory = annotated.declared_inventory(files[0]) if _is_parquet(files[0]) else None
    if files == [location]:
        part = _reader(location, gold, inventory, labeller)
        return CorpusStream(_stem(name), [part], inventory=inventory)
    parts: list[Part] = [
        partial(_read_member, file, _relative(file, location), inventory, labeller)
        for file in files
    ]
    used = {*files, *map(gold_path, files)}
    if others := [uri for uri in _visible_files(location) if uri not in used]:
        reason = f"file with no corpus's extension, such as {_relative(others[0], location)}"
        parts[0] = partial(_with_count, parts[0], reason, len(others))
    return CorpusStream(name, parts, inventory=inventory)


def _with_count(
    part: Part, reason: str, count: int, unusable: Counter[str]
) -> Iterable[LabelledDocument]:
    unusable[reason] += count
    return part(unusable)


def takes_no_gold(name: str) -> InputError:
    return InputError(f"{name} holds its own labels, so it takes no file of gold keys.")


def _reader(path: str, gold: str | None, inventory: str | None, labeller: Labeller) -> Part:
    match _format_of(path):
        case "parquet" if own := annotated.declared_inventory(path):
            return partial(annotated.read_documents, path, inventory or own, labeller)
        case "jsonl" | "parquet" as kind:
            return partial(read_corrections, path, kind, labeller)
        case "conllu":
            return partial(read_conllu, path, labeller)
        case "raganato":
            return partial(read_raganato, path, gold or gold_beside(path), labeller)
        case "ufsac":
            return partial(read_ufsac, path, labeller)
        case "kaf":
            return partial(read_kaf, path)
        case "lexical sample":
            raise InputError(
                f"{storage.redact(path)} is a lexical sample in Senseval's XML. Only the `embed` "
                f"commands read those, and only by the file's own path. {_FORMATS}"
            )
    return partial(read_tagged_glosses, path)


def _read_member(
    path: str, relative: str, inventory: str | None, labeller: Labeller, unusable: Counter[str]
) -> Iterator[LabelledDocument]:
    """Files reuse ids, so in a folder each label's id starts with its file's name."""
    prefix = re.sub(r"[\s%]", "_", _stem(relative))
    for document in _reader(path, None, inventory, labeller)(unusable):
        labels = [replace(label, id=f"{prefix}.{label.id}") for label in document.labels]
        yield replace(document, labels=labels)


def _format_of(path: str) -> str:
    kind, shown = _FORMAT_OF_SUFFIX.get(_suffix(path)), storage.redact(path)
    if kind and kind != "xml":
        return kind
    tags = (element.tag for element, _ in walk(path))
    try:
        root = next(tags)
    except InputError as error:
        if kind:
            raise
        raise InputError(f"{error} If it is not XML, correct its name. {_FORMATS}") from error
    if root == "corpus":
        return next((_FORMAT_OF_TAG[tag] for tag in tags if tag in _FORMAT_OF_TAG), "ufsac")
    if root not in _FORMAT_OF_ROOT:
        raise InputError(f"{shown} starts with <{root}>. {_FORMATS}")
    return _FORMAT_OF_ROOT[root]


def _is_parquet(path: str) -> bool:
    return _FORMAT_OF_SUFFIX.get(_suffix(path)) == "parquet"


def _suffix(uri: str) -> str:
    name = storage.name_of(uri).lower().removesuffix(storage.compression_of(uri) or "")
    return PurePosixPath(name).suffix


def _stem(name: str) -> str:
    """Raganato's pairs of files are known by what their names share."""
    return re.sub(r"\.data\.xml(\.\w+)?$", "", name)


def _relative(uri: str, folder: str) -> str:
    return uri.removeprefix(folder).replace("\\", "/").lstrip("/")
