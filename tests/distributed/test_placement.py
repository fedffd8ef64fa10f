from pathlib import Path

import pytest
import yaml
from ray.autoscaler._private.util import prepare_config, validate_config

from ray_wsd.distributed.address import ClusterError
from ray_wsd.distributed.placement import NodeGroup, Resources, autoscaled_nodes, place

CLUSTER_YAML = Path(__file__).parents[2] / "cluster.yaml"
LAPTOP = [NodeGroup(cpus=2, gpus=0, machines=1)]
MIXED = [NodeGroup(4, 0, 1), NodeGroup(12, 2, 1)]


@pytest.mark.parametrize(
    ("nodes", "wanted", "expected"),
    [
        (LAPTOP, {}, (2, 1, 0)),
        (LAPTOP, {"workers": 8}, (2, 1, 0)),
        (MIXED, {}, (12, 1, 0.166)),
        (MIXED, {"device": "cpu"}, (16, 1, 0)),
        (MIXED, {"workers": 4}, (4, 1, 0.5)),
        (MIXED, {"actors_per_gpu": 1}, (2, 1, 1)),
        (MIXED, {"actors_per_gpu": 12}, (24, 0.5, 0.083)),
        ([NodeGroup(64, 1, 1)], {}, (16, 1, 0.062)),
        ([NodeGroup(1, 2, 1)], {}, (2, 0.5, 1)),
    ],
)
def test_actors_and_their_shares(nodes, wanted, expected):
    assert place(nodes, Resources(**wanted), shards=100, can_grow=False) == expected


def test_no_more_actors_than_shards():
    assert place(MIXED, Resources(), shards=3, can_grow=False).actors == 3


def test_a_job_that_could_never_start_is_refused_unless_told_to_wait():
    head = [NodeGroup(0, 0, 1)]
    for device, cause in ("auto", "no CPU"), ("cuda", "no GPU"):
        with pytest.raises(ClusterError, match=cause):
            place(head, Resources(device=device), 100, can_grow=True)
    assert place(head, Resources(8, "cuda", 4), 100, can_grow=True) == (8, 1, 0.25)


def test_cluster_yaml_is_valid_and_keeps_its_dashboard_private():
    config = prepare_config(yaml.safe_load(CLUSTER_YAML.read_text()))
    validate_config(config)
    assert "--dashboard-host=127.0.0.1" in config["head_start_ray_commands"][-1]
    assert "security_group" not in config["provider"]  # the default one opens SSH alone
    assert "0.0.0.0" not in str(config)
    # Nodes must agree on the versions of Ray and Python.
    head, worker = config["docker"]["head_image"], config["docker"]["worker_image"]
    assert head.rpartition("-")[0] == worker.rpartition("-")[0]

    nodes = autoscaled_nodes(config)
    assert nodes == [NodeGroup(0, 0, 1), NodeGroup(16, 1, 8)]
    assert place(nodes, Resources(), shards=1000, can_grow=True) == (128, 1, 0.062)
