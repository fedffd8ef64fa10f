import os

import pytest

from ray_wsd.core import storage
from ray_wsd.core.errors import InputError
from ray_wsd.text.collection.discovery import discover
from ray_wsd.text.collection.options import ReadOptions

NAMES = ["a.txt", "b[1].CSV", "deep/c.json.gz", "deep/er/d.txt", "e.png", ".git/f.txt", "wsj_01"]


@pytest.fixture(params=["local", "s3"])
def folder(request, tmp_path):
    folder = str(tmp_path) if request.param == "local" else request.getfixturevalue("bucket")
    for name in NAMES:
        storage.write_bytes(storage.join(folder, name), b"text")
    return folder


def found(folder, *inputs, output=None, **settings):
    collection = discover([folder + name for name in inputs], ReadOptions(**settings), output)
    skipped = {name.removeprefix(folder): why for name, why in collection.skipped.items()}
    return [file.source.removeprefix(f"{folder}/") for file in collection.files], skipped


def test_a_folder_is_read_in_depth_and_what_is_skipped_is_named(folder):
    files, skipped = found(folder, "")
    assert files == [*NAMES[:4], "wsj_01"]
    assert skipped == {"/.git": "hidden", "/e.png": "not of a known format"}
    assert "e.png" in found(folder, "/", format="text")[0]


def test_globs_and_repeats(folder):
    assert found(folder, "/*.txt")[0] == ["a.txt"]
    assert found(folder, "/**/*.txt")[0] == ["a.txt", "deep/er/d.txt"]
    assert found(folder, "/de*")[0] == NAMES[2:4]
    assert found(folder, "/b[1].CSV", "/a.txt", "/*.CSV")[0] == ["b[1].CSV", "a.txt"]


def test_the_output_is_not_input(folder):
    output = f"{folder}/deep"
    assert found(folder, "", output=output)[0] == ["a.txt", "b[1].CSV", "wsj_01"]
    assert found(folder, "/**/*.txt", output=output)[0] == ["a.txt"]
    with pytest.raises(InputError, match="both an input and the output"):
        found(folder, "/deep/", output=output)


@pytest.mark.parametrize(("name", "cause"), [("/x.txt", "no file or folder"), ("/*.x", "matches")])
def test_an_input_that_is_not_there_is_refused(folder, name, cause):
    with pytest.raises(InputError, match=cause):
        found(folder, "/a.txt", name)


def test_a_name_that_is_not_utf8_and_a_pipe(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.txt")).write_text("text")
    os.mkfifo(tmp_path / "pipe.txt")
    assert found(str(tmp_path), "") == (["caf\\xe9.txt"], {"/pipe.txt": "not a regular file"})
