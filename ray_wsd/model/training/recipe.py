"""Everything that decides what a training run learns, and the named presets."""

from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from ray_wsd.core.errors import WsdError
from ray_wsd.core.storage import redact
from ray_wsd.model.config import Architecture, require_choices, require_positive

LabelUse = Literal["hard", "weighted", "soft"]
_HEAVIEST = 1_000


@dataclass(frozen=True)
class SilverLabels:
    """How to learn from annotated Parquet. A skipped word still teaches its part of speech."""

    # hard: skip senses at or below the threshold. weighted: scale each loss by its confidence.
    # soft: learn the distribution in `alternatives`.
    use: LabelUse = "hard"
    threshold: float = 0.8
    # Skip all but a random choice of this many labels of each sense.
    cap_per_sense: int | None = None

    def __post_init__(self) -> None:
        if self.use not in get_args(LabelUse):
            raise WsdError(f'Unknown use of labels "{self.use}": choose from {get_args(LabelUse)}.')
        if not 0 <= self.threshold < 1:
            raise WsdError(f"The threshold is {self.threshold}: give a number from 0 to below 1.")
        require_positive(self, "cap_per_sense")


@dataclass(frozen=True)
class Recipe:
    # Corpus names, files, or folders of annotated Parquet. One named twice counts twice.
    train: tuple[str, ...] = ("semcor:train", "wordnet-examples", "wngt")
    # How often an epoch takes a corpus, if not once: ("masc", 0.3) takes a new 30% of it each time.
    weights: tuple[tuple[str, float], ...] = ()
    dev: tuple[str, ...] = ("semeval2007", "semcor:dev")
    # A table of senses, or a wordnet such as omw:jpn. None is Princeton WordNet 3.0.
    inventory: str | None = None
    language: str | None = None  # of a table that is not in English
    # A model to go on from. It brings its own architecture, vocabulary and sense vectors.
    init: str | None = None
    # Leave that model's network alone, and move the senses of the labelled words only as far as
    # their labels need. The last step is kept, so dev corpora are optional.
    corrections: bool = False
    architecture: Architecture = field(default_factory=Architecture)
    # Word vectors for the BiLSTM; None learns small ones from the corpus.
    vectors: str | None = "spacy"
    vocabulary_size: int = 50_000
    # The Hugging Face model that embeds glosses; None needs neither it nor WordNet.
    gloss_encoder: str | None = "sentence-transformers/all-MiniLM-L6-v2"
    # A model, such as a teacher, whose sense vectors take the place of those gloss embeddings.
    senses_from: str | None = None
    silver: SilverLabels = field(default_factory=SilverLabels)
    # A label's loss is scaled by (its sense's share of the entry's labels) ^ -balance.
    balance: float = 0.0
    # Side tasks. The weight of a loss for each label's supersense; 0 leaves it out.
    supersense_weight: float = 0.0
    # Whether readings (part of speech, phrases) shape the encoder. The gloss head needs them to.
    pos_task: bool = True
    epochs: float = 4
    steps: int | None = None  # if set, in place of epochs
    batch_tokens: int = 1_500  # over all workers together
    batch_sentences: int | None = None  # if set, in place of batch_tokens
    cut_sentences: int | None = None  # Train on only this many tokens of each sentence.
    # adamw: with warm-up, linear decay, weight decay and clipping. adam: with none of them.
    optimiser: Literal["adamw", "adam"] = "adamw"
    learning_rate: float = 2e-3
    # For the word vectors or the transformer; 0 freezes them.
    pretrained_learning_rate: float = 0.0
    dropout: float = 0.2  # scales every kind of noise in training; 0 switches them all off
    evaluations: int = 12  # how often the dev sets are scored and a checkpoint is saved
    evaluate_every: int | None = None  # steps; if set, in place of evaluations
    checkpoint_every: int | None = None  # steps, for checkpoints between the dev scores
    # Large corpora are shuffled into shards of this size, and a worker holds one at a time.
    shard_characters: int = 4_000_000
    seed: int = 0

    def __post_init__(self) -> None:
        if not self.train or not (self.dev or self.corrections):
            raise WsdError("Training needs at least one training corpus and one dev corpus.")
        require_positive(self, "epochs", "steps", "batch_tokens", "learning_rate", "evaluations")
        require_positive(self, "vocabulary_size", "batch_sentences", "cut_sentences")
        require_positive(self, "evaluate_every", "checkpoint_every", "shard_characters")
        for name, weight in self.weights:
            if not 0 < weight <= _HEAVIEST:
                raise WsdError(
                    f"The weight of {redact(name)} is {weight:g}: give a number above 0, "
                    f"up to {_HEAVIEST:,}."
                )
        require_choices(self)
        if not (self.pos_task or self.init or self.architecture.head == "softmax"):
            raise WsdError("Only the softmax head can do without pos_task. Set it to true.")
        if not 0 <= self.dropout < 1:
            raise WsdError(f"dropout is {self.dropout}: give a number from 0 to below 1.")
        if self.seed < 0:
            raise WsdError(f"The seed is {self.seed}: give 0 or more.")

    def weight_of(self, corpus: str) -> float:
        return dict(self.weights).get(corpus, 1.0) * self.train.count(corpus)


_MPNET = "sentence-transformers/all-mpnet-base-v2"

PRESETS = {
    "default": Recipe(),
    "tiny": Recipe(
        architecture=Architecture(lstm_units=32, mixer_units=32, query_size=32),
        vectors=None,
        gloss_encoder=None,
        steps=150,
        batch_tokens=500,
        learning_rate=2e-2,
        pretrained_learning_rate=2e-2,
        dropout=0.05,
        evaluations=3,
    ),
    "fine-tune": Recipe(epochs=2, learning_rate=5e-4, evaluations=4),
    "corrections": Recipe(
        dev=(),
        corrections=True,
        epochs=100,
        optimiser="adam",
        learning_rate=1e-3,
        dropout=0,
        evaluations=1,
    ),
    # Vial, Lecouteux and Schwab (2018), on those of their corpora that are free to download.
    "vial2018": Recipe(
        train=("semcor", "wngt", "masc"),
        dev=("semeval2015",),
        architecture=Architecture(
            lstm_units=1_000, words_only=True, head="softmax", backoff="first-sense", prior_weight=0
        ),
        vectors="glove",
        vocabulary_size=400_000,
        gloss_encoder=None,
        pos_task=False,
        epochs=20,
        batch_sentences=30,
        cut_sentences=50,
        optimiser="adam",
        learning_rate=1e-3,
        dropout=0.5,
        evaluate_every=2_000,
    ),
    "teacher": Recipe(
        architecture=Architecture(encoder=_MPNET, mixer_units=512, query_size=384),
        vectors=None,
        gloss_encoder=_MPNET,
        batch_tokens=3_000,
        learning_rate=6e-4,
        dropout=0.15,
        evaluations=1,  # The last step is a safer choice than the luckiest on a small dev set.
        checkpoint_every=250,
    ),
    # `distil` adds the teacher's labels, which cover the text of the gold corpora too.
    "student": Recipe(
        weights=(("semcor:train", 0.3), ("wngt", 0.5)),
        silver=SilverLabels("soft"),
        batch_tokens=3_000,
        learning_rate=3e-3,
        dropout=0.1,
        evaluations=1,
        checkpoint_every=250,
    ),
}
PRESETS["transformer"] = replace(PRESETS["teacher"], pretrained_learning_rate=4e-5)
