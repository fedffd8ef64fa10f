"""The rows of the speed table that are ours."""

import json
import math
import multiprocessing
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from measurement import Measurement, count_tokens, f1_on_all, in_batches, peak_bytes, timed

import ray_wsd
from ray_wsd.bulk.executor import Executor, Monitor
from ray_wsd.bulk.run import annotate_collection
from ray_wsd.bulk.worker import Job, ShardResult, ShardWorker
from ray_wsd.model.annotator import Annotator
from ray_wsd.model.candidates import find_candidates
from ray_wsd.model.folder import load_model
from ray_wsd.model.passage import Passage
from ray_wsd.text.collection.shards import Shard

_CALL_CHARACTERS = 1_000_000  # as in a bulk run


def to_arrow(path: str, texts: list[str]) -> Measurement:
    if path == "float32":
        from ray_wsd.model.engines.torch_engine import TorchEngine

        model = load_model()
        annotator = Annotator(model, TorchEngine.load(model, "cpu"))
    else:
        annotator = ray_wsd.load(device=path)
    result = timed(annotator.annotate, in_batches(texts, _CALL_CHARACTERS))
    return result._replace(f1=f1_on_all(annotator.disambiguate))


def floor(texts: list[str]) -> Measurement:
    """The network's matrix products alone, as if all ran at the best rate of our int8 kernel."""
    from ray_wsd.model.engines.onnx_builder import BYTE, FLOAT, Graph
    from ray_wsd.model.engines.onnx_graphs import int8_product

    model, sample = load_model(), next(in_batches(texts, _CALL_CHARACTERS))
    passage = Passage.of(sample, model.lexicon.forms, model.architecture)
    spans, _ = find_candidates(passage, model.lexicon.forms)
    size = {name: weight.size for name, weight in model.weights.items()}
    products = (
        2 * size["encoder.rightward.weight_hh_l0"] * len(passage.tokens)
        + 2 * size["encoder.rightward.weight_ih_l0"] * len(passage.words)
        + (size["from_states.weight"] + size["from_mixer.weight"]) * len(spans)
        + size["from_context.weight"] * len(passage.windows)
    )
    side, fastest = 1024, math.inf
    graph, weight = Graph(rows=BYTE), np.ones((side, side), np.float32)
    kernel = graph.session({int8_product(graph, "rows", 1.0, 0, weight): FLOAT})
    for _ in range(50):
        started = time.perf_counter()
        kernel.run(None, {"rows": np.ones((side, side), np.uint8)})
        fastest = min(fastest, time.perf_counter() - started)
    return Measurement(count_tokens(sample), products / side**3 * fastest)


def files_to_parquet(
    texts: list[str], *, device: str, tokens_per_worker: int, workers: int, on_ray: bool = True
) -> Measurement:
    """The whole run, start-up included. Copies of the text make up the size: nothing is kept
    from one megabyte to the next, so no cache can gain from them."""
    tokens = count_tokens(texts)
    copies = math.ceil(workers * tokens_per_worker / tokens)
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    watcher = _MemoryWatcher()
    with tempfile.TemporaryDirectory() as folder:
        files, output = [Path(folder, f"{n}.jsonl") for n in range(copies)], Path(folder, "out")
        for file in files:
            file.write_text(lines)
        started = time.perf_counter()
        if on_ray:
            from ray_wsd.distributed.annotate import annotate
            from ray_wsd.distributed.placement import Resources

            annotate(files, output, resources=Resources(workers, device), monitor=watcher)
        else:
            annotate_collection(files, output, executor=_Pool(device, workers), monitor=watcher)
        return Measurement(copies * tokens, time.perf_counter() - started, None, watcher.peak)


class _MemoryWatcher(Monitor):
    peak = 0

    def advance(self, size: int) -> None:
        unseen = [os.getpid()]
        while unseen:
            with suppress(OSError):  # processes come and go
                for children in Path(f"/proc/{unseen.pop()}/task").glob("*/children"):
                    own = list(map(int, children.read_text().split()))
                    unseen += own
                    self.peak = max([self.peak, *map(peak_bytes, own)])


class _Pool(Executor):
    """Ray's part, played by plain processes."""

    worker: ShardWorker  # one in each process

    def __init__(self, device: str, workers: int) -> None:
        super().__init__(device)
        self._workers = workers

    def annotate(self, job: Job, shards: Sequence[Shard]) -> Iterator[ShardResult]:
        context = multiprocessing.get_context("spawn")
        with context.Pool(self._workers, _Pool.start, (job, self.device)) as pool:
            yield from pool.imap_unordered(_Pool.work, shards)

    @staticmethod
    def start(job: Job, device: str) -> None:
        _Pool.worker = ShardWorker(job, device)

    @staticmethod
    def work(shard: Shard) -> ShardResult:
        return _Pool.worker(shard)
