"""The CSV file of `ray-wsd evaluate --errors`."""

import csv
import io
from collections.abc import Iterable, Sequence

from ray_wsd.lexicon.inventory import Inventory
from ray_wsd.results.definitions import Definitions
from ray_wsd.results.destination import writing
from ray_wsd.results.plain_text import as_cell, one_line
from ray_wsd.scoring.mistakes import Mistake

_COLUMNS = (
    *("corpus", "document", "instance", "lemma", "pos", "left", "word", "right"),
    *("gold", "answer", "confidence", "gold_definition", "answer_definition"),
)


def error_rows(corpus: str, mistakes: Sequence[Mistake], inventory: Inventory) -> list[list[str]]:
    keys = {key for own in mistakes for key in (*own.label.keys, *own.answer.keys)}
    definitions = _definitions(list(keys), inventory)

    def defined(keys: Iterable[str]) -> str:
        return " | ".join(definitions[key] for key in keys if key in definitions)

    rows = []
    for mistake in mistakes:
        label, answer = mistake.label, mistake.answer
        confidence = "" if answer.confidence is None else f"{answer.confidence:.3f}"
        rows.append(
            [
                *(corpus, mistake.document, label.id or "", label.lemma or "", label.pos),
                *(mistake.left, mistake.word, mistake.right),
                *(" ".join(label.keys), " ".join(answer.keys), confidence),
                *(defined(label.keys), defined(answer.keys)),
            ]
        )
    return rows


def write_errors(path: str, rows: Iterable[list[str]]) -> None:
    text = io.StringIO()
    cells = ([as_cell(one_line(value)) for value in row] for row in rows)
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([_COLUMNS, *cells])
    with writing(path) as file:
        # Without the byte-order mark, Excel misreads UTF-8.
        file.write(text.getvalue().encode("utf-8-sig", "replace"))


def _definitions(keys: list[str], inventory: Inventory) -> dict[str, str]:
    senses = inventory.sense_ids(keys)
    known = [key for key, sense in zip(keys, senses, strict=True) if sense >= 0]
    synsets = inventory.synsets["id"].take(inventory.sense_synsets[senses[senses >= 0]]).to_pylist()
    found = Definitions(inventory.name, inventory).of(set(synsets))
    return {key: found[own] for key, own in zip(known, synsets, strict=True) if own in found}
