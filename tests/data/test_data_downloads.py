"""Downloads, against a server of our own on the loopback address."""

import gzip
import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from metabench.core.errors import Unavailable
from metabench.data import downloads
from metabench.data.catalogue import CATALOGUE
from metabench.data.load import load
from metabench.data.spec import DatasetSpec

FILES = {"toy.data.gz": gzip.compress(b"0 0.1\n1 2\n3 4\n"), "toy.labels0.gz": gzip.compress(b"2\n1\n2\n")}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body, fault = FILES[self.path[1:]], self.server.fault
        if len(self.server.asked) > self.server.faulty_answers:
            fault = None
        if fault == "silent":
            self.server.over.wait(10)
            return
        self.send_response({"absent": 404, "busy": 503}.get(fault, 200))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({"cut": body[:10], "corrupt": body[::-1]}.get(fault, body))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.fault, server.over = [], None, threading.Event()
        server.faulty_answers = 100
        monkeypatch.setattr(downloads, "PAUSES", (0, 0))
        server.cache, address = tmp_path / "cache", f"127.0.0.1:{server.server_port}"
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in FILES.items()}
        toy = replace(CATALOGUE["r15"], name="toy", files=digests, copy=f"http://{address}/origin/")
        monkeypatch.setitem(CATALOGUE, "toy", toy)
        monkeypatch.setenv("METABENCH_MIRROR", f"http://me:secret@{address}/")
        monkeypatch.setenv("METABENCH_DATA", str(server.cache))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.over.set()
        server.shutdown()


def toy():
    data = load(DatasetSpec(name="toy"))
    return data.points.tolist(), data.labels.tolist()


RIGHT = [[0, 0.1], [1, 2], [3, 4]], [1, 0, 1]


def test_downloads_once_then_writes_nothing(server):
    assert toy() == RIGHT
    assert {path.name: path.read_bytes() for path in server.cache.iterdir()} == FILES
    server.cache.chmod(0o555)
    stamps = {path: path.stat().st_mtime_ns for path in [server.cache, *server.cache.iterdir()]}
    assert toy() == RIGHT
    assert server.asked == [f"/{name}" for name in FILES]
    assert {path: path.stat().st_mtime_ns for path in [server.cache, *server.cache.iterdir()]} == stamps


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("cut", "broke off"), ("corrupt", "wrong checksum"), ("absent", "404"), ("silent", "not be reached")],
)
def test_failed_download_leaves_nothing_and_says_what_to_put_where(server, fault, reason, monkeypatch):
    server.fault = fault
    with monkeypatch.context() as patch, pytest.raises(Unavailable, match=reason) as error:
        if fault == "silent":
            patch.setattr(downloads, "TIMEOUT", 0.1)
        toy()
    assert all(part in str(error.value) for part in [*FILES, str(server.cache)])
    assert "secret" not in str(error.value)
    assert list(server.cache.iterdir()) == [] and len(server.asked) == (1 if fault == "absent" else 3)
    server.fault = None
    assert toy() == RIGHT


@pytest.mark.parametrize("fault", ["cut", "corrupt", "busy"])
def test_a_download_that_fails_twice_is_tried_again(server, fault):
    server.fault, server.faulty_answers = fault, 2
    assert toy() == RIGHT


def test_damaged_cached_file_is_never_used(server):
    toy()
    (server.cache / "toy.labels0.gz").write_bytes(gzip.compress(b"1\n1\n2\n"))
    server.fault = "absent"
    with pytest.raises(Unavailable, match=r"toy\.labels0\.gz there is damaged"):
        toy()
    server.fault = None
    assert toy() == RIGHT


def test_cache_that_cannot_be_written(server):
    server.cache.write_text("a file in the way")
    with pytest.raises(Unavailable, match="cannot be written"):
        toy()
