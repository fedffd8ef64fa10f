"""Builds a lexicon from a table with a row for each sense: lemma, part of speech, id, gloss."""

import io
import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

import pyarrow as pa

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.records import POS_NAMES
from ray_wsd.lexicon.forms import FormIndex
from ray_wsd.lexicon.inventory import Inventory, SenseRow, stored_lemma
from ray_wsd.lexicon.lemma_forms import entry_forms, listed_form
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.text.collection.delimited import Header, possible_headers, rows_below
from ray_wsd.text.languages import ENGLISH

# In the order of a table that has no header. Each column's names come best first.
_COLUMNS = {
    "lemma": ("lemma", "headword", "word", "term"),
    "pos": ("pos", "partofspeech", "upos", "wordclass"),
    "sense": ("senseid", "sensekey", "synsetid", "sense", "synset", "key", "id"),
    "gloss": ("gloss", "definition", "meaning", "description"),
    "forms": ("forms", "inflections"),
}
_REQUIRED = ("lemma", "pos", "sense")
_POS_SPELLINGS = (
    "n noun propn nn nns nnp",
    "v verb vb",
    "a s j adj adjective jj",
    "r adv adverb rb",
)
_POS = {name: pos for pos, names in enumerate(_POS_SPELLINGS) for name in names.split()}
# 1, 0, s01, n.01, 1.1, 1a, a and I, perhaps with a stop or a bracket.
_FIRST_NUMBER = re.compile(r"(\D{0,6}0*[01](\.0*[01]|\.?a)?|\(?[ai])[.)]?", re.IGNORECASE)
_POS_PREFIX = re.compile(r"^(noun|verb|adj|adv|[nvasr])\.(?=[0-9])", re.IGNORECASE)
_WHOLE_FLOAT = re.compile(r"[0-9]+\.0")
_HEAD_CHARACTERS = 1 << 18
_LONGEST_LEMMA = 200


class TableRow(NamedTuple):
    lemma: str
    pos: int
    sense: str
    gloss: str
    forms: tuple[str, ...]


def read_table(location: str) -> list[TableRow]:
    name = storage.redact(location)
    with storage.open_binary(location) as file:
        data = file.read()
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            f"Cannot read the inventory {name}: it is not UTF-8 text (see byte {error.start:,}). "
            'In a spreadsheet, save it as "CSV UTF-8".'
        ) from None
    rows = list(_rows(text, name))
    if not rows:
        raise InputError(f"The inventory {name} has no senses below its header.")
    if all(_WHOLE_FLOAT.fullmatch(row.sense) for row in rows):  # as pandas writes numbers
        return [row._replace(sense=row.sense.removesuffix(".0")) for row in rows]
    return rows


def looks_english(rows: list[TableRow], wordnet: Lexicon) -> bool:
    """Whether WordNet knows most of the lemmas. A language shares some words with it by chance."""
    lemmas = {row.lemma for row in rows}
    known = sum(lemma.rpartition("_")[2] in wordnet.forms.word_nodes for lemma in lemmas)
    return known >= 0.8 * len(lemmas)


def build_table_lexicon(rows: list[TableRow], language: str, wordnet: Lexicon) -> Lexicon:
    """An entry's senses keep the table's order. `wordnet` lends English its irregular forms."""
    senses = list(dict.fromkeys((row.lemma, row.pos, row.sense) for row in rows))
    is_numbered = _numbers_each_lemmas_senses(rows)
    keys = _keys(senses, is_numbered)
    synset_of = {sense: keys[sense] if is_numbered else sense[2] for sense in senses}
    first_rows: dict[str, TableRow] = {}
    for row in rows:
        synset = synset_of[row[:3]]
        if synset not in first_rows or (row.gloss and not first_rows[synset].gloss):
            first_rows[synset] = row
    numbers = {synset: number for number, synset in enumerate(first_rows)}
    classes = [POS_NAMES[row.pos].lower() for row in first_rows.values()]
    inventory = Inventory.build(
        f"table-{sha256(json.dumps(list(dict.fromkeys(rows))).encode()).hexdigest()[:8]}",
        [SenseRow(*sense[:2], keys[sense], numbers[synset_of[sense]]) for sense in senses],
        pa.table(
            {
                "id": list(first_rows),
                "supersense": pa.array(classes).dictionary_encode(),
                "hypernym": pa.repeat(pa.scalar(-1, pa.int32()), len(first_rows)),
                "is_name": pa.repeat(False, len(first_rows)),
                "gloss": pa.array([row.gloss or None for row in first_rows.values()], pa.string()),
            }
        ),
    )
    forms = list(entry_forms(inventory, language, wordnet if language == ENGLISH else None))
    for row in rows:
        entry = inventory.entry_id(row.lemma, POS_NAMES[row.pos])
        forms += (listed_form(form, entry, row.pos, language) for form in row.forms)
    return Lexicon(inventory, FormIndex.build(forms, language, is_wordnet=False))


def _keys(senses: list[tuple[str, int, str]], is_numbered: bool) -> dict[tuple[str, int, str], str]:
    """The id itself where it names one sense; else with the lemma, and the part of speech too."""
    of_id = Counter(sense_id for _, _, sense_id in senses)
    of_lemma = Counter((lemma, sense_id) for lemma, _, sense_id in senses)

    def key(lemma: str, pos: int, sense_id: str) -> str:
        if of_id[sense_id] == 1 and not is_numbered:
            return sense_id
        if of_lemma[lemma, sense_id] == 1:
            return f"{lemma}%{sense_id}"
        return f"{lemma}%{POS_NAMES[pos].lower()}%{sense_id}"

    return {sense: key(*sense) for sense in senses}


def _numbers_each_lemmas_senses(rows: list[TableRow]) -> bool:
    """Where most lemmas have a sense "1", sharing an id makes no synonyms."""
    lemmas = {row.lemma for row in rows}
    sharers: dict[str, set[str]] = defaultdict(set)
    glosses: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        number = _POS_PREFIX.sub("", row.sense)
        sharers[number].add(row.lemma)
        glosses[number].update(filter(None, [row.gloss]))
    usual = [number for number, own in sharers.items() if 3 * len(own) > 2 * len(lemmas)]
    # Ids such as "literal" and "figurative" show themselves by a gloss for each lemma.
    reglossed = {number for number, own in glosses.items() if len(own) > 1}
    is_reglossed = len(reglossed) > 1 and not reglossed.isdisjoint(usual)
    return len(lemmas) > 1 and (is_reglossed or any(map(_FIRST_NUMBER.fullmatch, usual)))


def _rows(text: str, name: str) -> Iterator[TableRow]:
    head = text[:_HEAD_CHARACTERS]
    header, columns = _find_header(head, name)
    glossed: dict[tuple[str, int, str], tuple[str, int]] = {}
    for line, cells in rows_below(header, io.StringIO(text, newline=""), head, name):
        place = f"Cannot read the inventory {name}: line {line}"
        if isinstance(cells, str):
            raise InputError(f"{place}: {cells}.")
        if any(cell.strip() for cell in cells[len(header.names) :]):
            raise InputError(
                f"{place} has {len(cells)} fields, not {len(header.names)}. "
                "Put quotes round any gloss that holds the separator."
            )
        if any(_holds_a_row(cell, header, columns["pos"]) for cell in cells if "\n" in cell):
            raise InputError(
                f'{place} opens a quote that takes in the rows below. Close it with ".'
            )
        own = {column: cells[n].strip() for column, n in columns.items() if n < len(cells)}
        if missing := [column for column in _REQUIRED if not own.get(column)]:
            raise InputError(f"{place} has no {missing[0]}. Fill it in on every row.")
        if (pos := _pos(own["pos"])) is None:
            raise InputError(
                f"{place}: {own['pos'][:40]!r} is not a part of speech that can have a sense. "
                "Write noun, verb, adj or adv."
            )
        forms = tuple(filter(None, map(str.strip, re.split("[|;,]", own.get("forms", "")))))
        if max(map(len, (own["lemma"], *forms))) > _LONGEST_LEMMA:
            raise InputError(f"{place}: a lemma or form has over {_LONGEST_LEMMA} characters.")
        gloss = " ".join(own.get("gloss", "").split())
        sense = stored_lemma(own["lemma"]), pos, unicodedata.normalize("NFC", own["sense"])
        if gloss and glossed.setdefault(sense, (gloss, line))[0] != gloss:
            raise InputError(
                f"{place} gives {sense[0]!r} the id {sense[2][:40]!r}, as line {glossed[sense][1]} "
                "does with another gloss. Give each sense an id of its own, or join the glosses."
            )
        yield TableRow(*sense, gloss, forms)


def _holds_a_row(cell: str, header: Header, pos_column: int) -> bool:
    rows = (line.split(header.dialect["delimiter"]) for line in cell.splitlines()[1:])
    whole = (row for row in rows if len(row) >= len(header.names))
    # In prose, a space follows the comma.
    return any(row[pos_column][:1] != " " and _pos(row[pos_column]) is not None for row in whole)


def _pos(written: str) -> int | None:
    return _POS.get(written.strip().lower().removesuffix("."))


def _find_header(head: str, name: str) -> tuple[Header, dict[str, int]]:
    """The header, and the place of each column that it has."""
    candidates = possible_headers(io.StringIO(head, newline="").readlines())
    for header in candidates:
        written = [re.sub(r"[\W_]", "", each.lower()) for each in header.names]
        columns = {}
        for column, names in _COLUMNS.items():
            if found := [each for each in names if each in written]:
                if written.count(found[0]) > 1:
                    raise InputError(f"The inventory {name} has two columns named {found[0]}.")
                columns[column] = written.index(found[0])
        if all(column in columns for column in _REQUIRED):
            return header, columns
    # Without a header the first line must be a sense, or a header that is not understood is lost.
    first = next((n for n, line in enumerate(head.splitlines()) if line.strip()), 0)
    for header in candidates:
        cells = header.names
        if header.lines_above == first and len(cells) > 2 and _pos(cells[1]) is not None:
            usual = list(_COLUMNS)[:4]
            return Header(first - 1, usual, header.dialect), {c: n for n, c in enumerate(usual)}
    raise InputError(
        f"Cannot read the inventory {name}: no line near its top names the columns. Save it as "
        "CSV or TSV under the header lemma, pos, sense_id, gloss (the last is optional)."
    )
