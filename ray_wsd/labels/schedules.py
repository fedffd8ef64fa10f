"""The orders in which a model can learn from gold corpora and a model's own (silver) labels."""

from dataclasses import replace

from ray_wsd.core.errors import WsdError
from ray_wsd.model.training.recipe import PRESETS, Recipe

SCHEDULES = ("union", "gold-then-silver", "silver-then-gold")


def stages(schedule: str, gold: Recipe, silver: str, gold_model: str) -> list[Recipe]:
    """The recipes to train in turn. Each after the first is to start from the one before."""
    match schedule:
        case "union":
            return [replace(gold, train=(*gold.train, silver))]
        case "gold-then-silver":
            return [replace(_for_tuning(gold), train=(silver,), weights=(), init=gold_model)]
        case "silver-then-gold":
            if gold.inventory and not gold.init:
                raise WsdError(
                    "A new inventory takes its word forms and counts from the gold corpora, so "
                    "it cannot start on silver. Train a model first and give it to --init, or "
                    "choose another schedule."
                )
            return [replace(gold, train=(silver,), weights=()), _for_tuning(gold)]
    raise WsdError(f'Unknown schedule "{schedule}": choose from {", ".join(SCHEDULES)}.')


def _for_tuning(recipe: Recipe) -> Recipe:
    """As much gentler than the recipe as the fine-tune preset is than the default one."""
    if recipe.init:
        return recipe
    tuning = PRESETS["fine-tune"]
    ratio = tuning.learning_rate / PRESETS["default"].learning_rate
    return replace(
        recipe,
        epochs=min(recipe.epochs, tuning.epochs),
        learning_rate=recipe.learning_rate * ratio,
        pretrained_learning_rate=recipe.pretrained_learning_rate * ratio,
    )
