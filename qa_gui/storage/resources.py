"""Finding the shipped files, and reading and writing fitted parameters."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from qa_gui.arrays import Array
from qa_gui.storage.atomic import atomic_file

_PACKAGE = Path(__file__).resolve().parent.parent


def resource_path(*parts: str) -> Path:
    """A path under resources/, which lies inside the package in a wheel and beside it in a checkout."""
    installed = _PACKAGE / "resources"
    return (installed if installed.is_dir() else _PACKAGE.parent / "resources").joinpath(*parts)


def manual_folder() -> Path:
    """docs/, which lies beside resources/ in a wheel as in a checkout."""
    return resource_path().parent / "docs"


def parameter_folder() -> Path:
    """Where fitted parameters are read and written: DECOYLENS_PARAMETERS if set, else the shipped ones."""
    return Path(os.environ.get("DECOYLENS_PARAMETERS") or resource_path("parameters"))


def read_arrays(path: Path) -> dict[str, Array]:
    """Every array of an .npz file."""
    with np.load(path, allow_pickle=False) as file:
        return dict(file)


def write_arrays(path: Path, arrays: Mapping[str, Any], *, compress: bool = True) -> None:
    """Write an .npz file atomically."""
    with atomic_file(path) as file:
        (np.savez_compressed if compress else np.savez)(file, allow_pickle=False, **arrays)


@cache
def load_parameters(name: str) -> dict[str, Array]:
    """The named set of fitted arrays. Half precision is only a way to store them, so it comes back as single."""
    arrays = read_arrays(parameter_folder() / f"{name}.npz")
    return {key: value.astype(np.float32) if value.dtype == np.float16 else value for key, value in arrays.items()}


def save_parameters(name: str, arrays: Mapping[str, Any]) -> None:
    """Replace the named set of fitted arrays."""
    write_arrays(parameter_folder() / f"{name}.npz", arrays)
    load_parameters.cache_clear()
