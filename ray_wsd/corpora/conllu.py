"""CoNLL-U with senses in the MISC column."""

import re
from collections import Counter
from collections.abc import Iterator

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.records import LabelledDocument
from ray_wsd.corpora.drafts import Draft
from ray_wsd.corpora.labelling import NO_SENSE, OF_ANOTHER_WORD, Labeller
from ray_wsd.corpora.xml_files import error_at
from ray_wsd.text.collection.streams import as_text, bounded_lines, is_valid
from ray_wsd.text.conllu import Sentence, read_sentences

_ESCAPE = re.compile(r"\\([pces\\])")
_ESCAPED = {"p": "|", "c": ",", "e": "=", "s": " ", "\\": "\\"}
# As people type them: in any case, padded, and with a space in place of the bar.
_FIELD = re.compile(
    r"(^_?|[|\s])(sense(?:words|lemma|pos)?) *=([^|]*?)(?=\||\s+\w+ *=|$)", re.IGNORECASE
)
_IN_NINTH_FIELD = re.compile(r"[0-9](?:[^\t]*\t){8}sense *=[^\t]*\t", re.IGNORECASE)
_POS_OF_UPOS = {"PROPN": "NOUN", "AUX": "VERB"}


def read_conllu(
    path: str, labeller: Labeller, unusable: Counter[str]
) -> Iterator[LabelledDocument]:
    draft, previous = Draft(), None
    for number, sentence in enumerate(read_sentences(_lines(path))):
        if sentence.error:
            raise InputError(f"{storage.redact(path)}, {sentence.error}.")
        if sentence.document_id is not None:
            yield from draft.start(sentence.document_id)
        start = draft.add_text(sentence.space_before(previous) if previous else "", sentence.text)
        _add_labels(draft.document, sentence, start, f"s{number}", labeller, path, unusable)
        previous = sentence
        yield from draft.cut_if_long()
    if previous is None:
        raise InputError(f"{storage.redact(path)} is empty. Export or copy it again.")
    yield from draft.finish()


def _lines(path: str) -> Iterator[str | None]:
    with storage.open_binary(path) as file:
        for number, line in enumerate(bounded_lines(as_text(file, "utf-8", "")), 1):
            if line and not is_valid(line):
                raise error_at(path, number, "this is not UTF-8 text. Save the file as UTF-8.")
            if line and "=" in line and _IN_NINTH_FIELD.match(line):
                raise error_at(path, number, "Sense belongs in MISC, the tenth field. Move it.")
            yield line


def _add_labels(
    document: LabelledDocument,
    sentence: Sentence,
    shift: int,
    prefix: str,
    labeller: Labeller,
    path: str,
    unusable: Counter[str],
) -> None:
    words = sentence.words
    for place, word in enumerate(words):
        # A proper field comes last, and so overrules words within another field's value.
        fields = sorted(_FIELD.findall(word.misc), key=lambda field: not field[0].isspace())
        misc = {name.lower(): value.strip() for _, name, value in fields}
        written = map(str.strip, misc.get("sense", "").split(","))
        if not (ids := [_unescaped(own) for own in written if own]):
            continue
        count = misc.get("sensewords", "1")
        if not re.fullmatch("[1-9][0-9]{0,5}", count) or place + int(count) > len(words):
            message = (
                f"SenseWords is {count[:20]!r}. Give 1 to {len(words) - place}, the words left."
            )
            raise error_at(path, word.line, message)
        start, end = word.start, words[place + int(count) - 1].end
        if [own.lower() for own in ids] == [NO_SENSE]:
            document.senseless.append((shift + start, shift + end))
            continue
        lemma = _unescaped(misc.get("senselemma", "")) or word.lemma
        pos = misc.get("sensepos", "").upper() or _POS_OF_UPOS.get(word.upos or "", word.upos)
        surface, span = sentence.text[start:end], (shift + start, shift + end)
        if ids := labeller.checked(ids, surface, lemma, pos):
            labeller.add(document, surface, span, ids, lemma, pos, f"{prefix}.t{place}")
        else:
            unusable[OF_ANOTHER_WORD] += 1


def _unescaped(value: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPED[match[1]], value)
