"""The surface on which a density has one value, as a mesh (naive surface nets, Gibson 1998)."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints

_MOST_VOXELS = 64**3
_AROUND_AN_EDGE = np.array([(0, 0), (-1, 0), (-1, -1), (0, -1)])


@dataclass(frozen=True, eq=False)
class Density:
    values: Floats
    """(nx, ny, nz)."""
    origin: Floats
    """(3,), Å: where `values[0, 0, 0]` lies."""
    steps: Floats
    """(3, 3), Å: row i is the move that one step of index i makes."""
    level: float


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Floats
    """(V, 3), Å."""
    normals: Floats
    """(V, 3), pointing out."""
    triangles: Ints
    """(T, 3), anticlockwise from outside."""


def isosurface(density: Density) -> Mesh:
    """A large grid is thinned first. The surface is closed where it meets the grid's side."""
    stride = int(np.ceil((density.values.size / _MOST_VOXELS) ** (1 / 3) - 1e-9))
    heights = np.nan_to_num(density.values[::stride, ::stride, ::stride] - density.level, nan=-1e30)
    heights = np.pad(heights.astype(float), 1, constant_values=-1e30)
    inside, crossings, quads = heights > 0, [], []
    for axis, step in enumerate(np.eye(3, dtype=int)):
        starts = np.argwhere(np.diff(inside, axis=axis))
        here, there = heights[tuple(starts.T)], heights[tuple((starts + step).T)]
        crossings.append(starts + (here / (here - there))[:, None] * step)
        corners = starts[:, None] + _AROUND_AN_EDGE @ np.eye(3, dtype=int)[[(axis + 1) % 3, (axis + 2) % 3]]
        cells = np.ravel_multi_index(tuple(corners.T), heights.shape).T
        quads.append(np.where(((here > 0) == (np.linalg.det(density.steps) > 0))[:, None], cells, cells[:, ::-1]))
    # Each cell that the surface cuts has one vertex, at the mean of the places where its edges are cut.
    faces = np.unique(np.concatenate(quads), return_inverse=True)[1].reshape(-1, 4)
    vertices = density.origin + (_mean_at_corners(faces, np.concatenate(crossings)) - 1) * stride @ density.steps
    diagonals = vertices[faces[:, 2:]] - vertices[faces[:, :2]]
    normals = _mean_at_corners(faces, np.cross(diagonals[:, 0], diagonals[:, 1]))
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    return Mesh(vertices, normals, faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))


def _mean_at_corners(faces: Ints, values: Floats) -> Floats:
    """(V, 3) from the (F, 3) values of (F, 4) faces."""
    sums = [np.bincount(faces.ravel(), np.repeat(part, 4)) for part in values.T]
    return np.column_stack(sums) / np.bincount(faces.ravel())[:, None]
