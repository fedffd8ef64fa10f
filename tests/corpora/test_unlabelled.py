import pytest

from ray_wsd.core.errors import InputError
from ray_wsd.corpora.sources import source_of
from ray_wsd.corpora.unlabelled import TEXT_NAMES, read_texts

FRAMENET = """<lexUnit>
<sentence sentNo="0" ID="1">\n<text>` Tom &amp; I ca n't , &quot; she said . </text></sentence>
<sentence corpID="115" docID="23009" ID="2"><text>From PropBank .</text></sentence>
<sentence corpID="205" docID="23722" ID="3"><text>From the Journal .</text></sentence>
<sentence corpID="135" docID="1" ID="4"><text>It is low - grade .</text></sentence>
<sentence corpID="135" docID="1" ID="5"><text>It is low - grade .</text></sentence>
</lexUnit>"""


@pytest.mark.parametrize(
    ("name", "files", "texts"),
    [
        (
            "framenet_v17",
            {"lu/lu1.xml": FRAMENET},
            ['"Tom & I can\'t," she said.', "It is low-grade."],
        ),
        (
            "masc_tagged",
            {"categories.txt": "a b", "written/a.txt": "Hi_UH ._. \nGo_VB \n\nx_NN -_- ray_NN"},
            ["Hi. Go\n\nx-ray"],
        ),
        (
            "gutenberg",
            {"austen-x.txt": "[X]\n\nA _very_\r\nlong line.\n\nEnd.", "bible-kjv.txt": "[B]\n\nLo"},
            ["A very long line.\n\nEnd."],
        ),
        ("inaugural", {"1.txt": b"One\xa1two. \nThree.", "README": "no"}, ["One two.\n\nThree."]),
        ("movie_reviews", {"pos/a.txt": "good ( very ) . \nsee it ! \n"}, ["good (very). see it!"]),
        (
            "biocreative_ppi",
            {"bc_sentences.xml": "<s><sentence><gene>A ( 1 )</gene> <t>binds</t></sentence></s>"},
            ["A (1) binds"],
        ),
    ],
)
def test_each_collection_reads_as_prose(write, name, files, texts):
    for file, content in files.items():
        write(f"nltk_data/corpora/{name}/{file}", content)
    assert [text for _, text in read_texts(name)] == texts


def test_a_long_book_comes_in_passages_with_nothing_lost(write):
    paragraphs = [f"Paragraph {number} of the book." for number in range(1000)]
    write("nltk_data/corpora/gutenberg/book.txt", "\n\n".join(["[Title]", *paragraphs]))
    passages = dict(read_texts("gutenberg"))
    assert len(passages) == 3
    assert "\n\n".join(passages.values()).split("\n\n") == paragraphs


def test_every_collection_can_be_downloaded():
    assert all(map(source_of, TEXT_NAMES))
    with pytest.raises(InputError, match="gutenberg"):
        read_texts("brown")
