"""Start a private Ray on this machine, or join a cluster, without Ray's log noise."""

import logging
import os
import secrets
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

import ray
from ray._private import ray_constants
from ray._private.node import Node

from ray_wsd.distributed.address import ClusterError, cluster_address
from ray_wsd.distributed.cluster import Cluster

# isort: split
import psutil  # Ray ships it, so it comes after Ray

_CONNECT_SECONDS = 10
# Only results pass through the object store, and Ray would reserve a third of the memory.
_OBJECT_STORE_BYTES = 1 << 30
_LOCAL_SETTINGS = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # listen on loopback alone, on Linux too
    "RAY_USAGE_STATS_ENABLED": "0",
}
# An agent's script, or the title that it takes once it runs.
_AGENT_NAMES = ("dashboard/agent.py", "runtime_env/agent/main.py", "Agent")
# `read` returns when this process ends. $0 is the session's folder, and the rest are process ids.
_WATCHDOG = 'read -r _; kill -9 "$@"; [ -z "$0" ] || { sleep 3; rm -rf -- "$0"; }'


@contextmanager
def connect(address: str | None = None, *, cpus: int | None = None) -> Iterator[Cluster]:
    """Join the cluster at `address` or RAY_ADDRESS (a submitted job has it set), or start one.

    A Ray started here has `cpus` logical CPUs (by default, the machine's), and ends with the
    block. If the caller has already run `ray.init`, that Ray is used and left as it is.
    """
    if ray.is_initialized():
        yield Cluster(is_local=False)
        return
    os.environ.setdefault("RAY_DATA_USAGE_DISABLED", "1")  # or Ray Data polls for Prometheus
    address = cluster_address(address)
    with _joined(address) if address else _started(cpus):
        yield Cluster(is_local=address is None)


def _init(**options: Any) -> None:
    with (
        # Under `uv run`, Ray would upload the working directory, corpus and all.
        patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
        # This listener prints pages about each dead worker. The jobs report their own losses.
        patch("ray._private.worker.listen_error_messages"),
        # Ray would record the command line, where a URI may hold a password.
        patch("ray._private.utils.get_entrypoint_name", return_value="ray-wsd"),
        _without_native_log(),
    ):
        ray.init(logging_level=logging.ERROR, log_to_driver=False, **options)


@contextmanager
def _without_native_log() -> Iterator[None]:
    """Ray's C++ core writes harmless "errors" to the terminal, and announces any other level."""
    if "RAY_BACKEND_LOG_LEVEL" in os.environ:
        yield
        return
    terminal = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        with patch.dict(os.environ, RAY_BACKEND_LOG_LEVEL="fatal"):
            yield
    finally:
        os.dup2(terminal, 2)
        os.close(terminal)


@contextmanager
def _joined(address: str) -> Iterator[None]:
    _check_listening(address)
    try:
        _init(address=address)
    except (ConnectionError, ValueError, RuntimeError, ray.exceptions.AuthenticationError) as error:
        ray.shutdown()
        raise ClusterError(f"Cannot join the Ray cluster at {address}: {error}") from error
    try:
        yield
    finally:
        ray.shutdown()


def _check_listening(address: str) -> None:
    """Ray itself retries a wrong address for many minutes."""
    if address == "auto":
        return
    host, _, port = address.rpartition(":")
    if "://" in address or not port.isdigit():
        raise ClusterError(
            f"{address} is not the address of a Ray head. On a machine of the cluster, give "
            "HOST:6379 or auto. From elsewhere, use `ray job submit`. To run on this machine "
            "alone, give --address local."
        )
    try:
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
    except (OSError, OverflowError) as error:
        raise ClusterError(
            f"No Ray cluster answers at {address} ({error}). Check --address and RAY_ADDRESS, "
            "or give --address local to run on this machine alone."
        ) from error


@contextmanager
def _started(cpus: int | None) -> Iterator[None]:
    if not _has_token():  # or Ray writes one into the home folder
        os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex(32)
    with ExitStack() as cleanup:
        session_folder = None
        if "RAY_TMPDIR" not in os.environ:
            # Not under TMPDIR, which may be too long for a socket's name.
            session_folder = cleanup.enter_context(
                tempfile.TemporaryDirectory(prefix="wsd-", dir="/tmp", ignore_cleanup_errors=True)
            )
        others = set(psutil.Process().children())
        try:
            with (
                patch.dict(os.environ, _LOCAL_SETTINGS),
                patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
                # Even with the dashboard and usage reports off, this server calls the metadata
                # addresses of three clouds. No setting stops that, and nothing here needs it.
                patch.object(Node, "start_api_server"),
                # One machine needs no autoscaler and shows no worker's log. Both cost CPU time.
                patch.object(Node, "start_monitor"),
                patch.object(Node, "start_log_monitor"),
            ):
                _init(
                    address="local",
                    num_cpus=cpus,
                    include_dashboard=False,
                    object_store_memory=_OBJECT_STORE_BYTES,
                    _temp_dir=session_folder,
                    _system_config={"enable_metrics_collection": False},
                )
        finally:
            services = set(psutil.Process().children()) - others
            cleanup.callback(_stop, services)
        with _watchdog(services, session_folder):
            yield


@contextmanager
def _watchdog(services: set[psutil.Process], session_folder: str | None) -> Iterator[None]:
    """After kill -9 of this process, Ray's agents would stay for a minute and its logs for ever."""
    agents = []
    for process in _descendants(services):
        with suppress(psutil.NoSuchProcess):
            if any(word.endswith(_AGENT_NAMES) for word in process.cmdline()[:3]):
                agents.append(str(process.pid))
    with subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG, session_folder or "", *agents],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as watchdog:
        try:
            yield
        finally:
            watchdog.kill()


def _has_token() -> bool:
    in_environment = "RAY_AUTH_TOKEN" in os.environ or "RAY_AUTH_TOKEN_PATH" in os.environ
    return in_environment or Path("~/.ray/auth_token").expanduser().exists()


def _stop(services: set[psutil.Process]) -> None:
    """`ray.shutdown` leaves workers and agents to notice in their own time."""
    descendants = _descendants(services)
    try:
        ray.shutdown()
    finally:
        for process in [*services, *descendants]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _descendants(services: set[psutil.Process]) -> list[psutil.Process]:
    found = []
    for service in services:
        with suppress(psutil.NoSuchProcess):
            found += service.children(recursive=True)
    return found
