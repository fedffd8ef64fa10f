"""Real servers for tests to share. Everything stays on loopback and out of the home folder."""

import gzip
import json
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
if "PYTEST_XDIST_WORKER" in os.environ:  # PyTorch's threads crawl when they share cores.
    os.environ["OMP_NUM_THREADS"] = "1"
# A shell's background jobs ignore Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_make_parametrize_id(val, argname):
    """Archives hold the time, and parallel workers must agree on each test's name."""
    return argname if isinstance(val, bytes) else None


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


# As ray.cluster_utils does it: `ray start --address` does not run on loopback alone.
WORKER_NODE = """
import signal, sys
from ray._private.node import Node
from ray._private.parameter import RayParams

Node(head=False, ray_params=RayParams(
    gcs_address=sys.argv[1], num_cpus=int(sys.argv[2]), num_gpus=int(sys.argv[3]),
    object_store_memory=200_000_000, include_log_monitor=False, dashboard_agent_listen_port=None,
    node_manager_port=0, min_worker_port=0, max_worker_port=0,
))
print("node is up")
signal.pause()
"""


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
        command = ["ray", "start", "--block", "--head", f"--temp-dir={folder}", *options]
        command += [f"--port={port}", f"--dashboard-port={dashboard_port}"]
        # Any free ports, so that other test runs can share the machine.
        command += ["--min-worker-port=0", "--max-worker-port=0"]
        command += [f"--ray-client-server-port={free_port()}"]
        command += [f"--dashboard-agent-listen-port={free_port()}"]
        self._start([*command, "--object-store-memory=200000000"], "--block", {})

    def add_node(self, cpus=1, gpus=0, environment=None):
        """Start a node with these logical resources, and return its process."""
        command = [sys.executable, "-c", WORKER_NODE, self.address, str(cpus), str(gpus)]
        return self._start(command, "node is up", environment or {})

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

    def _start(self, command, says_when_ready, environment):
        log = self._folder / f"{uuid.uuid4().hex}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                command,
                cwd=REPOSITORY,
                env={**self.environment, "PYTHONUNBUFFERED": "1", **environment},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self._cleanup.callback(kill_tree, process)
        wait_until(lambda: says_when_ready in log.read_text() or process.poll() is not None)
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


class Faults:
    """The environment in which texts can break or hold the annotator. See faults.py."""

    def __init__(self, folder):
        shutil.copy(REPOSITORY / "tests/faults.py", folder / "sitecustomize.py")
        self._hold = folder / "hold"
        self._hold.touch()
        self.environment = {"PYTHONPATH": str(folder), "HOLD_FILE": str(self._hold)}

    def held_process(self):
        """Wait until a worker is inside a text that says HOLD, and return its process id."""
        note = self._hold.with_suffix(".pid")
        wait_until(note.exists)
        return int(note.read_text())

    def release(self):
        self._hold.unlink(missing_ok=True)


@pytest.fixture
def faults(tmp_path_factory):
    faults = Faults(tmp_path_factory.mktemp("faults"))
    yield faults
    faults.release()


@pytest.fixture
def start_annotate():
    """Start `ray-wsd annotate ARGUMENTS` as a shell would. Its output comes through one pipe."""
    with ExitStack() as cleanup:

        def start(*arguments, environment=None, **options):
            process = subprocess.Popen(
                ["ray-wsd", "annotate", *map(str, arguments)],
                env={**os.environ, **(environment or {})},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                start_new_session=True,
                **options,
            )
            cleanup.enter_context(process)
            cleanup.callback(lambda: process.poll() is None and kill_tree(process))
            return process

        yield start


@pytest.fixture
def write_texts(tmp_path):
    """Write JSON lines with ids "0", "1", ... The records in `marks` end with the given word."""

    def write(count=40, marks=None, name="texts.jsonl"):
        lines = []
        for number in range(count):
            text = f"The bank lent {number} dollars to a farmer. {(marks or {}).get(number, '')}"
            lines.append(json.dumps({"id": str(number), "text": text}) + "\n")
        data = "".join(lines).encode()
        path = tmp_path / name
        path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return path

    return write
