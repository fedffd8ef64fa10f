"""Reads an XML corpus one element at a time, so that memory holds one document's tree."""

from collections.abc import Iterator
from typing import Literal
from xml.etree.ElementTree import Element, ParseError, iterparse

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError


def read_elements(path: str, tag: str) -> Iterator[Element]:
    for element in _elements(path, "end"):
        if element.tag == tag:
            yield element
            element.clear()


def root_tag(path: str) -> str:
    return next(_elements(path, "start")).tag


def _elements(path: str, event: Literal["start", "end"]) -> Iterator[Element]:
    with storage.open_binary(path) as file:
        try:
            for _, element in iterparse(file, [event]):
                yield element
        # The last two are for an encoding that the parser does not know.
        except (ParseError, LookupError, ValueError) as error:
            raise InputError(f"{storage.redact(path)} is not well-formed XML: {error}.") from error
