"""What a job must know of a recipe before the long work."""

from collections.abc import Iterable

from ray_wsd.core.errors import WsdError
from ray_wsd.corpora.catalogue import stream_corpus
from ray_wsd.corpora.inventory_check import check_inventory
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.model.folder import read_lexicon
from ray_wsd.model.inventories import load_lexicon
from ray_wsd.model.training.recipe import Recipe


def refuse_corrections(recipe: Recipe) -> None:
    if recipe.corrections:
        raise WsdError(
            "Corrections cannot be learnt along with a model's labels. Apply them with "
            "`ray-wsd train`, and choose another preset here."
        )


def lexicon_of(recipe: Recipe) -> Lexicon:
    """It has the senses that the recipe's model will have."""
    if recipe.inventory and not recipe.init:
        return load_lexicon(recipe.inventory, recipe.language)
    return read_lexicon(recipe.init)


def check_corpora(names: Iterable[str], lexicon: Lexicon) -> None:
    for name in dict.fromkeys(names):
        check_inventory(stream_corpus(name, lexicon=lexicon), lexicon.inventory)
