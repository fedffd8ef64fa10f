import gzip
import io
import json
import os
import tarfile
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgpack
import numpy as np
import pytest
from click.testing import CliRunner

from ray_wsd.cli.main import main
from ray_wsd.core.errors import WsdError
from ray_wsd.corpora.catalogue import CORPUS_NAMES
from ray_wsd.corpora.download import download, ensure
from ray_wsd.corpora.raganato import BENCHMARKS
from ray_wsd.corpora.sources import SOURCES, source_of
from ray_wsd.corpora.spacy_vectors import string_key
from ray_wsd.corpora.vectors import read_vectors


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


SEMCOR = zipped({"semcor/brown1/a.xml": "sound content"})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if (body := self.server.files.get(self.path[1:])) is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body) + self.server.missing_bytes))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def mirror(data, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.missing_bytes = {"semcor.zip": SEMCOR}, 0, 0
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("RAY_WSD_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def files_below(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return sorted(path.relative_to(folder).as_posix() for path in files)


def test_the_command_fetches_once(mirror, data):
    first = CliRunner().invoke(main, ["download", "semcor", "semcor:dev"])
    assert first.stdout == f"semcor is now in {data}/nltk_data/corpora/semcor\n"
    assert "100%" in first.stderr
    assert files_below(data) == ["nltk_data/corpora/semcor/brown1/a.xml"]
    mirror.requests = 0
    assert "already" in CliRunner().invoke(main, ["download", "semcor"]).stdout
    assert mirror.requests == 0
    listing = [
        line.split()[:2] for line in CliRunner().invoke(main, ["download"]).stdout.split("\n")
    ]
    assert ["semcor", "yes"] in listing
    assert ["glove", "no"] in listing


def test_a_misspelt_name_stops_the_command_before_it_fetches(mirror):
    result = CliRunner().invoke(main, ["download", "semcor", "glvoe"])
    assert (result.exit_code, mirror.requests) == (2, 0)
    assert "'glvoe' is not one of wordnet" in result.stderr


def test_ensure_skips_paths_and_what_nltk_has(mirror, write, data, monkeypatch):
    write("mine/corpora/semcor.zip", SEMCOR)
    monkeypatch.setenv("NLTK_DATA", str(data / "mine"))
    ensure(["semcor:train", "my/corpus.data.xml"])
    assert mirror.requests == 0
    assert all(map(source_of, CORPUS_NAMES))


def test_archives_are_laid_out_for_the_readers(mirror, write, data):
    sets = [f"{name}/{name}.data.xml" for name in BENCHMARKS]
    archives = {
        "raganato": [f"WSD_Unified_Evaluation_Datasets/{name}" for name in [*sets, "Scorer.java"]],
        "wngt": [f"WordNet-3.0/glosstag/merged/{pos}.xml" for pos in ("noun", "verb", "adv")],
        "masc": ["repo-1/masc/written/a.xml", "repo-1/manual_map.txt", "repo-1/semcor/a.xml"],
        "jsemcor": ["repo-1/data/br-a01.xml", "repo-1/README.md"],
        "omw": ["omw-1.4/jpn/wn-data-jpn.tab"],
        "glove": ["glove.6B.50d.txt", "glove.6B.300d.txt"],
    }
    for name, members in archives.items():
        mirror.files[SOURCES[name].url.split("/")[-1]] = zipped(dict.fromkeys(members, "new"))
    write("raganato/ALL/ALL.data.xml", "mine")
    ensure(archives)
    assert files_below(data) == [
        "glove.6B.300d.txt",
        "jsemcor/data/br-a01.xml",
        "masc/manual_map.txt",
        "masc/masc/written/a.xml",
        "nltk_data/corpora/omw-1.4/jpn/wn-data-jpn.tab",
        *sorted(f"raganato/{name}" for name in sets),
        "wngt/adv.xml.gz",
        "wngt/verb.xml.gz",
    ]
    assert gzip.decompress((data / "wngt/adv.xml.gz").read_bytes()) == b"new"
    assert (data / "raganato/ALL/ALL.data.xml").read_text() == "mine"


def test_spacy_vectors_are_converted_with_the_words_that_are_also_symbols(mirror):
    # spaCy's documentation gives the hash of "coffee"; 432 is its symbol "number".
    rows = {432: 2, string_key("Coffee"): 1, 3197928453018144401: 0, string_key("a b"): 1}
    table = io.BytesIO()
    np.save(table, np.array([[0.5, 1], [2, 3], [4, -5]], np.float32))
    vocabulary = {
        "key2row": msgpack.packb(rows),
        "vectors": table.getvalue(),
        "strings.json": json.dumps(["", "Coffee", "a b", "coffee", "unlisted"]),
    }
    wheel = zipped({f"model/model-3.8.0/vocab/{name}": part for name, part in vocabulary.items()})
    mirror.files["en_core_web_lg-3.8.0-py3-none-any.whl"] = wheel
    ensure(["spacy"])
    words, vectors = read_vectors("spacy", lambda rank, word: True)
    assert (words, vectors.tolist()) == (["number", "coffee"], [[4, -5], [0.5, 1]])


@pytest.mark.parametrize(
    ("body", "missing_bytes", "message"),
    [
        (None, 0, "404"),
        (SEMCOR[:50], len(SEMCOR) - 50, "connection failed"),
        (b"<html>Please log in</html>", 0, "not a zip file"),
        (SEMCOR.replace(b"sound", b"wrong"), 0, "CRC"),
        (zipped({"other/a.xml": ""}), 0, "it lacks"),
        (zipped({"semcor/a.xml": "", "semcor/../../../../out.txt": ""}), 0, "points outside"),
    ],
    ids=["absent", "cut", "web page", "damaged", "other layout", "escaping"],
)
def test_a_failure_leaves_nothing_and_a_retry_works(mirror, tmp_path, body, missing_bytes, message):
    mirror.files["semcor.zip"], mirror.missing_bytes = body, missing_bytes
    with pytest.raises(WsdError, match=message):
        ensure(["semcor"])
    assert files_below(tmp_path) == []
    mirror.files["semcor.zip"], mirror.missing_bytes = SEMCOR, 0
    assert download(SOURCES["semcor"])


def test_processes_take_turns_and_clear_what_a_killed_one_left(write, data):
    write(".semcor.partial/nltk_data/corpora/semcor/half.xml", "ha")
    with ThreadPoolExecutor() as pool:
        assert sum(pool.map(download, [SOURCES["semcor"]] * 3)) == 1
    assert files_below(data) == ["nltk_data/corpora/semcor/brown1/a.xml"]


def test_no_other_account_can_write_what_nltk_will_read(data):
    umask = os.umask(0)
    try:
        ensure(["semcor"])
    finally:
        os.umask(umask)
    assert {path.stat().st_mode & 0o022 for path in data.glob("nltk_data/**/*")} == {0}


def test_task_7_comes_in_two_tar_archives(mirror, data):
    for folder, name in [("test", "eng-coarse-all-words.xml"), ("key", "dataset21.test.key")]:
        buffer, member = io.BytesIO(), tarfile.TarInfo(f"{folder}/{name}")
        member.size = 3
        with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
            archive.addfile(member, io.BytesIO(b"new"))
        mirror.files[f"{folder}.tar.gz"] = buffer.getvalue()
    ensure(["semeval2007-task7"])
    assert [(data / name).read_text() for name in files_below(data)] == ["new", "new"]
