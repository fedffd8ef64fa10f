"""`ray-wsd embed evaluate`."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import click

from ray_wsd.cli import embed_options as shared
from ray_wsd.cli.terminal import table, warn
from ray_wsd.cli.value_lists import ListsCommand
from ray_wsd.core.records import POS_NAMES
from ray_wsd.embeddings.options import SampleOptions, TrainOptions, require_extra
from ray_wsd.text.languages import language_code

if TYPE_CHECKING:
    from ray_wsd.embeddings.evaluation import Scores
    from ray_wsd.embeddings.vectors import SenseEmbeddings

_HEADINGS = {
    "most-frequent": "most frequent",
    "svm": "SVM",
    "decompose": "decomposition",
    "mssg": "MSSG",
    "np-mssg": "NP-MSSG",
}


@click.command(cls=ListsCommand)
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True)
@click.option(
    "--test", metavar="CORPUS...", multiple=True, help="[default: half of each word's examples]"
)
@click.option(
    "--text",
    metavar="INPUT...",
    multiple=True,
    help="Unlabelled text to train on, besides the training sentences.",
)
@click.option(
    "--embeddings", metavar="DIR...", multiple=True, help="Score these, and train nothing."
)
@click.option(
    "--vectors", metavar="FILE", help="For the SVM and decomposition. [default: MSSG's own]"
)
@shared.words_option("[default: the most frequent ones with several senses]")
@shared.setting(SampleOptions, "--top", int, "How many words to choose.")
@click.option("--pos", type=click.Choice(POS_NAMES, case_sensitive=False), help="[default: any]")
@shared.setting(SampleOptions, "--examples", int, "To train on, and to test on. [default: all]")
@shared.language_option
@shared.json_option
@shared.training_options
@shared.reading_options
def evaluate(
    corpora: tuple[str, ...],
    test: tuple[str, ...],
    text: tuple[str, ...],
    embeddings: tuple[str, ...],
    vectors: str | None,
    language: str,
    as_json: bool,
    **given: Any,
) -> None:
    """Compare the most frequent sense, an SVM, decomposition, MSSG and NP-MSSG, word by word.

    CORPUS is senseval (hard, interest, line and serve), a file of Senseval's lexical-sample XML,
    or any labelled corpus to cut samples from.
    """
    sampling = shared.settings_of(SampleOptions, given)
    if embeddings:
        shared.refuse_unused({"text", "language", *given} - sampling.keys(), "with --embeddings")
    shared.refuse_unused([] if text else shared.READING, "without --text")
    shared.refuse_unused(["top"] if given["words"] else [], "with --words")
    sample_options = SampleOptions(**sampling)
    options = TrainOptions(**shared.settings_of(TrainOptions, given))
    require_extra("sklearn", *([] if embeddings else ["numba"]))

    from ray_wsd.cli.embed_progress import WordsBar
    from ray_wsd.corpora import download
    from ray_wsd.embeddings.collection import Scheduler
    from ray_wsd.embeddings.comparison import compare, train_both
    from ray_wsd.embeddings.evaluation import vectors_for
    from ray_wsd.embeddings.labelled import LabelledCorpora
    from ray_wsd.embeddings.samples import cut_samples
    from ray_wsd.embeddings.word_file import WordFile

    systems = _load(embeddings)
    language = systems[0].vectors.language if systems else language_code(language)
    download.ensure([*corpora, *test, *filter(None, [vectors])])
    test_corpora = LabelledCorpora(test, warn) if test else None
    samples = cut_samples(LabelledCorpora(corpora, warn), sample_options, language, test_corpora)
    word_vectors = vectors_for(samples, vectors, language) if vectors else None
    with WordsBar() as bar:
        if not systems:
            with WordFile() as corpus:
                if text:
                    collection = shared.collection_of(text, language, given)
                    collection.tokenise_into(corpus, Scheduler(), bar)
                else:
                    bar.note("Learning from the training sentences alone. --text adds more.")
                systems = train_both(corpus, samples, options, language, bar)
        scores = compare(samples, systems, word_vectors, bar)
    click.echo(_as_json(scores) if as_json else _describe(scores))


def _load(folders: tuple[str, ...]) -> list[SenseEmbeddings]:
    from ray_wsd.embeddings.folder import load

    systems = list(map(load, folders))
    if len({each.method for each in systems}) < len(systems):
        raise click.UsageError("--embeddings takes one folder for each method.")
    if len({each.vectors.language for each in systems}) > 1:
        raise click.UsageError("The --embeddings are of different languages.")
    return systems


def _mean(scores: list[Scores]) -> dict[str, dict[str, float]]:
    from ray_wsd.embeddings.evaluation import means

    return {
        "accuracy": means(own.accuracy for own in scores),
        "upper_bound": means(own.upper_bound for own in scores),
    }


def _as_json(scores: list[Scores]) -> str:
    return json.dumps({"words": [own._asdict() for own in scores], "mean": _mean(scores)}, indent=2)


def _describe(scores: list[Scores]) -> str:
    def cells(accuracy: dict[str, float], upper_bound: dict[str, float]) -> list[str]:
        return [
            f"{value:5.1f}" + (f" ({upper_bound[system]:.1f})" if system in upper_bound else "")
            for system, value in accuracy.items()
        ]

    rows: list[list[object]] = [
        [own.word, own.pos, own.senses, own.train, own.test, *cells(own.accuracy, own.upper_bound)]
        for own in scores
    ]
    rows.append(["mean", "", "", "", "", *cells(**_mean(scores))])
    systems = [_HEADINGS[system] for system in scores[0].accuracy]
    parts = [table(["word", "pos", "senses", "train", "test", *systems], rows)]
    if scores[0].upper_bound:
        parts.append(
            "Accuracy in percent. Induced senses are matched to gold ones on the training "
            "examples.\nIn brackets, an upper bound: matched on the test examples."
        )
    return "\n\n".join(parts)
