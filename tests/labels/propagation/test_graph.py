import numpy as np
import pytest

from ray_wsd.core.ragged import Ragged
from ray_wsd.labels.propagation.graph import Graph, spread
from ray_wsd.labels.propagation.nodes import starting_shares


def on_a_circle(*degrees):
    angles = np.radians(degrees)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def test_a_label_travels_along_a_chain_past_a_nearer_seed():
    # The chain ends 20 degrees from the second seed, and 40 from the first.
    vectors = on_a_circle(0, 60, *range(4, 44, 4))
    shares = np.array([[1, 0], [0, 1], *[[0.5, 0.5]] * 10])
    result = spread(vectors, shares, 2, Graph(neighbours=2, strength=50))
    assert (result[:, 0] > 0.5).all()
    assert result[0, 0] > result[-1, 0]
    assert result.sum(axis=1) == pytest.approx(1)


def test_one_seed_does_not_overrule_a_sense_without_seeds():
    shares = np.array([[1, 0, 0], [0.2, 0.7, 0.1]])
    assert spread(on_a_circle(0, 1), shares, 1, Graph())[0] == pytest.approx([0.2, 0.7, 0.1])


def test_distant_seeds_leave_a_label_alone_and_close_ones_change_it():
    shares = np.array([[1, 0], [1, 0], [1, 0], [0, 1], [0.3, 0.7]])
    far = spread(on_a_circle(0, 1, 2, 180, 85), shares, 4, Graph())
    near = spread(on_a_circle(0, 1, 2, 180, 5), shares, 4, Graph())
    assert far[0] == pytest.approx([0.3, 0.7], abs=0.01)
    assert near[0].argmax() == 0


def start(stored, own):
    offsets = np.array([0, len(stored)])
    readings, shares = starting_shares(
        Ragged(np.array(stored), offsets), Ragged(np.array(own), offsets), ceiling=0.95
    )
    return readings[0], shares.values


@pytest.mark.parametrize("stored", [[0, 0.48, 0], [0.24, 0.48, 0], [0.24, 0.48, 0.08]])
def test_the_same_model_recovers_its_own_distribution(stored):
    reading, shares = start(stored, [0.3, 0.6, 0.1])
    assert reading == pytest.approx(0.8)
    assert shares == pytest.approx([0.3, 0.6, 0.1])


def test_another_model_does_not_replace_the_stored_label_or_its_confidence():
    reading, shares = start([0, 0.4, 0], [0.98, 0.01, 0.01])
    assert shares.argmax() == 1
    assert reading * shares[1] == pytest.approx(0.4)
