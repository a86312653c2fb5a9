import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from qa_gui.errors import InputError
from qa_gui.nn import network
from qa_gui.nn.network import Network, forget_networks, run_network
from qa_gui.storage.resources import resource_path

EVIDENCE = np.random.default_rng(0).random((60, 77))


def ordered(length):
    return run_network("order_esm", evidence=EVIDENCE[:length])["ordered"]


def test_threads_share_one_session_and_get_their_own_results(monkeypatch):
    expected, opened = [ordered(length) for length in range(1, 60)], []
    monkeypatch.setattr(network, "Network", lambda name: opened.append(name) or Network(name))
    forget_networks()
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(ordered, range(1, 60)))
    np.testing.assert_array_equal(np.concatenate(found), np.concatenate(expected))
    assert opened == ["order_esm"]


def test_an_input_of_the_wrong_width_is_refused():
    with pytest.raises(Exception, match="invalid dimensions for input: evidence"):
        run_network("order_esm", evidence=EVIDENCE[:, 1:])


def test_a_folder_of_parameters_that_lacks_a_network_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("DECOYLENS_PARAMETERS", str(tmp_path))
    with pytest.raises(InputError, match=r"order_esm\.onnx does not exist"):
        Network("order_esm")


def test_every_network_loads_in_silence_without_pytorch_and_leaves_no_record(tmp_path):
    script = """
import sys, qa_gui.nn
for name in sys.argv[1:]:
    qa_gui.nn.Network(name)
assert "torch" not in sys.modules
import os; assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
"""
    names = [path.stem for path in resource_path("parameters").glob("*.onnx")]
    environment = os.environ | {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    environment.pop("ORT_DISABLE_TELEMETRY", None)
    done = subprocess.run([sys.executable, "-c", script, *names], env=environment, capture_output=True, text=True)
    assert names and (done.returncode, done.stderr) == (0, "")
    assert not list(tmp_path.iterdir())


def test_no_network_names_the_source_it_was_made_from():
    for path in resource_path("parameters").glob("*.onnx"):
        assert not any(word in path.read_bytes() for word in (b"qa_gui", b"torch", b"site-packages")), path.name
