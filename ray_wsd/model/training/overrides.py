"""Changes to a recipe, named as on a command line: `architecture.lstm_units`."""

import math
import re
from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from statistics import fmean
from types import NoneType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from ray_wsd.core import storage
from ray_wsd.core.errors import WsdError
from ray_wsd.lexicon.inventory import OMW_PREFIX
from ray_wsd.model.training.recipe import Recipe
from ray_wsd.text.languages import language_code

# The second setting of each pair, if it is set, takes the place of the first.
_RIVALS = {"epochs": "steps", "batch_tokens": "batch_sentences", "evaluations": "evaluate_every"}
_WEIGHT = re.compile(r":(-?[0-9]*\.?[0-9]+(?:e-?[0-9]+)?)$")
_MISSPELT_WEIGHT = re.compile(r":[0-9.,]+%?$")
_BILSTM_ONLY = ("lstm_units", "lstm_layers", "attention", "words_only", "context_windows")
_NETWORK_ONLY = ("pretrained_learning_rate", "supersense_weight")


def flatten(settings: Any) -> dict[str, Any]:
    """Every field of a recipe by its dotted name."""
    flat: dict[str, Any] = {}
    for field in fields(settings):
        value = getattr(settings, field.name)
        if is_dataclass(value):
            flat |= {f"{field.name}.{name}": inner for name, inner in flatten(value).items()}
        else:
            flat[field.name] = value
    return flat


def override(recipe: Recipe, changes: dict[str, Any]) -> Recipe:
    """A change that the recipe would ignore is refused."""
    changes = {rival: None for name, rival in _RIVALS.items() if name in changes} | changes
    if recipe.architecture.encoder and recipe.gloss_encoder == recipe.architecture.encoder:
        # Another encoder reads its own glosses too.
        encoder = changes.get("architecture.encoder")
        recipe = replace(recipe, gloss_encoder=encoder or recipe.gloss_encoder)
    parts: dict[str, dict[str, Any]] = {"": {}}
    for name, value in changes.items():
        part, _, field = name.rpartition(".")
        parts.setdefault(part, {})[field] = value
    # All at once, since some settings are valid only together.
    inner = {part: replace(getattr(recipe, part), **own) for part, own in parts.items() if part}
    recipe = replace(recipe, **inner, **parts[""])
    if recipe.inventory and not recipe.init:
        recipe = _for_inventory(recipe, changes)
    for name in changes:
        if reason := _why_ignored(recipe, name):
            raise WsdError(f"{name} would have no effect, because {reason}. Leave one of them out.")
    return recipe


def _for_inventory(recipe: Recipe, changes: dict[str, Any]) -> Recipe:
    """Drop what a preset brings for Princeton WordNet and for English."""
    if not {"train", "dev"} <= changes.keys():
        raise WsdError(
            "The preset's corpora are labelled with WordNet's senses. With --inventory, give "
            "--train and --dev too."
        )
    defaults: dict[str, Any] = {}
    is_omw = str(recipe.inventory).startswith(OMW_PREFIX)
    if not is_omw:
        defaults["gloss_encoder"] = None
    is_english = not is_omw and language_code(recipe.language or "en") == "en"
    if not (is_english or recipe.architecture.encoder or changes.get("vectors")):
        defaults |= {"vectors": None, "pretrained_learning_rate": recipe.learning_rate}
    return replace(recipe, **{name: defaults[name] for name in defaults.keys() - changes.keys()})


def split_weights(corpora: Sequence[str]) -> dict[str, Any]:
    """The changes for training corpora that may be written NAME:WEIGHT."""
    pairs = []
    for text in corpora:
        if (found := _WEIGHT.search(text)) and not storage.exists(text):
            pairs.append((text[: found.start()], float(found[1])))
        elif _MISSPELT_WEIGHT.search(text) and not storage.exists(text):
            raise WsdError(
                f"Write the weight in {storage.redact(text)} as a plain number, like 0.5."
            )
        else:
            pairs.append((text, 1.0))
    names = tuple(name for name, _ in pairs)
    means = {name: fmean(weight for own, weight in pairs if own == name) for name in names}
    return {"train": names, "weights": tuple(item for item in means.items() if item[1] != 1)}


def parse_setting(text: str) -> tuple[str, Any]:
    """`field=value`, as the field's own type."""
    name, equals, value = (part.strip() for part in text.partition("="))
    name = name.replace("-", "_")
    names = [own for own, default in flatten(Recipe()).items() if not isinstance(default, tuple)]
    if not equals or name not in names:
        raise WsdError(f'"{text}" is not FIELD=VALUE for one of the fields {", ".join(names)}.')
    hint: Any = Recipe
    for part in name.split("."):
        hint = get_type_hints(hint)[part]
    kinds = (str,) if get_origin(hint) is Literal else get_args(hint) or (hint,)
    if NoneType in kinds and value.lower() == "none":
        return name, None
    if kinds[0] is str:
        return name, value
    if kinds[0] is bool:
        if value.lower() not in ("true", "false"):
            raise WsdError(f'{name} is "{value}": give true or false.')
        return name, value.lower() == "true"
    try:
        number = kinds[0](value)
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        kind = "a whole number" if kinds[0] is int else "a number"
        raise WsdError(f'{name} is "{value}": give {kind}, 0 or more.')
    return name, number


def _why_ignored(recipe: Recipe, name: str) -> str | None:
    is_for_vectors = name in ("vectors", "vocabulary_size")
    is_for_model = name.startswith(
        ("architecture.", "gloss_encoder", "senses_from", "inventory", "language")
    )
    if recipe.init and (is_for_vectors or is_for_model):
        return "the model to start from brings its own"
    if name == "language" and not recipe.inventory:
        return "WordNet is in English, and no inventory is given"
    if recipe.corrections and getattr(recipe, name, None) and name in _NETWORK_ONLY:
        return "corrections leave the network as it is"
    if recipe.architecture.encoder and is_for_vectors:
        return "a transformer encoder uses no word vectors"
    if name == "silver.threshold" and recipe.silver.use != "hard":
        return f"{recipe.silver.use} labels have no threshold"
    if recipe.architecture.encoder and name.removeprefix("architecture.") in _BILSTM_ONLY:
        return "a transformer encoder has no LSTM"
    if recipe.architecture.words_only and name == "architecture.context_windows":
        return "words_only leaves out the context"
    if name == "gloss_encoder" and recipe.gloss_encoder and recipe.senses_from:
        return "senses_from takes its place"
    is_for_glosses = name in ("gloss_encoder", "senses_from", "architecture.query_size")
    if recipe.architecture.head == "softmax" and is_for_glosses:
        return "the softmax head has no sense vectors"
    if name in _RIVALS and getattr(recipe, _RIVALS[name]):
        return f"{_RIVALS[name]} takes its place"
    return None
