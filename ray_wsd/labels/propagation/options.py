"""The settings of a propagation run."""

from dataclasses import dataclass

from ray_wsd.core.errors import InputError


@dataclass(frozen=True)
class PropagateOptions:
    seeds: tuple[str, ...]  # names or files of labelled corpora
    model: str | None = None  # gives the context vectors; None is the bundled one
    cap: int = 1_000  # unlabelled occurrences of each lemma and part of speech
    # Replace the run that the output folder holds, where otherwise only the same one is redone.
    overwrite: bool = False

    def __post_init__(self) -> None:
        if not self.seeds:
            raise InputError("Propagation needs at least one corpus of seeds.")
        if self.cap < 1:
            raise InputError(f"The cap is {self.cap}: give 1 or more.")
