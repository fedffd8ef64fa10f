"""UFSAC's XML, and Raganato's with its key file. Each element has a line, as their tools expect."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from typing import IO

from ray_wsd.bulk.errors import OutputError
from ray_wsd.lexicon.inventory import WORDNET
from ray_wsd.results.export.selection import Selection
from ray_wsd.results.export.sentences import Sentence, Tag, documents_of
from ray_wsd.results.plain_text import one_line, visible

_DECLARATION = '<?xml version="1.0" encoding="UTF-8" ?>'
_PENN_TAGS = {"NOUN": "NN", "VERB": "VB", "ADJ": "JJ", "ADV": "RB"}
_SPACE = re.compile(r"\s")
_SEMICOLON = re.compile(";")
_LETTER = re.compile(r"[^\W_]")


def write_ufsac(selection: Selection, file: IO[bytes]) -> None:
    is_wordnet = selection.run.inventory == WORDNET
    _write(file, _DECLARATION, "<corpus>")
    for document in documents_of(selection):
        _write(file, f'    <document id="{_escaped(document.doc_id)}" >', "        <paragraph>")
        for number, sentence in enumerate(document.sentences):
            if number and sentence.follows_blank_line:
                _write(file, "        </paragraph>", "        <paragraph>")
            _write(
                file,
                f'            <sentence id="{sentence.id}" >',
                *(f"                <word {word} />" for word in _words(sentence, is_wordnet)),
                "            </sentence>",
            )
        _write(file, "        </paragraph>", "    </document>")
    _write(file, "</corpus>")


def _words(sentence: Sentence, is_wordnet: bool) -> Iterator[str]:
    """The attributes of each."""
    ids = _instance_ids(sentence)
    for form, tag in sentence.units():
        surface = f'surface_form="{_escaped(form.replace(" ", "_"))}"'
        if tag is None:
            yield surface
            continue
        key = _escaped(_key(tag, _SEMICOLON, "UFSAC"))
        # UFSAC writes a satellite adjective's %5 as %3.
        label = f'wn30_key="{key.replace("%5", "%3")}"' if is_wordnet else f'sense_key="{key}"'
        yield (
            f'{surface} lemma="{_escaped(tag.lemma)}" pos="{_PENN_TAGS[tag.pos]}" {label} '
            f'id="{next(ids)}" confidence="{tag.confidence:.3f}"'
        )


def write_raganato(selection: Selection, file: IO[bytes], key_file: IO[bytes]) -> None:
    language = "en" if selection.run.inventory == WORDNET else "und"
    _write(
        file, _DECLARATION, f'<corpus lang="{language}" source="{_escaped(selection.run.name)}">'
    )
    for document in documents_of(selection):
        _write(file, f'<text id="{document.id}" source="{_escaped(document.doc_id)}">')
        for sentence in document.sentences:
            ids, elements, keys = _instance_ids(sentence), [], []
            for form, tag in sentence.units():
                if tag is None:
                    elements.append(_plain_word(form))
                    continue
                id = next(ids)
                attributes = f'id="{id}" lemma="{_escaped(tag.lemma)}" pos="{tag.pos}"'
                elements.append(f"<instance {attributes}>{_content(form)}</instance>")
                keys.append(f"{id} {visible(_key(tag, _SPACE, 'A key file'))}")
            _write(file, f'<sentence id="{sentence.id}">', *elements, "</sentence>")
            _write(key_file, *keys)
        _write(file, "</text>")
    _write(file, "</corpus>")


@lru_cache(1 << 16)
def _plain_word(form: str) -> str:
    """The format wants a lemma and a tag for every word. X is the universal set's "other"."""
    pos = "X" if _LETTER.search(form) else "."
    return f'<wf lemma="{_escaped(form.lower())}" pos="{pos}">{_content(form)}</wf>'


def _instance_ids(sentence: Sentence) -> Iterator[str]:
    return (f"{sentence.id}.t{number:03d}" for number in count())


def _key(tag: Tag, separator: re.Pattern[str], holder: str) -> str:
    if found := separator.search(tag.key):
        raise OutputError(
            f"{holder} would read the sense key {tag.key!r} as several, since it has "
            f"{found[0]!r} in it. Export CoNLL-U instead."
        )
    return tag.key


@lru_cache(1 << 16)
def _escaped(value: str) -> str:
    return _content(one_line(visible(value))).replace('"', "&quot;").replace("'", "&apos;")


def _content(form: str) -> str:
    return html.escape(form, quote=False)


def _write(file: IO[bytes], *lines: str) -> None:
    file.write("\n".join([*lines, ""]).encode())
