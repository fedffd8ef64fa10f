from ray_wsd.corpora.catalogue import read_corpus

XML = """<wordnet ver="3.0"><synset id="v1"><gloss desc="orig"><orig>unused</orig></gloss>
<gloss desc="wsd"><def>
  <cf coll="a"><glob coll="a"><id sk="take_up%2:35:04::"/></glob>take</cf><cf coll="a">up</cf>
  <wf tag="ignore">a</wf>
  <cf coll="b"><glob coll="b"><id sk="movie_camera%1:06:00::"/></glob>movie</cf>
  <wf tag="ignore">or</wf><wf tag="un">TV</wf><cf coll="b" sep="">camera</cf><wf>;</wf>
</def><ex><qf rend="dq">
  <wf tag="ignore" sep="">Especially</wf><wf>,</wf>
  <wf><id sk="go%2:38:00::"/><id sk="go%2:38:01::"/>go</wf>
  <wf><id sk="purposefully_ignored%0:00:00::"/>far</wf>
</qf><wf>;</wf></ex></gloss></synset></wordnet>"""


def test_a_gloss_is_one_document(write, labelled):
    corpus = read_corpus(write("verb.xml", XML))
    (doc,) = corpus.documents
    assert doc.text == "take up a movie or TV camera\n\nEspecially, go far"
    assert labelled(doc) == [
        ("take up", "VERB", "take_up%2:35:04::"),
        ("go", "VERB", "go%2:38:00::", "go%2:38:01::"),
    ]
    assert [doc.text[start:end] for start, end in doc.senseless] == ["a", "or"]
    assert corpus.unusable == {
        "multiword that is not in one piece": 1,
        "tagged as having no sense in WordNet": 1,
    }
