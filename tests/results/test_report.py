import re
import shutil
from collections import Counter

import duckdb
import pytest
from playwright.sync_api import sync_playwright

from ray_wsd.bulk.executor import Monitor
from ray_wsd.labels.propagation.options import PropagateOptions
from ray_wsd.labels.propagation.run import propagate_folder
from ray_wsd.results.report.samples import Samples
from ray_wsd.results.report.tally import Tally, ambiguous_words, uses_by
from ray_wsd.results.run import Run

BANK = "bank%1:14:00::"
BROWSERS = ("chromium", "chromium-browser", "google-chrome")


def fed(reader, folder):
    for row_group in Run.at(folder).row_groups("Reading", Monitor()):
        reader.add(row_group)
    return reader


def test_the_counts_agree_with_duckdb(annotated, records):
    def query(columns, rest=""):
        spans = f"(SELECT unnest(senses, max_depth := 2) FROM '{annotated}/part-*.parquet')"
        return duckdb.sql(f"SELECT {columns} FROM {spans} {rest}").fetchall()

    tally = fed(Tally(), annotated)
    senses = tally.senses()
    assert (tally.records, tally.errors) == (len(records), 2)
    assert tally.tokens == sum(len(record["tokens"]) for record in records)
    assert [(tally.tags, pytest.approx(tally.confidence_sums.sum()))] == query(
        "count(*), sum(confidence)"
    )
    for field, column in {"key": "sense_key", "pos": "pos", "supersense": "supersense"}.items():
        assert dict(uses_by(field, senses)) == dict(query(f"{column}, count(*)", "GROUP BY ALL"))
    binned = query("method, floor(confidence::DOUBLE * 20)::INT, count(*)", "GROUP BY ALL")
    assert all(tally.histograms[method][bin] == count for method, bin, count in binned)
    assert [(word.lemma, word.pos, word.uses) for word in ambiguous_words(senses)] == query(
        "lemma, pos, count(*)", "WHERE method = 'model' GROUP BY ALL ORDER BY 3 DESC, 1, 2"
    )


def test_samples_come_from_all_through_the_run(write_run):
    def record(number):
        text = f"bank {number} shore"
        senses = [(0, 4, "bank", BANK), *[(len(text) - 5, len(text), "shore", "s")] * (number == 5)]
        return text, [(0, 4)], [(0, 4)], senses

    folder = write_run(("", [], [], []), *map(record, range(12)))
    tally = fed(Tally(), folder)
    samples = fed(Samples(tally.senses(), tally.tagged_records), folder)
    assert [line.excerpt for line in samples.lines[BANK]] == [
        ("", "bank", f" {number} shore") for number in (2, 6, 10)
    ]
    assert [line.excerpt for line in samples.lines["s"]] == [("bank 5 ", "shore", "")]
    assert [each.doc_id for each in samples.documents] == ["doc2", "doc5", "doc8", "doc11"]


def test_a_huge_document_gives_a_small_page(cli, write_run):
    start, count = 1_000_000, 50_000
    tokens = [(start + 5 * n, start + 5 * n + 4) for n in range(count)]
    text = " " * start + "bank " * count
    folder = write_run(
        (text, tokens, [(start, len(text) - 1)], [(*t, "bank", BANK) for t in tokens])
    )
    page = cli("report", folder, "-o", "-").stdout
    assert "50,000" in page
    assert "data-lemma=" in page
    assert len(page) < 100_000


def test_the_page_holds_no_credentials_or_folders(cli, write_run, annotated):
    text = "The bank is at db://root:walrus@host/x or https://host/y?token=swordfish for money."
    words = [(*re.search(word, text).span(), word, word.upper()[:2]) for word in ("bank", "money")]
    page = cli("report", write_run((text, [(0, 3)], [(0, 3)], words)), "-o", "-").stdout
    assert "@host/x" in page
    assert not re.search("root:|walrus|swordfish", page.partition("</style>")[2])
    assert str(annotated.parent) not in cli("report", annotated, "-o", "-").stdout


def test_a_propagated_run_says_so(cli, annotated, tmp_path):
    cli("export", annotated, "-o", tmp_path / "seeds.data.xml")
    options = PropagateOptions((str(tmp_path / "seeds.data.xml"),))
    done = propagate_folder(annotated, tmp_path / "out", options)
    page = cli("report", tmp_path / "out", "-o", "-").stdout
    assert f'title="{done.propagated} tags"><span>propagated</span>' in page
    assert f"From <bdi>seeds.data.xml</bdi> to {done.propagated} tags" in page


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        pytest.skip("needs Chromium")
    # No name resolves, so that neither the page nor the browser reaches any host.
    options = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=options)


@pytest.fixture
def page(browser, cli, annotated, tmp_path):
    """Fails its test if the page logs anything, or asks for another file."""
    cli("report", annotated, "-o", tmp_path / "report.html")
    page, events = browser.new_page(), []
    page.on("request", lambda request: events.append(request.url.partition("#")[0]))
    for event in ("console", "pageerror"):
        page.on(event, lambda what: events.append(str(what)))
    page.goto((tmp_path / "report.html").as_uri())
    yield page
    page.close()
    assert set(events) == {(tmp_path / "report.html").as_uri()}


def test_in_a_browser_words_are_searched_and_opened(page, tags):
    def shown():
        return page.locator("details:visible .lemma").all_inner_texts()

    entries = {(tag["lemma"], tag["pos"]) for tag in tags if tag["method"] == "model"}
    assert len(shown()) == 12
    page.click("#more")
    assert len(shown()) == len(entries)
    page.fill("#search", " BANK")
    assert shown()[:2] == ["bank noun", "bank verb"]
    uses = Counter(t["sense_key"] for t in tags if (t["lemma"], t["pos"]) == ("bank", "NOUN"))
    assert set(page.locator("details[open] code").all_inner_texts()) == set(uses)
    assert "We fished from the muddy" in page.inner_text("details[open]")
    page.fill("#search", "slope")
    assert shown() == ["bank noun"]
    page.fill("#search", "(zzz")
    assert page.is_visible("#nothing")
    page.evaluate("location.hash = 'q=loan'")
    page.reload()
    assert page.inner_text("details[open] .lemma") == "loan noun"


def test_in_a_browser_text_stays_text_and_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.hover("[data-lemma=river]")
    assert "stream" in page.inner_text("#tip")
    box = page.locator("#tip").bounding_box()
    assert 0 <= box["x"] <= 360 - box["width"]
    page.evaluate("document.querySelectorAll('details').forEach((e) => (e.open = true))")
    page.click("#more")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    text = page.text_content("main")
    for written in ("<script>window.ran=1</script>", "<i>no text</i>␛[2J", "<u>texts␛.jsonl"):
        assert written in text
    assert not re.search("[\x00\x1b\x9b\u202e]", page.content())
    assert page.locator("img, u, main script").count() == 0
