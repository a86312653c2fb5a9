"""What the rest of a model's file demands of any change to the model: room for ligands, and bonds that must hold."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from qa_gui.arrays import Bools, Floats
from qa_gui.modelling.relaxation import previous_rows
from qa_gui.modelling.stereochemistry import ELEMENT_RADII
from qa_gui.modelling.stretches import follows_previous, ought_to_link
from qa_gui.structure import CB, C, Model, N, ResidueKind, Structure, describe_elements, find_links, length

_ELECTROPHILES = [b"B", b"C", b"P", b"S"]
"""What a side chain's N, O or S forms bonds with. So near to any other non-metal, it clashes."""
_COORDINATION, _SHORTEST_BOND, _LONGEST_BOND = 2.7, 1.2, 1.95
"""Å: the longest bond to a metal, and the range of any other."""
_LINING, _WITHIN_REACH = 4.0, 20.0
"""Å from a ligand's atom to the protein's, and to a CA."""
_WIDEST_BREAK = 12.0
"""Å between CA atoms. To close a wider break would tear the fold."""


@dataclass(frozen=True, eq=False)
class Surroundings:
    """Of a model of L residues."""

    obstacles: Floats
    """(n, 4): the place and radius of the nearby heavy atoms that are not the model's. Water is none."""
    pinned: Bools
    """(L,): residues that must not move, since their chemistry is unknown or they are bonded to an obstacle."""
    lining: Bools
    """(L,): residues that touch a ligand, an ion or a nucleic acid."""
    linked: Bools
    """(L,): as `relax` takes it."""


def find_surroundings(model: Model, structure: Structure) -> Surroundings:
    """structure: the whole file, whose rows are the model's."""
    rows, atoms, partner = structure.atom_row, structure.atoms, structure.is_partner
    pinned, lining = model.handedness == 0, np.zeros(len(model), bool)
    # A user-defined residue may be longer than an amino acid, and then only its neighbours' places keep it bonded.
    steps = np.append(0, length(np.diff(model.ca, axis=0)))
    odd_step = follows_previous(model)[:-1] & (pinned | np.roll(pinned, 1)) & (np.abs(steps - 3.8) > 0.3)
    pinned |= odd_step | np.roll(odd_step, -1)
    linked = ought_to_link(model) & (steps < _WIDEST_BREAK)

    links = find_links(model)
    is_ring = (links.slots == (N, C)).all(axis=1) & (previous_rows(model)[links.rows[:, 0]] == links.rows[:, 1])
    linked[links.rows[is_ring, 0]] = True
    pinned[links.rows[~is_ring]] = True
    listed = structure.bonds["atoms"][np.isin(structure.bonds["kind"], [b"covale", b"metalc"])]
    bonded = rows[
        listed[(atoms["slot"][listed] < 0).any(axis=1) & (structure.atom_kind[listed] != ResidueKind.WATER).all(axis=1)]
    ]
    pinned[bonded[bonded >= 0]] = True

    if partner.any():
        own = np.flatnonzero((rows >= 0) & structure.is_heavy)
        distances, nearest = cKDTree(structure.xyz[partner]).query(structure.xyz[own], distance_upper_bound=_LINING)
        own, distances, nearest = (each[np.isfinite(distances)] for each in (own, distances, nearest))
        other = np.flatnonzero(partner)[nearest]
        is_metal = describe_elements(atoms["element"][other]).is_metal
        slots, is_polar, joined = atoms["slot"][own], atoms["element"][own] != b"C", follows_previous(model)
        is_capped = ((slots == N) & ~joined[rows[own]]) | ((slots == C) & ~joined[rows[own] + 1])
        may_bond = (((slots > CB) & is_polar) | is_capped) & (structure.atom_kind[other] != ResidueKind.NUCLEIC)
        may_bond &= is_capped | np.isin(atoms["element"][other], _ELECTROPHILES)
        longest = np.select([is_metal & is_polar, may_bond], [_COORDINATION, _LONGEST_BOND], 0)
        is_bond = (distances > _SHORTEST_BOND) & (distances < longest)
        lining[rows[own]], pinned[rows[own[is_bond]]] = True, True

    modifications = structure.is_heavy & (atoms["slot"] < 0) & (rows >= 0) & (model.handedness[rows] == 0)
    others = np.flatnonzero(partner | modifications)
    others = others[cKDTree(model.ca).query(structure.xyz[others])[0] < _WITHIN_REACH]
    radii = np.select(
        [atoms["element"][others] == name.encode() for name in "NO"],
        [ELEMENT_RADII[name] for name in "NO"],
        ELEMENT_RADII["C"],
    )
    return Surroundings(np.column_stack([structure.xyz[others], radii]), pinned, lining, linked)
