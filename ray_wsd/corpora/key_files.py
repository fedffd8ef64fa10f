"""Key files: on each line an instance id, then its sense keys."""

from collections.abc import Mapping, Sequence

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.core.storage import redact
from ray_wsd.corpora.sense_keys import is_sense_key


def read_keys(path: str) -> dict[str, tuple[str, ...]]:
    """An id on several lines gets all their keys, and an id alone has none, as in Scorer.java."""
    try:
        with storage.open_binary(path) as file:
            text = file.read().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{redact(path)} is not UTF-8 text. Save it as UTF-8.") from error
    keys: dict[str, tuple[str, ...]] = {}
    for number, line in enumerate(text.splitlines(), 1):
        if not (fields := line.split()):
            continue
        instance, *found = fields
        if "%" in instance or not all(map(is_sense_key, found)):
            raise InputError(
                f"{redact(path)}, line {number}: expected an instance id and sense keys with "
                f"spaces between, such as `d0.s0.t0 art%1:09:00::`, but found {line[:100]!r}."
            )
        if found:
            keys[instance] = tuple(dict.fromkeys([*keys.get(instance, ()), *found]))
    return keys


def write_keys(path: str, keys: Mapping[str, Sequence[str]]) -> None:
    lines = (f"{instance} {' '.join(found)}\n" for instance, found in keys.items() if found)
    storage.write_bytes(path, "".join(lines).encode())
