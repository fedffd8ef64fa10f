"""From the value of `--inventory` to a lexicon."""

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.corpora import locations
from ray_wsd.lexicon.inventory import OMW_PREFIX
from ray_wsd.lexicon.lexicon import Lexicon
from ray_wsd.lexicon.omw import build_omw_lexicon
from ray_wsd.lexicon.table import build_table_lexicon, looks_english, read_table
from ray_wsd.model.folder import read_inventory, read_lexicon
from ray_wsd.text.languages import ENGLISH, language_code
from ray_wsd.text.segmentation import require_tokeniser


def load_lexicon(source: str, language: str | None = None) -> Lexicon:
    """`source` is a table's path or URI, or "omw:" and a language, as in "omw:jpn"."""
    language = None if language is None else language_code(language)
    is_omw = source.startswith(OMW_PREFIX)
    lexicon = _from_omw(source, language) if is_omw else _from_table(source, language)
    if not len(lexicon.inventory.contested_synsets):
        raise InputError(
            f"No lemma of the inventory {storage.redact(source)} has two senses in one part of "
            "speech, so there is nothing to learn. Give each sense a row and an id of its own."
        )
    require_tokeniser(lexicon.language)
    return lexicon


def _from_table(source: str, language: str | None) -> Lexicon:
    rows, wordnet = read_table(source), read_lexicon()
    if language is None and not looks_english(rows, wordnet):
        raise InputError(
            f"Many lemmas of the inventory {storage.redact(source)} are not common English. "
            "Name its language, as in --language de, or --language en."
        )
    return build_table_lexicon(rows, language or ENGLISH, wordnet)


def _from_omw(source: str, language: str | None) -> Lexicon:
    code = source.removeprefix(OMW_PREFIX).lower()
    # Italian has two wordnets. The first, MultiWordNet, is the one that NLTK calls "ita".
    files = {
        file.name.removeprefix("wn-data-").removesuffix(".tab"): file
        for file in reversed(locations.files_in(locations.nltk_corpus("omw-1.4"), ".tab"))
    }
    if code not in files:
        raise InputError(
            f"The Open Multilingual Wordnet has no language {code!r}. "
            f"Choose from {', '.join(sorted(files))}."
        )
    if language not in (None, language_code(code)):
        raise InputError(f"{source} names its own language. Leave out --language.")
    with files[code].open(encoding="utf-8-sig") as lines:
        return build_omw_lexicon(code, lines, read_inventory())
