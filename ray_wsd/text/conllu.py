"""The sentences of a CoNLL-U file, each with its text and the place of every word in it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ray_wsd.core.schema import MAX_DOCUMENT_CHARACTERS

_FIELDS = 10
_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[strnp\\])")
_ESCAPED = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}
_SPACE = re.compile(r"\s*")
_LONGEST_SENTENCE = 4 * MAX_DOCUMENT_CHARACTERS  # as written


class Word(NamedTuple):
    """The words of a contraction that they do not spell, as "de" + "el" in "del", share a span."""

    start: int
    end: int
    lemma: str | None
    upos: str | None
    misc: str
    line: int


class Sentence(NamedTuple):
    line: int
    # "# sent_id = 7" is {"sent_id": "7"}. "text" is there only if the words do not spell it.
    comments: dict[str, str]
    text: str
    words: list[Word]
    # What follows it. None if the file does not say.
    space_after: str | None = None
    # With its line number. The text and the words are then empty.
    error: str | None = None

    @property
    def document_id(self) -> str | None:
        """None unless it opens a document; empty if that has no id."""
        return self.comments.get("newdoc id", self.comments.get("newdoc"))

    def space_before(self, previous: "Sentence") -> str:
        """What parts it from the sentence before, in the text of their document."""
        if previous.space_after:
            return previous.space_after
        if "newpar" in self.comments or "newpar id" in self.comments:
            return "\n\n"
        return " " if previous.space_after is None else ""


class _Row(NamedTuple):
    form: str
    lemma: str
    upos: str
    misc: str
    line: int


class _Token(NamedTuple):
    row: _Row
    words: list[_Row]


class _MalformedError(Exception):
    pass


def read_sentences(lines: Iterable[str | None]) -> Iterator[Sentence]:
    """`lines` may have their ends; None stands for a line that was too long to hold."""
    comments: dict[str, str] = {}
    rows: list[tuple[int, str]] = []
    first_line = size = 0
    for number, written in enumerate(lines, 1):
        line = "" if written is None else written.removeprefix("\ufeff").rstrip("\r\n")
        is_blank, is_comment = written is not None and not line.strip(), line.startswith("#")
        # Files that were joined end to end may lack the blank line.
        if rows and (is_blank or is_comment or _starts_again(line, rows[-1][1])):
            yield _sentence(first_line, comments, rows, size)
            comments, rows, first_line, size = {}, [], 0, 0
        if is_blank:
            continue
        first_line = first_line or number
        size += _LONGEST_SENTENCE + 1 if written is None else len(line)
        if size > _LONGEST_SENTENCE:
            rows[:] = [] if is_comment else [(number, line)]
        elif is_comment:
            key, _, value = line[1:].partition("=")
            comments[" ".join(key.split())] = value.strip()
        else:
            rows.append((number, line))
    if rows:
        yield _sentence(first_line, comments, rows, size)
    elif "text" in comments:
        yield Sentence(first_line, comments, "", [], error=f"line {first_line}: it has no words")


def looks_like_conllu(head: str) -> bool:
    lines = (line for line in head.split("\n") if line.strip() and not line.startswith("#"))
    fields = next(lines, "").split("\t")
    return len(fields) == _FIELDS and fields[0].partition("-")[0] == "1"


def _starts_again(line: str, previous: str) -> bool:
    return line.startswith(("1\t", "1-")) and not previous.startswith(("1-", "0."))


def _sentence(
    line: int, comments: dict[str, str], rows: list[tuple[int, str]], size: int
) -> Sentence:
    try:
        if size > _LONGEST_SENTENCE:
            raise _MalformedError(
                f"line {line}: the sentence is over {_LONGEST_SENTENCE:,} characters; split it"
            )
        tokens = _tokens(rows)
    except _MalformedError as error:
        return Sentence(line, comments, "", [], error=str(error))
    spaces = [_space_after(token.row.misc) for token in tokens]
    text, starts = _spelled(tokens, spaces)
    if (stated := comments.get("text")) and (aligned := _aligned(tokens, stated)):
        del comments["text"]
        # A comment cannot hold a line break, so SpacesAfter knows better.
        if not any(spaces[:-1]) and not starts[0]:
            text, starts = stated, aligned
    words = [
        word for token, start in zip(tokens, starts, strict=True) for word in _words(token, start)
    ]
    return Sentence(line, comments, text, words, spaces[-1])


def _tokens(rows: list[tuple[int, str]]) -> list[_Token]:
    tokens: list[_Token] = []
    next_id, range_end = 1, 0
    for number, line in rows:
        fields = line.rstrip().split("\t")
        if len(fields) != _FIELDS:
            raise _MalformedError(
                f"line {number}: CoNLL-U has {_FIELDS} fields with tabs between them, "
                f"and this line has {len(fields)}; write _ for an empty one"
            )
        match = _ID.fullmatch(fields[0].strip())
        if match and match[2] == ".":  # an empty node is not in the text
            continue
        if not match or int(match[1]) != next_id or (match[2] and next_id <= range_end):
            raise _MalformedError(
                f"line {number}: the ID is {fields[0][:20]!r}, where word {next_id} should come"
            )
        row = _Row(fields[1].strip(), fields[2].strip(), fields[3].strip(), fields[9], number)
        if not row.form:
            raise _MalformedError(f"line {number}: the FORM is empty")
        if match[2]:
            range_end = max(int(match[3]), next_id)
            tokens.append(_Token(row, []))
            continue
        if next_id > range_end:
            tokens.append(_Token(row, []))
        tokens[-1].words.append(row)
        next_id += 1
    if not tokens or next_id <= range_end:
        raise _MalformedError(f"line {rows[-1][0]}: the sentence ends before word {next_id}")
    return tokens


def _spaces(misc: str, name: str) -> str | None:
    value = next((field[len(name) :] for field in misc.split("|") if field.startswith(name)), None)
    return value and _ESCAPE.sub(lambda m: _ESCAPED.get(m[1]) or chr(int(m[1][1:], 16)), value)


def _space_after(misc: str) -> str | None:
    if "Space" not in misc:
        return None
    return _spaces(misc, "SpacesAfter=") or ("" if "SpaceAfter=No" in misc else None)


def _spelled(tokens: list[_Token], spaces: list[str | None]) -> tuple[str, list[int]]:
    """The text that the forms and their MISC fields give, and where each token starts."""
    before = [_spaces(tokens[0].row.misc, "SpacesBefore=") or "", *spaces[:-1]]
    pieces, starts, end = [], [], 0
    for token, stated in zip(tokens, before, strict=True):
        space = " " if stated is None else stated
        pieces += [space, token.row.form]
        starts.append(end + len(space))
        end = starts[-1] + len(token.row.form)
    return "".join(pieces), starts


def _aligned(tokens: list[_Token], text: str) -> list[int] | None:
    """Where each token starts in the text, if the two differ only in spaces."""
    starts, end = [], 0
    for token in tokens:
        start = _SPACE.match(text, end).end()  # type: ignore[union-attr]
        if not text.startswith(token.row.form, start):
            return None
        starts.append(start)
        end = start + len(token.row.form)
    return starts if end == len(text) else None


def _words(token: _Token, start: int) -> Iterator[Word]:
    end = start + len(token.row.form)
    is_spelled = "".join(row.form for row in token.words) == token.row.form
    for row in token.words:
        if is_spelled:
            end = start + len(row.form)
        lemma, upos = (None if value in ("", "_") else value for value in (row.lemma, row.upos))
        yield Word(start, end, lemma, upos, row.misc, row.line)
        if is_spelled:
            start = end
