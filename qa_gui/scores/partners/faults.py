"""Poses that cannot be: a partner that touches nothing, or one that lies in another molecule."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from qa_gui.structure import ATOM_CONTACT, Molecules, PartnerInterface, Role, near_partners

_FAR, _SIDE_CHAIN = 8.0, 4.0
"""Å: a gap with room for a layer of water; and what a missing side chain may span."""
_INSIDE = 2.2
"""Å between two atoms that are not bonded. Nine in ten points inside a protein are this near an atom."""
_MOST_INSIDE = 0.2
"""The share of a partner's touching atoms that may be so close. A rough pose has a few, on one side chain."""
_PADDING, _AMPLE = 5, 150
"""Touching atoms: added, so that a small ligand may have one bad contact; and beyond which more excuse nothing."""


@dataclass(frozen=True)
class Fault:
    kind: Literal["apart", "overlap"]
    partner: int
    other: int
    """The molecule that it lies in, or the nearest chain."""
    words: str
    """As in "ligand B runs through A"."""


def find_faults(molecules: Molecules, interfaces: Sequence[PartnerInterface]) -> list[Fault]:
    """Ions, solvent and additives have none."""
    faults = []
    for interface in interfaces:
        other, partner = interface.molecules
        if molecules.roles[partner] != Role.ADDITIVE and _runs_through(interface):
            words = f"{describe_molecule(molecules, partner)} runs through {describe_molecule(molecules, other)}"
            faults.append(Fault("overlap", partner, other, words))
    for partner in _unattached(molecules, interfaces):
        chain, gap = nearest_chain(molecules, partner)
        words = f"{describe_molecule(molecules, partner)} lies {gap:.0f} Å from the protein"
        faults.append(Fault("apart", partner, chain, words))
    return faults


def describe_molecule(molecules: Molecules, molecule: int) -> str:
    """As in "chain A", "strand B" and "ligand C"."""
    noun = {Role.CHAIN: "chain", Role.STRAND: "strand"}.get(molecules.roles[molecule], "ligand")
    return f"{noun} {molecules.names[molecule]}".strip()


def nearest_chain(molecules: Molecules, partner: int) -> tuple[int, float]:
    """The protein chain, and the gap in Å."""
    from scipy.spatial import KDTree  # slow to import, and most pools have no partner

    xyz, protein = molecules.structure.xyz, np.flatnonzero(molecules.roles[molecules.of_atoms] == Role.CHAIN)
    gaps = KDTree(xyz[molecules.atoms_of(partner)]).query(xyz[protein])[0]
    return int(molecules.of_atoms[protein[gaps.argmin()]]), float(gaps.min())


def _runs_through(interface: PartnerInterface) -> bool:
    inside, touching = (
        len(np.unique(pairs.atoms[pairs.distances < limit, 1]))
        for pairs, limit in ((interface.overlaps, _INSIDE), (interface.near, ATOM_CONTACT))
    )
    return inside > _MOST_INSIDE * (min(touching, _AMPLE) + _PADDING)


def _unattached(molecules: Molecules, interfaces: Sequence[PartnerInterface]) -> list[int]:
    """Those that no string of contacts joins to a protein. So two strands cannot vouch for each other."""
    roles = molecules.roles
    on_protein = {each.molecules[1] for each in interfaces if roles[each.molecules[0]] == Role.CHAIN}
    if not (rest := [each for each in molecules.partners if each not in on_protein and roles[each] != Role.ADDITIVE]):
        return []
    near = near_partners(molecules, _FAR + _SIDE_CHAIN * (not molecules.model.has_side_chains))
    pairs, attached = molecules.of_atoms[near.atoms], roles < Role.STRAND
    while not attached[joined := pairs[attached[pairs].any(axis=1)]].all():
        attached[joined] = True
    return [each for each in rest if not attached[each]]
