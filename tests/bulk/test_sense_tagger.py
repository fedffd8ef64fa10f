import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from ray_wsd.bulk.sense_tagger import SenseTagger
from ray_wsd.core.errors import InputError

COLUMNS = {"n": np.arange(2), "body": np.array(["The zebra slept.", None], object)}


@pytest.fixture(scope="module")
def tagger():
    return SenseTagger(text_column="body", alternatives=2)


@pytest.mark.parametrize("as_batch", [dict, pa.table, pd.DataFrame])
def test_any_kind_of_batch_keeps_its_columns(tagger, as_batch):
    table = tagger(as_batch(COLUMNS))
    assert table.column_names == ["n", "body", "error", "sentences", "tokens", "senses"]
    good, bad = table.to_pylist()
    assert good["senses"][0]["alternatives"][0]["sense_key"] == "zebra%1:05:00::"
    assert (bad["n"], bad["error"], bad["senses"]) == (1, "no text", [])


def test_a_missing_or_taken_column_is_named(tagger):
    with pytest.raises(InputError, match="text_column"):
        tagger({"text": np.array(["a"])})
    with pytest.raises(InputError, match="'tokens'"):
        tagger(COLUMNS | {"tokens": np.arange(2)})
