import pytest

from ray_wsd.corpora.sources import source_of


@pytest.fixture
def data(tmp_path, monkeypatch):
    """An empty data folder, with the user's own data out of sight."""
    monkeypatch.setenv("RAY_WSD_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("NLTK_DATA", raising=False)
    return tmp_path / "data"


@pytest.fixture
def write(data):
    def write(name, content):
        path = data / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return write


@pytest.fixture
def needs():
    def needs(*names):
        for name in names:
            if not source_of(name).location():
                pytest.skip(f"needs `ray-wsd download {name}`")

    return needs


@pytest.fixture
def labelled():
    return lambda doc: [(doc.text[x.start : x.end], x.pos, *x.keys) for x in doc.labels]
