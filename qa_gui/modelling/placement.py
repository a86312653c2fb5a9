"""Placing atoms relative to other atoms. Angles are in radians."""

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.structure import cross, frames, unit


def place_atom(a: Floats, b: Floats, c: Floats, length: float, angle: float, torsion: Floats | float) -> Floats:
    """(..., 3): the atom d at `length` Å from c, with the angle b-c-d and the torsion a-b-c-d."""
    parts = np.broadcast_arrays(np.cos(angle), np.sin(angle) * np.cos(torsion), -np.sin(angle) * np.sin(torsion))
    return c + np.vecmat(length * np.stack(parts, axis=-1), frames(b - c, a - c))


def rotations(axes: Floats, angles: Floats) -> Floats:
    """(..., 3, 3) matrices that turn row vectors, as `xyz @ matrix`, by the right-hand rule about each axis."""
    skew = cross(unit(axes)[..., None, :], np.eye(3))
    angles = np.asarray(angles)[..., None, None]
    return np.eye(3) + np.sin(angles) * skew + (1 - np.cos(angles)) * skew @ skew


def squared_distances(a: Floats, b: Floats) -> Floats:
    """(..., n, m) between the points (..., n, 3) and (m, 3)."""
    return (a * a).sum(-1)[..., None] + (b * b).sum(-1) - 2 * a @ b.T
