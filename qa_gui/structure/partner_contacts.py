"""What a ligand or a nucleic acid does where it touches another molecule."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.structure.accessibility import WATER_RADIUS, atom_areas
from qa_gui.structure.atom_contacts import CLASH_OVERLAP, POLAR_OVERLAP
from qa_gui.structure.elements import BOND_SLACK
from qa_gui.structure.interface_atoms import (
    ACCEPTORS,
    DONORS,
    HYDROGEN_BOND,
    NEGATIVE,
    POLAR_BASES,
    POSITIVE,
    SALT_BRIDGE,
    SHADING_REACH,
    interface_bonds,
)
from qa_gui.structure.interfaces import ATOM_CONTACT, Interface
from qa_gui.structure.molecules import Molecules, Role
from qa_gui.structure.residues import CB, SLOTS, C, N
from qa_gui.structure.vectors import dot, length

_SHORTEST_LINK = 1.0
"""Å."""
_MOST_LINKS = 3
"""Between two molecules. Any more at a bond's length are there by chance."""
_BESIDE_LINK = 3.3
"""Å. Two atoms whose distances from the ends of a link add up to less are within four bonds of each other."""
_SHORTEST_METAL_BOND, _LONGEST_METAL_BOND, _METAL_RADIUS = 1.5, 2.8, 0.5
"""Å. The last is the radius by which a metal clashes."""
_SINGLE_CO, _SINGLE_CN = 1.31, 1.42
"""Å. A longer bond shows a hydroxyl, or an amine that takes a proton."""


@dataclass(frozen=True, eq=False)
class AtomPairs:
    atoms: Ints
    """(n, 2): indices into `Molecules.structure.atoms`, one in either molecule of an interface, in their order."""
    distances: Floats
    """(n,), Å."""

    def __len__(self) -> int:
        return len(self.distances)

    def take(self, kept: Bools | Ints) -> "AtomPairs":
        return AtomPairs(self.atoms[kept], self.distances[kept])

    @classmethod
    def joined(cls, parts: Sequence["AtomPairs"]) -> "AtomPairs":
        atoms = np.concatenate([np.zeros((0, 2), int), *(part.atoms for part in parts)])
        return cls(atoms, np.concatenate([np.zeros(0), *(part.distances for part in parts)]))


@dataclass(frozen=True, eq=False)
class Interactions:
    """Between two molecules. The first four are as in `InterfaceBonds`."""

    contacts: AtomPairs
    hydrogen_bonds: AtomPairs
    salt_bridges: AtomPairs
    clashes: AtomPairs
    links: AtomPairs
    """Covalent bonds, and those of a metal."""


@dataclass(frozen=True, eq=False)
class PartnerInterface:
    molecules: tuple[int, int]
    """Ascending, so the second is a partner."""
    near: AtomPairs
    """All that are within reach of shading each other."""
    overlaps: AtomPairs
    """All that clash."""
    interactions: Interactions


@dataclass(frozen=True, eq=False)
class _Chemistry:
    """(A,) each."""

    donates: Bools
    accepts: Bools
    positive: Bools
    negative: Bools
    base: Ints
    """An atom that it is bonded to, or itself."""


def near_partners(molecules: Molecules, reach: float) -> AtomPairs:
    """All atoms within `reach` Å of a partner's, in an earlier molecule."""
    from scipy.spatial import KDTree  # slow to import, and most pools have no partner

    xyz, owner = molecules.structure.xyz, molecules.of_atoms
    own = np.flatnonzero(molecules.roles[owner] >= Role.STRAND)
    every = KDTree(xyz, balanced_tree=False, compact_nodes=False)
    found = every.sparse_distance_matrix(KDTree(xyz[own]), reach, output_type="ndarray")
    pairs = AtomPairs(np.column_stack([found["i"], own[found["j"]]]), found["v"])
    return pairs.take(owner[pairs.atoms[:, 0]] < owner[pairs.atoms[:, 1]])


def find_partner_interfaces(molecules: Molecules) -> list[PartnerInterface]:
    """Each partner with each chain, strand or ligand that it touches."""
    near, chemistry = near_partners(molecules, SHADING_REACH), _chemistry(molecules)
    first, second = molecules.of_atoms[near.atoms].T
    cells = first * len(molecules.roles) + second
    counted = ~np.isin(molecules.roles[first], (Role.UNSCORED, Role.ADDITIVE))
    return [
        _interface(molecules, divmod(cell, len(molecules.roles)), near.take(cells == cell), chemistry)
        for cell in np.unique(cells[counted & (near.distances < ATOM_CONTACT)]).tolist()
    ]


def chain_interactions(molecules: Molecules, interface: Interface) -> Interactions:
    """`interface_bonds` of two protein chains, in the same terms as a partner's."""
    bonds, atom_at = interface_bonds(molecules.model, interface), _slot_atoms(molecules)
    kinds = bonds.contacts, bonds.hydrogen_bonds, bonds.salt_bridges, bonds.clashes
    found = [AtomPairs(atom_at[each.rows, each.slots], each.distances) for each in kinds]
    found.append(found[0].take(np.zeros(0, int)))
    return Interactions(*found)


def lost_areas(molecules: Molecules, near: AtomPairs) -> tuple[float, float]:
    """Å²: the accessible area that each side loses to the other. near: as in `PartnerInterface`."""
    sides = [np.unique(atoms) for atoms in near.atoms.T]
    together = np.split(exposed_areas(molecules, np.concatenate(sides)), [len(sides[0])])
    first, second = (
        max(float(exposed_areas(molecules, atoms).sum() - left.sum()), 0)
        for atoms, left in zip(sides, together, strict=True)
    )
    return first, second


def exposed_areas(molecules: Molecules, atoms: Ints) -> Floats:
    """(n,), Å²: the accessible areas that these atoms would have by themselves."""
    xyz = molecules.structure.xyz
    return atom_areas(xyz[atoms], molecules.elements.van_der_waals[atoms] + WATER_RADIUS, xyz[:3])


def _interface(molecules: Molecules, pair: tuple[int, int], near: AtomPairs, atom: _Chemistry) -> PartnerInterface:
    xyz, touching = molecules.structure.xyz, near.take(near.distances < ATOM_CONTACT)
    touching = touching.take(np.lexsort((*touching.atoms.T, touching.distances)))
    (first, second), apart = touching.atoms.T, touching.distances
    is_link = _are_links(molecules, touching)
    links = touching.take(is_link)
    is_free = ~is_link
    for ends in xyz[links.atoms]:
        is_free &= length(xyz[first] - ends[0]) + length(xyz[second] - ends[1]) > _BESIDE_LINK

    def either_way(one: Bools, other: Bools) -> Bools:
        return is_free & ((one[first] & other[second]) | (other[first] & one[second]))

    polar = touching.take(
        either_way(atom.donates, atom.accepts) & (apart > HYDROGEN_BOND[0]) & (apart < HYDROGEN_BOND[1])
    )
    places = xyz[polar.atoms]
    open_angles = (dot(xyz[atom.base[polar.atoms]] - places, places[:, ::-1] - places) <= 0).all(axis=1)
    charged = touching.take(either_way(atom.positive, atom.negative) & (apart < SALT_BRIDGE))

    radii = np.where(molecules.elements.is_metal, _METAL_RADIUS, molecules.elements.van_der_waals)[touching.atoms]
    both_polar = np.isin(molecules.structure.atoms["element"][touching.atoms], [b"N", b"O"]).all(axis=1)
    overlaps = touching.take(is_free & (apart < radii.sum(axis=1) - CLASH_OVERLAP - POLAR_OVERLAP * both_polar))
    contacts, salt_bridges, clashes = (_closest(molecules, pairs) for pairs in (touching, charged, overlaps))
    interactions = Interactions(contacts, polar.take(np.flatnonzero(open_angles)), salt_bridges, clashes, links)
    return PartnerInterface(pair, near, overlaps, interactions)


def _closest(molecules: Molecules, pairs: AtomPairs) -> AtomPairs:
    """Of pairs that come closest first, one for each two residues."""
    residues = molecules.structure.atoms["residue"][pairs.atoms].astype(np.int64)
    return pairs.take(np.unique(residues @ [len(molecules.structure.residues), 1], return_index=True)[1])


def _are_links(molecules: Molecules, pairs: AtomPairs) -> Bools:
    """Bonds that the file lists, those of a metal, and lone ones to an atom that can form them.

    Few predictors list their bonds, and a PDB file's list is often lost.
    """
    structure, elements = molecules.structure, molecules.elements
    records, apart = structure.atoms[pairs.atoms], pairs.distances
    listed = np.sort(structure.bonds["atoms"][structure.bonds["kind"] != b"hydrog"], axis=1)
    is_listed = np.isin(np.sort(pairs.atoms, axis=1) @ [len(structure.atoms), 1], listed @ [len(structure.atoms), 1])
    is_metal, is_carbon = elements.is_metal[pairs.atoms], records["element"] == b"C"
    to_metal = (
        (is_metal & ~is_carbon[:, ::-1]).any(axis=1) & (apart < _LONGEST_METAL_BOND) & (apart > _SHORTEST_METAL_BOND)
    )

    is_short = ~is_metal.any(axis=1) & (apart < elements.covalent[pairs.atoms].sum(axis=1) + BOND_SLACK)
    is_lone = is_short & (apart > _SHORTEST_LINK) & (np.count_nonzero(is_short) <= _MOST_LINKS)
    return is_listed | to_metal | (is_lone & _can_bond(molecules, pairs.atoms))


def _can_bond(molecules: Molecules, pairs: Ints) -> Bools:
    """Whether chemistry joins such (n, 2) atoms: a protein's by an end or a side chain's tip, and a strand's by a P."""
    records, roles = molecules.structure.atoms[pairs], molecules.roles[molecules.of_atoms[pairs]]
    chains, rows = np.concatenate([[-1], molecules.model.chain, [-1]]), molecules.structure.atom_row[pairs[:, 0]]
    slots, elements = records["slot"][:, 0], records["element"]
    is_first, is_last = (chains[rows + 1] != chains[rows + side] for side in (0, 2))
    is_tip = (slots > CB) & (elements[:, 0] != b"C")
    on_protein = (slots < 0) | is_tip | (is_first & (slots == N)) | (is_last & (slots == C))
    on_strand = (roles[:, 1] != Role.STRAND) | (elements == b"P").any(axis=1)
    return on_protein & on_strand & ~np.isin(elements, [b"N", b"O"]).all(axis=1)


def _slot_atoms(molecules: Molecules) -> Ints:
    """(L, 14): the atom in each of the model's slots."""
    atoms, atom_at = molecules.structure.atoms, np.zeros((len(molecules.model), SLOTS), np.intp)
    held = np.flatnonzero(atoms["slot"] >= 0)
    atom_at[atoms["residue"][held], atoms["slot"][held]] = held
    return atom_at


def _chemistry(molecules: Molecules) -> _Chemistry:
    """A partner's atoms are judged by their bonds alone, since few files give hydrogens, charges or bond orders."""
    xyz, atoms = molecules.structure.xyz, molecules.structure.atoms
    one, other = np.concatenate([molecules.bonds, molecules.bonds[:, ::-1]]).T
    element, degree = atoms["element"], np.bincount(one, minlength=len(atoms))
    base, shortest = np.arange(len(atoms)), np.full(len(atoms), np.inf)
    base[one] = other
    np.minimum.at(shortest, one, length(xyz[one] - xyz[other]))
    is_n, is_o, on_carbon = element == b"N", element == b"O", element[base] == b"C"

    def share_a_base(kind: Bools) -> Ints:
        """For each end atom of this kind, how many such its base has."""
        ends = kind & (degree == 1)
        return ends * np.bincount(base[ends], minlength=len(atoms))[base]

    is_acid = share_a_base(is_o) >= np.select([on_carbon | (element[base] == b"P"), element[base] == b"S"], [2, 3], 9)
    is_amine = is_n & (shortest > _SINGLE_CN) & (degree > 0)
    is_hydroxyl = is_o & (degree == 1) & on_carbon & (shortest > _SINGLE_CO) & ~is_acid
    found = _Chemistry(
        donates=is_hydroxyl | is_amine | (is_n & (degree < 3)),
        accepts=is_o | (is_n & (degree == 2) & ~is_amine),
        positive=(atoms["charge"] > 0) | is_amine | (share_a_base(is_n) >= 2),
        negative=(atoms["charge"] < 0) | is_acid,
        base=base,
    )
    held = np.flatnonzero(atoms["slot"] >= 0)
    rows, slots = atoms["residue"][held], atoms["slot"][held]
    cells = molecules.model.types[rows], slots
    for own, table in zip(vars(found).values(), (DONORS, ACCEPTORS, POSITIVE, NEGATIVE), strict=False):
        own[held] = table[cells]
    base[held] = _slot_atoms(molecules)[rows, POLAR_BASES[cells]]
    return found
