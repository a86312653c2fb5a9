"""Which residues of a model are worth looking at."""

import numpy as np

from qa_gui.arrays import Bools, Ints
from qa_gui.structure.dssp import COIL
from qa_gui.structure.model import Model
from qa_gui.structure.neighbours import close_pairs

_CONTACT = 9.0
"""Å between CB atoms."""
_NEAR_IN_CHAIN = 4
_SHORTEST_LOOSE, _SHORTEST_GAP, _SHORTEST_PIECE = 6, 3, 5
"""Residues."""


def firm_residues(model: Model, secondary: Ints, doubted: Bools) -> Bools:
    """(L,): all but the `doubted` residues and the stretches of coil that touch nothing. No crumbs or pinholes stay."""
    first, second = close_pairs(model.cb, _CONTACT)
    distant = (np.abs(first - second) > _NEAR_IN_CHAIN) | (model.chain[first] != model.chain[second])
    touching = np.isin(np.arange(len(model)), [first[distant], second[distant]])
    loose = _long_stretches((secondary == COIL) & ~touching, model.chain, _SHORTEST_LOOSE)
    return _long_stretches(~_long_stretches(loose | doubted, model.chain, _SHORTEST_GAP), model.chain, _SHORTEST_PIECE)


def _long_stretches(mask: Bools, chain: Ints, shortest: int) -> Bools:
    """A whole chain is long enough."""
    stretch = np.cumsum(np.append(False, np.diff(mask) | (np.diff(chain) != 0)))
    return mask & (np.bincount(stretch)[stretch] >= np.minimum(shortest, np.bincount(chain)[chain]))
