"""The download, against a mock of the hub on loopback."""

import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import save

from qa_gui.errors import Cancelled, InputError
from qa_gui.sequence.download import REVISION, WEIGHTS, EsmUnavailable, cached_weights, esm_weights

CONTENT = save({"esm.encoder.layer.29.attention.self.query.weight": np.ones((640, 640), np.float32)})


class Hub(BaseHTTPRequestHandler):
    def log_message(self, *unused):
        pass

    def answer(self, start=0):
        if not self.path.endswith(WEIGHTS):
            self.send_error(404)
            return False
        self.server.requests.append((self.command, start))
        self.send_response(self.server.status or (206 if start else 200))
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", hashlib.sha256(CONTENT).hexdigest())
        self.send_header("Content-Length", len(CONTENT) - start)
        self.end_headers()
        return True

    def do_HEAD(self):
        self.answer()

    def do_GET(self):
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")[0])
        if self.answer(start):
            self.wfile.write(CONTENT[start : start + 1_200_000])
            self.server.flowing.wait(20)
            if self.server.cuts:
                self.server.cuts -= 1
            else:
                self.wfile.write(CONTENT[start + 1_200_000 :])


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.requests, server.status, server.cuts, server.flowing = [], None, 0, threading.Event()
    server.flowing.set()
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    address, resolve = f"http://127.0.0.1:{server.server_port}", socket.getaddrinfo

    def loopback_only(host, port, *rest, **options):
        assert (host, port) == server.server_address
        return resolve(host, port, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name, value in {
        "ENDPOINT": address,
        "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_TELEMETRY": True,
        "DOWNLOAD_CHUNK_SIZE": 100_000,
    }.items():
        monkeypatch.setattr(constants, name, value)
    yield server
    server.flowing.set()
    server.shutdown()
    server.server_close()


def test_weights_are_downloaded_once(hub):
    assert cached_weights() is None
    folder = esm_weights(None)
    assert (folder / WEIGHTS).read_bytes() == CONTENT
    hub.requests.clear()
    assert esm_weights(None) == cached_weights() == folder
    assert not hub.requests


def test_a_stalled_download_reports_progress_and_can_be_cancelled_and_started_again(hub):
    def cancel_after_a_megabyte(stage, done, total):
        if done:
            raise Cancelled

    hub.flowing.clear()
    with pytest.raises(Cancelled):
        esm_weights(None, cancel_after_a_megabyte)
    hub.flowing.set()
    for thread in threading.enumerate():
        if thread.name == "ESM-2 download":
            thread.join()
    assert cached_weights() is None
    assert (esm_weights(None) / WEIGHTS).read_bytes() == CONTENT


def test_a_cut_download_resumes(hub):
    hub.cuts = 1
    assert (esm_weights(None) / WEIGHTS).read_bytes() == CONTENT
    assert hub.requests[-1] == ("GET", 1_200_000)


def test_damaged_weights_in_the_cache_are_replaced(hub):
    (esm_weights(None) / WEIGHTS).write_bytes(CONTENT[:1000])
    assert cached_weights() is None
    assert (esm_weights(None) / WEIGHTS).read_bytes() == CONTENT


def test_a_failing_hub_is_asked_only_once(hub):
    hub.status = 503
    with pytest.raises(EsmUnavailable, match="503"):
        esm_weights(None)
    assert len(hub.requests) == 1


def test_a_refused_connection_makes_esm_unavailable(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(EsmUnavailable, match="could not be downloaded"):
        esm_weights(None)


def test_a_named_folder_or_its_file_is_used_as_it_is(tmp_path):
    (tmp_path / WEIGHTS).write_bytes(CONTENT)
    assert esm_weights(tmp_path) == esm_weights(tmp_path / WEIGHTS) == tmp_path


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "does not exist"), (CONTENT[:-5], "incomplete"), (save({"other": np.ones(3)}), "another model")],
    ids=["absent", "cut", "other"],
)
def test_a_named_folder_that_will_not_do_is_explained(tmp_path, content, cause):
    if content:
        (tmp_path / WEIGHTS).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        esm_weights(tmp_path)
