"""An inventory and the forms that lead to it, and the Arrow files that store both."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import pyarrow as pa

from ray_wsd.lexicon.forms import FormIndex
from ray_wsd.lexicon.inventory import Inventory

_INVENTORY_TABLES = ("entries", "senses", "synsets")
_FORM_TABLES = ("words", "edges", "readings")


@dataclass(frozen=True)
class Lexicon:
    inventory: Inventory
    forms: FormIndex

    @classmethod
    def from_files(cls, name: str, read: Callable[[str], bytes]) -> Lexicon:
        def table(name: str) -> pa.Table:
            return pa.ipc.open_file(read(f"{name}.arrow")).read_all()

        inventory = Inventory(name, *map(table, _INVENTORY_TABLES))
        return cls(inventory, FormIndex(*map(table, _FORM_TABLES)))

    def to_files(self) -> dict[str, bytes]:
        tables = {name: getattr(self.inventory, name) for name in _INVENTORY_TABLES}
        tables |= {name: getattr(self.forms, name) for name in _FORM_TABLES}
        return {f"{name}.arrow": _serialise(table) for name, table in tables.items()}


def _serialise(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression=pa.Codec("zstd", compression_level=9))
    with pa.ipc.new_file(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()
