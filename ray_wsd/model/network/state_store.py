"""What a frozen encoder made of each window, so that training pays for it only once."""

import os
import tempfile
import weakref

import torch
from torch import Tensor

from ray_wsd.core.storage.failures import explained


class StateStore:
    """Half precision, in a temporary file: a base-size encoder fills 3 KB a token."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._places: dict[str, tuple[int, torch.Size]] = {}

    def __contains__(self, window: str) -> bool:
        return window in self._places

    def __setitem__(self, window: str, states: Tensor) -> None:
        self._places[window] = self._file.seek(0, os.SEEK_END), states.shape
        with explained("keep the encoder's states (TMPDIR) in", tempfile.gettempdir()):
            self._file.write(states.to("cpu", torch.float16).contiguous().numpy().data)
            self._file.flush()

    def __getitem__(self, window: str) -> Tensor:
        start, shape = self._places[window]
        states = torch.empty(shape, dtype=torch.float16)
        self._file.seek(start)
        self._file.readinto(states.numpy().data)
        return states
