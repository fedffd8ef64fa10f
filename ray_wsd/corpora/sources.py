"""The public data that `ray-wsd download` knows: who publishes it, and what is kept of it."""

import gzip
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from zipfile import BadZipFile, ZipFile

from ray_wsd.core.errors import InputError
from ray_wsd.corpora import locations
from ray_wsd.corpora.raganato import BENCHMARKS, TASK_7, TASK_7_GOLD, TASK_7_TEXT
from ray_wsd.corpora.spacy_vectors import write_lower_case_vectors
from ray_wsd.corpora.vectors import VECTOR_FILES
from ray_wsd.corpora.wngt import GLOSS_FILES

Unpack = Callable[[ZipFile, Path], None]


@dataclass(frozen=True)
class Source:
    name: str
    about: str
    url: str  # A zip archive, or a .tar.gz.
    # Lays out `paths` in a folder, as they will lie in the data folder.
    unpack: Unpack
    paths: tuple[str, ...]
    # Set where a copy elsewhere will do. It raises InputError if there is none.
    find_elsewhere: Callable[[], object] | None = None
    # A module of the `train` extra that unpacking needs.
    needs: str | None = None
    # More archives, unpacked in the same way.
    other_urls: tuple[str, ...] = ()

    def location(self) -> str | None:
        """Where it is on this machine, if it is."""
        if self.find_elsewhere:
            try:
                return str(self.find_elsewhere())
            except InputError:
                return None
        paths = [locations.data_folder() / path for path in self.paths]
        if not all(path.exists() for path in paths):
            return None
        return str(paths[0] if len(paths) == 1 else paths[0].parent)


def _members(pattern: str, template: str) -> Unpack:
    """Keep the files whose names match, under new names. Links become plain files."""

    def unpack(archive: ZipFile, folder: Path) -> None:
        for member in archive.infolist():
            if member.is_dir() or not (match := re.fullmatch(pattern, member.filename)):
                continue
            # Windows' rules take both kinds of slash as separators.
            if ".." in PureWindowsPath(member.filename).parts:
                raise BadZipFile(f"{member.filename!r} points outside the archive")
            target = folder / match.expand(template)
            target.parent.mkdir(parents=True, exist_ok=True)
            compress = target.suffix == ".gz"
            with (
                archive.open(member) as stored,
                gzip.open(target, "wb", 3) if compress else target.open("wb") as file,
            ):
                shutil.copyfileobj(stored, file)

    return unpack


def _from_nltk(name: str, about: str, find: Callable[[], object] | None = None) -> Source:
    return Source(
        name,
        about,
        f"https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/{name}.zip",
        _members(f"{name}/.+", r"nltk_data/corpora/\g<0>"),
        (f"nltk_data/corpora/{name}",),
        find or (lambda: locations.nltk_corpus(name)),
    )


_TASK_7_FOLDER = "http://nlp.cs.swarthmore.edu/semeval/tasks/task07/data"
_SOURCES = (
    _from_nltk("wordnet", "Princeton WordNet 3.0", locations.wordnet_folder),
    _from_nltk("semcor", "SemCor 3.0"),
    Source(
        "raganato",
        "the five Senseval and SemEval all-words sets, and ALL",
        # The site's certificate is for another name, so https fails.
        "http://lcl.uniroma1.it/wsdeval/data/WSD_Unified_Evaluation_Datasets.zip",
        _members(
            r"WSD_Unified_Evaluation_Datasets/(\w+/\w+\.(data\.xml|gold\.key\.txt))", r"raganato/\1"
        ),
        tuple(f"raganato/{name}" for name in BENCHMARKS),
    ),
    Source(
        TASK_7,
        "SemEval-2007's coarse-grained all-words task",
        f"{_TASK_7_FOLDER}/test.tar.gz",
        _members(rf"(?:.+/)?({TASK_7_TEXT}|{TASK_7_GOLD})", rf"{TASK_7}/\1"),
        (f"{TASK_7}/{TASK_7_TEXT}", f"{TASK_7}/{TASK_7_GOLD}"),
        other_urls=(f"{_TASK_7_FOLDER}/key.tar.gz",),
    ),
    Source(
        "wngt",
        "Princeton's tagged glosses of verbs and adverbs",
        "https://wordnetcode.princeton.edu/glosstag-files/WordNet-3.0-glosstag.zip",
        _members(r"WordNet-3\.0/glosstag/merged/((verb|adv)\.xml)", r"wngt/\1.gz"),
        tuple(f"wngt/{name}" for name in GLOSS_FILES),
    ),
    Source(
        "masc",
        "MASC with crowd-sourced senses",
        "https://github.com/google-research-datasets/word_sense_disambigation_corpora/archive/"
        "451a1ce9289df797488e2a67e0e7963230085407.zip",
        _members(r"[^/]+/(masc/.+|manual_map\.txt)", r"masc/\1"),
        ("masc/masc", "masc/manual_map.txt"),
    ),
    Source(
        "jsemcor",
        "Japanese SemCor",
        "https://github.com/bond-lab/jsemcor/archive/cddb787631f4b293e2c2e5213b775d6128bfe55e.zip",
        _members(r"[^/]+/(data/[^/]+\.xml)", r"jsemcor/\1"),
        ("jsemcor/data",),
    ),
    replace(_from_nltk("omw-1.4", "the Open Multilingual Wordnet 1.4"), name="omw"),
    _from_nltk("senseval", "lexical samples for hard, interest, line and serve"),
    Source(
        "glove",
        "GloVe 6B word vectors, 300-d",
        "https://downloads.cs.stanford.edu/nlp/data/glove.6B.zip",
        _members(re.escape(VECTOR_FILES["glove"]), r"\g<0>"),
        (VECTOR_FILES["glove"],),
    ),
    Source(
        "spacy",
        "the word vectors of spaCy's en_core_web_lg 3.8, 300-d",
        "https://github.com/explosion/spacy-models/releases/download/"
        "en_core_web_lg-3.8.0/en_core_web_lg-3.8.0-py3-none-any.whl",
        lambda wheel, folder: write_lower_case_vectors(wheel, folder / VECTOR_FILES["spacy"]),
        (VECTOR_FILES["spacy"],),
        needs="msgpack",
    ),
    _from_nltk("framenet_v17", "FrameNet 1.7, for its example sentences"),
    _from_nltk("masc_tagged", "the text of MASC"),
    _from_nltk("gutenberg", "books from Project Gutenberg"),
    _from_nltk("state_union", "State of the Union addresses"),
    _from_nltk("inaugural", "US inaugural addresses"),
    _from_nltk("movie_reviews", "film reviews"),
    _from_nltk("biocreative_ppi", "sentences from biomedical abstracts"),
)
SOURCES = {source.name: source for source in _SOURCES}

# Names of corpora that are part of a download.
_PART_OF = {
    **dict.fromkeys(BENCHMARKS, "raganato"),
    **dict.fromkeys(("semcor:train", "semcor:dev"), "semcor"),
    **dict.fromkeys(("jsemcor:train", "jsemcor:dev", "jsemcor:test"), "jsemcor"),
    **{f"senseval:{word}": "senseval" for word in ("hard", "interest", "line", "serve")},
    "omw-1.4": "omw",
    **dict.fromkeys(("wordnet-examples", "wordnet-definitions"), "wordnet"),
}


def source_of(name: str) -> Source | None:
    if name.startswith("omw:"):
        return SOURCES["omw"]
    return SOURCES.get(_PART_OF.get(name, name))
