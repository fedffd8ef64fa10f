"""UFSAC's XML (Vial, Lecouteux and Schwab 2018): corpus, document, paragraph, sentence, word."""

import re
from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ray_wsd.core.records import LabelledDocument
from ray_wsd.corpora.drafts import Draft
from ray_wsd.corpora.function_words import is_function_word
from ray_wsd.corpora.labelling import Labeller
from ray_wsd.corpora.xml_files import error_at, walk

# Penn's tags, the universal ones, and WordNet's letters: one file may mix them.
_POS_OF_TAG = {
    **dict.fromkeys(("n", "nn", "nns", "nnp", "nnps", "np", "nps", "noun", "propn"), "NOUN"),
    **dict.fromkeys(("v", "vb", "vbd", "vbg", "vbn", "vbp", "vbz", "verb"), "VERB"),
    **dict.fromkeys(("a", "s", "j", "jj", "jjr", "jjs", "adj"), "ADJ"),
    **dict.fromkeys(("r", "rb", "rbr", "rbs", "adv"), "ADV"),
}
# Not particles or prepositions, which may belong to a verb that the corpus has left untagged.
_FUNCTION_TAGS = {"dt", "wdt", "cc", "md", "prp", "prp$", "wp", "wp$", "ex", "to"}
_FUNCTION_TAGS |= {"det", "pron", "conj", "cconj", "sconj", "aux"}
_OTHER_KEYS = frozenset(f"wn{version}_key" for version in (16, 17, 171, 20, 21, 31))
_ENTITY = re.compile(r"&(amp|lt|gt|apos|quot);")
_CHARACTER_OF_ENTITY = {"amp": "&", "lt": "<", "gt": ">", "apos": "'", "quot": '"'}


def read_ufsac(path: str, labeller: Labeller, unusable: Counter[str]) -> Iterator[LabelledDocument]:
    draft = Draft()
    sentences = 0
    for element, line in walk(path, "sentence"):
        if element.tag == "document":
            yield from draft.start(element.get("id"))
            sentences = 0
        elif element.tag == "paragraph":
            draft.end_paragraph()
        elif element.tag == "word":
            raise error_at(path, line, "this <word> is in no <sentence>. Put it in one.")
        elif element.tag == "sentence":
            words = list(element.iter("word"))
            forms = [_clean(word.get("surface_form", "")) for word in words]
            if words and not any(forms):
                unusable["sentence whose words have no surface_form"] += 1
                continue
            prefix = f"d{max(draft.number, 0)}.s{sentences}"
            _add_sentence(draft, words, forms, prefix, labeller, unusable)
            sentences += 1
            yield from draft.cut_if_long()
    yield from draft.finish()


def _add_sentence(
    draft: Draft,
    words: list[Element],
    forms: list[str],
    prefix: str,
    labeller: Labeller,
    unusable: Counter[str],
) -> None:
    # The writer leaves out an empty value, so a word may have no form.
    spans = iter(draft.add_words([form for form in forms if form]))
    for place, (word, form) in enumerate(zip(words, forms, strict=True)):
        written = word.get("wn30_key") or word.get("sense_key")
        keys = list(filter(None, map(str.strip, _clean(written).split(";")))) if written else []
        if not form:
            if keys:
                unusable["word without a surface_form"] += 1
            continue
        span, tag = next(spans), word.get("pos", "").lower()
        if keys:
            lemma, label_id = _clean(word.get("lemma", "")), word.get("id") or f"{prefix}.t{place}"
            labeller.add(draft.document, form, span, keys, lemma, _POS_OF_TAG.get(tag), label_id)
        elif not _OTHER_KEYS.isdisjoint(word.attrib):
            unusable["word with keys of another WordNet, and no wn30_key"] += 1
        # Most of these corpora tag only some content words, so the others say nothing.
        elif tag in _FUNCTION_TAGS and is_function_word(form):
            draft.document.senseless.append(span)


def _clean(value: str) -> str:
    """UFSAC's own reader unescapes a second time, after the XML parser."""
    if "&" in value:
        value = _ENTITY.sub(lambda match: _CHARACTER_OF_ENTITY[match[1]], value)
    return value.strip()
