"""Puts a run's counts and samples into the page. Every value is escaped on its way in."""

import re
from base64 import b64encode
from datetime import datetime
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from ray_wsd.bulk.executor import Monitor
from ray_wsd.core import storage
from ray_wsd.core.schema import METHODS, MODEL_HASH_KEY
from ray_wsd.results.definitions import Definitions
from ray_wsd.results.destination import check_destination, writing
from ray_wsd.results.plain_text import visible, without_credentials
from ray_wsd.results.report.samples import Samples
from ray_wsd.results.report.tally import BINS, Tally, ambiguous_words, uses_by
from ray_wsd.results.run import Run

_FOLDER = Path(__file__).parent
_LONGEST_VALUE = 400
_THRESHOLDS = (0.5, 0.7, 0.9)


def write_report(
    run: Run, output: str, definitions: Definitions, listed_words: int, monitor: Monitor
) -> Tally:
    check_destination(output, run)
    tally = Tally()
    # Opened first, so that a file that cannot be written is not found out after the work.
    with writing(output) as file:
        for row_group in run.row_groups("Counting", monitor):
            tally.add(row_group)
        file.write(_page(run, tally, definitions, listed_words, monitor).encode())
    return tally


def _page(
    run: Run, tally: Tally, definitions: Definitions, listed_words: int, monitor: Monitor
) -> str:
    senses = tally.senses()
    ambiguous = ambiguous_words(senses)
    words = ambiguous[:listed_words]
    listed = [sense for word in words for sense in word.senses]
    samples = Samples(listed, tally.tagged_records)
    for row_group in run.row_groups("Sampling", monitor):
        samples.add(row_group)

    by_key = {sense.key: sense for sense in senses}
    hovered = [by_key[piece.key] for document in samples.documents for piece in document.pieces]
    page = _environment(tally.source_folder or "").get_template("page.html")
    return page.render(
        **_assets(),
        **_confidence(tally),
        **_description(run),
        run=run,
        tally=tally,
        senses=by_key,
        parts_of_speech=uses_by("pos", senses),
        supersenses=uses_by("supersense", senses),
        words=words,
        ambiguous=len(ambiguous),
        samples=samples,
        definitions=definitions,
        meanings=definitions.of({sense.synset for sense in listed + hovered}),
    )


def _environment(source_folder: str) -> jinja2.Environment:
    def as_text(value: Any) -> Any:
        is_ours = isinstance(value, Markup) or not isinstance(value, str)
        return value if is_ours else visible(without_credentials(value))

    def shortened(text: str) -> str:
        """A reader of the page has no use for the layout of the writer's disk."""
        # Credentials first, while their URIs are whole.
        text = re.sub(rf"(?<!\S){re.escape(source_folder)}", "", without_credentials(text))
        return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "…"

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        finalize=as_text,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,}".format,
        "percent": _percent,
        "two_places": "{:.2f}".format,
        "length_of": lambda part, whole: f"{100 * part / whole:.3g}%",
        "shortened": shortened,
    }
    return environment


def _percent(part: float, whole: float) -> str:
    """Never rounded to nothing, or to everything."""
    share = part / whole
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}".replace("100.0", "100")


def _assets() -> dict[str, Any]:
    style, script = ((_FOLDER / name).read_text("utf-8") for name in ("page.css", "page.js"))
    return {
        "style": Markup(style),
        "script": Markup(script),
        "script_hash": b64encode(sha256(script.encode()).digest()).decode(),
    }


def _confidence(tally: Tally) -> dict[str, Any]:
    methods = {name: tally.histograms[name] for name in METHODS if tally.histograms[name].any()}
    bins = sum(methods.values(), np.zeros(BINS, np.int64))
    return {
        "methods": {name: counts.tolist() for name, counts in methods.items()},
        "by_method": [(name, int(counts.sum())) for name, counts in methods.items()],
        "bins": bins.tolist(),
        # The threshold, the tags that reach it, and the sum of their confidences.
        "thresholds": [
            (threshold, int(bins[first:].sum()), float(tally.confidence_sums[first:].sum()))
            for threshold in _THRESHOLDS
            for first in [round(threshold * BINS)]
        ],
    }


def _description(run: Run) -> dict[str, Any]:
    manifest = run.manifest
    finished, propagation = manifest.get("finished"), manifest.get("propagation")
    skipped = manifest.get("skipped", {})
    return {
        "release": version("ray-wsd"),
        "model": storage.name_of(manifest.get("model", "")),
        "model_hash": run.schema.metadata[MODEL_HASH_KEY].decode(),
        "finished": finished and f"{datetime.fromisoformat(finished):%Y-%m-%d %H:%M} UTC",
        "inputs": list(dict.fromkeys(map(storage.name_of, run.inputs))),
        "skipped": [f"{storage.name_of(uri)} ({why})" for uri, why in skipped.items()],
        "notes": manifest.get("notes", []),
        "seeds": propagation and list(map(storage.name_of, propagation["seeds"])),
        "propagated": propagation and propagation["counts"],
    }
