"""Finding the residues or atoms that lie near one another."""

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.kernels import kernel
from qa_gui.structure.model import Model
from qa_gui.structure.vectors import dot

_RUN = 8
_EXPECTED_PAIRS = 40


def close_pairs(points: Floats, cutoff: float) -> tuple[Ints, Ints]:
    """The indices (i, j) of all (n, 3) points closer than `cutoff` Å: int32, i < j, sorted by i and then j.

    Points should come in chain order. Runs of consecutive points are screened by their bounding spheres, which makes
    the time linear in practice, and unlike a grid gives the same pairs in the same order under any rotation.
    """
    return touching_pairs(points, np.full(len(points), cutoff / 2, np.float32))


def touching_pairs(centres: Floats, radii: Floats) -> tuple[Ints, Ints]:
    """As `close_pairs`, for spheres that overlap."""
    count = len(centres)
    if count == 0:
        return np.empty(0, np.int32), np.empty(0, np.int32)
    spheres = np.empty((count, 4), np.float32)
    spheres[:, :3], spheres[:, 3] = centres, radii
    starts = np.arange(0, count, _RUN)
    runs = spheres[np.minimum(starts + _RUN // 2, count - 1)]
    offsets = spheres[:, :3] - runs[:, :3].repeat(_RUN, axis=0)[:count]
    runs[:, 3] = np.maximum.reduceat(np.sqrt(dot(offsets, offsets)) + spheres[:, 3], starts) + 0.01
    found = _EXPECTED_PAIRS * count
    while True:
        pairs = np.empty((2, found + 1), np.int32)
        found = _find_pairs(spheres, runs, np.empty(len(runs), np.int32), pairs)
        if found < pairs.shape[1]:
            return pairs[0, :found], pairs[1, :found]


def residue_pairs(model: Model, gap: float) -> tuple[Ints, Ints]:
    """As `close_pairs`: rows that include every pair of residues with atoms closer than `gap` Å, and some more."""
    centres, radii = bounding_spheres(model.xyz, model.present)
    return touching_pairs(centres, radii + gap / 2)


def bounding_spheres(xyz: Floats, present: Bools) -> tuple[Floats, Floats]:
    """The (n, 3) centres and (n,) radii of spheres around (n, k, 3) groups of atoms, of which (n, k) are present."""
    # With the groups along the last axis, numpy's inner loops are long.
    atoms, weights = np.ascontiguousarray(xyz.T), np.ascontiguousarray(present.T, np.float32)
    centres = (atoms * weights).sum(axis=1) / weights.sum(axis=0)
    squares = np.square(atoms - centres[:, None]).sum(axis=0)
    return np.ascontiguousarray(centres.T), np.sqrt((squares * weights).max(axis=0))


@kernel
def _find_pairs(spheres: Floats, runs: Floats, near: Ints, pairs: Ints) -> int:
    """Counts the pairs, and writes as many as there is room for."""
    count, last, found = len(spheres), pairs.shape[1] - 1, 0
    for a in range(len(runs)):
        near_count = 0
        for b in range(a, len(runs)):
            x, y, z = runs[a, 0] - runs[b, 0], runs[a, 1] - runs[b, 1], runs[a, 2] - runs[b, 2]
            reach = runs[a, 3] + runs[b, 3]
            near[near_count] = b * _RUN
            near_count += x * x + y * y + z * z < reach * reach
        for i in range(a * _RUN, count if count < (a + 1) * _RUN else (a + 1) * _RUN):
            xi, yi, zi, radius = spheres[i, 0], spheres[i, 1], spheres[i, 2], spheres[i, 3]
            for k in range(near_count):
                for j in range(near[k] if k else i + 1, count if count < near[k] + _RUN else near[k] + _RUN):
                    x, y, z = xi - spheres[j, 0], yi - spheres[j, 1], zi - spheres[j, 2]
                    reach = radius + spheres[j, 3]
                    place = found if found < last else last
                    pairs[0, place], pairs[1, place] = i, j
                    found += x * x + y * y + z * z < reach * reach
    return found
