"""How many annotating actors to ask for, and what each one reserves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ray_wsd.distributed.address import ClusterError

DEVICES = ("auto", "cpu", "cuda")
# Each actor holds its own CUDA context and model on the card.
_MAX_ACTORS_PER_GPU = 16


class NodeGroup(NamedTuple):
    """`machines` alike, each with these resources."""

    cpus: float
    gpus: float
    machines: int


@dataclass(frozen=True)
class Resources:
    """What the user asks for."""

    workers: int | None = None  # by default, as many as fit
    device: str = "auto"
    actors_per_gpu: int | None = None  # by default, one for each CPU core beside the card

    def __post_init__(self) -> None:
        if self.device not in DEVICES:
            raise ClusterError(f"Unknown device {self.device!r}. Choose from {', '.join(DEVICES)}.")
        if any(count is not None and count < 1 for count in (self.workers, self.actors_per_gpu)):
            raise ClusterError(
                "The number of workers, and of actors for each GPU, must be 1 or more."
            )


class Placement(NamedTuple):
    actors: int
    cpus: float  # for each actor
    gpus: float


def autoscaled_nodes(config: dict[str, Any]) -> list[NodeGroup]:
    """The most nodes that a cluster.yaml allows. Empty unless it states their resources."""
    most = config.get("max_workers", 0)
    groups = []
    for name, kind in config.get("available_node_types", {}).items():
        resources = kind.get("resources") or {}
        if "CPU" not in resources:
            return []
        is_head = name == config.get("head_node_type")
        machines = min(kind.get("max_workers", 0 if is_head else most), most) + is_head
        if machines:
            groups.append(NodeGroup(resources["CPU"], resources.get("GPU", 0), machines))
    return groups


def place(
    nodes: Sequence[NodeGroup], wanted: Resources, shards: int, *, can_grow: bool
) -> Placement:
    """`nodes` may include those that an autoscaler can add: waiting actors make it do so.

    With `can_grow`, a number of workers beyond `nodes` is kept, for nodes that join later.
    """
    with_gpus = [group for group in nodes if group.gpus and group.cpus]
    cpus, gpus = 1.0, 0.0
    if wanted.device != "cpu" and with_gpus:
        # Reading and tokenising are the limit on a GPU, so every core should feed it.
        cores = min(group.cpus / group.gpus for group in with_gpus)
        cards = sum(int(group.gpus) * group.machines for group in with_gpus)
        sharing = wanted.actors_per_gpu or min(max(int(cores), 1), _MAX_ACTORS_PER_GPU)
        if wanted.workers and not wanted.actors_per_gpu and all(g.machines == 1 for g in with_gpus):
            sharing = min(sharing, math.ceil(wanted.workers / cards))  # spread over the cards
        capacity = cards * sharing
        cpus, gpus = _share(cores / sharing), _share(1 / sharing)
    elif wanted.device == "cuda":
        if not (can_grow and wanted.workers):
            raise ClusterError(
                "--device cuda was given, and Ray has no GPU. Leave it out to use the CPUs, or "
                "add --workers N to wait for GPU nodes to join a cluster."
            )
        capacity, gpus = 0, _share(1 / (wanted.actors_per_gpu or 1))
    else:
        capacity = sum(int(group.cpus) * group.machines for group in nodes)
    actors = wanted.workers or capacity
    if not can_grow:
        actors = min(actors, capacity)
    if not actors:
        raise ClusterError(
            "The cluster has no CPU to work on. Add a node, or give --workers N to wait for some."
        )
    return Placement(min(actors, shards), cpus, gpus)


def _share(fraction: float) -> float:
    """At most one, and rounded down, so that the shares of a resource always fit into it."""
    return min(math.floor(fraction * 1000) / 1000, 1.0)
