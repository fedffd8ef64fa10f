"""Real servers for tests to share. Everything stays on loopback and out of the home folder."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parent.parent
PROGRAMS = Path(sys.executable).parent

# Set on import, because Ray and boto3 read some of these when they are imported.
for name in [name for name in os.environ if name.startswith(("AWS_", "RAY_AUTH", "RAY_ADDRESS"))]:
    del os.environ[name]
os.environ.update(
    AWS_ACCESS_KEY_ID="test-key",
    AWS_SECRET_ACCESS_KEY="test-secret",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ENDPOINT_URL="http://127.0.0.1:9",  # until the S3 server starts
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    RAY_AUTH_TOKEN=secrets.token_hex(32),
    RAY_ENABLE_UV_RUN_RUNTIME_ENV="0",
    RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
    RAY_USAGE_STATS_ENABLED="0",
    PATH=f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}",
)


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def kill_tree(process):
    """End a child of ours and all that it started, as the loss of a machine would."""
    import_module("ray")  # it ships psutil
    psutil = import_module("psutil")
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(process.pid)
        for each in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.send_signal(signal.SIGKILL)
    process.wait()


@pytest.fixture(name="wait_until", scope="session")
def wait_until_fixture():
    """wait_until(condition) polls until the condition gives a true value, and returns it."""
    return wait_until


@pytest.fixture(scope="session")
def s3_server():
    """An S3 server process. AWS_ENDPOINT_URL names it from here on."""
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        wait_until(lambda: is_listening(port))
        os.environ["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{port}"
        yield os.environ["AWS_ENDPOINT_URL"]
    finally:
        server.kill()
        server.wait()


@pytest.fixture
def bucket(s3_server):
    """The s3:// URI of a new, empty bucket."""
    import boto3

    name = f"test-{uuid.uuid4().hex}"
    boto3.client("s3").create_bucket(Bucket=name)
    return f"s3://{name}"


class RayHead:
    """A head started in the repository with `ray start --block`, and the nodes that join it."""

    def __init__(self, folder, cleanup, options, environment):
        self._folder = folder
        self._cleanup = cleanup
        port, dashboard_port = free_port(), free_port()
        self.address = f"127.0.0.1:{port}"
        self.dashboard = f"http://127.0.0.1:{dashboard_port}"
        self.home = folder / "home"
        self.home.mkdir()
        # Without this file, a head asks the metadata addresses of three clouds where it is.
        (self.home / "ray_bootstrap_config.yaml").write_text("{}")
        self.environment = {**os.environ, "HOME": str(self.home), **environment}
        self._start(
            "--head",
            f"--port={port}",
            f"--dashboard-port={dashboard_port}",
            f"--ray-client-server-port={free_port()}",
            f"--temp-dir={folder}",
            *options,
        )

    def add_node(self, *options, environment=None):
        """Start a node with these `ray start` options, and return its process."""
        return self._start(f"--address={self.address}", *options, environment=environment)

    def remove_node(self, process):
        kill_tree(process)

    def submit(self, *arguments, cwd=REPOSITORY):
        """Run `ray job submit ARGUMENTS` to its end. The job's output is in `stdout`."""
        return subprocess.run(
            ["ray", "job", "submit", "--address", self.dashboard, *map(str, arguments)],
            cwd=cwd,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )

    def _start(self, *options, environment=None):
        log = self._folder / f"{uuid.uuid4().hex}.log"
        command = ["ray", "start", "--block", "--object-store-memory=200000000", *options]
        # Any free ports, so that nodes and other test runs can share the machine.
        command += ["--min-worker-port=0", "--max-worker-port=0"]
        command += [f"--dashboard-agent-listen-port={free_port()}"]
        with log.open("w") as output:
            process = subprocess.Popen(
                command,
                cwd=REPOSITORY,
                env={**self.environment, "PYTHONUNBUFFERED": "1", **(environment or {})},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self._cleanup.callback(kill_tree, process)
        wait_until(lambda: "--block" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        return process


@contextmanager
def running_head(*options, environment=None):
    with ExitStack() as cleanup:
        # pytest's own folders are too long for the names of Ray's sockets.
        folder = Path(tempfile.mkdtemp(prefix="head-", dir="/tmp"))
        cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        yield RayHead(folder, cleanup, options, environment or {})


@pytest.fixture(scope="session")
def start_head():
    """`with start_head("--num-cpus=0", environment={...}) as head:` gives a head of one's own."""
    return running_head


@pytest.fixture(scope="module")
def ray_head(s3_server):
    """A head with two CPUs and the Jobs API, which reaches the S3 server."""
    with running_head("--num-cpus=2") as head:
        yield head
