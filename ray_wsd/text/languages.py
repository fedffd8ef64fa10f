"""Language codes. A model's language decides how its text is cut and matched."""

import re

from ray_wsd.core.errors import InputError

ENGLISH, JAPANESE = "en", "ja"
# Written without spaces, so a lemma is matched against runs of tokens, however they are cut.
UNSPACED = frozenset({JAPANESE, "zh", "th", "lo", "km", "my"})

# Only the languages that are treated specially need one spelling.
_SPELLINGS = {
    **dict.fromkeys(["eng", "english"], ENGLISH),
    **dict.fromkeys(["jpn", "jp", "japanese"], JAPANESE),
    **dict.fromkeys(["cmn", "zho", "yue"], "zh"),
    **{"tha": "th", "lao": "lo", "khm": "km", "mya": "my"},
}


def language_code(value: str) -> str:
    """An ISO 639 code, without its region: "en-GB" and "eng" are "en"."""
    code = re.split("[-_]", value.strip().lower())[0]
    code = _SPELLINGS.get(code, code)
    if not re.fullmatch("[a-z]{2,3}", code):
        raise InputError(f"{value!r} is not a language code. Give one such as en, de or ja.")
    return code
