"""GOAP's frame on every heavy atom, built from two atoms bonded to it or near it in the residue."""

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.structure import ATOM_NAMES, CA, CB, SLOTS, C, Model, N, O, frames

_PREVIOUS_C = C - SLOTS
_REMOTENESS = "ABGDEZH"


def _parent(names: tuple[str, ...], slot: int) -> int:
    """The atom one bond nearer to CA. Names encode the tree: CD1 hangs on CG1 if there is one, else on CG."""
    if slot == CA:
        return N
    level = _REMOTENESS[_REMOTENESS.index(names[slot][1]) - 1]
    above = [other for other, name in enumerate(names) if name[1:2] == level]
    return next((other for other in above if names[other][2:] == names[slot][2:]), above[-1])


def _references() -> Ints:
    """(20, 14, 3): the slots of each atom's two reference atoms, and whether it is bonded to both."""
    table = np.zeros((len(ATOM_NAMES), SLOTS, 3), np.intp)
    table[:, :CB] = [(_PREVIOUS_C, CA, 1), (N, C, 1), (CA, O, 1), (C, CA, 0)]
    for kind, names in enumerate(ATOM_NAMES):
        for slot in range(CB, len(names)):
            parent = _parent(names, slot)
            children = [other for other in range(slot + 1, len(names)) if _parent(names, other) == slot]
            table[kind, slot] = (parent, children[0], 1) if children else (parent, _parent(names, parent), 0)
    return table


_REFERENCES = _references()


def atom_frames(model: Model, rows: Ints, slots: Ints) -> tuple[Floats, Bools]:
    """The given atoms' (n, 3, 3) axes in the order z, x, y, and whether each atom has its reference atoms."""
    first, second, inner = _REFERENCES[model.types[rows], slots].T
    atoms = rows * SLOTS + np.array([slots, first, second])
    origin, one, other = model.xyz.reshape(-1, 3).take(atoms, axis=0)
    axes = frames(one - origin + (other - origin) * inner[:, None].astype(np.float32), other - origin)
    return axes, model.present.take(atoms).all(axis=0) & ((slots != N) | model.linked[rows])
