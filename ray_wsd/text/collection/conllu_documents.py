"""CoNLL-U as records: a document from each `# newdoc`, or a sentence where there is none."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import IO

from ray_wsd.core.schema import MAX_DOCUMENT_CHARACTERS
from ray_wsd.text.collection.options import ReadOptions
from ray_wsd.text.collection.records import TOO_LONG, Fault, Record, RecordMaker
from ray_wsd.text.collection.streams import MAX_RECORD_CHARACTERS, bounded_lines, is_valid
from ray_wsd.text.conllu import Sentence, read_sentences
from ray_wsd.text.segmentation import given_sentence

_CONTENT_TAGS = ("NOUN", "PROPN", "VERB", "ADJ", "ADV")


def read_conllu(text: IO[str], source: str, options: ReadOptions) -> Iterator[Record]:
    """A position is the line on which the record starts."""
    maker = RecordMaker(source, options, "line")
    document_line = 0

    def record_line(sentence: Sentence) -> int:
        nonlocal document_line
        if sentence.document_id is not None:
            document_line = sentence.line
        return document_line or sentence.line

    for line, sentences in groupby(read_sentences(bounded_lines(text)), record_line):
        yield _record(line, sentences, maker)


def _record(line: int, sentences: Iterator[Sentence], maker: RecordMaker) -> Record:
    pieces: list[str] = []
    given: list[str] = []
    comments: list[str] = []
    length = comments_length = 0
    doc_id = previous = None
    for sentence in sentences:
        if previous is None:
            named = sentence.document_id
            doc_id = sentence.comments.get("sent_id") if named is None else named
            doc_id = doc_id if doc_id and is_valid(doc_id) else None
        space = sentence.space_before(previous) if previous else ""
        pieces += [space, sentence.text]
        given.append(given_sentence(_tokens(sentence, length + len(space))))
        comments.append(json.dumps(sentence.comments, ensure_ascii=False))
        length += len(space) + len(sentence.text)
        comments_length += len(comments[-1])
        written = (space, sentence.text, sentence.space_after or "", given[-1], comments[-1])
        if sentence.error:
            error = sentence.error.encode("utf-8", "backslashreplace").decode()
            return Record(maker.source, line, None, doc_id, error=error, fault=Fault.LAYOUT)
        if not all(map(is_valid, written)):
            return maker.undecodable(sentence.line)._replace(position=line, doc_id=doc_id)
        if length > MAX_DOCUMENT_CHARACTERS or comments_length > MAX_RECORD_CHARACTERS:
            return maker.bad(line, f"{TOO_LONG} with `# newdoc` lines")._replace(doc_id=doc_id)
        previous = sentence
    text = "".join(pieces) + ((previous and previous.space_after) or "")
    metadata = f'{{"sentences": [{", ".join(comments)}]}}'
    return Record(maker.source, line, text, doc_id, metadata, given="".join(given))


def _tokens(sentence: Sentence, offset: int) -> Iterator[tuple[int, int, str | None, str | None]]:
    """Spans cannot overlap, so "dámelo" is one token, with the lemma of its first content word."""
    for _, run in groupby(sentence.words, lambda word: word.start):
        words = list(run)
        word = next((word for word in words if word.upos in _CONTENT_TAGS), words[0])
        yield offset + word.start, offset + word.end, word.lemma, word.upos
