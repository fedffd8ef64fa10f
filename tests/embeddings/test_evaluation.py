import json

import numpy as np

from ray_wsd.core.records import Label, LabelledDocument
from ray_wsd.embeddings.evaluation import match
from ray_wsd.embeddings.options import SampleOptions
from ray_wsd.embeddings.samples import cut_samples
from ray_wsd.embeddings.words import context_rows


def test_a_context_is_the_nearest_usable_words_of_the_sentence():
    rows = np.array([10, 11, -1, 13, 14, 15, -1, 17, 18])
    sentences = np.array([0, 1, 1, 1, 1, 1, 1, 1, 2])
    found = context_rows(rows, sentences, np.array([4, 0]), np.array([5, 0]), window=2)
    assert found.tolist() == [[11, 13, 17, -1], [-1, -1, -1, -1]]


def test_each_induced_sense_takes_its_commonest_label():
    gold = [("a",), ("a",), ("b",), ("b",), ("a",), ("c", "b"), ("b",)]
    assert match([0, 0, 0, 1, 1, 2, 2], gold) == {0: "a", 1: "b", 2: "b"}


def test_samples_keep_documents_apart():
    def document(number):
        sentence = f"Banks of d{number} open. "
        keys = (f"bank{number % 2}",)
        starts = [n * len(sentence) for n in range(5)]
        labels = [Label(start, start + 5, "NOUN", keys, "bank") for start in starts]
        return LabelledDocument("same", sentence * 5, labels)

    [sample] = cut_samples(list(map(document, range(8))), SampleOptions(examples=15), "en")
    assert (sample.word, len(sample.train), len(sample.test)) == ("bank", 15, 15)
    assert not {each.text for each in sample.train} & {each.text for each in sample.test}
    for each in sample.train:
        assert each.text[each.labels[0].start : each.labels[0].end] == "Banks"
        assert each.text.count(".") == 1


def test_every_system_learns_two_plain_topics(run, write_sample, text, tmp_path):
    train = write_sample(tmp_path / "train.xml", river=30, money=20)
    test = write_sample(tmp_path / "test.xml", seed=2, river=10, money=30)
    result = json.loads(run("evaluate", train, "--test", test, "--text", text, "--json").stdout)
    [word] = result["words"]
    assert (word["word"], word["train"], word["test"]) == ("bank", 50, 40)
    assert word["accuracy"].pop("most-frequent") == 25
    assert list(word["accuracy"]) == ["svm", "decompose", "mssg", "np-mssg"]
    assert min(word["accuracy"].values()) > 90


def test_only_the_upper_bound_sees_test_labels(run, write_sample, mssg, tmp_path):
    train = write_sample(tmp_path / "train.xml", river=10, money=10)
    test = write_sample(tmp_path / "test.xml", seed=2, river=10, money=10)
    test.write_text(test.read_text().replace('senseid="', 'senseid="other '))
    shown = run("evaluate", train, "--test", test, "--embeddings", mssg).stdout.splitlines()
    assert shown[1].split()[5:] == ["0.0", "0.0", "0.0", "0.0", "(100.0)"]
    assert "upper bound" in shown[-1]


def test_evaluate_names_what_is_missing(run, write_sample, mssg, tmp_path):
    sample = write_sample(tmp_path / "bank.xml", river=5, money=5)
    assert "100 labelled occurrences" in run("evaluate", sample, "--examples", 50, fails=True)
    sample.write_text(sample.read_text().replace("bank", "dyke"))
    assert "no vector for 'dyke'" in run("evaluate", sample, "--embeddings", mssg, fails=True)


def test_a_sense_missing_from_the_labels_is_listed(run, write_text, write_sample, topics, tmp_path):
    text = write_text(tmp_path / "text.txt", river=200, money=200, plane=100)
    run("train", text, "--method", "np-mssg", "-o", tmp_path / "out")

    def new_senses(**counts):
        labels = write_sample(tmp_path / "labels.xml", **counts)
        return run("new-senses", tmp_path / "out", text, "--labels", labels, "--json").stdout

    [new] = json.loads(new_senses(river=10, money=10))
    assert (new["entry"], new["labelled"], new["labelled_in_all"]) == ("bank#3", 0, 20)
    assert len(set(new["examples"])) == 3
    for sentence in new["examples"]:
        assert sentence in text.read_text().splitlines()
        assert set(sentence.split()) - topics["plane"] == {"the", "bank"}
    assert json.loads(new_senses(river=10, money=10, plane=1)) == []


def test_a_small_corpus_of_plain_ids_is_enough(run, write_text, topics, tmp_path):
    lines = write_text(tmp_path / "text.txt", river=60, money=60).read_text().splitlines()
    records = [
        {"text": line, "senses": [{"word": "bank", "sense_key": topic}]}
        for line in lines
        for topic, words in topics.items()
        if "bank" in line and words & {*line.split()}
    ]
    (tmp_path / "x.jsonl").write_text("\n".join(map(json.dumps, records)))
    [word] = json.loads(run("evaluate", tmp_path / "x.jsonl", "--json").stdout)["words"]
    assert word["train"] + word["test"] == len(records)
    assert word["accuracy"]["svm"] > 90


def test_one_document_in_order_of_sense_is_shuffled():
    text = "".join(f"Bank {n:02} opens. " for n in range(40))
    labels = [Label(15 * n, 15 * n + 4, "NOUN", (f"s{n // 20}",), "bank") for n in range(40)]
    [sample] = cut_samples([LabelledDocument("d", text, labels)], SampleOptions(), "en")
    for side in sample.train, sample.test:
        assert {each.labels[0].keys for each in side} == {("s0",), ("s1",)}
