"""WordNet 3.0's definitions, which come with the package so that results need no download.

`python -m ray_wsd.results.wordnet_definitions` writes their file again.
"""

from collections.abc import Collection
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ray_wsd.corpora.locations import wordnet_folder
from ray_wsd.corpora.wordnet_files import read_synsets

_FILE = Path(__file__).with_suffix(".parquet")


def wordnet_definitions(synset_ids: Collection[str]) -> dict[str, str]:
    table = pq.ParquetFile(_FILE).read(use_threads=False)
    found = table.filter(pc.is_in(table["synset"], pa.array(list(synset_ids), pa.string())))
    return dict(zip(found["synset"].to_pylist(), found["definition"].to_pylist(), strict=True))


def _write_file() -> None:
    wordnet = wordnet_folder()
    synsets = list(read_synsets(wordnet))
    table = pa.table(
        {
            "synset": [synset.id for synset in synsets],
            "definition": [synset.definition for synset in synsets],
        },
        metadata={"licence": (wordnet / "LICENSE").read_text("utf-8")},
    )
    pq.write_table(
        table,
        _FILE,
        compression="zstd",
        compression_level=19,
        use_dictionary=False,
        column_encoding={"synset": "DELTA_BYTE_ARRAY", "definition": "DELTA_LENGTH_BYTE_ARRAY"},
        data_page_size=1 << 23,
        max_rows_per_page=len(table),
    )


if __name__ == "__main__":
    _write_file()
