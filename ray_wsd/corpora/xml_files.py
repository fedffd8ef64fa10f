"""Reads an XML corpus one element at a time, so that memory holds one document's tree."""

from collections.abc import Iterator
from xml.etree import ElementTree

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.storage import redact


def read_elements(path: str, tag: str) -> Iterator[ElementTree.Element]:
    with storage.open_binary(path) as file:
        try:
            for _, element in ElementTree.iterparse(file):
                if element.tag == tag:
                    yield element
                    element.clear()
        except ElementTree.ParseError as error:
            raise InputError(f"{redact(path)} is not well-formed XML: {error}.") from error


def root_tag(path: str) -> str:
    with storage.open_binary(path) as file:
        try:
            return next(ElementTree.iterparse(file, ["start"]))[1].tag
        except ElementTree.ParseError as error:
            raise InputError(f"{redact(path)} is not well-formed XML: {error}.") from error
