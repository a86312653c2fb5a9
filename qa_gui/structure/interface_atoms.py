"""What the atoms of an interface do: contacts, hydrogen bonds, salt bridges and clashes, and the area they bury."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.structure.accessibility import accessible_areas
from qa_gui.structure.atom_contacts import chain_contacts, find_clashes
from qa_gui.structure.backbone import with_backbone
from qa_gui.structure.interfaces import Interface
from qa_gui.structure.model import Model, cached_per_model
from qa_gui.structure.residues import AMINO_ACIDS, ATOM_NAMES, CA, SLOTS
from qa_gui.structure.vectors import dot, length

HYDROGEN_BOND = (2.3, 3.5)
"""Å between donor and acceptor. Closer atoms clash."""
SALT_BRIDGE = 4.0
"""Å between charged atoms (Barlow & Thornton 1983)."""
SHADING_REACH = 6.8
"""Å: an atom further than this from a partner neither loses area to it, nor covers any that another atom loses."""


def _atoms_named(names: str) -> Bools:
    """(20, 14), from words such as `N` for every residue's and `K.NZ` for one's."""
    words, chosen = names.split(), np.zeros((len(AMINO_ACIDS), SLOTS), bool)
    for row, (letter, atoms) in enumerate(zip(AMINO_ACIDS, ATOM_NAMES, strict=True)):
        chosen[row, : len(atoms)] = [atom in words or f"{letter}.{atom}" in words for atom in atoms]
    return chosen


DONORS = _atoms_named("N NE NH1 NH2 ND1 ND2 NE1 NE2 NZ OG OG1 OH") & ~_atoms_named("P.N")
ACCEPTORS = _atoms_named("O OD1 OD2 OE1 OE2 OG OG1 OH H.ND1 H.NE2")
POSITIVE, NEGATIVE = _atoms_named("NZ NE NH1 NH2 H.ND1 H.NE2"), _atoms_named("D.OD1 D.OD2 E.OE1 E.OE2")
_BONDED = {
    "N": "CA", "O": "C", "OG": "CB", "OG1": "CB", "OD1": "CG", "OD2": "CG", "ND1": "CG", "ND2": "CG", "OE1": "CD",
    "OE2": "CD", "NE": "CZ", "NE1": "CD1", "NE2": "CD CD2", "NZ": "CE", "NH1": "CZ", "NH2": "CZ", "OH": "CZ",
}  # fmt: skip
POLAR_BASES = np.array(
    [
        [next((atoms.index(base) for base in _BONDED.get(atom, "").split() if base in atoms), CA) for atom in atoms]
        + [CA] * (SLOTS - len(atoms))
        for atoms in ATOM_NAMES
    ]
)
"""(20, 14): the slot of a carbon that each polar atom is bonded to."""


@dataclass(frozen=True, eq=False)
class Bonds:
    """n pairs of atoms, each with one atom in either chain of an interface."""

    rows: Ints
    """(n, 2)."""
    slots: Ints
    """(n, 2), as in `residues.ATOM_NAMES`."""
    distances: Floats
    """(n,), Å."""

    def __len__(self) -> int:
        return len(self.rows)


@dataclass(frozen=True, eq=False)
class InterfaceBonds:
    contacts: Bonds
    """The closest atoms of each two residues in contact."""
    hydrogen_bonds: Bonds
    """Donors and acceptors within reach, each at 90° or more from its own bond."""
    salt_bridges: Bonds
    """The closest charged atoms of each two residues that form one."""
    clashes: Bonds
    """The atoms that overlap most, of each two residues that clash."""


def interface_bonds(model: Model, interface: Interface) -> InterfaceBonds:
    """The atoms are those of `with_backbone(model)`, so that the chains of a CA trace can clash too."""
    model, rows = _rebuilt(model), interface.contacts
    first, second = rows.T
    apart = length(model.xyz[first, :, None] - model.xyz[second, None])
    apart[~(model.present[first, :, None] & model.present[second, None])] = np.inf

    def either_way(one: Bools, other: Bools) -> Bools:
        ones, others = one[model.types], other[model.types]
        return (ones[first, :, None] & others[second, None]) | (others[first, :, None] & ones[second, None])

    pairs, *atoms = np.nonzero(either_way(DONORS, ACCEPTORS) & (apart > HYDROGEN_BOND[0]) & (apart < HYDROGEN_BOND[1]))
    polar, slots = rows[pairs], np.column_stack(atoms)
    places, bases = model.xyz[polar, slots], model.xyz[polar, POLAR_BASES[model.types[polar], slots]]
    open_angles = (dot(bases - places, places[:, ::-1] - places) <= 0).all(axis=1)

    clashes = find_clashes(model)
    between = (model.chain[clashes.rows] == interface.chains).all(axis=1)
    return InterfaceBonds(
        _closest(model, rows, apart, np.inf),
        _bonds(model, polar[open_angles], slots[open_angles]),
        _closest(model, rows, np.where(either_way(POSITIVE, NEGATIVE), apart, np.inf), SALT_BRIDGE),
        _bonds(model, clashes.rows[between], clashes.slots[between]),
    )


def buried_area(model: Model, interface: Interface) -> float:
    """Å²: the accessible area that the two chains lose to each other, both sides together."""
    return area_between(model, interface.chains[:1], interface.chains[1:])


def area_between(model: Model, first: Sequence[int], second: Sequence[int]) -> float:
    """As `buried_area`, for two groups of chains."""
    side = np.zeros(len(model.chain_names), int)
    side[list(first)], side[list(second)] = 1, 2
    near = shaded_rows(model)
    near = near[side[model.chain[near]].sum(axis=1) == 3]
    if not len(near):
        return 0.0
    both = model.take(np.unique(near) if model.has_side_chains else side[model.chain] > 0)
    alone = sum(accessible_areas(both.take(side[both.chain] == each)).sum() for each in (1, 2))
    return max(float(alone - accessible_areas(both).sum()), 0)


_rebuilt = cached_per_model(with_backbone)


@cached_per_model
def shaded_rows(model: Model) -> Ints:
    return chain_contacts(model, SHADING_REACH).rows


def _closest(model: Model, rows: Ints, apart: Floats, limit: float) -> Bonds:
    """apart: (n, 14, 14), for the (n, 2) rows."""
    flat = apart.reshape(len(rows), SLOTS**2)
    within = flat.min(axis=1) < limit
    return _bonds(model, rows[within], np.column_stack(np.divmod(flat[within].argmin(axis=1), SLOTS)))


def _bonds(model: Model, rows: Ints, slots: Ints) -> Bonds:
    places = model.xyz[rows, slots]
    return Bonds(rows, slots, length(places[:, 0] - places[:, 1]))
