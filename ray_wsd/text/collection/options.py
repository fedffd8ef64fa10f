"""How to read a collection."""

import codecs
from dataclasses import dataclass
from typing import ClassVar

from ray_wsd.core.errors import InputError

FORMATS = ("text", "json", "jsonl", "csv", "tsv", "parquet", "conllu")


@dataclass(frozen=True)
class ReadOptions:
    # By default each file's extension decides.
    format: str | None = None
    # In plain text, each line is a document.
    lines: bool = False
    text_key: str = "text"
    # By default "id", where there is one. A key that is named here must exist.
    id_key: str | None = None
    encoding: str = "utf-8"
    # Read only this many records.
    limit: int | None = None
    # In JSON. Otherwise the last value stands.
    refuses_repeated_fields: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise InputError(f"Unknown format {self.format!r}. Choose from {', '.join(FORMATS)}.")
        if self.limit is not None and self.limit < 1:
            raise InputError(f"The limit must be 1 or more, not {self.limit}.")
        try:
            "a".encode(self.encoding)
        except (LookupError, ValueError):
            raise InputError(
                f"Unknown encoding {self.encoding!r}. Common ones are utf-8, cp1252 and utf-16."
            ) from None
        # One spelling, so that "UTF8" resumes a run made with "utf-8".
        name = codecs.lookup(self.encoding).name.removesuffix("-sig")
        object.__setattr__(self, "encoding", name)
