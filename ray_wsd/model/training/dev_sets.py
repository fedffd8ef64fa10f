"""Development corpora: they choose the best step, and calibrate its confidence."""

from dataclasses import replace
from itertools import product
from statistics import fmean

import numpy as np

from ray_wsd.core.errors import InputError
from ray_wsd.core.ragged import Ragged
from ray_wsd.core.records import Corpus
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.model.annotator import Annotator
from ray_wsd.model.config import Calibration
from ray_wsd.model.decider import Decider, Extras
from ray_wsd.model.engines.engine import Engine
from ray_wsd.model.folder import Model
from ray_wsd.model.passage import Passage
from ray_wsd.model.training.labelled_texts import LabelledTexts, from_corpus

FEWEST_TO_FIT = 200  # dev labels, for a calibration or a weight of the prior
_PRIOR_FACTORS = (1, 1.5, 2, 3, 4.5)
_RANKED_SENSES = 16
_CEILINGS = np.linspace(0.9, 1, 11)
_READING_POWERS = np.linspace(0.5, 3, 11)
_TEMPERATURES = np.geomspace(0.5, 4, 31)


class DevSets:
    def __init__(self, corpora: list[Corpus], lexicon: Lexicon) -> None:
        self._sets = [from_corpus(corpus, lexicon.inventory) for corpus in corpora]
        for own in self._sets:
            if not len(own.senses.values):
                raise InputError(
                    f"The dev corpus {own.name} has no label that the inventory knows."
                )
        # Tag counts that include a dev corpus's own labels would flatter the model.
        self._lexicons = [
            replace(lexicon, inventory=lexicon.inventory.without_counts_of(own.senses.values))
            if corpus.in_tag_counts
            else lexicon
            for corpus, own in zip(corpora, self._sets, strict=True)
        ]

    def f1(self, model: Model, engine: Engine) -> dict[str, float]:
        """In percent, given each label's lemma and part of speech."""
        scores: dict[str, float] = {}
        for own, lexicon in zip(self._sets, self._lexicons, strict=True):
            places, gold = _instances(own)
            entries = lexicon.inventory.sense_entries[gold.values[gold.offsets[:-1]]]
            annotator = Annotator(replace(model, lexicon=lexicon), engine)
            answers = annotator.annotate_spans(own.texts, places, entries).field("sense_key")
            is_right = _is_among(lexicon.inventory.sense_ids(answers), gold)
            answered = len(answers) - answers.null_count
            name = f"{own.name} ({len(scores) + 1})" if own.name in scores else own.name
            scores[name] = round(200 * int(is_right.sum()) / (answered + len(answers)), 2)
        return scores

    def with_best_prior(self, model: Model, engine: Engine) -> Model:
        """Raise the prior's weight as far as that helps.

        A network that has fitted a small corpus trusts itself too far on new text.
        """
        if sum(np.count_nonzero(own.senses.lengths) for own in self._sets) < FEWEST_TO_FIT:
            return model
        weights = dict.fromkeys(model.architecture.prior_weight * x for x in _PRIOR_FACTORS)
        rivals = (
            replace(model, architecture=replace(model.architecture, prior_weight=weight))
            for weight in weights
        )
        return max(rivals, key=lambda rival: fmean(self.f1(rival, engine).values()))

    def calibrated(self, model: Model, engine: Engine) -> Model:
        """Fit confidence to how often decisions on raw text are right. Corpora count alike."""
        outcomes = [
            _raw_outcomes(own, replace(model, lexicon=lexicon, calibration=Calibration()), engine)
            for own, lexicon in zip(self._sets, self._lexicons, strict=True)
        ]
        is_right, readings, ranked = map(np.concatenate, zip(*outcomes, strict=True))
        if len(is_right) < FEWEST_TO_FIT:
            return model
        sizes = np.array([len(own[0]) for own in outcomes])
        weights = 1 / np.repeat(sizes, sizes)
        losses = {}
        for temperature in _TEMPERATURES:
            flattened = ranked ** (1 / temperature)  # (instances, _RANKED_SENSES)
            senses = flattened[:, 0] / flattened.sum(axis=1)
            for ceiling, power in product(_CEILINGS, _READING_POWERS):
                confidence = (ceiling * readings**power * senses).clip(1e-4, 1 - 1e-4)
                likelihoods = np.where(is_right, confidence, 1 - confidence)
                losses[ceiling, power, temperature] = -weights @ np.log(likelihoods)
        best = min(losses, key=losses.__getitem__)
        return replace(model, calibration=Calibration(*(round(float(x), 3) for x in best)))


def _instances(own: LabelledTexts) -> tuple[np.ndarray, Ragged]:
    rows = np.flatnonzero(own.senses.lengths)
    return own.places[:, rows], own.senses.take(rows)


def _is_among(senses: np.ndarray, gold: Ragged) -> np.ndarray:
    return np.logical_or.reduceat(senses[gold.owners] == gold.values, gold.offsets[:-1])


def _raw_outcomes(
    own: LabelledTexts, model: Model, engine: Engine
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each instance that gets a span: right or not, P(reading), and its senses' shares."""
    passage = Passage.of(own.texts, model.lexicon.forms, model.architecture)
    decisions = Decider(model, engine).tag(passage, Extras(alternatives=_RANKED_SENSES))
    places, gold = _instances(own)
    first, last = passage.tokens.covering(*places)
    rows = np.searchsorted(decisions.last, first)
    touched = np.flatnonzero(np.append(decisions.first, len(passage.tokens))[rows] <= last)
    found = decisions[rows[touched]]
    is_right = _is_among(found.senses, gold.take(touched))
    return is_right, found.reading_probability, found.ranked_probabilities
