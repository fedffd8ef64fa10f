"""Where the work of a run is done, and who is told about it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ray_wsd.bulk.options import AnnotateOptions
from ray_wsd.bulk.output import OutputFolder
from ray_wsd.bulk.worker import Job, ShardResult, ShardWorker
from ray_wsd.core import storage
from ray_wsd.text.collection.discovery import InputFile
from ray_wsd.text.collection.shards import Shard

_DOWNLOAD_THREADS = 4


class Monitor:
    """Hears how a run is going. This one ignores it all."""

    def note(self, message: str) -> None:
        """Something that the user should know."""

    def start(self, step: str, total_bytes: int, done_bytes: int) -> None:
        """A step ("Checking" or "Annotating") begins."""

    def advance(self, size: int) -> None:
        """That many more bytes of the step are done."""


class Executor:
    """Does the work in this process. A subclass spreads it over others."""

    def __init__(self, device: str = "cpu") -> None:
        self.device = device
        self._reads_remote_files = False

    def prepare(
        self, files: Sequence[InputFile], output: OutputFolder, options: AnnotateOptions
    ) -> None:
        """Called once there is work to do. Raises if the workers cannot do it."""
        self._reads_remote_files = any(storage.is_remote(file.uri) for file in files)

    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterable[Any]:
        """Like the built-in, for the pass that checks and cuts the input."""
        if not self._reads_remote_files or len(items) < 2:
            yield from map(function, items)
            return
        threads = ThreadPoolExecutor(_DOWNLOAD_THREADS)
        try:
            yield from threads.map(function, items)
        finally:
            threads.shutdown(cancel_futures=True)

    def annotate(self, job: Job, shards: Sequence[Shard]) -> Iterator[ShardResult]:
        """Give each shard to a ShardWorker, and yield the results in any order."""
        yield from map(ShardWorker(job, self.device), shards)

    def close(self) -> None:
        """Stop the workers."""
