"""What `ray-wsd evaluate` was asked for, and which options cannot go together."""

from dataclasses import dataclass

import click

MOST_FREQUENT = "most-frequent"
BASELINES = ("first-sense", MOST_FREQUENT)


@dataclass(frozen=True)
class Evaluation:
    corpora: tuple[str, ...]
    gold: str | None
    model: str | None
    baseline: str | None
    predictions: str | None
    train: tuple[str, ...]
    against: str | None
    inventory: str | None
    save_key: str | None
    errors: str | None
    raw: bool

    def __post_init__(self) -> None:
        # As from an unset shell variable. It must not mean the default.
        if empty := [name for name, value in vars(self).items() if value == ""]:
            raise click.UsageError(f"--{empty[0].replace('_', '-')} is empty. Give it a value.")
        if sum(bool(choice) for choice in (self.model, self.baseline, self.predictions)) > 1:
            raise click.UsageError(
                "Give only one of --model, --baseline and --predictions. --against compares two "
                "systems, and --inventory lends a model's senses to a baseline."
            )
        if self.save_key == "-":
            raise click.UsageError("The scores take standard output, so give --save-key a file.")
        if self.errors and self.errors.lower().endswith((".xlsx", ".xls", ".ods")):
            raise click.UsageError("--errors writes CSV, which spreadsheets open. Name it X.csv.")
        if self.raw and not self.scores_model:
            raise click.UsageError("--raw annotates text, so it takes a model.")
        if self.inventory and self.scores_model:
            raise click.UsageError("A model has its own inventory. Leave out --inventory.")
        if MOST_FREQUENT in (self.baseline, self.against) and not self.train:
            raise click.UsageError(
                f"{MOST_FREQUENT} counts senses in a corpus. Name one, as in --train semcor."
            )
        if self.gold or self.predictions or self.save_key:
            self.require_one_corpus()

    @property
    def scores_model(self) -> bool:
        return not (self.baseline or self.predictions)

    def require_one_corpus(self) -> None:
        if len(self.corpora) > 1:
            raise click.UsageError("A key file belongs to one corpus, since corpora reuse ids.")
