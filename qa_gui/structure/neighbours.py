"""Finding the residues or atoms that lie near one another."""

import math

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.kernels import kernel
from qa_gui.structure.model import Model, cached_per_model

_RUN = 8
_EXPECTED_PAIRS = 80


def close_pairs(points: Floats, cutoff: float) -> tuple[Ints, Ints]:
    """The indices (i, j) of all (n, 3) points closer than `cutoff` Å: int32, i < j, sorted by i and then j.

    Points should come in chain order. Runs of consecutive points are screened by their bounding spheres, which makes
    the time linear in practice, and unlike a grid gives the same pairs in the same order under any rotation.
    """
    return touching_pairs(points, cutoff / 2)


def touching_pairs(centres: Floats, radii: Floats | float) -> tuple[Ints, Ints]:
    """As `close_pairs`, for spheres that overlap."""
    count = len(centres)
    spheres = np.empty((4, count), np.float32)
    spheres[:3], spheres[3] = centres.T, radii
    runs, near = np.empty((-(-count // _RUN), 4), np.float32), np.empty((5, count), np.float32)
    found = _EXPECTED_PAIRS * count
    while True:
        pairs = np.empty((2, found + count), np.int32)
        room, found = found, _find_pairs(spheres, runs, near, np.empty(count, np.int32), pairs)
        if found <= room:
            return pairs[0, :found], pairs[1, :found]


def nearest_others(points: Floats, count: int) -> Ints:
    """(n, count): for each of (n, 3) points, the indices of the nearest others, nearest first. count < n."""
    nearest = np.zeros((len(points), count), np.intp)
    if count:
        _keep_nearest(np.ascontiguousarray(points, np.float32), np.full(nearest.shape, np.inf, np.float32), nearest)
    return nearest


def residue_pairs(model: Model, gap: float) -> tuple[Ints, Ints]:
    """As `close_pairs`: rows that include every pair of residues with atoms closer than `gap` Å, and some more."""
    centres, radii = _residue_spheres(model)
    return touching_pairs(centres, radii + gap / 2)


@cached_per_model
def _residue_spheres(model: Model) -> tuple[Floats, Floats]:
    return bounding_spheres(model.xyz, model.present)


def bounding_spheres(xyz: Floats, present: Bools) -> tuple[Floats, Floats]:
    """The (n, 3) centres and (n,) radii of spheres around (n, k, 3) groups of atoms, of which (n, k) are present."""
    # With the groups along the last axis, numpy's inner loops are long.
    atoms, weights = np.ascontiguousarray(xyz.T), np.ascontiguousarray(present.T, np.float32)
    centres = (atoms * weights).sum(axis=1) / weights.sum(axis=0)
    squares = np.square(atoms - centres[:, None]).sum(axis=0)
    return np.ascontiguousarray(centres.T), np.sqrt((squares * weights).max(axis=0))


@kernel
def _keep_nearest(points: Floats, squares: Floats, nearest: Ints) -> None:
    """Pairs come by their separation in the chain, so that most of the nearest are met first."""
    last = nearest.shape[1] - 1
    for step in range(1, len(points)):
        for i in range(len(points) - step):
            j = i + step
            x, y, z = points[i, 0] - points[j, 0], points[i, 1] - points[j, 1], points[i, 2] - points[j, 2]
            square = x * x + y * y + z * z
            if (square < squares[i, last]) | (square < squares[j, last]):
                for own, other in ((i, j), (j, i)):
                    place = last
                    while place and square < squares[own, place - 1]:
                        squares[own, place], nearest[own, place] = squares[own, place - 1], nearest[own, place - 1]
                        place -= 1
                    if square < squares[own, last] or place < last:
                        squares[own, place], nearest[own, place] = square, other


@kernel
def _find_pairs(spheres: Floats, runs: Floats, near: Floats, indices: Ints, pairs: Ints) -> int:
    """Counts the pairs of (4, n) spheres. All are written if `pairs` has room for n more. The rest is working space."""
    count, found = spheres.shape[1], 0
    for a in range(len(runs)):
        end = count if count < (a + 1) * _RUN else (a + 1) * _RUN
        for axis in range(4):
            runs[a, axis] = spheres[axis, (a * _RUN + end) // 2]
        for i in range(a * _RUN, end):
            x, y, z = spheres[0, i] - runs[a, 0], spheres[1, i] - runs[a, 1], spheres[2, i] - runs[a, 2]
            reach = math.sqrt(x * x + y * y + z * z) + spheres[3, i] + np.float32(0.01)
            runs[a, 3] = reach if reach > runs[a, 3] else runs[a, 3]
    for a in range(len(runs)):
        # The spheres of this run and of the later ones near it are copied into rows, so that their distances vectorise.
        size = np.uint32(0)
        for b in range(a, len(runs)):
            x, y, z = runs[a, 0] - runs[b, 0], runs[a, 1] - runs[b, 1], runs[a, 2] - runs[b, 2]
            if b == a or x * x + y * y + z * z < (runs[a, 3] + runs[b, 3]) * (runs[a, 3] + runs[b, 3]):
                for j in range(np.uint32(b * _RUN), np.uint32(count if count < (b + 1) * _RUN else (b + 1) * _RUN)):
                    for axis in range(4):
                        near[axis, size] = spheres[axis, j]
                    indices[size] = j
                    size = np.uint32(size + 1)
        for own in range(size if size < _RUN else _RUN):
            xi, yi, zi, radius = near[0, own], near[1, own], near[2, own], near[3, own]
            for k in range(size):
                x, y, z, reach = xi - near[0, k], yi - near[1, k], zi - near[2, k], radius + near[3, k]
                near[4, k] = x * x + y * y + z * z - reach * reach
            first = place = np.uint64(found if found + count <= pairs.shape[1] else 0)
            for k in range(np.uint32(own + 1), size):
                pairs[1, place] = indices[k]
                place += np.uint64(near[4, k] < 0)
            for slot in range(first, place):
                pairs[0, slot] = a * _RUN + own
            found += int(np.int64(place - first))
    return found
