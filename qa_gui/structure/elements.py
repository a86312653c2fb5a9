"""The sizes of atoms of any element, and the covalent bonds that their distances show."""

from functools import cache
from typing import NamedTuple

import gemmi
import numpy as np

from qa_gui.arrays import Array, Bools, Floats, Ints
from qa_gui.structure.neighbours import touching_pairs

BOND_SLACK = 0.45
"""Å beyond the sum of two covalent radii, within which atoms are bonded. Predicted bonds are rough."""


class Elements(NamedTuple):
    """(n,) each. Radii are in Å."""

    covalent: Floats
    van_der_waals: Floats
    is_metal: Bools


def describe_elements(symbols: Array) -> Elements:
    """symbols: (n,) bytes, as in `Structure.atoms`."""
    distinct, which = np.unique(symbols, return_inverse=True)
    rows = np.array([_element(symbol) for symbol in distinct.tolist()], np.float32).reshape(-1, 3)[which]
    return Elements(rows[:, 0], rows[:, 1], rows[:, 2] > 0)


def covalent_bonds(xyz: Floats, symbols: Array) -> Ints:
    """(bonds, 2) among n heavy atoms, the lower first."""
    radii = describe_elements(symbols).covalent + BOND_SLACK / 2
    return np.column_stack(touching_pairs(xyz, radii)).astype(np.intp)


@cache
def _element(symbol: bytes) -> tuple[float, float, bool]:
    element = gemmi.Element(symbol.decode("latin-1"))
    return element.covalent_r, element.vdw_r, element.is_metal
