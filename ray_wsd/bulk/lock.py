"""One driver for each output folder. A dead driver blocks nobody."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ray_wsd.bulk.errors import OutputError
from ray_wsd.core import storage
from ray_wsd.core.storage.failures import explained

LOCK_FILE = ".ray-wsd.lock"


@contextmanager
def exclusive(folder: str, note: Callable[[str], None]) -> Iterator[Callable[[], None]]:
    """Hold the folder, creating it. Yields a check that raises if the hold has been lost."""
    if storage.is_remote(folder):
        from ray_wsd.bulk.lease import Lease

        with Lease(storage.join(folder, LOCK_FILE), note) as lease:
            yield lease.check
        return
    # The system releases this lock when its process ends, however it ends.
    lock = FileLock(Path(folder, LOCK_FILE), timeout=0)
    with explained("write to", folder):
        Path(folder).mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise in_use(folder) from None
    try:
        yield lambda: None
    finally:
        lock.release()


def in_use(folder: str) -> OutputError:
    return OutputError(
        f"Another run is writing to {storage.redact(folder)}. Let it finish, or stop it first."
    )
