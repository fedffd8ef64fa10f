"""The Princeton WordNet Gloss Corpus, in its "merged" XML."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element

from ray_wsd.core.records import CorpusStream, Label, LabelledDocument
from ray_wsd.corpora.function_words import is_function_word
from ray_wsd.corpora.locations import data_file
from ray_wsd.corpora.sense_keys import is_sense_key, lemma_of, pos_of
from ray_wsd.corpora.xml_files import read_elements

GLOSS_FILES = ("verb.xml.gz", "adv.xml.gz")
# Their examples quote sentences of semcor:dev.
_HELD_OUT = frozenset({"v01117325", "v01649809"})


def stream_verb_and_adverb_glosses() -> CorpusStream:
    paths = [str(data_file(f"wngt/{name}", "wngt")) for name in GLOSS_FILES]
    return CorpusStream("wngt", [partial(read_tagged_glosses, path) for path in paths])


def read_tagged_glosses(path: str, unusable: Counter[str]) -> Iterator[LabelledDocument]:
    """A document for each gloss, with its definition and each example as a paragraph."""
    for synset in read_elements(path, "synset"):
        if synset.get("id") in _HELD_OUT:
            unusable["gloss that quotes semcor:dev"] += 1
        else:
            yield _read_gloss(synset, unusable)


def _read_gloss(synset: Element, unusable: Counter[str]) -> LabelledDocument:
    text, gap = "", ""
    words, spans = [], []
    for part in synset.iterfind("gloss[@desc='wsd']/*"):
        tokens = [token for token in part.iter() if token.tag in ("wf", "cf")]
        if tokens and _spelling(tokens[-1]) == ";":
            tokens.pop()
        for token in tokens:
            start = len(text) + len(gap)
            text += gap + _spelling(token)
            words.append(token)
            spans.append((start, len(text)))
            gap = token.get("sep", " ")
        if text:
            gap = "\n\n" if part.tag in ("def", "ex") else " "

    name = synset.get("id", "")
    labels: list[Label] = []
    for places, tags in _tagged_runs(words):
        keys = tuple(dict.fromkeys(filter(is_sense_key, (tag.get("sk", "") for tag in tags))))
        start, end = spans[places[0]][0], spans[places[-1]][1]
        if not keys:
            unusable["tagged as having no sense in WordNet"] += 1
        elif places[-1] - places[0] >= len(places):
            unusable["multiword that is not in one piece"] += 1
        elif labels and start < labels[-1].end:
            unusable["multiword that overlaps another"] += 1
        else:
            label_id = f"{name}.t{places[0]}"
            labels.append(Label(start, end, pos_of(keys[0]), keys, lemma_of(keys[0]), label_id))
    # The stop list behind "ignore" also has words with senses, such as "especially".
    senseless = [
        span
        for word, span in zip(words, spans, strict=True)
        if word.tag == "wf" and word.get("tag") == "ignore" and is_function_word(_spelling(word))
    ]
    return LabelledDocument(name, text, labels, senseless)


def _tagged_runs(words: list[Element]) -> Iterator[tuple[list[int], list[Element]]]:
    """The places of each tagged word or multiword, and its <id> elements."""
    for place, word in enumerate(words):
        for multiword in word.iterfind("glob[id]"):
            letter = multiword.get("coll")
            members = [n for n, other in enumerate(words) if letter in _multiwords_of(other)]
            yield members or [place], multiword.findall("id")
        if tags := word.findall("id"):
            yield [place], tags


def _multiwords_of(word: Element) -> list[str]:
    return word.get("coll", "").split(",")


def _spelling(token: Element) -> str:
    return "".join(token.itertext()).strip()
