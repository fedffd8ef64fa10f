"""Self-training: the best model so far labels raw text, and a new one learns from that too."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from ray_wsd.core import storage
from ray_wsd.core.errors import WsdError
from ray_wsd.core.records import Corpus
from ray_wsd.corpora import download
from ray_wsd.corpora.catalogue import read_corpus
from ray_wsd.labels.recipes import check_corpora, lexicon_of, refuse_corrections
from ray_wsd.labels.schedules import stages
from ray_wsd.labels.steps import Steps
from ray_wsd.labels.workspace import Workspace, held, places_read, with_texts
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.model.engines.torch_engine import TorchEngine
from ray_wsd.model.folder import load_model, save_model
from ray_wsd.model.training.dev_sets import DevSets
from ray_wsd.model.training.recipe import Recipe
from ray_wsd.model.training.request import public_data, request_of
from ray_wsd.model.training.run_folder import IfExists, output_folder
from ray_wsd.text.collection.options import ReadOptions


@dataclass(frozen=True)
class SelfTraining:
    # Its `init` model labels first. If it has none, a model is first trained on its corpora.
    recipe: Recipe
    texts: Sequence[str]
    read: ReadOptions = field(default_factory=ReadOptions)
    schedule: str = "union"
    rounds: int = 2

    def __post_init__(self) -> None:
        refuse_corrections(self.recipe)
        stages(self.schedule, self.recipe, "", "")
        if self.rounds < 1:
            raise WsdError(f"rounds is {self.rounds}: give 1 or more.")


def self_train(
    job: SelfTraining,
    output: storage.Location,
    if_exists: IfExists = "refuse",
    steps: Steps | None = None,
) -> str:
    """Returns the folder of the model that scores best on dev, which may be the starting one."""
    steps, recipe = steps or Steps(), job.recipe
    gold = () if recipe.init and job.schedule == "gold-then-silver" else recipe.train
    workspace = Workspace(output_folder(output), "self-train")
    files = workspace.find_texts(job.texts, job.read)
    texts = [file.uri for file in files]
    # The number of rounds is left out, so that a resumed run may add some.
    request = with_texts(request_of(recipe), files, job.read) | {"schedule": job.schedule}
    with held(workspace.uri, steps.monitor.note):
        steps.check(workspace.uri, texts)
        workspace.begin(request, if_exists, [*places_read(recipe), *texts])
        download.ensure(public_data(recipe) if gold else recipe.dev)
        lexicon = lexicon_of(recipe)
        check_corpora([*gold, *recipe.dev], lexicon)
        best = _best_of_rounds(job, texts, lexicon, workspace, steps)
        save_model(load_model(best), workspace.path("model"))
    return workspace.path("model")


def _best_of_rounds(
    job: SelfTraining, texts: list[str], lexicon: Lexicon, workspace: Workspace, steps: Steps
) -> str:
    recipe, note = job.recipe, steps.monitor.note
    dev = [read_corpus(name, lexicon=lexicon) for name in recipe.dev]
    best = storage.absolute(recipe.init or workspace.path("gold"))
    if not recipe.init:
        note("Training the starting model on the gold corpora.")
        steps.train(recipe, best)
    best_f1 = _dev_f1(best, dev)
    note(f"The starting model has dev F1 {best_f1:.2f}.")

    for number in range(1, job.rounds + 1):
        note(f"Round {number}: labelling the text.")
        silver = workspace.path(f"round-{number}/labels")
        steps.label(texts, job.read, best, recipe.silver, silver)
        model = ""
        for count, stage in enumerate(stages(job.schedule, recipe, silver, best), 1):
            note(f"Round {number}: training on {', '.join(map(storage.name_of, stage.train))}.")
            stage = replace(stage, init=model or stage.init)
            model = workspace.path(f"round-{number}/model-{count}")
            steps.train(stage, model)
        f1 = _dev_f1(model, dev)
        if f1 <= best_f1:  # Another round would get the same labels, and repeat this one.
            kept = "the starting model" if number == 1 else f"that of round {number - 1}"
            note(f"Round {number} gave dev F1 {f1:.2f}, no gain on {best_f1:.2f}. Keeping {kept}.")
            break
        note(f"Round {number} raised dev F1 from {best_f1:.2f} to {f1:.2f}.")
        best, best_f1 = model, f1
    return best


def _dev_f1(folder: str, dev: list[Corpus]) -> float:
    """Of the model as it was saved, since quantising moves the score a little."""
    model = load_model(folder)
    return fmean(DevSets(dev, model.lexicon).f1(model, TorchEngine.load(model, "cpu")).values())
