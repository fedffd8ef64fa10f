"""How many training workers to ask for, and what each one reserves."""

from collections.abc import Sequence
from dataclasses import dataclass

from ray_wsd.distributed.address import ClusterError
from ray_wsd.distributed.placement import NodeGroup, Placement, Resources

# A batch is too small to keep more of them busy.
_MOST_THREADS = 8


@dataclass(frozen=True)
class Compute:
    """Where the user asks for a run to happen."""

    workers: int | None = None
    device: str = Resources.device
    address: str | None = None
    uses_ray: bool = True

    def __post_init__(self) -> None:
        Resources(self.workers, self.device)
        if not self.uses_ray and (self.address or (self.workers or 1) > 1):
            raise ClusterError(
                "--no-ray works in one process, so it takes no --workers or --address."
            )


def place_trainers(
    nodes: Sequence[NodeGroup], possible_nodes: Sequence[NodeGroup], wanted: Compute
) -> Placement:
    """By default, a worker for each GPU that is up, or else one worker with several threads.

    All workers start together, so a number that even `possible_nodes` cannot hold is refused.
    """
    cards = [group for group in possible_nodes if group.gpus >= 1]
    if wanted.device == "cuda" and not cards:
        raise ClusterError("--device cuda was given, and Ray has no GPU. Leave it out to use CPUs.")
    if wanted.device != "cpu" and cards:
        workers = wanted.workers or sum(int(node.gpus) * node.machines for node in nodes) or 1
        room = sum(int(group.gpus) * group.machines for group in cards)
        if workers > room:
            raise ClusterError(
                f"{workers} workers need a GPU each, and Ray can have {room}. "
                "Ask for fewer, or give --device cpu."
            )
        cores = min(int(group.cpus // group.gpus) for group in cards)
        return Placement(workers, min(cores, _MOST_THREADS), 1)

    workers = wanted.workers or 1
    for groups in (nodes, possible_nodes):  # The autoscaler adds nodes only if it must.
        for threads in range(_MOST_THREADS, 0, -1):
            if sum(group.cpus // threads * group.machines for group in groups) >= workers:
                return Placement(workers, threads, 0)
    room = sum(int(group.cpus) * group.machines for group in possible_nodes)
    raise ClusterError(
        f"Each of {workers} workers needs a CPU, and the cluster can have {room}. "
        "Add a node, or ask for fewer workers."
    )
