import json
import os
import subprocess
import sys

import pytest

from ray_wsd.distributed.address import ClusterError, cluster_address, refuse_working_copy
from ray_wsd.distributed.connect import connect

LOCAL_RUN = """
import json, os, ray, psutil
from ray_wsd.distributed.connect import connect

with connect(cpus=1):
    home = ray.get(ray.remote(lambda: os.environ["HOME"]).remote())
    processes = psutil.Process().children(recursive=True)
    sockets = [each for process in processes for each in process.net_connections()]
    print(json.dumps({
        "home": home,
        "data_usage_disabled": os.environ["RAY_DATA_USAGE_DISABLED"],
        "pids": [process.pid for process in processes],
        "commands": [" ".join(process.cmdline()) for process in processes],
        "hosts": [end.ip for each in sockets for end in (each.laddr, each.raddr) if end],
    }))
"""


def test_a_local_ray_is_quiet_private_and_leaves_nothing(tmp_path):
    import psutil

    environment = {key: value for key, value in os.environ.items() if not key.startswith("RAY_")}
    result = subprocess.run(
        [sys.executable, "-c", LOCAL_RUN],
        env={**environment, "HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.stderr == ""
    seen = json.loads(result.stdout)
    assert seen["home"] == str(tmp_path)  # workers still find ~/.aws
    assert seen["data_usage_disabled"] == "1"
    assert list(tmp_path.iterdir()) == []
    assert set(seen["hosts"]) <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    # The process that would ask cloud metadata addresses.
    assert not any("dashboard.py" in command for command in seen["commands"])
    alive = {
        each.pid for each in psutil.process_iter(["status"]) if each.info["status"] != "zombie"
    }
    assert not alive & set(seen["pids"])


@pytest.mark.parametrize(
    ("address", "advice"),
    [("127.0.0.1:9", "No Ray cluster answers"), ("http://127.0.0.1:9", "ray job submit")],
)
def test_a_wrong_address_is_refused_at_once(address, advice):
    with pytest.raises(ClusterError, match=advice), connect(address):
        pass


def test_the_option_outranks_the_environment(monkeypatch):
    assert cluster_address(None) is None
    monkeypatch.setenv("RAY_ADDRESS", "127.0.0.1:6379")
    assert cluster_address(None) == "127.0.0.1:6379"
    assert cluster_address("local") is None


def test_output_in_the_working_copy_is_refused(tmp_path, monkeypatch):
    copy = tmp_path / "runtime_resources/working_dir_files/_ray_pkg_0123"
    copy.mkdir(parents=True)
    monkeypatch.chdir(copy)
    refuse_working_copy(tmp_path / "out")
    refuse_working_copy("s3://bucket/out")
    with pytest.raises(ClusterError, match="temporary copy"):
        refuse_working_copy("out")
