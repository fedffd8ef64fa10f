"""The settings that a model folder stores."""

from dataclasses import dataclass
from typing import Literal, get_args, get_origin, get_type_hints

from ray_wsd.core.errors import WsdError
from ray_wsd.lexicon.forms import READING_KINDS

# The network scores each kind of reading, and "no sense" for a word and for a phrase.
NO_WORD_SENSE, NO_PHRASE_SENSE = READING_KINDS, READING_KINDS + 1
READING_SCORES = READING_KINDS + 2
# The head's hidden layer is clipped here, so that int8 inference can use one fixed scale.
MIXER_CEILING = 6.0
# The root mean square that a summary of context is scaled to.
CONTEXT_SPREAD = 0.15


def require_positive(settings: object, *names: str) -> None:
    """An optional setting may also be None."""
    for name in names:
        value = getattr(settings, name)
        if value is not None and not value > 0:
            raise WsdError(f"{name} is {value}: give a number above 0.")


def require_choices(settings: object) -> None:
    """Each field that lists its values in a Literal must have one of them."""
    for name, hint in get_type_hints(type(settings)).items():
        if get_origin(hint) is Literal and (value := getattr(settings, name)) not in get_args(hint):
            raise WsdError(f'{name} is "{value}": choose from {", ".join(get_args(hint))}.')


@dataclass(frozen=True)
class Architecture:
    # A Hugging Face encoder; None is the BiLSTM.
    encoder: str | None = None
    lstm_units: int = 192  # in each direction
    lstm_layers: int = 1
    # Add a weighted mean of the sentence's LSTM states to each word's, as Raganato et al. do.
    attention: bool = False
    # The BiLSTM reads word vectors just as they are given: no traits, summaries or input noise.
    words_only: bool = False
    # gloss: every sense has a vector, and competes with the other senses of its word alone.
    # softmax: one softmax over the synsets seen in training, straight from the encoder's states.
    head: Literal["gloss", "softmax"] = "gloss"
    # For a word none of whose synsets was seen in training. model: score it like any other.
    # most-frequent: the sense whose supersense was the commonest in training. none: no answer.
    backoff: Literal["model", "first-sense", "most-frequent", "none"] = "model"
    mixer_units: int = 256
    query_size: int = 256
    # The BiLSTM's document context: this many windows (sentences, mostly) on each side.
    context_windows: int = 8
    # How far WordNet's tag counts and sense order count beside the network's scores.
    prior_weight: float = 1.0

    def __post_init__(self) -> None:
        require_positive(self, "lstm_units", "lstm_layers", "mixer_units", "query_size")
        require_choices(self)
        if self.head == "softmax" and self.backoff == "model":
            raise WsdError(
                "The softmax head has no score for a sense that training never saw. "
                "Give --backoff first-sense, most-frequent or none."
            )
        if self.context_windows < 0:
            raise WsdError(f"context_windows is {self.context_windows}: give 0 or more.")

    @property
    def has_fast_path(self) -> bool:
        """Whether the int8 engine can run it. PyTorch runs all the others."""
        is_varied = self.lstm_layers > 1 or self.attention or self.words_only
        return self.encoder is None and self.head == "gloss" and not is_varied

    @property
    def pack_tokens(self) -> int:
        """A transformer gains from the sentences next door; the BiLSTM reads one at a time."""
        return 48 if self.encoder else 1


@dataclass(frozen=True)
class Calibration:
    """confidence = ceiling × P(reading) ^ reading_power × softmax(sense scores / temperature)"""

    ceiling: float = 1.0
    reading_power: float = 1.0
    temperature: float = 1.0
