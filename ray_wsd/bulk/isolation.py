"""A record on which the annotator fails or dies costs one row, and not the run."""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

import pyarrow as pa

from ray_wsd.bulk.errors import WorkerError
from ray_wsd.core.errors import WsdError
from ray_wsd.core.schema import RECORD_SCHEMA

Annotate = Callable[[pa.Table], pa.Table]

_HARMLESS = {"doc_id": "", "source": "", "position": 0, "text": "The bank is open."}


def annotate_around_failures(annotate: Annotate, records: pa.Table) -> pa.Table:
    """Halve a batch that fails until the record that does it stands alone."""
    # A lone record gets a second try, as the failure may have had nothing to do with it.
    for _ in range(2 if len(records) == 1 else 1):
        try:
            return annotate(records)
        except WsdError:
            raise
        except Exception as error:
            failure = f"{type(error).__name__}: {error}"
    if len(records) > 1:
        halves = records[: len(records) // 2], records[len(records) // 2 :]
        return pa.concat_tables(annotate_around_failures(annotate, half) for half in halves)
    try:
        annotate(pa.Table.from_pylist([_HARMLESS], RECORD_SCHEMA))
    except Exception as error:
        raise WorkerError(f"The annotator fails on any text: {error}") from error
    row = records.to_pylist()[0]
    row["error"] = f"position {row['position']}: the annotator failed on it ({failure})"
    return annotate(pa.Table.from_pylist([row], RECORD_SCHEMA))


class ChildAnnotator:
    """Annotates in a child process, and starts another when it dies."""

    def __init__(self, load: Callable[[], Annotate]) -> None:
        self._load = load
        self._child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self._stop()

    def __call__(self, records: pa.Table) -> pa.Table:
        if self._child is None:
            # Not multiprocessing: it would run the main script again, or fork Ray's threads.
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
            try:
                self._ask(self._load)
            except ChildProcessError as error:
                raise WorkerError(f"The model cannot be loaded: {error}.") from None
        return self._ask(records)

    def _ask(self, request: object) -> Any:
        assert self._child and self._child.stdin and self._child.stdout
        try:
            pickle.dump(request, self._child.stdin)
            self._child.stdin.flush()
            reply = pickle.load(self._child.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            status = self._child.wait()
            self._stop()
            how = f"signal {-status}" if status < 0 else f"status {status}"
            raise ChildProcessError(f"its process ended with {how}") from None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _stop(self) -> None:
        if self._child:
            with suppress(BrokenPipeError), self._child:
                self._child.kill()
            self._child = None


def _serve() -> None:
    """The first request loads the model, and each later one is a batch."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends this process
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not be taken for a reply
    annotate = None
    with suppress(EOFError, BrokenPipeError), replies:
        while True:
            request = pickle.load(sys.stdin.buffer)
            reply: object = None
            try:
                if annotate is None:
                    annotate = request()
                else:
                    reply = annotate(request)
            except WsdError as error:
                reply = error
            except Exception as error:  # not every library's errors can be pickled
                reply = ChildProcessError(f"{type(error).__name__}: {error}")
            pickle.dump(reply, replies)
            replies.flush()


if __name__ == "__main__":
    _serve()
