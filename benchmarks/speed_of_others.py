"""What other taggers cost at the least. The networks get length-sorted batches, as ours does."""

import random
from collections.abc import Iterator
from itertools import pairwise

from measurement import Choices, Measurement, count_tokens, f1_on_all, in_batches, timed

from ray_wsd.core.records import LabelledDocument
from ray_wsd.text.sentences import sentence_offsets
from ray_wsd.text.tokens import tokenise

_SEMCOR_SYNSETS = 26_000
_WORDNET_POS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
_PENN_POS = {"N": "n", "V": "v", "J": "a", "R": "r"}


def _sentence_bounds(text: str) -> list[tuple[int, int]]:
    tokens = tokenise([text])
    return [(tokens.starts[a], tokens.ends[b - 1]) for a, b in pairwise(sentence_offsets(tokens))]


def _sentence_batches(texts: list[str]) -> Iterator[list[str]]:
    """Sentences of like length, about 500 tokens at a time, in random order."""
    sample = next(in_batches(texts, 1_000_000))
    sentences = [text[start:end] for text in sample for start, end in _sentence_bounds(text)]
    batches = list(in_batches(sorted(sentences, key=lambda s: count_tokens([s])), 2_400))
    random.Random(0).shuffle(batches)
    return iter(batches)


def bert_base(texts: list[str]) -> Measurement:
    import torch

    from ray_wsd.model.network.transformer import load_pretrained

    body, tokenizer = load_pretrained("google-bert/bert-base-uncased")
    tokenizer.enable_truncation(512)

    @torch.inference_mode()
    def forward(sentences: list[str]) -> None:
        pieces = [torch.tensor(encoding.ids) for encoding in tokenizer.encode_batch(sentences)]
        ids = torch.nn.utils.rnn.pad_sequence(pieces, batch_first=True)
        body(input_ids=ids, attention_mask=(ids > 0).long())

    return timed(forward, _sentence_batches(texts))


def full_softmax_bilstm(texts: list[str]) -> Measurement:
    """2 × 1,000 units over 300-d vectors, and a softmax over SemCor's synsets. Untrained."""
    import torch

    lstm = torch.nn.LSTM(300, 1000, bidirectional=True, batch_first=True)
    output = torch.nn.Linear(2000, _SEMCOR_SYNSETS)

    @torch.inference_mode()
    def forward(sentences: list[str]) -> None:
        longest = max(count_tokens([sentence]) for sentence in sentences)
        output(lstm(torch.randn(len(sentences), longest, 300))[0]).softmax(dim=2)

    return timed(forward, _sentence_batches(texts))


def nltk_lesk(texts: list[str]) -> Measurement:
    """Needs NLTK's own wordnet, punkt_tab and averaged_perceptron_tagger_eng."""
    import nltk
    from nltk.corpus import wordnet
    from nltk.wsd import lesk

    tagger = nltk.PerceptronTagger()

    def tag(documents: list[str]) -> None:
        for sentence in (s for text in documents for s in nltk.sent_tokenize(text)):
            words = nltk.word_tokenize(sentence, preserve_line=True)
            for word, penn in tagger.tag(words):
                if pos := _PENN_POS.get(penn[0]):
                    lesk(words, word, synsets=wordnet.synsets(word, pos))

    def disambiguate(documents: list[LabelledDocument]) -> Choices:
        choices: Choices = []
        for document in documents:
            bounds = _sentence_bounds(document.text)
            for label in document.labels:
                start, end = next(pair for pair in bounds if pair[1] > label.start)
                lemmas = wordnet.lemmas(label.lemma, _WORDNET_POS[label.pos])
                keys = {lemma.synset(): lemma.key() for lemma in lemmas}
                words = nltk.word_tokenize(document.text[start:end])
                synset = lesk(words, label.lemma, synsets=list(keys))
                choices.append((keys[synset], 1.0) if synset else None)
        return choices

    return timed(tag, in_batches(texts, 20_000))._replace(f1=f1_on_all(disambiguate))
