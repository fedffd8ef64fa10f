"""Distillation: a large model labels raw text, and a fast one learns from those labels too."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.corpora import download
from ray_wsd.corpora.catalogue import stream_corpus
from ray_wsd.corpora.leakage import EVALUATION_CORPORA, EvaluationFilter
from ray_wsd.corpora.unlabelled import TEXT_NAMES, Texts, read_texts
from ray_wsd.labels.recipes import check_corpora, lexicon_of, refuse_corrections
from ray_wsd.labels.selection import choose_passages
from ray_wsd.labels.steps import Steps
from ray_wsd.labels.workspace import Workspace, held, places_read, with_texts
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.model.config import require_positive
from ray_wsd.model.folder import load_model, model_hash, read_lexicon
from ray_wsd.model.training.anchors import contested_glosses
from ray_wsd.model.training.monitor import TrainingMonitor
from ray_wsd.model.training.recipe import PRESETS, Recipe, SilverLabels
from ray_wsd.model.training.request import CONTENTS, Request, public_data, request_of
from ray_wsd.model.training.run_folder import IfExists, output_folder
from ray_wsd.text.collection.discovery import InputFile
from ray_wsd.text.collection.options import ReadOptions
from ray_wsd.text.collection.reader import read_file
from ray_wsd.text.languages import ENGLISH


@dataclass(frozen=True)
class Distillation:
    """The defaults need only public data."""

    teacher: Recipe | str = PRESETS["teacher"]  # or the folder of a trained one
    student: Recipe = PRESETS["student"]
    collections: Sequence[str] = TEXT_NAMES
    tokens: int = 1_000_000  # to choose from the collections
    texts: Sequence[str] = ()  # the user's own, all of which are labelled
    read: ReadOptions = field(default_factory=ReadOptions)
    # Their sentences are removed from the text, as are those of the student's dev corpora.
    held_out: Sequence[str] = EVALUATION_CORPORA

    def __post_init__(self) -> None:
        if unknown := [name for name in self.collections if name not in TEXT_NAMES]:
            raise InputError(f"{unknown[0]} is not one of the collections {', '.join(TEXT_NAMES)}.")
        require_positive(self, "tokens")
        refuse_corrections(self.student)
        if not (self.collections or self.texts):
            raise InputError("The teacher has no text to label. Give --text or --collections.")


def distil(
    job: Distillation,
    output: storage.Location,
    if_exists: IfExists = "refuse",
    steps: Steps | None = None,
) -> str:
    """Returns the student's folder."""
    steps = steps or Steps()
    workspace, note = Workspace(output_folder(output), "distil"), steps.monitor.note
    files = workspace.find_texts(job.texts, job.read) if job.texts else []
    request = with_texts(_request_of(job), files, job.read)
    request_of(job.student)  # A misspelt corpus must not show only once the teacher is trained.
    recipes = [recipe for recipe in (job.teacher, job.student) if isinstance(recipe, Recipe)]
    inputs = [file.uri for file in files] + [name for own in recipes for name in places_read(own)]
    teacher = job.teacher if isinstance(job.teacher, str) else workspace.path("teacher")
    with held(workspace.uri, note):
        steps.check(workspace.uri, [])
        workspace.begin(request, if_exists, inputs + [teacher] * isinstance(job.teacher, str))
        download.ensure(name for recipe in recipes for name in public_data(recipe))
        lexicon = _shared_lexicon(job)
        download.ensure([*job.held_out, *job.collections])
        if job.collections and lexicon.inventory.has_wordnet_synsets:
            download.ensure(["wordnet"])

        # Before the teacher, so that a fault in the text shows in minutes.
        note("Writing the text to label, without evaluation sentences.")
        texts = _write_texts(job, files, lexicon, workspace, steps.monitor)
        if isinstance(job.teacher, Recipe):
            note("Training the teacher.")
            steps.train(job.teacher, teacher)
        note("Labelling the text with the teacher.")
        labels = workspace.path("labels")
        # With alternatives whatever this student needs, so that they serve any other.
        steps.label(texts, ReadOptions(), teacher, SilverLabels("soft"), labels)
        note("Training the student.")
        student = replace(job.student, train=(*job.student.train, labels))
        if _can_share_senses(job, teacher):
            student = replace(student, senses_from=teacher)
        steps.train(student, workspace.path("model"))
    return workspace.path("model")


def _shared_lexicon(job: Distillation) -> Lexicon:
    """Raises now for what would otherwise show only after the teacher's work."""
    lexicon, teacher = lexicon_of(job.student), job.teacher
    taught = lexicon_of(teacher) if isinstance(teacher, Recipe) else read_lexicon(teacher)
    if taught.inventory.name != lexicon.inventory.name:
        raise InputError(
            f"The teacher has senses of {taught.inventory.name}, and the student those of "
            f"{lexicon.inventory.name}. Give the --inventory that the teacher was trained with, "
            "or another teacher."
        )
    if job.collections and lexicon.language != ENGLISH:
        raise InputError(
            "The public collections are in English. Give --collections none, and your own --text."
        )
    check_corpora([*job.student.train, *job.student.dev], lexicon)
    return lexicon


def _can_share_senses(job: Distillation, teacher: str) -> bool:
    student = job.student
    heads = {student.architecture.head, load_model(teacher).architecture.head}
    names_an_encoder = student.gloss_encoder not in (None, Recipe.gloss_encoder)
    return heads == {"gloss"} and not (student.init or student.senses_from or names_an_encoder)


def _request_of(job: Distillation) -> Request:
    """What the labels depend on. The student's own run guards the rest, so it may be redone."""
    if isinstance(job.teacher, Recipe):
        own = request_of(job.teacher)
        contents = own.pop(CONTENTS)
        request = {f"the teacher's {name}": value for name, value in own.items()}
    else:
        request, contents = {}, {"the teacher": model_hash(job.teacher)}
    return request | {
        "the teacher": "trained here" if isinstance(job.teacher, Recipe) else "given",
        "collections": sorted(set(job.collections)),
        "tokens": job.tokens,
        "the student's corpora": sorted(map(storage.name_of, job.student.train)),
        "held-out corpora": sorted(map(storage.name_of, {*job.held_out, *job.student.dev})),
        CONTENTS: contents,
    }


def _write_texts(
    job: Distillation,
    files: list[InputFile],
    lexicon: Lexicon,
    workspace: Workspace,
    monitor: TrainingMonitor,
) -> list[str]:
    leaks = cache(lambda: EvaluationFilter.of_corpora({*job.held_out, *job.student.dev}))

    def gold() -> Texts:
        """The teacher adds the words that have no label, and its doubts about the rest."""
        for name in dict.fromkeys(job.student.train):
            yield from ((document.id, document.text) for document in stream_corpus(name))

    def glosses() -> Texts:
        texts = contested_glosses(lexicon.inventory)
        return leaks().clean((f"gloss/{number}", text) for number, text in enumerate(texts))

    def chosen() -> Texts:
        pool = leaks().clean(chain.from_iterable(map(read_texts, sorted(set(job.collections)))))
        known = [text for _, text in chain(gold(), glosses())]
        return iter(choose_passages(list(pool), known, job.tokens, lexicon))

    readers: dict[str, Callable[[], Texts]] = {"gold": gold}
    if job.collections:
        readers |= {"glosses": glosses, "chosen": chosen}
    if files:
        readers["own"] = lambda: leaks().clean(_own_texts(files, job.read, monitor))
    paths = {name: workspace.path(f"text/{name}.jsonl") for name in readers}
    for name, path in paths.items():
        if not storage.exists(path):
            monitor.note(f"  {name}: {_write_jsonl(readers[name](), path):,} texts")
    if leaks.cache_info().currsize:
        monitor.note(f"  Evaluation sentences removed: {leaks().removed_sentences:,}")
    return list(paths.values())


def _own_texts(files: list[InputFile], read: ReadOptions, monitor: TrainingMonitor) -> Texts:
    bad, first_error = 0, ""
    for file in files:
        for record in read_file(file, read):
            if record.error:
                bad, first_error = bad + 1, first_error or f"{record.source}: {record.error}"
            else:
                yield record.doc_id or f"{record.source}:{record.position}", record.text or ""
    if bad:
        monitor.note(f"Bad records left out: {bad:,}. {first_error}")


def _write_jsonl(texts: Iterable[tuple[str, str]], uri: str) -> int:
    count = 0
    with storage.publish(uri) as path, path.open("w", encoding="ascii") as file:
        for name, text in texts:
            file.write(json.dumps({"id": name, "text": text}) + "\n")
            count += 1
    return count
