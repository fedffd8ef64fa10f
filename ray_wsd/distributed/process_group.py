"""How training workers reach each other. On one machine, nothing listens beyond loopback."""

import os
import socket
import uuid
from dataclasses import dataclass
from datetime import timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import ray
from ray.train.backend import Backend
from ray.train.torch import TorchConfig
from torch import distributed

# The others wait while the first worker scores the dev sets. Ray itself notices a dead one.
_WAIT_SECONDS = 4 * 3600


def torch_config(workers: int, uses_gpus: bool, scratch: str) -> TorchConfig:
    backend = "nccl" if uses_gpus else "gloo"
    if workers > 1 and not ip_address(ray.util.get_node_ip_address()).is_loopback:
        return TorchConfig(backend, timeout_s=_WAIT_SECONDS)
    return _OneMachineConfig(backend, timeout_s=_WAIT_SECONDS, scratch=scratch)


@dataclass
class _OneMachineConfig(TorchConfig):
    scratch: str = ""

    @property
    def backend_cls(self) -> type[Backend]:
        return _OneMachineBackend


class _OneMachineBackend(Backend):
    """Workers meet through a file: PyTorch's own meeting point listens on every interface."""

    share_cuda_visible_devices = True

    def on_start(self, worker_group: Any, backend_config: Any) -> None:
        size, meeting = len(worker_group), Path(backend_config.scratch, uuid.uuid4().hex)
        if size > 1:
            arguments = (backend_config.backend, meeting.as_uri(), size)
            ray.get(
                [worker_group.execute_single_async(n, _join, *arguments, n) for n in range(size)]
            )


def _join(backend: str, meeting: str, size: int, rank: int) -> None:
    loopback = next(name for _, name in socket.if_nameindex() if name.startswith("lo"))
    os.environ.update(GLOO_SOCKET_IFNAME=loopback, NCCL_SOCKET_IFNAME=loopback)
    distributed.init_process_group(backend, meeting, timedelta(seconds=_WAIT_SECONDS), size, rank)
