"""A miniature Hugging Face encoder, made here, behind the same head, folder and annotator."""

import shutil
import string
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import ray_wsd
from ray_wsd.core.errors import ModelError
from ray_wsd.model.config import Architecture
from ray_wsd.model.folder import read_lexicon, save_model
from ray_wsd.model.inventories import load_lexicon
from ray_wsd.model.network.transformer import TransformerEncoder, load_pretrained
from ray_wsd.model.passage import Passage
from ray_wsd.model.training.anchors import new_anchors
from ray_wsd.model.training.loop import Trainer
from ray_wsd.model.training.preparation import prepare
from ray_wsd.model.training.recipe import PRESETS

transformers = pytest.importorskip("transformers")
CORPUS = str(Path(__file__).parents[1] / "data" / "two_words_train.data.xml")
GPU = pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))


@pytest.fixture
def encoder(tmp_path):
    """Its pieces are single letters, so that a long sentence overflows its 140 positions."""
    letters = string.ascii_lowercase
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    settings = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=140,
    )
    torch.manual_seed(0)
    folder = tmp_path / "encoder"
    transformers.BertModel(settings).save_pretrained(folder)
    transformers.BertTokenizer({piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    return folder


def trained(encoder, device="cpu", **changes):
    tiny = PRESETS["tiny"]
    architecture = replace(tiny.architecture, encoder=encoder and str(encoder))
    recipe = replace(tiny, train=(CORPUS,), dev=(CORPUS,), architecture=architecture, **changes)
    trainer = Trainer(prepare(recipe), device)
    assert all(step.loss.isfinite() for step in trainer.steps())
    return trainer.best_model()


@pytest.mark.parametrize("device", ["cpu", GPU])
def test_it_learns_and_its_folder_stands_alone(encoder, tmp_path, device, agreement):
    model = trained(encoder, device, steps=80, learning_rate=5e-3, pretrained_learning_rate=3e-3)
    assert model.training["best"]["f1"] > 85
    save_model(model, tmp_path / "model")
    shutil.rmtree(encoder)
    assert str(tmp_path) not in (tmp_path / "model" / "model.json").read_text()

    annotator = ray_wsd.load(tmp_path / "model", device=device)
    texts = ["extraordinary bank " * 400, "The bank. \u0301 😀 " * 30]
    together = annotator.annotate(texts)
    assert together["senses"][0][-1]["end"].as_py() == len(texts[0]) - 1
    assert agreement(together.slice(0, 1), annotator.annotate(texts[:1])) >= 0.999


def test_a_frozen_encoder_stays_as_it_was(encoder):
    name = "encoder.layer.1.output.dense.weight"
    before = transformers.BertModel.from_pretrained(encoder).state_dict()[name].half().numpy()
    for rate, stays in [(0, True), (1e-2, False)]:
        model = trained(encoder, steps=3, pretrained_learning_rate=rate)
        assert np.array_equal(model.weights[f"encoder.body.{name}"], before) == stays


@pytest.mark.parametrize("device", [GPU])
def test_the_bilstm_learns_in_mixed_precision_too(device):
    assert trained(None, device).training["best"]["f1"] > 95


def test_a_folder_without_an_encoder_is_named(tmp_path):
    with pytest.raises(ModelError, match=f"Cannot load the encoder {tmp_path}"):
        trained(tmp_path)


def test_a_folder_without_a_tokeniser_is_refused(encoder):
    for file in encoder.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(ModelError, match="has no tokeniser"):
        load_pretrained(str(encoder))


def save_network(folder, kind, **sizes):
    settings = transformers.AutoConfig.for_model(kind, vocab_size=57, **sizes)
    transformers.AutoModel.from_config(settings).save_pretrained(folder)


def test_an_encoder_with_a_decoder_is_refused(encoder):
    save_network(encoder, "t5", d_model=8, d_kv=4, d_ff=8, num_layers=1, num_heads=2)
    with pytest.raises(ModelError, match="has a decoder"):
        load_pretrained(str(encoder))


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [
        ("distilbert", {"dim": 32, "n_layers": 2, "n_heads": 2, "hidden_dim": 32}),
        ("xlnet", {"d_model": 32, "n_layer": 2, "n_head": 2, "d_inner": 32}),
    ],
)
def test_other_architectures_read_alike_in_int8(encoder, kind, sizes):
    save_network(encoder, kind, **sizes)
    passage = Passage.of(["A bank by the river."], read_lexicon().forms, Architecture(encoder=kind))
    reader = TransformerEncoder(*load_pretrained(str(encoder)), dropout=0).eval()
    batch = passage, reader.describe(passage), np.arange(1)
    exact = reader(*batch).closing
    reader.freeze(remember=True)
    assert torch.cosine_similarity(exact, reader(*batch).closing, dim=-1).min() > 0.99


def test_glosses_are_embedded_anew_when_the_folder_changes(encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_WSD_DATA", str(tmp_path / "data"))
    recipe = replace(PRESETS["tiny"], gloss_encoder=str(encoder))

    def anchors(table):
        (tmp_path / "senses.csv").write_text(table)
        return new_anchors(recipe, load_lexicon(str(tmp_path / "senses.csv")), None, "cpu")

    table = "lemma,pos,sense_id,gloss\nmouse,noun,animal,a rodent\nmouse,noun,device,it points\n"
    assert anchors(table).shape == (2, 32)
    save_network(encoder, "distilbert", dim=16, n_layers=1, n_heads=2, hidden_dim=16)
    assert anchors(table).shape == (2, 16)
    with pytest.raises(ModelError, match="no glosses"):
        anchors("mouse,noun,animal\nmouse,noun,device\n")
