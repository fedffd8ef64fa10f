import pytest

from ray_wsd.distributed.address import ClusterError
from ray_wsd.distributed.placement import NodeGroup
from ray_wsd.distributed.train_placement import Compute, place_trainers

LAPTOP = [NodeGroup(4, 0, 1)]
HEAD = [NodeGroup(2, 0, 1)]
FOUR_CARDS = [NodeGroup(16, 4, 1)]
AUTOSCALED = [*HEAD, NodeGroup(4, 1, 8)]


@pytest.mark.parametrize(
    ("nodes", "possible", "wanted", "expected"),
    [
        (LAPTOP, LAPTOP, Compute(), (1, 4, 0)),
        (LAPTOP, LAPTOP, Compute(2), (2, 2, 0)),
        (LAPTOP, LAPTOP, Compute(3), (3, 1, 0)),
        (FOUR_CARDS, FOUR_CARDS, Compute(), (4, 4, 1)),
        (FOUR_CARDS, FOUR_CARDS, Compute(device="cpu"), (1, 8, 0)),
        (HEAD, AUTOSCALED, Compute(), (1, 4, 1)),
        (HEAD, AUTOSCALED, Compute(8), (8, 4, 1)),
        (HEAD, AUTOSCALED, Compute(device="cpu"), (1, 2, 0)),
    ],
)
def test_workers_cores_and_gpus(nodes, possible, wanted, expected):
    assert place_trainers(nodes, possible, wanted) == expected


@pytest.mark.parametrize(
    ("nodes", "wanted", "message"),
    [
        (LAPTOP, Compute(5), "the cluster can have 4"),
        (LAPTOP, Compute(device="cuda"), "Ray has no GPU"),
        (AUTOSCALED, Compute(9), "Ray can have 8"),
    ],
)
def test_workers_that_could_never_start_are_refused(nodes, wanted, message):
    with pytest.raises(ClusterError, match=message):
        place_trainers(nodes, nodes, wanted)
