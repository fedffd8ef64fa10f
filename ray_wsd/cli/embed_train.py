"""`ray-wsd embed train`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from ray_wsd.cli import embed_options as shared
from ray_wsd.cli.terminal import counted, inert
from ray_wsd.cli.value_lists import ListsCommand
from ray_wsd.embeddings.options import (
    DECOMPOSE,
    METHODS,
    MSSG,
    DecomposeOptions,
    TrainOptions,
    require_extra,
)
from ray_wsd.text.languages import language_code

if TYPE_CHECKING:
    from ray_wsd.bulk.executor import Monitor
    from ray_wsd.embeddings.vectors import SenseEmbeddings


@click.command(cls=ListsCommand)
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="DIR", required=True, help="Where to write.")
@shared.setting(TrainOptions, "--method", click.Choice(METHODS), "decompose needs labels.")
@shared.words_option("Only these get senses. [default: frequent words, or all labelled ones]")
@shared.setting(TrainOptions, "--sense-words", int, "At most this many frequent words get senses.")
@shared.language_option
@click.option("--overwrite", is_flag=True, help="Replace the embeddings that the folder holds.")
@click.option("--vectors", metavar="FILE", help="To decompose: a vector file, or glove or spacy.")
@shared.setting(
    DecomposeOptions, "--margin", float, "The lead, in standard errors, that wins a dimension."
)
@shared.training_options
@shared.reading_options
@shared.tokenising_options
def train(
    inputs: tuple[str, ...], output: str, language: str, overwrite: bool, **given: Any
) -> None:
    """Learn sense vectors, and write them to DIR/vectors.txt as word2vec text.

    For mssg and np-mssg, INPUT is any text that `annotate` takes. For decompose, it is a labelled
    corpus, such as semcor or a folder that `annotate` wrote.
    """
    method, language = given["method"], language_code(language)
    if method == DECOMPOSE:
        used = {"method", *shared.settings_of(DecomposeOptions, given)}
        shared.refuse_unused(given.keys() - used, "with --method decompose")
        if given["vectors"] is None:
            raise click.UsageError(
                "--method decompose needs --vectors: a word2vec or GloVe file, or glove or spacy."
            )
    else:
        unused = ["vectors", "margin"] + ["new_sense_below"] * (method == MSSG)
        shared.refuse_unused(unused, f"with --method {method}")
        shared.refuse_unused(["sense_words"] if given["words"] else [], "with --words")
        require_extra("numba")

    from ray_wsd.cli.embed_progress import WordsBar
    from ray_wsd.core import storage
    from ray_wsd.distributed.address import refuse_working_copy
    from ray_wsd.embeddings import folder

    refuse_working_copy(output)
    target = storage.join(output, folder.VECTORS_FILE)
    sources = filter(None, [*inputs, given["vectors"]])
    if storage.resolve(target) in map(storage.resolve, sources):
        raise click.UsageError(f"The output would replace the input {storage.redact(target)}.")
    folder.check_output(output, overwrite=overwrite)
    with WordsBar() as bar:
        if method == DECOMPOSE:
            embeddings = _decompose(inputs, language, given, bar)
        else:
            embeddings = _induce(inputs, output, language, given, bar)
    folder.save(embeddings, output)
    senses = counted(sum(len(own.counts) for own in embeddings.senses.values()), "sense")
    click.echo(
        inert(
            f"Vectors for {counted(len(embeddings.vectors.words), 'word')}, and for {senses} of "
            f"{len(embeddings.senses):,} of them: {storage.redact(target)}"
        )
    )


def _decompose(
    corpora: tuple[str, ...], language: str, given: dict[str, Any], monitor: Monitor
) -> SenseEmbeddings:
    from ray_wsd.corpora import download
    from ray_wsd.embeddings.decomposition import decompose
    from ray_wsd.embeddings.labelled import LabelledCorpora

    settings = shared.settings_of(DecomposeOptions, given)
    if not shared.was_typed("dimensions"):
        del settings["dimensions"]
    options = DecomposeOptions(**settings)
    download.ensure([*corpora, options.vectors])
    return decompose(LabelledCorpora(corpora, monitor.note), options, language, monitor)


def _induce(
    inputs: tuple[str, ...], output: str, language: str, given: dict[str, Any], monitor: Monitor
) -> SenseEmbeddings:
    options = TrainOptions(**shared.settings_of(TrainOptions, given))

    from ray_wsd.distributed.tokenise import RayTokeniser
    from ray_wsd.embeddings import mssg
    from ray_wsd.embeddings.word_file import WordFile

    scheduler = RayTokeniser(given["workers"], given["address"], output, monitor)
    with WordFile() as corpus:
        shared.collection_of(inputs, language, given).tokenise_into(corpus, scheduler, monitor)
        return mssg.train(corpus, options, language, monitor)
