from ray_wsd.corpora.catalogue import read_corpus

XML = """<SimpleWsdDoc name="/a.txt">
<word text="/a.txt" break_level="NO_BREAK"/>
<word text="``" break_level="PARAGRAPH_BREAK"/>
<word text="It" break_level="NO_BREAK"/>
<word text="&#39;s" lemma="be" pos="VERB" sense="noad.1" break_level="NO_BREAK"/>
<word text="up" lemma="up" pos="ADV" sense="noad.9" break_level="SPACE_BREAK"/>
<word text="Last" lemma="last" pos="ADJ" sense="noad.2" break_level="PARAGRAPH_BREAK"/>
</SimpleWsdDoc>"""
MAP = "noad.1\tbe%2:42:00::;2:42:03::\nnoad.2\tlast%1:28:00::,last%5:00:00:dying(a):00\n"


def test_a_tag_keeps_every_key_that_it_maps_to(write, labelled):
    write("masc/masc/written/blog/a.xml", XML)
    write("masc/manual_map.txt", MAP)
    corpus = read_corpus("masc")
    (doc,) = corpus.documents
    assert doc.text == "\"It's up\n\nLast"
    assert labelled(doc) == [
        ("'s", "VERB", "be%2:42:00::", "be%2:42:03::"),
        ("Last", "ADJ", "last%1:28:00::", "last%5:00:00:dying:00"),
    ]
    assert corpus.unusable == {"NOAD sense that is not mapped to WordNet": 1}
