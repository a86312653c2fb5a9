"""The download, against a mock of the hub on loopback."""

import contextlib
import hashlib
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import save

from qa_gui.errors import Cancelled, InputError
from qa_gui.sequence.download import REVISION, WEIGHTS, EsmUnavailable, cached_weights, esm_weights

QUERY = {"esm.encoder.layer.29.attention.self.query.weight": np.ones((640, 640), np.float32)}
FIRST_PART = constants.DOWNLOAD_CHUNK_SIZE
CONTENT = save(QUERY | {"padding": np.ones(2 * FIRST_PART, np.int8)})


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
            self.wfile.write(CONTENT[start : start + FIRST_PART])
            self.server.flowing.wait(20)
            if self.server.cuts:
                self.server.cuts -= 1
            else:
                with contextlib.suppress(ConnectionError):
                    self.wfile.write(CONTENT[start + FIRST_PART :])


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.requests, server.status, server.cuts, server.flowing = [], None, 0, threading.Event()
    server.flowing.set()
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    for name, value in {
        "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
        "HF_HUB_CACHE": str(tmp_path / "hüb"),
        "HF_HOME": str(tmp_path),
        "HF_HUB_OFFLINE": "0",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "no_proxy": "127.0.0.1",
        "DECOYLENS_CACHE": str(tmp_path / "cache"),
    }.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hüb"))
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


def test_later_runs_find_the_weights_without_the_hubs_library(hub):
    folder = esm_weights(None)
    assert cached_weights() == folder
    script = "import sys, qa_gui.sequence as s; assert s.esm_weights(None).is_dir(); print(*sys.modules)"
    assert "huggingface_hub" not in subprocess.check_output([sys.executable, "-c", script], text=True)


def test_a_cache_folder_that_cannot_be_written_does_no_harm(hub, tmp_path):
    (tmp_path / "cache").write_text("a file")
    assert esm_weights(None) == cached_weights()


def test_a_stalled_download_reports_progress_and_can_be_cancelled_and_started_again(hub, tmp_path):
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
    assert not list(tmp_path.rglob("*.incomplete"))


def test_a_cut_download_resumes(hub):
    hub.cuts = 1
    with suppress(EsmUnavailable):  # Older releases of huggingface_hub resume only at the next try.
        esm_weights(None)
    assert (esm_weights(None) / WEIGHTS).read_bytes() == CONTENT
    assert hub.requests[-1] == ("GET", FIRST_PART)


def test_damaged_weights_in_the_cache_are_replaced(hub):
    esm_weights(None)
    (cached_weights() / WEIGHTS).write_bytes(CONTENT[:1000])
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
