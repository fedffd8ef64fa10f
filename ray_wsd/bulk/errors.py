from ray_wsd.core.errors import WsdError


class OutputError(WsdError):
    """An output folder that is in use, or holds something other than this run."""


class WorkerError(WsdError):
    """A worker that cannot do its shard, for a reason that lies in no single record."""
