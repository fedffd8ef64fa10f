import pyarrow as pa
import pytest

from ray_wsd.core.errors import InputError
from ray_wsd.core.records import Label, LabelledDocument
from ray_wsd.scoring.answers import Answer, from_annotations


def document(*spans):
    return LabelledDocument("d", "", [Label(*span, "NOUN", ("gold",)) for span in spans])


def annotations(*spans, error=None):
    fields = ("start", "end", "sense_key", "confidence")
    return pa.table(
        {"error": [error], "senses": [[dict(zip(fields, s, strict=True)) for s in spans]]}
    )


def test_an_instance_takes_the_longest_span_that_overlaps_it():
    table = annotations((0, 3, "short", 0.1), (4, 12, "long", 0.2), (15, 18, "last", 0.3))
    answers = from_annotations([document((0, 3), (0, 6), (8, 12), (12, 15), (20, 22))], table)
    long = Answer(("long",), 0.2)
    assert answers == [Answer(("short",), 0.1), long, long, Answer(), Answer()]


def test_a_document_that_failed_is_not_scored_as_wrong():
    with pytest.raises(InputError, match="'d' cannot be annotated: too long"):
        from_annotations([document((0, 1))], annotations(error="too long"))
