"""The fast paths, held to the plain float32 network."""

import numpy as np
import pyarrow.compute as pc
import pytest
import torch

import ray_wsd
from ray_wsd.model.annotator import Annotator
from ray_wsd.model.engines.torch_engine import TorchEngine
from ray_wsd.model.network.tagger import Tagger
from ray_wsd.model.passage import Passage

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture(scope="module")
def reference(annotator):
    return Annotator(annotator.model, TorchEngine.load(annotator.model, "cpu"))


def test_int8_agrees_with_float32(annotator, reference, prose, agreement):
    texts = [*prose, " ".join(prose), " ".join(prose).replace(".", ",").replace("\n", " ")]
    assert agreement(annotator.annotate(texts), reference.annotate(texts)) > 0.98


def test_int8_context_vectors_are_close_to_float32(annotator, reference, prose):
    model, texts = annotator.model, [" ".join(prose)]
    passage = Passage.of(texts, model.lexicon.forms, model.architecture)
    places = np.stack(
        [np.zeros(len(passage.tokens), int), passage.tokens.starts, passage.tokens.ends]
    )
    entries = np.zeros(places.shape[1], int)

    def directions(tagger):
        senses = tagger.annotate_spans(texts, places, entries, vectors=True)
        vectors = pc.list_flatten(senses.field("vector")).to_numpy().reshape(len(entries), -1)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    assert (directions(annotator) * directions(reference)).sum(axis=1).min() > 0.98


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
def test_padding_and_chunks_do_not_change_a_result(annotator, prose, agreement, device):
    engine = TorchEngine.load(annotator.model, device)
    tagger = Annotator(annotator.model, engine)
    padded = tagger.annotate(prose)
    engine.batch_tokens, engine.chunk_spans = 1, 50
    assert agreement(padded, tagger.annotate(prose)) >= 0.999


@pytest.mark.parametrize("message", ["CUDA out of memory", "CUBLAS_STATUS_ALLOC_FAILED"])
def test_batches_shrink_while_memory_is_short_and_then_grow(annotator, prose, agreement, message):
    tagger, sense_table = Tagger.restore(annotator.model)
    engine = TorchEngine(tagger.eval(), sense_table)
    cramped, full_size = Annotator(annotator.model, engine), engine.batch_tokens

    def allocate(_module, inputs):
        if inputs[0].shape[:2].numel() > full_size // 4:
            raise RuntimeError(message)

    with tagger.encoder.rightward.register_forward_pre_hook(allocate):
        assert agreement(cramped.annotate(prose), annotator.annotate(prose)) > 0.98
    assert engine.batch_tokens == full_size // 4
    for _ in range(10):
        cramped.annotate(["The bank."])
    assert engine.batch_tokens == full_size


def test_an_unknown_device_is_refused():
    with pytest.raises(ray_wsd.WsdError, match='Use "cpu" or "cuda"'):
        ray_wsd.load(device="tpu")


@needs_gpu
def test_the_gpu_agrees_with_the_cpu(reference, prose, agreement):
    extras = {"alternatives": 2, "vectors": True}
    on_gpu = ray_wsd.load(device="cuda")
    assert agreement(on_gpu.annotate(prose, **extras), reference.annotate(prose, **extras)) > 0.997
    assert on_gpu.annotate(["", "!!!", "zebra"])["senses"][2][0]["lemma"].as_py() == "zebra"


@needs_gpu
def test_running_out_of_gpu_memory_halves_the_batch(annotator, prose, agreement):
    engine = TorchEngine.load(annotator.model, "cuda")
    tagger, full_size = Annotator(annotator.model, engine), engine.batch_tokens
    texts = prose * (1 + 1_000_000 // sum(map(len, prose)))
    expected = tagger.annotate(texts)
    torch.cuda.empty_cache()
    allowed = torch.cuda.memory_reserved() + 250 * 2**20
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])
    try:
        cramped = tagger.annotate(texts)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert engine.batch_tokens < full_size
    assert agreement(expected, cramped) >= 0.999
