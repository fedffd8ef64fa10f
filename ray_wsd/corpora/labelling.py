"""From the sense ids that a file gives a word, to a label in an inventory's own terms."""

from collections.abc import Sequence
from dataclasses import dataclass

from ray_wsd.core.records import POS_NAMES, Label, LabelledDocument
from ray_wsd.corpora.sense_keys import spelled_out
from ray_wsd.lexicon.inventory import stored_lemma
from ray_wsd.lexicon.lexicon import Lexicon

NO_SENSE = "none"
OF_ANOTHER_WORD = "label with the key of another word, and no lemma to confirm it"


@dataclass(frozen=True)
class Labeller:
    """Without a lexicon, only the keys that spell out their lemma are understood."""

    lexicon: Lexicon | None = None
    # If not, a label whose part of speech nothing tells is kept, with an empty one.
    needs_pos: bool = True

    def find(
        self, sense_id: str, surface: str, lemma: str | None, pos: str | None
    ) -> tuple[str, str, str] | None:
        """The key, lemma and part of speech of a sense key or a synset id."""
        if (spelled := spelled_out(sense_id)) or not self.lexicon:
            return spelled
        return self.lexicon.find_sense(sense_id, surface, lemma, pos)

    def keys(self, sense_ids: Sequence[str], surface: str, label: Label) -> tuple[str, ...]:
        """An unknown id stays as it is."""
        found = [self.find(own, surface, label.lemma, label.pos) for own in sense_ids]
        pairs = zip(sense_ids, found, strict=True)
        return tuple(dict.fromkeys(sense[0] if sense else own for own, sense in pairs))

    def other_lemma(
        self, sense_ids: Sequence[str], surface: str, lemma: str | None, pos: str | None
    ) -> str | None:
        """The lemma that the ids name, if neither the word nor its stated lemma bears it out."""
        found = filter(None, (self.find(own, surface, lemma, pos) for own in sense_ids))
        named = [own for _, own, _ in found]
        if not (self.lexicon and named) or stored_lemma(lemma or surface) in named:
            return None
        return None if any(self.lexicon.may_be_form(surface, own) for own in named) else named[0]

    def for_word(self, sense_ids: Sequence[str], surface: str, other_lemma: str) -> list[str]:
        """The ids to use for a word that is no form of their lemma. Empty if they cannot be right.

        A synonym's key becomes the word's own. A word that the lexicon lacks may be an irregular
        form or an abbreviation, and keeps them.
        """
        found = [
            sense for own in sense_ids if (sense := self.find(own, surface, other_lemma, None))
        ]
        if not (self.lexicon and self.lexicon.rules_out(surface, found[0][2])):
            return list(sense_ids)
        synonyms = (self.lexicon.synonym_for(key, surface) for key, _, _ in found)
        return [sense.key for sense in synonyms if sense]

    def checked(
        self, sense_ids: Sequence[str], surface: str, lemma: str | None, pos: str | None
    ) -> list[str]:
        """The ids to use. Empty if they are those of another word."""
        other = self.other_lemma(sense_ids, surface, lemma, pos)
        return self.for_word(sense_ids, surface, other) if other else list(sense_ids)

    def add(
        self,
        document: LabelledDocument,
        surface: str,
        span: tuple[int, int],
        sense_ids: Sequence[str],
        lemma: str | None,
        pos: str | None,
        label_id: str,
    ) -> None:
        """Add a label. Its senses decide the lemma and part of speech, where they are known."""
        lemma, pos = lemma and stored_lemma(lemma), pos if pos in POS_NAMES else None
        found = [self.find(own, surface, lemma, pos) for own in sense_ids]
        if known := [sense for sense in found if sense]:
            _, lemma, pos = max(known, key=lambda sense: (sense[1] == lemma, sense[2] == pos))
        if pos is None and self.needs_pos:
            document.unknown_keys.append(sense_ids[0])
            return
        pairs = zip(sense_ids, found, strict=True)
        keys = tuple(dict.fromkeys(sense[0] if sense else own for own, sense in pairs))
        lemma = lemma or stored_lemma(surface)
        document.labels.append(Label(*span, pos or "", keys, lemma, label_id))
