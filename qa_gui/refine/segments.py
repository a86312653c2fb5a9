"""Finding a model's weak segments, and ordering them by urgency."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.modelling import follows_previous, runs
from qa_gui.structure import Model

SHORTEST = 4
"""Residues."""
CHAIN_END = 5
"""Residues at each end of a chain. Nearly all models are weak there, so they do not count towards the share flagged."""
_MOST_FLAGGED = 0.27
"""Flagging more finds more of the worst residues, but dilutes the segments with sound ones."""
_GOOD_ENOUGH = 0.93
"""Expected lDDT-CA above which nothing is weak, however good the rest is."""
_WIDEST_GAP = 1
"""Residues between two weak stretches that make them one segment."""


def weak_segments(model: Model, quality: Floats, ordered: Floats) -> list[tuple[int, int]]:
    """The start and stop rows of the model's weakest stretches, most urgent first.

    quality: (L,) expected lDDT-CA. ordered: (L,) the chance that a residue has one shape to be right about.
    """
    if len(model) < SHORTEST:
        return []
    stretch = np.cumsum(~follows_previous(model)[:-1], dtype=np.int64)
    weak = _weakest(quality, stretch, inner_rows(model))
    spans = [span for number in np.unique(stretch[weak]) for span in runs(weak & (stretch == number))]
    deficit = (np.median(quality) - quality) * np.sqrt(ordered)
    return sorted(spans, key=lambda span: -deficit[slice(*span)].mean())


def inner_rows(model: Model) -> Bools:
    """(L,): the residues away from the ends of their chain."""
    rows = np.arange(len(model))
    first, last = (np.searchsorted(model.chain, model.chain, side) for side in ("left", "right"))
    return (rows - first >= CHAIN_END) & (last - rows > CHAIN_END)


def _weakest(quality: Floats, stretch: Ints, inner: Bools) -> Bools:
    """Flags the windows of lowest quality, one by one, for as long as the allowance lasts."""
    means = sliding_window_view(quality, SHORTEST).mean(axis=1)
    whole = stretch[: len(means)] == stretch[SHORTEST - 1 :]
    starts = np.flatnonzero(whole & (means < min(_GOOD_ENOUGH, np.median(means))))
    weak, allowance = np.zeros(len(quality), bool), int(_MOST_FLAGGED * inner.sum())
    for first in starts[np.argsort(means[starts], kind="stable")].tolist():
        near = np.arange(max(first - _WIDEST_GAP - 1, 0), min(first + SHORTEST + _WIDEST_GAP + 1, len(weak)))
        near = near[weak[near] & (stretch[near] == stretch[first])]
        span = slice(near.min(initial=first), near.max(initial=first + SHORTEST - 1) + 1)
        cost = int(np.count_nonzero(inner[span] & ~weak[span]))
        if cost <= allowance:
            weak[span], allowance = True, allowance - cost
    return weak
