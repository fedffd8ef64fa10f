"""Changes to a recipe, named as on a command line: `architecture.lstm_units`."""

import math
from dataclasses import fields, is_dataclass, replace
from types import NoneType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from ray_wsd.core.errors import WsdError
from ray_wsd.model.training.recipe import Recipe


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
    if "epochs" in changes:
        changes = {"steps": None} | changes
    for name, value in changes.items():
        part, _, field = name.rpartition(".")
        if part:
            recipe = replace(recipe, **{part: replace(getattr(recipe, part), **{field: value})})
        else:
            recipe = replace(recipe, **{field: value})
    for name in changes:
        if reason := _why_ignored(recipe, name):
            raise WsdError(f"{name} would have no effect, because {reason}. Leave one of them out.")
    return recipe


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
    if recipe.init and (is_for_vectors or name.startswith(("architecture.", "gloss_encoder"))):
        return "the model to start from brings its own"
    if recipe.architecture.encoder and is_for_vectors:
        return "a transformer encoder uses no word vectors"
    if name == "silver.threshold" and recipe.silver.use != "hard":
        return f"{recipe.silver.use} labels have no threshold"
    if name == "epochs" and recipe.steps:
        return "steps takes its place"
    return None
