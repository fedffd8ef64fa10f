"""Key files: on each line an instance id, then its sense keys."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.storage import redact

_LONGEST_LINE = 100_000
# Not a table's key such as bank%verb%1.
_JOINED_KEYS = re.compile(r"[^%]*%(?!(noun|verb|adj|adv)%[^%]*$).*%")


def read_keys(path: str) -> dict[str, tuple[str, ...]]:
    """An id on several lines gets all their keys, and an id alone has none, as in Scorer.java."""
    keys: dict[str, tuple[str, ...]] = {}
    for instance, found in read_key_lines(path):
        keys[instance] = tuple(dict.fromkeys([*keys.get(instance, ()), *found]))
    return keys


def read_key_lines(path: str) -> Iterator[tuple[str, list[str]]]:
    """Senseval's lines are read too: `d001 d001.s001.t001 art%1:09:00:: !! a comment`."""
    try:
        with io.TextIOWrapper(storage.open_binary(path), "utf-8") as file:
            for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), 1):
                if not (fields := line.removeprefix("\ufeff").partition("!!")[0].split()):
                    continue
                if len(fields) > 1 and _is_within_text(*fields[:2]):
                    del fields[0]
                instance, *found = fields
                # Keys that commas or semicolons join would be read as one wrong key.
                is_joined = "%" in instance or any(map(_JOINED_KEYS.match, found))
                if is_joined or len(line) == _LONGEST_LINE:
                    raise InputError(
                        f"{redact(path)}, line {number}: expected an instance id and sense keys "
                        "with spaces between, such as `d0.s0.t0 art%1:09:00::`, but found "
                        f"{line[:100].rstrip()!r}."
                    )
                if found:
                    yield instance, found
    except UnicodeDecodeError as error:
        raise InputError(f"{redact(path)} is not UTF-8 text. Save it as UTF-8.") from error


def write_keys(path: str, keys: Mapping[str, Sequence[str]]) -> None:
    lines = []
    for instance, found in keys.items():
        for field in (instance, *found):
            if field.split() != [field]:
                raise InputError(f"A key file cannot hold {field!r}, which has a space. Rename it.")
        if found:
            lines.append(f"{instance} {' '.join(found)}\n")
    storage.write_bytes(path, "".join(lines).encode())


def _is_within_text(text: str, instance: str) -> bool:
    return instance.startswith(f"{text}.s") and instance[len(text) + 2 :][:1].isdigit()
