from contextlib import closing

import numpy as np
import pyarrow as pa

from ray_wsd.core.ragged import Ragged
from ray_wsd.labels.propagation import sampling
from ray_wsd.labels.propagation.shuffle import Shuffle


def test_the_sample_is_even_and_ignores_the_order_of_parts():
    entries = np.repeat([0, 2], [5000, 3])
    parts = [sampling.draw_tickets(entries, part, 0) for part in range(4)]
    forward, backward = sampling.Sample(3, 400), sampling.Sample(3, 400)
    for one, other in zip(parts, parts[::-1], strict=True):
        forward.offer(one)
        backward.offer(sampling.lowest_of_each_entry(other, 400))
    assert forward.sizes().tolist() == [400, 0, 12]
    last = forward.last_tickets()
    assert last.tolist() == backward.last_tickets().tolist()
    taken = [int((tickets <= last[entries]).sum()) for tickets in parts]
    assert sum(taken) == 412
    assert min(taken) > 70


def test_capped_seeds_keep_their_shares_and_every_sense():
    senses = np.repeat([0, 1, 2, 7], [900, 300, 1, 5])
    labels = Ragged(senses, np.arange(len(senses) + 1))
    kept = sampling.stratified(labels, (senses == 7).astype(int), 101)
    assert np.bincount(senses[kept])[[0, 1, 2, 7]].tolist() == [75, 25, 1, 5]


def test_a_shuffle_regroups_rows_beyond_its_buffer():
    with closing(Shuffle(buffer_bytes=1000)) as shuffle:
        for numbers in np.arange(1000).reshape(20, 50):
            shuffle.add(pa.table({"n": numbers}), numbers % 7)
        assert shuffle.take(3)["n"].to_pylist() == list(range(3, 1000, 7))
        assert shuffle.take(7) is None
