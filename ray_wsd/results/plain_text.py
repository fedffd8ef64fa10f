"""Users' text, made fit to hand on. `visible` and `without_credentials` keep every offset."""

import re

MASK = "•"

_UNSAFE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f"  # controls other than tab and line ends
    r"\u202a-\u202e\u2066-\u2069"  # marks that reorder the text after them
    r"\ud800-\udfff\ufffe\uffff]"  # what else XML forbids
)
_CONTROL_PICTURES = 0x2400
_SPACES = re.compile(r"\s+")
_ADDRESS = re.compile(r"(?<=://)\S+")
# An S3 secret may hold slashes.
_USER = re.compile(r"^(?:[^/]*|[^/:@]+:[^@]*)(?=@)")
_QUERY = re.compile(r"(?<=[?#])[!-~]+")
# What a spreadsheet would work out, after any spaces. A plain number such as -1 is harmless.
_FORMULA = re.compile(r"(?![+-][0-9.]+\Z)(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def visible(text: str) -> str:
    """An ASCII control becomes its picture, as in ␛, and any other unsafe character U+FFFD."""
    return _UNSAFE.sub(_picture, text)


def as_cell(value: str) -> str:
    """For a CSV file: a spreadsheet will show it as text."""
    return "'" + visible(value) if _FORMULA.match(value) else visible(value)


def one_line(text: str) -> str:
    return _SPACES.sub(" ", text)


def without_credentials(text: str) -> str:
    """Masks the user, password and query of every URI."""
    return _ADDRESS.sub(_masked_address, text) if "://" in text else text


def _picture(match: re.Match[str]) -> str:
    return chr(_CONTROL_PICTURES + ord(match[0])) if match[0] < " " else "\ufffd"


def _masked_address(address: re.Match[str]) -> str:
    def mask(secret: re.Match[str]) -> str:
        return MASK * len(secret[0])

    return _QUERY.sub(mask, _USER.sub(mask, address[0]))
