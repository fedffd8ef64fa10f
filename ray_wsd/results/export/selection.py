"""One pass over a run, which applies the filter and counts what it hands on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ray_wsd.bulk.executor import Monitor
from ray_wsd.results.rows import Rows
from ray_wsd.results.run import Run
from ray_wsd.results.span_filter import SpanFilter


class Batch(NamedTuple):
    rows: Rows
    spans: np.ndarray  # those that the filter keeps
    first_row: int  # counted through the run


@dataclass
class Selection:
    run: Run
    span_filter: SpanFilter
    monitor: Monitor
    records: int = 0
    errors: int = 0
    spans: int = 0
    kept: int = 0

    def batches(self, columns: Sequence[str], fields: Sequence[str]) -> Iterator[Batch]:
        """`fields` must include the filter's."""
        for row_group in self.run.row_groups("Exporting", self.monitor):
            rows = row_group.read([*columns, "error"], fields=fields)
            spans = np.flatnonzero(self.span_filter.keeps(rows))
            yield Batch(rows, spans, self.records)
            self.records += len(rows)
            self.errors += len(rows) - rows.table["error"].null_count
            self.spans += len(rows.spans)
            self.kept += len(spans)
