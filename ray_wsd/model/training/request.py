"""What a run is asked to learn from. A resumed run must be asked for the same."""

import hashlib
import json
from typing import Any

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.corpora.annotated import part_files
from ray_wsd.corpora.catalogue import CORPUS_NAMES
from ray_wsd.corpora.raganato import gold_path
from ray_wsd.corpora.vectors import VECTOR_FILES
from ray_wsd.model.folder import model_hash
from ray_wsd.model.training.overrides import flatten
from ray_wsd.model.training.recipe import Recipe

Request = dict[str, Any]
CONTENTS = "contents"  # the key of the digests


def public_data(recipe: Recipe) -> list[str]:
    """The names of the downloads that a recipe reads."""
    names = [name for name in (*recipe.train, *recipe.dev) if name in CORPUS_NAMES]
    if recipe.gloss_encoder and not recipe.init:
        names.append("wordnet")
    if (vectors := _vectors(recipe)) and vectors in VECTOR_FILES:
        names.append(vectors)
    return names


def request_of(recipe: Recipe) -> Request:
    """The settings, and a digest of each file. It holds no path, so the files may move."""
    request, contents = flatten(recipe), {}
    for role in ("train", "dev"):
        for number, name in enumerate(request[role], 1):
            if name not in CORPUS_NAMES:
                contents[f"{storage.name_of(name)} ({role} corpus {number})"] = _corpus_digest(name)
        request[role] = list(map(storage.name_of, request[role]))
    if recipe.init:
        contents["the model to start from"] = model_hash(recipe.init)
    if (vectors := _vectors(recipe)) and vectors not in VECTOR_FILES:
        contents["the word vectors"] = _files_digest([vectors])
    for name in ("init", "vectors"):
        request[name] = request[name] and storage.name_of(request[name])
    return request | {CONTENTS: contents}


def digest_of(request: Request) -> str:
    return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()[:16]


def differences(before: Request, now: Request) -> list[str]:
    changed = [
        f"{name} was {_spell(before.get(name))}, and is now {_spell(value)}"
        for name, value in now.items()
        if name != CONTENTS and before.get(name) != value
    ]
    return changed + [
        f"the content of {name} has changed"
        for name, digest in now[CONTENTS].items()
        if before.get(CONTENTS, {}).get(name, digest) != digest
    ]


def _vectors(recipe: Recipe) -> str | None:
    return None if recipe.init or recipe.architecture.encoder else recipe.vectors


def _corpus_digest(name: str) -> str:
    files = part_files(name) or [file for file in (name, gold_path(name)) if storage.stat(file)]
    if not files:
        raise InputError(
            f"{storage.redact(name)} is not a corpus. Give a file of Raganato's XML, a folder "
            f"that `annotate` wrote, or one of {', '.join(CORPUS_NAMES)}."
        )
    return _files_digest(files)


def _files_digest(files: list[str]) -> str:
    digest = hashlib.sha256()
    for file in files:
        with storage.open_binary(file, decompress=False) as stream:
            while chunk := stream.read(1 << 20):
                digest.update(chunk)
    return digest.hexdigest()[:16]


def _spell(value: object) -> str:
    return " ".join(value) if isinstance(value, list) else str(value)
