"""Reads an XML corpus a few elements at a time, however large the file or its documents."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError

_CHUNK_BYTES = 1 << 16
_LARGEST_ELEMENT_BYTES = 20_000_000
# SemEval-2007 task 7 spells it so, and expat does not know that name.
_DECLARES_UTF8 = re.compile(rb"<\?xml[^>]*encoding=.utf8", re.IGNORECASE)
_OTHER_ENTITY = re.compile(rb"&(?!(?:amp|lt|gt|apos|quot);)([A-Za-z][\w.-]{0,39});")
_CUT_SHORT = "It may be cut short: copy it again"
_CURES = {
    expat.errors.XML_ERROR_NO_ELEMENTS: _CUT_SHORT,
    expat.errors.XML_ERROR_UNCLOSED_TOKEN: _CUT_SHORT,
    expat.errors.XML_ERROR_PARTIAL_CHAR: _CUT_SHORT,
    expat.errors.XML_ERROR_UNDEFINED_ENTITY: "XML has only five: write the character itself",
    expat.errors.XML_ERROR_INVALID_TOKEN: "Save it as UTF-8, with & and < in text as &amp; and "
    "&lt;. A compressed file needs an ending such as .gz",
}


def walk(path: str, *whole: str) -> Iterator[tuple[Element, int]]:
    """Elements and their line numbers, in the order in which they open.

    One whose tag is in `whole` comes with all that it holds. Any other has only its attributes.
    """
    with storage.open_binary(path) as file:
        chunk = file.read(_CHUNK_BYTES)
        walker = _Walker(path, whole, "utf-8" if _DECLARES_UTF8.search(chunk[:200]) else None)
        while chunk:
            yield from walker.feed(chunk)
            # expat reads an unfinished tag again with each chunk, so chunks grow with it.
            chunk = file.read(max(_CHUNK_BYTES, walker.pending_bytes // 4))
        yield from walker.feed(b"")


def read_elements(path: str, tag: str) -> Iterator[Element]:
    return (element for element, _ in walk(path, tag) if element.tag == tag)


def error_at(path: str, line: int, message: str) -> InputError:
    return InputError(f"{storage.redact(path)}, line {line}: {message}")


class _Walker:
    def __init__(self, path: str, whole: tuple[str, ...], encoding: str | None) -> None:
        self._path, self._whole = path, whole
        self._found: list[tuple[Element, int]] = []
        self._tree = TreeBuilder()
        self._depth = 0  # within a whole element
        self._line = 1
        self.pending_bytes = 0  # since an element was last found
        self._names_a_dtd, self._tail = False, b""
        self._parser = expat.ParserCreate(encoding)
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.StartDoctypeDeclHandler = self._note_dtd
        self._parser.EntityDeclHandler = self._refuse_entity
        self._parser.SkippedEntityHandler = self._refuse_entity
        self._parser.AttlistDeclHandler = self._refuse_default

    def feed(self, chunk: bytes) -> list[tuple[Element, int]]:
        """An empty chunk ends the file."""
        try:
            self._parser.Parse(chunk, not chunk)
        except expat.ExpatError as error:
            cure = _CURES.get(expat.errors.messages[error.code], "Mend it")
            raise InputError(
                f"{storage.redact(self._path)} is not well-formed XML: {error}. {cure}."
            ) from error
        except (LookupError, ValueError) as error:  # an encoding that the parser does not know
            raise error_at(self._path, 1, f"{error}. Save it as UTF-8, and say so.") from error
        if self._names_a_dtd:
            self._check_attributes(chunk)
        found, self._found = self._found, []
        self.pending_bytes = 0 if found else self.pending_bytes + len(chunk)
        if self.pending_bytes > _LARGEST_ELEMENT_BYTES:
            raise error_at(
                self._path,
                self._line,
                f"what starts here is over the limit of {_LARGEST_ELEMENT_BYTES:,} bytes. "
                "Split it into sentences.",
            )
        return found

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self._depth:
            self._line = self._parser.CurrentLineNumber
            if tag not in self._whole:
                self._found.append((Element(tag, attributes), self._line))
                return
            self._tree = TreeBuilder()
            self._parser.CharacterDataHandler = self._tree.data
        self._depth += 1
        self._tree.start(tag, attributes)

    def _end(self, tag: str) -> None:
        if not self._depth:
            return
        element = self._tree.end(tag)
        self._depth -= 1
        if not self._depth:
            self._parser.CharacterDataHandler = None
            self._found.append((element, self._line))

    def _note_dtd(self, _: str, system_id: str | None, *__: object) -> None:
        self._names_a_dtd = system_id is not None

    def _check_attributes(self, chunk: bytes) -> None:
        """expat drops an unknown entity from an attribute, in case the unread DTD defines it."""
        data, self._tail = self._tail + chunk, chunk[-50:]
        if match := _OTHER_ENTITY.search(data):
            self._refuse_entity(match[1].decode(), lines_back=data.count(b"\n", match.end()))

    def _refuse_entity(self, name: str, *_: object, lines_back: int = 0) -> None:
        """An entity can stand for another file, or for gigabytes of text."""
        raise error_at(
            self._path,
            self._parser.CurrentLineNumber - lines_back,
            f"the entity {name[:40]!r} is refused, since a corpus may use only XML's own five. "
            "Write the text itself in its place.",
        )

    def _refuse_default(self, tag: str, name: str, _: str, default: str | None, __: int) -> None:
        """Each element would get a copy, so a long one multiplies as an entity does."""
        if default and len(default) > 100:
            raise error_at(
                self._path,
                self._parser.CurrentLineNumber,
                f"the long default for {name[:40]!r} of <{tag[:40]}> is refused. Remove it.",
            )
