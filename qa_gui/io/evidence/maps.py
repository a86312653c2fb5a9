"""Density maps in the MRC and CCP4 formats."""

import gzip
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.errors import InputError
from qa_gui.io.files import file_errors

MAP_SUFFIXES = (".mrc", ".map", ".ccp4")
MOST_VOXELS = 800**3
_HEADER_BYTES = 1024


@dataclass(frozen=True, eq=False)
class MapGrid:
    values: Floats
    """(X, Y, Z) float32."""
    origin: Floats
    """(3,), Å: where the first voxel lies."""
    steps: Floats
    """(3, 3), Å: each row is the move to the next voxel along that axis."""


def read_map(path: Path) -> MapGrid:
    """The box that the file holds, without any symmetry copies."""
    import gemmi

    _check_size(path)
    try:
        found = gemmi.read_ccp4_map(str(path))
        found.setup(0.0, gemmi.MapSetup.ReorderOnly)
    except (RuntimeError, ValueError, OSError, IndexError) as error:
        raise InputError(f"{path.name} cannot be read as an MRC or CCP4 map ({error}).") from error
    start, sampling = (np.array([found.header_i32(word + axis) for axis in range(3)]) for word in (5, 8))
    edges = np.array([found.header_float(11 + axis) for axis in range(3)])
    if not (np.all(sampling > 0) and np.all(edges > 0) and np.isfinite(found.grid.unit_cell.volume)):
        raise InputError(f"{path.name} does not give the size of its voxels.")
    steps = np.array(found.grid.unit_cell.orth.mat.tolist()).T / sampling[:, None]
    # Microscopists' programs write an origin in Å, and crystallographers' the index of the first voxel.
    origin = np.nan_to_num([found.header_float(50 + axis) for axis in range(3)])
    values = np.nan_to_num(found.grid.array, copy=False, posinf=0, neginf=0)
    if values.min() == values.max():
        raise InputError(f"{path.name} holds no density: all its voxels have one value.")
    return MapGrid(values, origin if origin.any() else start @ steps, steps)


def _check_size(path: Path) -> None:
    """From the header alone, before the memory is taken."""
    try:
        with file_errors(), (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            header = file.read(_HEADER_BYTES)
    except InputError as error:
        raise InputError(f"{path.name}: {error}.") from error
    if len(header) < _HEADER_BYTES or header[208:211] != b"MAP":
        raise InputError(f"{path.name} is not an MRC or CCP4 map.")
    shape = np.frombuffer(header, ">i4" if header[212] == 0x11 else "<i4", 3)
    if shape.min() < 4:
        raise InputError(f"{path.name} is an image or is empty, and not a map in three dimensions.")
    if shape.prod(dtype=float) > MOST_VOXELS:
        raise InputError(
            f"{path.name} has {' × '.join(map(str, shape))} voxels, and the limit is 800³. Crop or bin it."
        )
