"""What the training commands show: one bar on a terminal, and plain lines in a job's log."""

import sys
import time
from typing import Self

from tqdm import tqdm

from ray_wsd.cli.terminal import inert
from ray_wsd.model.training.monitor import Status, TrainingMonitor

_SECONDS_BETWEEN_LINES = 30
_LOSS_MEMORY = 0.8


class TrainingReport(TrainingMonitor):
    def __init__(self) -> None:
        self._bar: tqdm | None = None
        self._loss: float | None = None
        self._first_step, self._started, self._last_line = 0, 0.0, 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self._close_bar()

    def note(self, message: str) -> None:
        tqdm.write(inert(message), sys.stderr)

    def status(self, status: Status) -> None:
        now = time.monotonic()
        if status.loss is None:
            self._close_bar()
            self._loss, self._first_step, self._started = None, status.step, now
            self._last_line = now - _SECONDS_BETWEEN_LINES
            if sys.stderr.isatty():
                self._bar = tqdm(
                    desc="Training",
                    total=status.total_steps,
                    initial=status.step,
                    unit="step",
                    leave=False,
                )
            return
        self._loss = _LOSS_MEMORY * (self._loss or status.loss) + (1 - _LOSS_MEMORY) * status.loss
        if self._bar is not None:
            self._bar.set_postfix_str(f"loss {self._loss:.3f}", refresh=False)
            self._bar.update(status.step - self._bar.n)
        elif now - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = now
            pace = (now - self._started) / (status.step - self._first_step)
            left = tqdm.format_interval(pace * (status.total_steps - status.step))
            place = f"Step {status.step:,} of {status.total_steps:,}"
            self.note(f"{place}: loss {self._loss:.3f}, {left} left")
        if status.step == status.total_steps:
            self._close_bar()

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
