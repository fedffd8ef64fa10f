"""What a run is asked to learn from. A resumed run must be asked for the same."""

import hashlib
import json
from pathlib import Path
from typing import Any

from ray_wsd.core import storage
from ray_wsd.corpora.catalogue import CORPUS_NAMES, corpus_files
from ray_wsd.corpora.vectors import VECTOR_FILES
from ray_wsd.lexicon.inventory import OMW_PREFIX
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
    if recipe.inventory and recipe.inventory.startswith(OMW_PREFIX):
        names += ["wordnet", "omw"]
    if (vectors := _vectors(recipe)) and vectors in VECTOR_FILES:
        names.append(vectors)
    return names


def request_of(recipe: Recipe) -> Request:
    """The settings, and a digest of each file. It holds no path, so the files may move."""
    request, contents = flatten(recipe), {}
    for role in ("train", "dev"):
        for number, name in enumerate(request[role], 1):
            if name not in CORPUS_NAMES:
                shown = f"{storage.name_of(name)} ({role} corpus {number})"
                contents[shown] = _files_digest(corpus_files(name))
        request[role] = list(map(storage.name_of, request[role]))
    request["weights"] = [f"{recipe.weight_of(name):g}" for name in recipe.train]
    if recipe.inventory and storage.stat(recipe.inventory):
        contents["the inventory"] = _files_digest([recipe.inventory])
    if recipe.init:
        contents["the model to start from"] = model_hash(recipe.init)
    if (encoder := recipe.architecture.encoder) and not recipe.init and Path(encoder).is_dir():
        files = sorted(str(path) for path in Path(encoder).iterdir() if path.is_file())
        contents["the encoder"] = _files_digest(files)
    if recipe.senses_from:
        contents["the model that gives the sense vectors"] = model_hash(recipe.senses_from)
    if (vectors := _vectors(recipe)) and vectors not in VECTOR_FILES:
        contents["the word vectors"] = _files_digest([vectors])
    for name in ("init", "senses_from", "vectors", "inventory"):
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


def _files_digest(files: list[str]) -> str:
    digest = hashlib.sha256()
    for file in files:
        with storage.open_binary(file, decompress=False) as stream:
            while chunk := stream.read(1 << 20):
                digest.update(chunk)
    return digest.hexdigest()[:16]


def _spell(value: object) -> str:
    return " ".join(value) if isinstance(value, list) else str(value)
