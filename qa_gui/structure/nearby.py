"""The residues around some atoms. It needs nothing compiled, so the window may ask at any moment."""

import numpy as np

from qa_gui.arrays import Bools, Floats
from qa_gui.structure.model import Model

_NEARBY = 4.5
"""Å between atoms."""
_LONGEST_RESIDUE = 7.5
"""Å from its CA."""
_BATCH = 512


def residues_near(model: Model, points: Floats) -> Bools:
    """(L,): those with an atom beside any of (n, 3) points."""
    near = np.zeros(len(model), bool)
    for start in range(0, len(points), _BATCH):
        batch = points[start : start + _BATCH]
        reached = _within(model.ca, batch, _NEARBY + _LONGEST_RESIDUE)
        rows = np.flatnonzero(reached.any(axis=1))
        touching = _within(model.xyz[rows], batch[reached.any(axis=0)], _NEARBY).any(axis=-1)
        near[rows] |= (touching & model.present[rows]).any(axis=1)
    return near


def _within(points: Floats, others: Floats, reach: float) -> Bools:
    points, others = points.astype(float), others.astype(float)
    return np.vecdot(points, points)[..., None] + np.vecdot(others, others) - 2 * points @ others.T < reach**2
