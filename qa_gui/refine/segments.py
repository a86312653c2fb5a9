"""Finding a model's flexible stretches and its weak ones."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import binary_propagation, uniform_filter1d

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.modelling import follows_previous, runs
from qa_gui.refine.aligned_pool import AlignedPool
from qa_gui.structure import Model, close_pairs

SHORTEST = 4
"""Residues."""
CHAIN_END = 5
"""Residues at each end of a chain. Nearly all models are weak there, so they do not count towards the share flagged."""
_MOST_FLAGGED = 0.27
"""Flagging more finds more of the worst residues, but dilutes the segments with sound ones."""
WEAK = 0.75
"""Expected lDDT-CA. Above it nothing is weak, however good the rest is."""
_LOW_PLDDT, _UNSURE_PLDDT = 0.5, 0.7
_FEWEST_CONTACTS, _CONTACT, _CONTACT_WINDOW = 2.5, 10.0, 9
"""A stretch hangs free if its residues have fewer contacts each within so many Å, over a window of so many."""
_LONGEST_ISLAND = 25
"""Residues."""
_WIDEST_GAP = 1
"""Residues between two weak stretches that make them one segment."""


def flexible_segments(pool: AlignedPool) -> list[tuple[int, int]]:
    """The start and stop rows of the stretches that probably have no one shape."""
    model, is_weak = pool.model, pool.quality[0] < WEAK
    hangs_free, plddt = _hangs_free(model), np.fmax.reduce(pool.track("plddt"))
    if "disorder" in pool.assessment.local:
        disordered = pool.track("disorder")[0] > 0.5
    else:
        # A predictor draws what is disordered as a ribbon around the fold, and has no confidence in it.
        is_unsure = np.where(inner_rows(model), plddt < _LOW_PLDDT, plddt < _UNSURE_PLDDT)
        disordered = (pool.ordered < 0.5) | (hangs_free & is_unsure)
    spans = []
    for chain in np.unique(model.chain):
        rows = np.flatnonzero(model.chain == chain)
        # What hangs free from a disordered stretch has no place either, nor has a weak island between two of them.
        own = binary_propagation(
            (disordered & is_weak)[rows], mask=(hangs_free & is_weak & ~(plddt >= _UNSURE_PLDDT))[rows]
        )
        for start, stop in runs(~own) if own.any() else ():
            is_island = start > 0 and stop < len(rows) and stop - start < _LONGEST_ISLAND
            own[start:stop] = stop - start < SHORTEST or (is_island and pool.quality[0, rows[start:stop]].mean() < WEAK)
        spans += [(int(rows[start]), int(rows[stop - 1]) + 1) for start, stop in runs(own) if stop - start >= SHORTEST]
    return spans


def _hangs_free(model: Model) -> Bools:
    first, second = close_pairs(model.ca, _CONTACT)
    apart = (second - first > 2 * SHORTEST) | (model.chain[first] != model.chain[second])
    contacts = np.bincount(np.append(first[apart], second[apart]), minlength=len(model))
    return uniform_filter1d(contacts.astype(float), _CONTACT_WINDOW) < _FEWEST_CONTACTS


def weak_segments(model: Model, quality: Floats, flexible: Bools) -> list[tuple[int, int]]:
    """The start and stop rows of the weakest of the model's weak stretches, the worst first.

    quality: (L,) expected lDDT-CA. flexible: (L,), the residues that have no one shape to be wrong about.
    """
    if len(model) < SHORTEST:
        return []
    stretch = np.cumsum(~follows_previous(model)[:-1] | np.diff(flexible, prepend=False), dtype=np.int64)
    weak = _weakest(quality, stretch, inner_rows(model) & ~flexible, flexible)
    spans = [span for number in np.unique(stretch[weak]) for span in runs(weak & (stretch == number))]
    return sorted(spans, key=lambda span: quality[slice(*span)].mean())


def inner_rows(model: Model) -> Bools:
    """(L,): the residues away from the ends of their chain."""
    rows = np.arange(len(model))
    first, last = (np.searchsorted(model.chain, model.chain, side) for side in ("left", "right"))
    return (rows - first >= CHAIN_END) & (last - rows > CHAIN_END)


def _weakest(quality: Floats, stretch: Ints, inner: Bools, flexible: Bools) -> Bools:
    """Flags the windows of lowest quality, one by one, for as long as the allowance lasts."""
    means = sliding_window_view(quality, SHORTEST).mean(axis=1)
    whole = stretch[: len(means)] == stretch[SHORTEST - 1 :]
    whole &= ~sliding_window_view(flexible, SHORTEST).any(axis=1)
    starts = np.flatnonzero(whole & (means < WEAK))
    weak, allowance = np.zeros(len(quality), bool), int(_MOST_FLAGGED * inner.sum())
    for first in starts[np.argsort(means[starts], kind="stable")].tolist():
        near = np.arange(max(first - _WIDEST_GAP - 1, 0), min(first + SHORTEST + _WIDEST_GAP + 1, len(weak)))
        near = near[weak[near] & (stretch[near] == stretch[first])]
        span = slice(near.min(initial=first), near.max(initial=first + SHORTEST - 1) + 1)
        cost = int(np.count_nonzero(inner[span] & ~weak[span]))
        if cost <= allowance:
            weak[span], allowance = True, allowance - cost
    return weak
