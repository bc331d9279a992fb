import hashlib
import socket
import stat
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from qgcore.corpora import download
from qgcore.corpora.download import RemoteFile, copy_from, fetch, is_official
from qgcore.errors import QgError

BODY = b"hello\n"
MD5 = f"md5:{hashlib.md5(BODY).hexdigest()}"
GIT_BLOB = "git-blob:ce013625030ba8dba906f756967f9e9ca394464a"  # echo hello | git hash-object
GOOD, TRUNCATED, WRONG = (200, BODY), (200, BODY[:3]), (200, b"other\n")
BUSY, NOT_FOUND = (503, BODY), (404, BODY)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, body = self.server.replies.pop(0)
        self.send_response(status)
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    waits = []
    monkeypatch.setattr(download, "time", SimpleNamespace(sleep=waits.append))
    return waits


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replies = []
        server.file = RemoteFile("train.json", f"http://127.0.0.1:{server.server_port}/t", MD5)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("checksum", [MD5, GIT_BLOB])
def test_both_kinds_of_checksum(tmp_path, checksum):
    path = tmp_path / "file"
    path.write_bytes(BODY)
    assert is_official(path, checksum)
    path.write_bytes(BODY + b" ")
    assert not is_official(path, checksum)


def test_an_unknown_kind_of_checksum_is_refused(tmp_path):
    with pytest.raises(QgError, match="md5:HEX or git-blob:HEX"):
        is_official(tmp_path / "file", "crc:00")


def test_failures_are_retried_with_growing_waits(server, tmp_path, waits):
    server.replies = [BUSY, TRUNCATED, WRONG, GOOD]
    fetch([server.file], tmp_path / "raw", retries=3)
    assert {p.name: p.read_bytes() for p in (tmp_path / "raw").iterdir()} == {"train.json": BODY}
    assert waits == [1, 2, 4]


@pytest.mark.parametrize(
    ("replies", "reason"),
    [([TRUNCATED] * 2, "was truncated"), ([WRONG] * 2, "do not match"), ([NOT_FOUND], "404")],
)
def test_a_bad_download_is_named_and_leaves_nothing(server, tmp_path, replies, reason):
    server.replies = list(replies)
    with pytest.raises(QgError, match=f"train.json from {server.file.url}: .*{reason}"):
        fetch([server.file], tmp_path, retries=1)
    assert not server.replies
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("content", "warnings"), [(BODY, 0), (b"mine", 1)])
def test_a_file_in_place_is_used_as_it_is(server, tmp_path, caplog, content, warnings):
    (tmp_path / "train.json").write_bytes(content)
    fetch([server.file], tmp_path, retries=0)
    assert (tmp_path / "train.json").read_bytes() == content
    assert caplog.text.count("not the official file") == warnings


@pytest.mark.parametrize("listening", [False, True], ids=["refused", "silent"])
def test_offline_one_error_says_what_to_put_where(tmp_path, monkeypatch, listening):
    monkeypatch.setattr(download, "_TIMEOUT_SECONDS", (0.1, 0.1))
    (tmp_path / "dev.json").write_bytes(BODY)
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if listening:
            dead.listen()
        address = f"http://127.0.0.1:{dead.getsockname()[1]}"
        names = ["train.json", "dev.json", "test.json"]
        with pytest.raises(QgError) as caught:
            fetch([RemoteFile(name, f"{address}/{name}", MD5) for name in names], tmp_path, 1)
    message = str(caught.value)
    for name in ["train.json", "test.json"]:
        assert f"{tmp_path / name}  from  {address}/{name}" in message
    assert "dev.json" not in message
    for way_out in ["qg fetch --from DIR", "make run", "dvc repro --glob 'score@sample-*'"]:
        assert way_out in message


@pytest.fixture
def source(tmp_path):
    (tmp_path / "source/squad").mkdir(parents=True)
    (tmp_path / "source/squad/dev.json").write_bytes(BODY)
    (tmp_path / "source/squad/dev.json").chmod(0o444)
    return tmp_path / "source"


def test_what_exists_is_copied_writable(source, tmp_path, caplog):
    [copy] = copy_from(source, {"squad": ["train.json", "dev.json"]}, tmp_path / "raw")
    assert copy == tmp_path / "raw/squad/dev.json"
    assert copy.read_bytes() == BODY
    assert copy.stat().st_mode & stat.S_IWUSR
    assert "squad/train.json" in caplog.text


def test_copying_a_file_onto_itself_keeps_it(source):
    [copy] = copy_from(source, {"squad": ["dev.json"]}, source)
    assert copy.read_bytes() == BODY


def test_a_wrong_folder_is_told_the_layout(source, tmp_path):
    with pytest.raises(QgError, match=r"source/policyqa/test\.json"):
        copy_from(source, {"policyqa": ["test.json"]}, tmp_path / "raw")
    assert not (tmp_path / "raw").exists()
