"""Finding the parts of a model that are well folded but wrongly placed."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter

from qa_gui.modelling import runs
from qa_gui.refine.aligned_pool import AlignedPool
from qa_gui.structure import length, superpose

_SMALLEST = 30
"""Residues."""
_DISPLACED, _SAME_FOLD = 5.0, 2.5
"""Å: a part's least distance from its place, and its greatest median error when it is superposed by itself."""


@dataclass(frozen=True)
class DisplacedDomain:
    start: int
    stop: int
    distance: float
    """Å: the median distance of its CA atoms from where the member has them."""
    member: int


def displaced_domains(pool: AlignedPool) -> list[DisplacedDomain]:
    """The parts that the pool's best model folds alike but puts elsewhere. Empty if the advised model is the best."""
    best = int(pool.quality.sum(axis=1).argmax())
    ours, theirs = pool.ca[0], pool.ca[best]
    distances = pool.distances(best)
    shared = ~np.isnan(distances)
    domains = []
    for start, stop in runs(median_filter(np.nan_to_num(distances), 15) > _DISPLACED):
        rows = start + np.flatnonzero(shared[start:stop])
        if len(rows) >= _SMALLEST:
            errors = length(superpose(theirs[rows], ours[rows]).apply(theirs[rows]) - ours[rows])
            if np.median(errors) < _SAME_FOLD:
                domains.append(DisplacedDomain(start, stop, float(np.median(distances[rows])), best))
    return domains
