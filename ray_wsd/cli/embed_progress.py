"""The progress bar of the `embed` commands."""

from ray_wsd.cli.annotate_report import ProgressBar
from ray_wsd.embeddings.options import WORD_STEPS


class WordsBar(ProgressBar):
    """Counts bytes while the text is read, and words after that."""

    def start(self, step: str, total_bytes: int, done_bytes: int) -> None:
        super().start(step, total_bytes, done_bytes)
        if self._bar is not None and step in WORD_STEPS:
            self._bar.unit = " words"
