"""Public text without sense labels, as natural prose, for a teacher model to annotate."""

import html
import re
from collections.abc import Callable, Iterator
from functools import partial
from xml.etree import ElementTree

from ray_wsd.core.errors import InputError
from ray_wsd.corpora.locations import Folder, files_in, nltk_corpus
from ray_wsd.corpora.prose import Prose, detokenise

Texts = Iterator[tuple[str, str]]

_VERSE_AND_EARLY_ENGLISH = ("bible", "blake", "milton", "shakespeare", "whitman")
_PASSAGE_CHARACTERS = 10_000

_FRAMENET_SENTENCE = re.compile(rb"<sentence ([^>]*)>\s*<text>([^<]*)</text>")
_FRAMENET_ATTRIBUTE = re.compile(rb'(\w+)="(\d+)"')
_FRAMENET_BNC = b"111"
# PropBank's articles are those of Senseval-2 and -3. The two documents are from the same paper.
_FRAMENET_PROPBANK = b"115"
_FRAMENET_WSJ_DOCUMENTS = (b"23722", b"23727")


def read_texts(name: str) -> Texts:
    """(id, text) for each document. Pass them through `leakage.EvaluationFilter` to train."""
    if name not in _READERS:
        raise InputError(f"{name} is not one of the text collections {', '.join(_READERS)}.")
    return ((f"{name}/{place}", text) for place, text in _READERS[name]() if text)


def _text_files(corpus: str) -> Texts:
    for file in files_in(nltk_corpus(corpus), ".txt"):
        yield file.name.removesuffix(".txt"), _read(file)


def _read(file: Folder) -> str:
    # A few speeches have stray bytes where a dash or an apostrophe was.
    return re.sub("\ufffd+", " ", file.read_text("utf-8", "replace"))


def _speeches(corpus: str) -> Texts:
    for name, text in _text_files(corpus):
        yield name, "\n\n".join(line.strip() for line in text.splitlines() if line.strip())


def _gutenberg() -> Texts:
    """Books in passages of whole paragraphs, so that work on them can be shared out."""
    for name, text in _text_files("gutenberg"):
        if name.startswith(_VERSE_AND_EARLY_ENGLISH):
            continue
        passages = [""]
        # The first paragraph names the book, and underscores stand for italics.
        for paragraph in re.split(r"\n\s*\n", text.replace("_", ""))[1:]:
            if len(passages[-1]) > _PASSAGE_CHARACTERS:
                passages.append("")
            passages[-1] += " ".join(paragraph.split()) + "\n\n"
        yield from ((f"{name}.{number}", text.strip()) for number, text in enumerate(passages))


def _movie_reviews() -> Texts:
    for name, text in _text_files("movie_reviews"):
        prose = Prose()
        for line in text.splitlines():
            prose.add_sentence(line.split())
        yield name, prose.text


def _masc_tagged() -> Texts:
    for name, text in _text_files("masc_tagged"):
        if name == "categories":
            continue
        prose = Prose(split_hyphens=True)
        for line in text.splitlines():
            if not line.strip():
                prose.end_paragraph()
            prose.add_sentence([token.rpartition("_")[0] or token for token in line.split()])
        yield name, prose.text


def _framenet() -> Texts:
    seen = set()
    for file in files_in(nltk_corpus("framenet_v17") / "lu", ".xml"):
        # Annotation makes up nearly all of the 750 MB, and parsing it would take minutes.
        for attributes, sentence in _FRAMENET_SENTENCE.findall(file.read_bytes()):
            fields = dict(_FRAMENET_ATTRIBUTE.findall(attributes))
            source = fields.get(b"corpID", _FRAMENET_BNC)
            if source == _FRAMENET_PROPBANK or fields.get(b"docID") in _FRAMENET_WSJ_DOCUMENTS:
                continue
            tokens = html.unescape(sentence.decode()).split()
            if source == _FRAMENET_BNC:
                tokens = [{"`": "``", '"': "''"}.get(token, token) for token in tokens]
            text = detokenise(tokens, split_hyphens=source != _FRAMENET_BNC)
            if text not in seen:
                seen.add(text)
                yield fields[b"ID"].decode(), text


def _biocreative() -> Texts:
    root = ElementTree.fromstring(
        (nltk_corpus("biocreative_ppi") / "bc_sentences.xml").read_bytes()
    )
    for sentence in root:
        yield sentence.get("id", "").lstrip("@"), detokenise("".join(sentence.itertext()).split())


_READERS: dict[str, Callable[[], Texts]] = {
    "framenet_v17": _framenet,
    "masc_tagged": _masc_tagged,
    "gutenberg": _gutenberg,
    "state_union": partial(_speeches, "state_union"),
    "inaugural": partial(_speeches, "inaugural"),
    "movie_reviews": _movie_reviews,
    "biocreative_ppi": _biocreative,
}
TEXT_NAMES = tuple(_READERS)
