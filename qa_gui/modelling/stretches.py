"""Stretches of consecutive residues."""

import numpy as np

from qa_gui.arrays import Bools
from qa_gui.structure import Model


def runs(mask: Bools) -> list[tuple[int, int]]:
    """The start and stop of each stretch of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def follows_previous(model: Model) -> Bools:
    """(L + 1,): whether a row is next in sequence to the row before it, bonded or not. False at both ends."""
    return np.concatenate([[False], (np.diff(model.position) == 1) & (np.diff(model.chain) == 0), [False]])


def ought_to_link(model: Model) -> Bools:
    """(L,): whether a peptide bond belongs before a residue. None does at a break where the numbers jump."""
    counts_on = np.isin(np.diff(model.number, prepend=0), (0, 1))
    return model.linked | (follows_previous(model)[:-1] & counts_on)
