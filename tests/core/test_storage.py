import bz2
import functools
import gzip
import http.server
import lzma
import os
import subprocess
import sys
import threading

import pyarrow as pa
import pytest

from ray_wsd.core import storage
from ray_wsd.core.storage import StorageError

COMPRESSORS = {
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}


@pytest.fixture(params=["path", "file", "s3"])
def folder(request, tmp_path):
    if request.param == "s3":
        return request.getfixturevalue("bucket") + "/a folder"
    path = tmp_path / "a folder"
    return str(path) if request.param == "path" else path.as_uri()


@pytest.fixture
def website(tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_write_list_read_and_delete(folder):
    assert not storage.exists(folder)
    assert storage.list_files(folder) == []
    for name in ("b.txt", "deep/a.txt"):
        storage.write_bytes(storage.join(folder, name), name.encode())
    files = storage.list_files(folder)
    assert storage.exists(folder)
    assert storage.stat(folder) is None
    assert [storage.read_bytes(file) for file in files] == [b"b.txt", b"deep/a.txt"]
    assert storage.scan(folder, recursive=False) == [storage.stat(files[0])]
    for _ in range(2):
        storage.delete(files[0])
    assert storage.list_files(folder) == files[1:]
    with pytest.raises(StorageError, match=r"Cannot read .*b\.txt: .*o such"):
        storage.read_bytes(files[0])


def test_a_failed_publish_changes_nothing(folder):
    file = storage.join(folder, "result")
    storage.write_bytes(file, b"old")
    with pytest.raises(ZeroDivisionError), storage.publish(file) as draft:
        draft.write_bytes(b"half")
        raise ZeroDivisionError
    assert [storage.read_bytes(each) for each in storage.list_files(folder)] == [b"old"]


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
def test_a_full_disk_is_named(tmp_path):
    with (
        pytest.raises(StorageError, match="disk is full"),
        storage.publish(tmp_path / "a") as draft,
    ):
        draft.symlink_to("/dev/full")
        draft.write_bytes(b"text")


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_archives_are_opened_or_their_damage_is_named(tmp_path, suffix):
    data = str(list(range(5000))).encode()
    packed = COMPRESSORS[suffix](data)
    path = tmp_path / f"text{suffix.upper()}"
    path.write_bytes(packed * 2)
    with storage.open_binary(path) as stream:
        assert stream.read() == data * 2
    for content, cause in (packed[:-20], "cut short"), (data, "damaged"):
        path.write_bytes(content)
        with pytest.raises(StorageError, match=cause), storage.open_binary(path) as stream:
            stream.read()


@pytest.mark.parametrize(
    ("uri", "shown"),
    [
        ("s3://KEY:se/cr+et@bucket/a@b:c.txt", "s3://bucket/a@b:c.txt"),
        ("s3://bucket/12:30@home.txt", "s3://bucket/12:30@home.txt"),
        ("https://me:p@ss@host:8443/a.gz?signature=secret", "https://host:8443/a.gz"),
        ("/data/me:x@y?.txt", "/data/me:x@y?.txt"),
    ],
)
def test_redact(uri, shown):
    assert storage.redact(uri) == shown


def test_errors_hold_no_credentials(s3_server, website):
    for uri in ("s3://KEY:sesame@no-bucket/a", f"http://me:sesame@{website}/a?key=sesame"):
        with pytest.raises(StorageError, match=r"no such bucket|404") as caught:
            storage.read_bytes(uri)
        assert "sesame" not in str(caught.value)


def test_web_addresses_are_read_only(tmp_path, website):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"text"))
    with storage.open_binary(f"http://{website}/a.gz?signature=1") as stream:
        assert stream.read() == b"text"
    assert not storage.exists(f"http://{website}/b.gz")
    with pytest.raises(StorageError, match="can only be read"):
        storage.write_bytes(f"http://{website}/b.gz", b"")


def test_a_link_back_up_does_not_loop(tmp_path):
    (tmp_path / "a.txt").touch()
    (tmp_path / "again").symlink_to(tmp_path)
    assert storage.list_files(tmp_path) == [str(tmp_path / "a.txt")]


def test_local_files_import_no_network_library():
    code = "import sys; from ray_wsd.core import storage; storage.open_binary(sys.executable);"
    code += "assert not {'boto3', 'smart_open', 'requests'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
