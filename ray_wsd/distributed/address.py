"""What can be known about a cluster without importing Ray, which takes seconds."""

import os
from pathlib import PurePath

from ray_wsd.core import storage
from ray_wsd.core.errors import WsdError


class ClusterError(WsdError):
    """A Ray cluster that cannot be reached, or cannot run the job as asked."""


def cluster_address(address: str | None) -> str | None:
    """The cluster to join, or None to run on this machine alone."""
    address = address or os.environ.get("RAY_ADDRESS")
    return None if address in ("", "local") else address


def refuse_working_copy(output: storage.Location) -> None:
    """A submitted job runs in a copy of --working-dir, which Ray deletes."""
    path = storage.absolute(output)
    if not storage.is_remote(path) and "working_dir_files" in PurePath(path).parts:
        raise ClusterError(
            f"{output} is inside Ray's temporary copy of the working directory, where the result "
            "would be lost. Give an s3:// URI, or an absolute path that every node shares."
        )
