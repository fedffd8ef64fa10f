"""How a training run tells its user what it is doing."""

from typing import NamedTuple


class Status(NamedTuple):
    step: int
    total_steps: int
    loss: float | None  # on the first worker's share of the batch; None as the workers start


Update = Status | str


class TrainingMonitor:
    """This one ignores it all."""

    def note(self, message: str) -> None:
        """A line that the user should see."""

    def status(self, status: Status) -> None:
        """A few times a second at most."""

    def show(self, update: Update) -> None:
        if isinstance(update, str):
            self.note(update)
        else:
            self.status(update)
