"""Finding the domains of a model that are well folded but wrongly placed."""

import numpy as np

from qa_gui.arrays import Ints
from qa_gui.io import Entry, load_readable_pae
from qa_gui.refine.advice import DisplacedDomain
from qa_gui.refine.aligned_pool import AlignedPool
from qa_gui.structure import Transform, best_fits, length, split_domains

_DISPLACED, _SAME_FOLD = 5.0, 2.5
"""Å: a part's least distance from its place, and its greatest median error when it is superposed by itself."""
_FEWEST_SHARED = 5


def domains_of(entry: Entry) -> Ints:
    """(L,), as `split_domains` gives them: by the PAE if its file can be read."""
    return split_domains(entry.model, load_readable_pae(entry))


def displaced_domains(pool: AlignedPool) -> list[DisplacedDomain]:
    """Those that the pool's best model folds alike, but puts elsewhere on the largest. None if this one is the best."""
    ranks = pool.assessment.values["rank"][pool.indices]
    best = int(ranks.argmin())
    if best == 0:
        return []
    domains, ours, theirs = domains_of(pool.assessment.entries[pool.indices[0]]), pool.ca[0], pool.ca[best]
    is_shared = pool.rows[best] >= 0

    def fit(rows: Ints) -> Transform | None:
        """Of our version of a domain on theirs, if they are alike."""
        rows = rows[is_shared[rows]]
        if len(rows) < _FEWEST_SHARED:
            return None
        move = Transform.of_matrix(best_fits(ours[rows], theirs[rows], len(rows)).matrices[-1])
        return move if np.median(length(move.apply(ours[rows]) - theirs[rows])) < _SAME_FOLD else None

    largest, *others = sorted(
        (np.flatnonzero(domains == each) for each in range(domains.max() + 1)), key=len, reverse=True
    )
    if not others or (frame := fit(largest)) is None:
        return []
    found = []
    for rows in others:
        if own := fit(rows):
            move = Transform(frame.rotation.T @ own.rotation, (own.shift - frame.shift) @ frame.rotation)
            if (distance := float(np.median(length(move.apply(ours[rows]) - ours[rows])))) > _DISPLACED:
                found.append(DisplacedDomain(rows, distance, int(pool.indices[best]), move))
    return found
