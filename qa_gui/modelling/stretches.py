"""Stretches of consecutive residues."""

import numpy as np

from qa_gui.arrays import Bools


def runs(mask: Bools) -> list[tuple[int, int]]:
    """The start and stop of each stretch of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
