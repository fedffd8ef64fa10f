"""A connected Ray: what it can run, and which paths its nodes share."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import ray
import yaml
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from ray_wsd.core import storage
from ray_wsd.distributed.address import ClusterError, refuse_working_copy
from ray_wsd.distributed.placement import NodeGroup, autoscaled_nodes

_FILES_TO_PROBE = 20
# `ray up` leaves this on the head, where jobs run. Ray itself knows only the nodes that are up.
_AUTOSCALER_CONFIG = "~/ray_bootstrap_config.yaml"


@dataclass(frozen=True)
class Cluster:
    # True for a Ray that this process started, whose workers see what it sees.
    is_local: bool

    def nodes(self) -> list[NodeGroup]:
        """The nodes that are up now."""
        resources = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        return [NodeGroup(each.get("CPU", 0), each.get("GPU", 0), 1) for each in resources]

    def possible_nodes(self) -> list[NodeGroup]:
        """The cluster at the largest that its autoscaler allows, or as it is if it has none."""
        path = Path(_AUTOSCALER_CONFIG).expanduser()
        config = yaml.safe_load(path.read_text()) if path.exists() and not self.is_local else None
        return autoscaled_nodes(config or {}) or self.nodes()

    def check_output(self, folder: storage.Location) -> None:
        """Refuse a folder in Ray's working copy, or one where a node cannot see what we write."""
        refuse_working_copy(folder)
        if self.is_local:
            return
        marker = storage.join(storage.absolute(folder), f".probe.{uuid.uuid4().hex[:12]}.tmp")
        storage.write_bytes(marker, b"ray-wsd")
        try:
            self._check_visible([marker], shown_as=storage.absolute(folder))
        finally:
            storage.delete(marker)

    def check_inputs(self, files: Sequence[storage.Location]) -> None:
        """Refuse files that a node cannot see. Of a long list, an even sample is tried."""
        if files and not self.is_local:
            step = -(-len(files) // _FILES_TO_PROBE)
            self._check_visible([storage.absolute(file) for file in files[::step]])

    def _check_visible(self, files: list[str], shown_as: str | None = None) -> None:
        expected = _sizes(files)
        probes = {
            node["NodeID"]: (node["NodeManagerAddress"], _probe(node["NodeID"], files))
            for node in ray.nodes()
            if node["Alive"] and node["Resources"].get("CPU")
        }
        for host, probe in probes.values():
            try:
                found = ray.get(probe)
            except (ray.exceptions.TaskUnschedulableError, ray.exceptions.WorkerCrashedError):
                continue  # the node has just gone
            except ray.exceptions.RayTaskError as error:
                raise ClusterError(f"On the node {host}: {error.cause}") from None
            except ray.exceptions.RaySystemError as error:
                raise ClusterError(f"The node {host} cannot run ray-wsd: {error}") from None
            for file, here, there in zip(files, expected, found, strict=True):
                if here != there:
                    raise ClusterError(
                        f"The node {host} does not share {storage.redact(shown_as or file)}. "
                        "Use an s3:// URI, or a path that is mounted on every node."
                    )


def _sizes(files: list[str]) -> list[int | None]:
    return [info.size if (info := storage.stat(file)) else -1 for file in files]


def _probe(node_id: str, files: list[str]) -> ray.ObjectRef:
    there = NodeAffinitySchedulingStrategy(node_id, soft=False)
    return ray.remote(_sizes).options(num_cpus=0, scheduling_strategy=there).remote(files)
