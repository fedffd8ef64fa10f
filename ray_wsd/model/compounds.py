"""Lemmas of several tokens, in languages that are written without spaces."""

import numpy as np

from ray_wsd.lexicon.forms import FormIndex
from ray_wsd.model.passage import Passage
from ray_wsd.text.characters import normaliser
from ray_wsd.text.tokens import Analysis


def find_compounds(passage: Passage, index: FormIndex) -> np.ndarray:
    """(3, compounds): first, last, node. Only the last token inflects: 持ち + 上げ is 持ち上げる.

    Spellings are joined, so it does not matter how a tokeniser would cut the lemma alone.
    """
    tokens, normalise = passage.tokens, normaliser(index.language)
    analyses = tokens.analyses or [Analysis()] * len(tokens.forms)
    spellings = list(map(normalise, tokens.forms))
    endings = [
        (normalise(analysis.lemma), spelling) if analysis.lemma else (spelling,)
        for spelling, analysis in zip(spellings, analyses, strict=True)
    ]
    nodes, beginnings = index.word_nodes, index.word_beginnings
    can_open = [spelling in beginnings for spelling in spellings]
    firsts = np.flatnonzero(np.array(can_open, bool)[tokens.form_ids])
    stops = passage.sentence_offsets[np.searchsorted(passage.sentence_offsets, firsts, "right")]
    form_ids, found = tokens.form_ids.tolist(), []
    for first, stop in zip(firsts.tolist(), stops.tolist(), strict=True):
        stem = spellings[form_ids[first]]
        for last in range(first + 1, stop):
            for ending in endings[form_ids[last]]:
                if stem + ending in nodes:
                    found.append((first, last, nodes[stem + ending]))
                    break
            stem += spellings[form_ids[last]]
            if stem not in beginnings:
                break
    return np.array(found, np.int64).reshape(-1, 3).T
