"""The settings of sense embeddings. Those left as None follow from the size of the corpus."""

import math
from dataclasses import dataclass
from importlib.util import find_spec

from ray_wsd.core.errors import InputError, WsdError

MSSG, NP_MSSG, DECOMPOSE = METHODS = ("mssg", "np-mssg", "decompose")
DEFAULT_SENSES = {MSSG: 3, NP_MSSG: 10}
# The steps whose progress is in words.
TRAINING_STEP, COUNTING_STEP = WORD_STEPS = ("Training", "Counting senses")
# Chosen on development data by benchmarks/embedding_study.py --tune.
NEW_SENSE_BELOW = -0.05
DECOMPOSITION_MARGIN = 3.0

_LIMITS = {
    "senses": (1, 100),
    "new_sense_below": (-1, 1),
    "sense_words": (1, math.inf),
    "dimensions": (2, 4096),
    "window": (1, 50),
    "negative": (1, 100),
    "subsample": (0, 1),
    "learning_rate": (1e-6, 1),
    "min_count": (1, math.inf),
    "epochs": (1, math.inf),
    "seed": (0, math.inf),
    "threads": (1, 1024),
    "margin": (0, math.inf),
    "top": (1, math.inf),
    "examples": (1, math.inf),
}


@dataclass(frozen=True)
class TrainOptions:
    method: str = MSSG
    # For each word: exactly so many in MSSG, and at most so many in NP-MSSG.
    senses: int | None = None
    # NP-MSSG's lambda: an occurrence whose best cosine is lower starts a new sense.
    new_sense_below: float = NEW_SENSE_BELOW
    # Only these words get senses. If there are none, the `sense_words` most frequent do.
    words: tuple[str, ...] = ()
    sense_words: int = 6000
    dimensions: int = 200
    window: int = 5
    negative: int = 5
    subsample: float = 1e-3
    learning_rate: float = 0.05
    min_count: int | None = None
    epochs: int | None = None
    seed: int = 0
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.method not in DEFAULT_SENSES:
            raise InputError(f"Unknown method {self.method!r}. Choose {MSSG} or {NP_MSSG}.")
        _check_limits(self)

    @property
    def most_senses(self) -> int:
        return self.senses or DEFAULT_SENSES[self.method]


@dataclass(frozen=True)
class DecomposeOptions:
    vectors: str
    # Only these words get senses. If there are none, every labelled word does.
    words: tuple[str, ...] = ()
    # In standard errors: the lead that gives a sense a whole dimension.
    margin: float = DECOMPOSITION_MARGIN
    window: int = TrainOptions.window
    # If given, what the file must have.
    dimensions: int | None = None

    def __post_init__(self) -> None:
        _check_limits(self)


@dataclass(frozen=True)
class SampleOptions:
    """Which lexical samples to cut from labelled corpora."""

    # If there are none, the `top` most frequent words that have several senses.
    words: tuple[str, ...] = ()
    top: int = 20
    pos: str | None = None
    # For training, and as many for testing. By default, half of the word's occurrences each.
    examples: int | None = None
    seed: int = TrainOptions.seed

    def __post_init__(self) -> None:
        _check_limits(self)


def _check_limits(settings: object) -> None:
    for name, (least, most) in _LIMITS.items():
        if (value := getattr(settings, name, None)) is not None and not least <= value <= most:
            allowed = f"{least} or more" if most == math.inf else f"from {least} to {most}"
            raise InputError(f"--{name.replace('_', '-')} must be {allowed}, not {value}.")


def require_extra(*modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise WsdError(
            f"This needs {' and '.join(missing)}, from an extra. In the checkout, run: "
            'pip install ".[embed]"'
        )
