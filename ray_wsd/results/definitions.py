"""What each sense of a run means: its model's own gloss, or else WordNet's definition."""

from collections.abc import Collection

from ray_wsd.core import storage
from ray_wsd.core.errors import ModelError
from ray_wsd.lexicon.inventory import OMW_PREFIX, WORDNET
from ray_wsd.model.folder import read_inventory
from ray_wsd.results.run import Run
from ray_wsd.results.wordnet_definitions import wordnet_definitions


class Definitions:
    def __init__(self, run: Run, model: str | None = None) -> None:
        self._name = run.inventory
        self._inventory = None if model is None else read_inventory(model)
        if model is not None and self._inventory and self._inventory.name != self._name:
            raise ModelError(
                f"{storage.redact(run.uri)} has senses of {self._name}, and the model "
                f"{storage.redact(model)} has those of {self._inventory.name}. "
                "Give --model the one that wrote the run."
            )

    @property
    def uses_wordnet(self) -> bool:
        return self._name == WORDNET or self._name.startswith(OMW_PREFIX)

    @property
    def why_none(self) -> str | None:
        if self.uses_wordnet or self._inventory:
            return None
        return (
            f"Definitions are left out, as the senses are those of {self._name}. "
            "To see them, give --model the model that wrote the run."
        )

    def of(self, synset_ids: Collection[str]) -> dict[str, str]:
        """For those of the synsets that have one."""
        found = wordnet_definitions(synset_ids) if self.uses_wordnet else {}
        return found | (self._inventory.glosses(synset_ids) if self._inventory else {})
