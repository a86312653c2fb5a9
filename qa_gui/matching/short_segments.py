"""Placing the short segments of a renumbered model, whose letters fit in several places, by where they lie in space."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.matching.alignment import WORD, chain_rows, chain_sequence
from qa_gui.structure import Model, Target, length

_SCALE = 2.0
"""Å: a distance that differs from the guide's by this much counts half."""
_UNSEEN = 0.5
"""The agreement of a place that no guide has."""
_CLEAR_GAIN = 0.1


def doubtful_segments(model: Model) -> list[slice]:
    """The rows of each segment that is too short for its letters to place it, where the numbering hides the gaps."""
    found = []
    for rows in chain_rows(model):
        chain = chain_sequence(model, rows)
        if chain.gaps and (np.diff(chain.numbering) == 1).all():
            edges = pairwise([0, *chain.gaps, len(chain.sequence)])
            found += [slice(rows.start + start, rows.start + stop) for start, stop in edges if stop - start < WORD]
    return found


def settle_segments(model: Model, position: Ints, target: Target, guides: Sequence[Floats]) -> Ints:
    """(L,) positions, with each doubtful segment where its distances to the rest are most like those of a guide.

    guides: (N, 3) CA atoms of other structures on the target's positions, NaN where they have none.
    """
    segments = doubtful_segments(model)
    sure = position >= 0
    for rows in segments:
        sure[rows] = False
    if not (segments and len(guides) and sure.any()):
        return position
    ca, anchors, settled = model.ca, np.flatnonzero(sure), position.copy()

    def agreement(rows: slice, start: int) -> float:
        own = length(ca[rows, None] - ca[anchors])
        shares = []
        for guide in guides:
            theirs = length(guide[start : start + len(own), None] - guide[position[anchors]])
            if (seen := np.isfinite(theirs)).any(axis=1).all():
                shares.append(np.mean(1 / (1 + ((own - theirs)[seen] / _SCALE) ** 2)))
        return float(max(shares, default=_UNSEEN))

    for rows in (rows for rows in segments if (position[rows] >= 0).all()):
        scores = {start: agreement(rows, start) for start in _other_starts(model, position, anchors, rows, target)}
        scores[position[rows.start]] = agreement(rows, position[rows.start]) + _CLEAR_GAIN
        settled[rows] = max(scores, key=scores.__getitem__) + np.arange(rows.stop - rows.start)
    order = np.argsort(position)[np.count_nonzero(position < 0) :]
    return settled if (np.diff(settled[order]) > 0).all() else position


def _other_starts(model: Model, position: Ints, anchors: Ints, rows: slice, target: Target) -> Iterator[int]:
    """Where else the segment's letters stand, between the surely placed residues on either side of it."""
    now, size = int(position[rows.start]), rows.stop - rows.start
    chain, taken = target.chain_slices[target.chain[now]], position[anchors]
    first = max(chain.start, taken[taken < now].max(initial=-1) + 1)
    stop = min(chain.stop, taken[taken > now].min(initial=chain.stop))
    for start in range(first, stop - size + 1):
        if start != now and np.array_equal(target.types[start : start + size], model.types[rows]):
            yield start
