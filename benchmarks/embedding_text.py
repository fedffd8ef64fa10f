"""The unlabelled English text of the embedding benchmarks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from measurement import in_batches

from ray_wsd.corpora import download
from ray_wsd.corpora.unlabelled import read_texts
from ray_wsd.embeddings.collection import BATCH_CHARACTERS
from ray_wsd.embeddings.word_file import NumberedText, WordFile
from ray_wsd.embeddings.words import Text
from ray_wsd.text.languages import ENGLISH
from ray_wsd.text.segmentation import segment

COLLECTIONS = ("gutenberg", "inaugural", "masc_tagged", "movie_reviews", "state_union")


@contextmanager
def public_words(names: Sequence[str]) -> Iterator[WordFile]:
    download.ensure(names)
    with WordFile() as corpus:
        for number, name in enumerate(names):
            batches = in_batches([text for _, text in read_texts(name)], BATCH_CHARACTERS)
            corpus.add(number, NumberedText.of(Text.of(segment(own), ENGLISH) for own in batches))
        yield corpus


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in [headings, ["---"] * len(headings), *rows]:
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
