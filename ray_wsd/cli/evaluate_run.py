"""The work of `ray-wsd evaluate`: from its options to a result for each corpus."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import click

from ray_wsd.cli.evaluate_errors import error_rows, write_errors
from ray_wsd.cli.evaluate_options import BASELINES, MOST_FREQUENT, Evaluation
from ray_wsd.cli.shared_options import BUNDLED, is_bundled
from ray_wsd.cli.terminal import counted, warn
from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.records import Corpus, Label, LabelledDocument
from ray_wsd.corpora.catalogue import corpus_files, read_corpus, stream_corpus
from ray_wsd.corpora.inventory_check import check_inventory, stray_keys
from ray_wsd.corpora.key_files import read_keys, write_keys
from ray_wsd.corpora.labelling import Labeller
from ray_wsd.corpora.sense_keys import is_sense_key
from ray_wsd.lexicon.inventory import OMW_PREFIX
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.model.annotator import Annotator
from ray_wsd.model.folder import read_lexicon
from ray_wsd.model.inventories import load_lexicon
from ray_wsd.scoring import answers
from ray_wsd.scoring.answers import Answer, instances_of
from ray_wsd.scoring.mistakes import find_mistakes
from ray_wsd.scoring.outcomes import Outcomes
from ray_wsd.scoring.report import report
from ray_wsd.scoring.training_counts import TrainingCounts
from ray_wsd.text.languages import ENGLISH


@dataclass(frozen=True)
class _System:
    name: str
    answer: Callable[[list[LabelledDocument]], list[Answer]]
    must_answer: bool = False


def run(asked: Evaluation) -> list[dict[str, Any]]:
    _refuse_to_overwrite(asked)
    rival_file = asked.against if _is_key_file(asked.against) else None
    if rival_file:
        asked.require_one_corpus()
    annotator = _load(asked.model) if asked.scores_model else None
    rival_model = None
    if asked.against and not rival_file and asked.against not in BASELINES:
        rival_model = _load(asked.against)
    lexicon = _lexicon(asked.inventory, annotator, rival_model)
    corpora = [read_corpus(name, asked.gold, lexicon) for name in asked.corpora]
    only_key_files = asked.predictions and asked.against == rival_file
    needs_inventory = bool(not only_key_files or asked.inventory or asked.train)
    fits = [_fits(corpus, lexicon, required=needs_inventory) for corpus in corpora]
    training = _training_counts(asked.train, lexicon) if asked.train else None

    def system_of(model: Annotator | None, key_file: str | None, baseline: str | None) -> _System:
        if model:
            answer = partial(_model_answers, model, asked.raw)
            return _System(f"model {model.model.hash}", answer, asked.raw)
        if key_file:
            return _System(storage.redact(key_file), partial(_file_answers, key_file, lexicon))
        if training and baseline == MOST_FREQUENT:
            choose = training.most_frequent_senses
            return _System("most frequent sense", lambda own: choose(instances_of(own)))
        first = partial(answers.first_senses, inventory=lexicon.inventory)
        return _System("first sense", lambda own: first(instances_of(own)))

    system = system_of(annotator, asked.predictions, asked.baseline)
    rival = system_of(rival_model, rival_file, asked.against) if asked.against else None
    results, errors = [], []
    for corpus, is_known in zip(corpora, fits, strict=True):
        inventory = lexicon.inventory if is_known else None
        documents = answers.with_instances_only(corpus.documents)
        instances, given = instances_of(documents), system.answer(documents)
        outcomes = Outcomes.of(instances, given, must_answer=system.must_answer)
        other = None
        if rival:
            other = Outcomes.of(instances, rival.answer(documents), must_answer=rival.must_answer)
        if asked.save_key:
            pairs = zip(_unique_ids(instances), given, strict=True)
            write_keys(asked.save_key, {name: answer.keys for name, answer in pairs})
        if asked.errors:
            mistakes = list(find_mistakes(documents, given, lexicon.language))
            errors += error_rows(corpus.name, mistakes, lexicon.inventory)
        strays = stray_keys(corpus.documents, inventory) if inventory else Counter()
        results.append(
            {
                "corpus": corpus.name,
                "system": system.name,
                "against_system": rival and rival.name,
                "inventory": inventory and inventory.name,
                "raw": asked.raw,
                **report(instances, outcomes, inventory, training, other),
                "stray_keys": dict(strays.most_common()),
                "unusable": _left_out(corpus),
                "in_tag_counts": corpus.in_tag_counts,
            }
        )
    if asked.errors:
        write_errors(asked.errors, errors)
    return results


def _load(model: str | None) -> Annotator:
    return Annotator.load(None if is_bundled(model) else model)


def _is_key_file(system: str | None) -> bool:
    if system in (None, BUNDLED, *BASELINES):
        return False
    if not storage.exists(str(system)) and not storage.is_remote(str(system)):
        raise InputError(
            f"--against {storage.redact(str(system))} is neither a model folder nor a key file, "
            f"nor one of {', '.join([BUNDLED, *BASELINES])}."
        )
    return bool(storage.stat(str(system)))


def _refuse_to_overwrite(asked: Evaluation) -> None:
    outputs = {"--save-key": asked.save_key, "--errors": asked.errors}
    if not any(outputs.values()):
        return
    named = [asked.gold, asked.predictions, asked.against, asked.model, asked.inventory]
    files = chain(filter(None, named), *map(corpus_files, [*asked.corpora, *asked.train]))
    taken = set(map(storage.resolve, files))
    for option, target in outputs.items():
        if not target:
            continue
        place = storage.resolve(target)
        is_in_model = place.rpartition("/")[0] in taken and storage.stat(target)
        if place in taken or is_in_model:
            raise click.UsageError(
                f"{option} would overwrite {storage.redact(target)}, which this command uses."
            )
        taken.add(place)


def _lexicon(source: str | None, *models: Annotator | None) -> Lexicon:
    lexicons = [model.model.lexicon for model in models if model]
    if source and (source.startswith(OMW_PREFIX) or storage.stat(source)):
        # Scores do not depend on a table's language.
        lexicons.insert(0, load_lexicon(source, None if source.startswith(OMW_PREFIX) else ENGLISH))
    elif source and not (storage.exists(source) or storage.is_remote(source)):
        raise InputError(f"The inventory {storage.redact(source)} does not exist. Check its name.")
    elif source:
        lexicons.insert(0, read_lexicon(source))
    if len(names := {own.inventory.name for own in lexicons}) > 1:
        raise InputError(
            f"The two systems have different inventories, {' and '.join(sorted(names))}. "
            "Compare systems that choose among the same senses."
        )
    return lexicons[0] if lexicons else read_lexicon()


def _fits(corpus: Corpus, lexicon: Lexicon, *, required: bool) -> bool:
    """Key files can be scored with no inventory at all, as the field's own scorer does it."""
    has_instances = any(label.keys for document in corpus.documents for label in document.labels)
    try:
        check_inventory(corpus, lexicon.inventory)
    except InputError:
        if required or not has_instances:
            raise
        return False
    if not has_instances:
        reasons = "".join(f" Left out: {n:,} × {why}." for why, n in corpus.unusable.items())
        raise InputError(
            f"{corpus.name} has no word with a sense key, so nothing to score.{reasons}"
        )
    return True


def _left_out(corpus: Corpus) -> Counter[str]:
    count = sum(len(document.unknown_keys) for document in corpus.documents)
    return corpus.unusable + Counter({"label with an unknown key and no pos": count})


def _training_counts(names: Sequence[str], lexicon: Lexicon) -> TrainingCounts:
    streams = [stream_corpus(name, lexicon=lexicon) for name in names]
    for stream in streams:
        check_inventory(stream, lexicon.inventory)
    training = TrainingCounts.of(chain(*streams), lexicon.inventory)
    if not training.counts.any():
        raise InputError("The --train corpora have no word with a sense key. Name labelled ones.")
    return training


def _model_answers(model: Annotator, raw: bool, documents: list[LabelledDocument]) -> list[Answer]:
    if raw:
        return answers.from_annotations(documents, model.annotate([doc.text for doc in documents]))
    return answers.from_choices(model.disambiguate(documents))


def _file_answers(path: str, lexicon: Lexicon, documents: list[LabelledDocument]) -> list[Answer]:
    instances, written, name = instances_of(documents), read_keys(path), storage.redact(path)
    strays = len(written.keys() - set(_unique_ids(instances)))
    if strays == len(written):
        raise InputError(
            f"{name} answers no instance of this corpus, whose ids look like "
            f"{instances[0].id!r}. Check that the two belong together."
        )
    if strays:
        warn(f"{strays:,} predictions of {name} are for ids with no gold key, and not scored.")
    labeller = Labeller(lexicon)
    keys = {
        str(label.id): labeller.keys(written[str(label.id)], label.lemma or "", label)
        for label in instances
        if label.id in written
    }
    if all(is_sense_key(label.keys[0]) for label in instances):
        _check_answers(keys, name, instances[0].keys[0])
    return answers.from_keys(instances, keys)


def _check_answers(keys: dict[str, tuple[str, ...]], name: str, example: str) -> None:
    """A lone placeholder such as U is a wrong answer, as in the field's scorer.

    A weight beside a key, or a file with no key at all, would be wrong whatever the system meant.
    """
    bad = {
        instance: key for instance, found in keys.items() for key in found if not is_sense_key(key)
    }
    for instance, key in bad.items():
        if "%" in key or len(keys[instance]) > 1 or len(bad) == len(keys):
            raise InputError(
                f"{name} answers {instance} with {key[:60]!r}, which is not a sense key of "
                f"that word. The corpus has keys like {example!r}."
            )
    if bad:
        warn(
            f"Counted as wrong: {counted(len(bad), 'answer')} of {name} with no sense key, such as "
            f"{next(iter(bad.values()))[:60]!r}. To give no answer, leave the line out."
        )


def _unique_ids(instances: list[Label]) -> list[str]:
    ids = [str(label.id) for label in instances]
    name, count = Counter(ids).most_common(1)[0]
    if count > 1:
        raise InputError(
            f"The corpus gives the id {name!r} to {count:,} words, so a key file cannot tell them "
            "apart. Make each id unique."
        )
    return ids
