"""The closest approach of two residues' atoms: what clashes and interface contacts are both read from."""

import math
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.kernels import kernel
from qa_gui.structure.model import Model, cached_per_model
from qa_gui.structure.neighbours import residue_pairs
from qa_gui.structure.residues import AMINO_ACIDS, ATOM_NAMES, CB, HAS_SLOT, PRO, SLOTS, C, N
from qa_gui.structure.vectors import length

CLASH_OVERLAP = 0.5
"""Å: heavy atoms clash where their van der Waals spheres overlap by more than this."""

# Kinds of atom: the four elements, then cysteine's CB and SG, which a disulphide brings close to another SG.
_ELEMENTS, _CYS_CB, _CYS_SG = "CNOS", 4, 5
_RADII = np.array([1.7, 1.55, 1.52, 1.8, 1.7, 1.8], np.float32)
"""Å (Bondi 1964)."""
POLAR_OVERLAP, _DISULPHIDE = 0.35, 1.35
"""Å of further overlap that a hydrogen bond and a disulphide may have."""
_KINDS = np.array([[_ELEMENTS.find(name[0]) for name in names] + [0] * (SLOTS - len(names)) for names in ATOM_NAMES])
_KINDS[AMINO_ACIDS.index("C"), CB : CB + 2] = _CYS_CB, _CYS_SG
_CLASH_DISTANCES = _RADII[:, None] + _RADII - np.float32(CLASH_OVERLAP)
_CLASH_DISTANCES[1:3, 1:3] -= POLAR_OVERLAP
_CLASH_DISTANCES[_CYS_SG, _CYS_SG] -= _DISULPHIDE
_CLASH_DISTANCES[[_CYS_CB, _CYS_SG], [_CYS_SG, _CYS_CB]] -= POLAR_OVERLAP

# Bonds from each slot to its residue's C, and to its N. Across a peptide, atoms within four bonds never clash.
_BONDS_TO_C = np.array([2, 1, 0, 1, 2] + [3] * 3 + [4] * (SLOTS - 8))
_BONDS_TO_N = np.tile([0, 1, 2, 3, 2] + [3] * 3 + [4] * (SLOTS - 8), (len(AMINO_ACIDS), 1))
_BONDS_TO_N[PRO, CB + 1 : CB + 3] = 2, 1
_FEWEST_FREE_BONDS = 5

_SHORTEST_LINK, _LONGEST_LINK = 1.0, 2.0
"""Å: the bonds of a predicted ring are rough."""
_AMINE_SLOT, _ACID_SLOT = (
    np.array(
        [
            names.index(atoms[letter]) if letter in atoms else -1
            for letter, names in zip(AMINO_ACIDS, ATOM_NAMES, strict=True)
        ]
    )
    for atoms in ({"K": "NZ"}, {"D": "CG", "N": "CG", "E": "CD", "Q": "CD"})
)


@dataclass(frozen=True, eq=False)
class AtomContacts:
    """Pairs of residues whose atoms come within a limit, sorted by their rows."""

    rows: Ints
    """(pairs, 2), the lower first."""
    slots: Ints
    """(pairs, 2): the two atoms that lie furthest inside the limit."""
    depths: Floats
    """(pairs,), Å: by how much."""

    def take(self, kept: Bools) -> "AtomContacts":
        return AtomContacts(self.rows[kept], self.slots[kept], self.depths[kept])


def find_clashes(model: Model) -> AtomContacts:
    """Residues with atoms that overlap by more than CLASH_OVERLAP, allowing for hydrogen bonds and cross-links."""
    return _clashes_and_links(model)[0]


def find_links(model: Model) -> AtomContacts:
    """The bonds that close a ring or join two chains, other than disulphides."""
    return _clashes_and_links(model)[1]


@cached_per_model
def _clashes_and_links(model: Model) -> tuple[AtomContacts, AtomContacts]:
    found = _within(model, *residue_pairs(model, float(_CLASH_DISTANCES.max())), _CLASH_DISTANCES)
    links = found.depths > _CLASH_DISTANCES[0, 1] - _LONGEST_LINK
    if links.any():
        links[links] = _are_linked(model, found.rows[links], found.slots[links])
    return found.take(~links), found.take(links)


def residue_clashes(model: Model) -> Floats:
    """(L,) float32, Å: the overlap beyond CLASH_OVERLAP, summed over the residues that each clashes with."""
    clashes = find_clashes(model)
    return np.bincount(clashes.rows.ravel(), clashes.depths.repeat(2), len(model)).astype(np.float32)


def chain_contacts(model: Model, cutoff: float) -> AtomContacts:
    """Residues of different chains with heavy atoms closer than `cutoff` Å."""
    first, second = residue_pairs(model, cutoff)
    across = model.chain[first] != model.chain[second]
    return _within(model, first[across], second[across], np.full_like(_CLASH_DISTANCES, cutoff))


def _are_linked(model: Model, rows: Ints, slots: Ints) -> Bools:
    """Whether each of (n, 2) atoms is a bond that closes a ring or joins two chains.

    That is an amide of a free amine with an acid that has lost an oxygen, or a bond to a modified residue's side chain.
    """
    types, distances = model.types[rows], length(np.diff(model.xyz[rows, slots], axis=1)[:, 0])
    padded = np.concatenate([[-1], model.chain, [-1]])
    is_first, is_last = (padded[rows + 1] != padded[rows + side] for side in (0, 2))
    is_amine = (is_first & (slots == N)) | (slots == _AMINE_SLOT[types])
    lacks_atom = (HAS_SLOT[types] & ~model.present[rows]).any(axis=2)
    is_acid = (is_last & (slots == C)) | ((slots == _ACID_SLOT[types]) & lacks_atom)
    in_side_chain = slots >= CB
    is_modified = in_side_chain.all(axis=1) & (model.handedness[rows] != 1).any(axis=1)
    return (
        ((is_amine & is_acid[:, ::-1]).any(axis=1) | is_modified)
        & (distances > _SHORTEST_LINK)
        & (distances < _LONGEST_LINK)
    )


def _within(model: Model, first: Ints, second: Ints, limits: Floats) -> AtomContacts:
    kinds = np.where(model.present, _KINDS[model.types], -1)
    # Successive residues of a chain, and no others, differ by one here.
    places = model.position + model.chain.astype(np.int64)
    slots, depths = np.empty((len(first), 2), np.int8), np.zeros(len(first), np.float32)
    bonds_to_n = _BONDS_TO_N[model.types]
    _deepest(model.xyz, kinds, places, _BONDS_TO_C, bonds_to_n, limits, limits.max(), first, second, slots, depths)
    found = np.flatnonzero(depths)
    return AtomContacts(np.column_stack([first[found], second[found]]), slots[found], depths[found])


@kernel
def _deepest(
    xyz: Floats,
    kinds: Ints,
    places: Ints,
    bonds_to_c: Ints,
    bonds_to_n: Ints,
    limits: Floats,
    longest: float,
    first: Ints,
    second: Ints,
    slots: Ints,
    depths: Floats,
) -> None:
    for pair in range(len(first)):
        i, j = np.uint32(first[pair]), np.uint32(second[pair])
        bonded = places[j] == places[i] + 1
        end = SLOTS
        while kinds[j, end - 1] < 0:
            end -= 1
        for a in range(SLOTS):
            if kinds[i, a] < 0:
                continue
            x, y, z = xyz[i, a, 0], xyz[i, a, 1], xyz[i, a, 2]
            for b in range(end):
                dx, dy, dz = xyz[j, b, 0] - x, xyz[j, b, 1] - y, xyz[j, b, 2] - z
                square = dx * dx + dy * dy + dz * dz
                if square >= longest * longest or kinds[j, b] < 0:
                    continue
                depth = limits[kinds[i, a], kinds[j, b]] - math.sqrt(square)
                if depth > depths[pair] and not (bonded and bonds_to_c[a] + 1 + bonds_to_n[j, b] < _FEWEST_FREE_BONDS):
                    depths[pair], slots[pair, 0], slots[pair, 1] = depth, a, b
