"""Running a network's file with ONNX Runtime. `dev.networks` defines the networks and writes the files."""

import os
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from qa_gui.arrays import Array
from qa_gui.errors import InputError
from qa_gui.storage import parameter_folder

_DTYPES = {"tensor(float)": np.float32, "tensor(int64)": np.int64, "tensor(int8)": np.int8, "tensor(bool)": np.bool_}
_FATAL = 4
"""The log level at which ONNX Runtime is silent. Its errors come as exceptions too."""

_loaded: dict[str, "Network"] = {}
_loading = Lock()


class Network:
    """A network from named arrays to named arrays. Several threads may run it at once.

    The memory of its largest run is held until it and its outputs are dropped. So a network over all pairs of residues
    is made for the occasion, which takes milliseconds, and its outputs are copied. `run_network` serves the others.
    """

    def __init__(self, name: str, threads: int = 1) -> None:
        self._session = _open_session(network_path(name), threads)
        self.inputs: dict[str, Any] = {each.name: _DTYPES[each.type] for each in self._session.get_inputs()}
        self.outputs: list[str] = [each.name for each in self._session.get_outputs()]

    def run(self, **inputs: Array) -> dict[str, Array]:
        """Each input is converted to the type that the network takes."""
        typed = {name: np.asarray(array, self.inputs[name], order="C") for name, array in inputs.items()}
        return dict(zip(self.outputs, self._session.run(self.outputs, typed), strict=True))


def run_network(name: str, /, **inputs: Array) -> dict[str, Array]:
    """Run the named network on the calling thread. It is loaded on first use."""
    with _loading:
        if name not in _loaded:
            _loaded[name] = Network(name)
        network = _loaded[name]
    return network.run(**inputs)


def forget_networks() -> None:
    """For when a file or the folder of parameters has changed."""
    with _loading:
        _loaded.clear()


def network_path(name: str) -> Path:
    return parameter_folder() / f"{name}.onnx"


def _open_session(path: Path, threads: int) -> Any:
    if not path.is_file():
        raise InputError(f"{path} does not exist. Run `decoylens train` again, or unset DECOYLENS_PARAMETERS")
    # Otherwise ONNX Runtime reports its use to its makers, from the moment it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, _FATAL
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # It would keep a plan for every length of input.
    return onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])
