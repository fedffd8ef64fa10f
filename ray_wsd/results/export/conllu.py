"""CoNLL-U, with each label in the MISC field of its first word."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import IO

from ray_wsd.results.export.selection import Selection
from ray_wsd.results.export.sentences import Sentence, Tag, documents_of
from ray_wsd.results.plain_text import one_line, visible

# Those of UD's SpacesAfter, and \c and \e for the marks that part keys and names.
_ESCAPES = {"\\": "\\", "|": "p", ",": "c", "=": "e", " ": "s", "\t": "t", "\n": "n", "\r": "r"}
_IN_VALUE = re.compile(r"[\\|,= ]")


def write_conllu(selection: Selection, file: IO[bytes]) -> None:
    for document in documents_of(selection):
        heading = f"# newdoc id = {document.doc_id}" if document.doc_id else "# newdoc"
        file.write(f"{heading}\n".encode())
        for number, sentence in enumerate(document.sentences):
            file.write("\n".join(_lines(sentence, is_first=number == 0)).encode())


def _lines(sentence: Sentence, *, is_first: bool) -> Iterator[str]:
    if is_first or sentence.follows_blank_line:
        yield "# newpar"
    yield f"# sent_id = {sentence.id}"
    pairs = list(zip(sentence.forms, sentence.gaps[1:], strict=True))
    yield "# text = " + "".join([form + " " if gap else form for form, gap in pairs]).rstrip(" ")
    for word, (form, gap) in enumerate(pairs):
        lemma = upos = "_"
        misc = []
        if tag := sentence.tags.get(word):
            misc = _label(tag)
            if tag.words == 1:
                lemma, upos = _cell(tag.lemma), tag.pos
        if is_first and word == 0 and sentence.gaps[0]:
            misc.append(f"SpacesBefore={_spaces(sentence.gaps[0])}")
        if gap != " ":
            misc.append(f"SpacesAfter={_spaces(gap)}" if gap else "SpaceAfter=No")
        yield f"{word + 1}\t{form}\t{lemma}\t{upos}\t_\t_\t_\t_\t_\t{'|'.join(misc) or '_'}"
    yield "\n"


def _label(tag: Tag) -> list[str]:
    fields = [f"Sense={_value(tag.key)}"]
    if tag.words > 1:
        fields += [f"SenseWords={tag.words}", f"SenseLemma={_value(tag.lemma)}"]
        fields.append(f"SensePos={tag.pos}")
    fields += [f"Synset={_value(tag.synset)}", f"Confidence={tag.confidence:.3f}"]
    return [*fields, f"Method={tag.method}"]


@lru_cache(1 << 16)
def _cell(text: str) -> str:
    return one_line(visible(text))


@lru_cache(1 << 16)
def _value(text: str) -> str:
    return _IN_VALUE.sub(lambda match: "\\" + _ESCAPES[match[0]], _cell(text))


def _spaces(gap: str) -> str:
    return "".join("\\" + _ESCAPES.get(space, f"u{ord(space):04X}") for space in gap)
