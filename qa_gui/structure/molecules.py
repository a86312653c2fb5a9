"""Parting a model's atoms into molecules: its protein chains, and the strands and ligands that are their partners."""

from collections import Counter
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from qa_gui.arrays import Array, Bools, Ints
from qa_gui.structure.atoms import ResidueKind, Structure, join_structures
from qa_gui.structure.backbone import with_backbone
from qa_gui.structure.elements import Elements, covalent_bonds, describe_elements
from qa_gui.structure.model import Model
from qa_gui.structure.neighbours import close_pairs
from qa_gui.structure.partner_kinds import MOST_COPIES, additive_residues, partner_residues, protein_residues
from qa_gui.structure.vectors import length

_FEWEST_ATOMS = 6
"""A ligand with fewer heavy atoms is an ion or solvent, whatever its name."""
_PHOSPHODIESTER, _LONGEST_STEP = 2.0, 8.0
"""Å from a nucleotide to the next: between bonded atoms, and in a trace of P atoms."""
_BASE_PAIR = 3.4
"""Å between N1 and N3."""
_LONGEST_LOOP = 10
"""Nucleotides that an RNA hairpin may lack at its tip."""


class Role(IntEnum):
    CHAIN = 0
    """A protein chain of the target."""
    UNSCORED = 1
    """All protein atoms beyond the model's: caps, tags, modifications and other chains."""
    STRAND = 2
    LIGAND = 3
    ADDITIVE = 4
    """An ion, solvent or a crystallisation additive. Nothing is held against a model for where it lies."""


@dataclass(frozen=True, eq=False)
class Molecules:
    """K molecules of A heavy atoms, in the order of their roles. The first are the model's chains, by their indices."""

    structure: Structure
    """Its chains are the molecules, and its first residues the model's rows, with any missing backbone built."""
    roles: Ints
    """(K,)."""
    file_chains: tuple[str, ...]
    """The id that each has in the file."""
    file_atoms: Ints
    """(A,): each atom's index in the file's `Structure`; -1 for those of the model."""
    model: Model

    @property
    def names(self) -> list[str]:
        """A partner has its chain's id if it is alone there, and else one such as `A:HEM_201` or `B:13-24`."""
        return self.structure.chain_names.tolist()

    @property
    def partners(self) -> list[int]:
        return np.flatnonzero(self.roles >= Role.STRAND).tolist()

    @cached_property
    def of_atoms(self) -> Ints:
        """(A,): each atom's molecule."""
        return self.structure.residues["chain"][self.structure.atoms["residue"]]

    @cached_property
    def elements(self) -> Elements:
        return describe_elements(self.structure.atoms["element"])

    @cached_property
    def bonds(self) -> Ints:
        """(bonds, 2): the covalent bonds within each partner."""
        atoms = np.flatnonzero(self.roles[self.of_atoms] >= Role.STRAND)
        bonds = atoms[covalent_bonds(self.structure.xyz[atoms], self.structure.atoms["element"][atoms])]
        return bonds[self.of_atoms[bonds[:, 0]] == self.of_atoms[bonds[:, 1]]]

    def atoms_of(self, molecule: int) -> Ints:
        return np.flatnonzero(self.of_atoms == molecule)

    def residues_of(self, molecule: int) -> Ints:
        return np.flatnonzero(self.structure.residues["chain"] == molecule)

    def compound(self, molecule: int) -> str:
        """A strand's sequence, with N for any modified base; or a ligand's residues, as in `NAG-NAG-BMA`."""
        names = _texts(self.structure.residues["name"][self.residues_of(molecule)])
        return "".join(map(_base, names)) if self.roles[molecule] == Role.STRAND else "-".join(names)

    def residue_label(self, residue: int) -> str:
        """As in `A:52`, with the chain's id in the file."""
        record = self.structure.residues[residue]
        return f"{self.file_chains[record['chain']]}:{_number(record)}".lstrip(":")


def find_molecules(model: Model, structure: Structure) -> Molecules:
    """The placed model's chains, and the partners among the atoms of its file that it does not hold."""
    residues, atoms = structure.residues, structure.atoms
    is_partner = partner_residues(residues)
    is_protein = protein_residues(residues)
    kept = (is_partner | is_protein)[atoms["residue"]] & (atoms["slot"] < 0) & structure.is_heavy
    kept &= _first_conformer(atoms["altloc"]) & np.isfinite(structure.xyz).all(axis=1)
    rest = structure.take(kept)
    rest.atoms["name"] = _standard_names(rest.atoms["name"])
    groups = _group_residues(rest, is_partner[np.unique(atoms["residue"][kept])])

    chains = len(model.chain_names)
    ids = [str(rest.chain_names[rest.residues["chain"][members[0]]]).strip() for _, members in groups]
    names = [*model.chain_names, *_name_molecules(rest.residues, groups, ids, model.chain_names)]
    protein = Structure.of_model(with_backbone(model))
    whole = join_structures([protein, rest])
    whole.residues["chain"][: len(model)] = model.chain
    for molecule, (_, members) in enumerate(groups, chains):
        whole.residues["chain"][len(model) + members] = molecule
    return Molecules(
        replace(whole, chain_names=np.array(names)),
        np.array([Role.CHAIN] * chains + [role for role, _ in groups]),
        (*model.chain_names, *ids),
        np.concatenate([np.full(len(protein.atoms), -1), np.flatnonzero(kept)]),
        model,
    )


def _first_conformer(altlocs: Array) -> Bools:
    lettered = altlocs[altlocs != b""]
    return (altlocs == b"") | (altlocs == (lettered[0] if len(lettered) else b""))


def _standard_names(names: Array) -> Array:
    """Older files and force fields have other names for a nucleotide's atoms."""
    names = np.strings.replace(names, b"*", b"'") if len(names) else names
    return np.where(names == b"O1P", b"OP1", np.where(names == b"O2P", b"OP2", names))


def _group_residues(rest: Structure, is_partner: Bools) -> list[tuple[Role, Ints]]:
    """Each molecule's role and residues."""
    names, is_nucleic = rest.residues["name"], rest.residues["kind"] == ResidueKind.NUCLEIC
    sizes = np.bincount(rest.atoms["residue"], minlength=len(names))
    is_small = is_partner & ~is_nucleic
    is_additive = is_small & additive_residues(rest.residues)
    groups: list[tuple[Role, Ints]] = [] if is_partner.all() else [(Role.UNSCORED, np.flatnonzero(~is_partner))]
    groups += [(Role.STRAND, members) for members in _strands(rest, np.flatnonzero(is_nucleic))]
    ligands = _bonded_residues(rest, is_small & ~is_additive)
    ligands += list(np.flatnonzero(is_additive)[:, None])
    copies = Counter(names[members].tobytes() for members in ligands)
    for members in ligands:
        is_medium = copies[names[members].tobytes()] > MOST_COPIES
        is_minor = is_additive[members[0]] or sizes[members].sum() < _FEWEST_ATOMS
        groups.append((Role.ADDITIVE if is_medium or is_minor else Role.LIGAND, members))
    return sorted(groups, key=lambda group: group[0])


def _bonded_residues(rest: Structure, chosen: Bools) -> list[Ints]:
    """The chosen residues in sets that bonds join, as the sugars of a glycan are."""
    if not chosen.any():
        return []
    from scipy.sparse import coo_array, csgraph  # slow to import, and most pools have no partner

    residue = rest.atoms["residue"]
    atoms = np.flatnonzero(chosen[residue] & ~describe_elements(rest.atoms["element"]).is_metal)
    pairs = residue[atoms[covalent_bonds(rest.xyz[atoms], rest.atoms["element"][atoms])]]
    pairs, counts = np.unique(pairs, axis=0, return_counts=True)
    ids = rest.chain_names[rest.residues["chain"][pairs]]
    # Two ligands that lie on one another have many atoms at a bond's length, where a link has one or two pairs.
    pairs = pairs[(ids[:, 0] == ids[:, 1]) & (counts <= 2)]
    labels = csgraph.connected_components(coo_array((np.ones(len(pairs)), pairs.T), (len(chosen),) * 2))[1]
    return [np.flatnonzero(labels == label) for label in np.unique(labels[chosen])]


def _strands(rest: Structure, nucleotides: Ints) -> list[Ints]:
    """Docking programs give both strands of a duplex one id, while one strand may lack some residues."""
    if not len(nucleotides):
        return []
    records = rest.residues[nucleotides]
    heads, tails = (rest.xyz[_atom_named(rest, name)[nucleotides]] for name in (b"P", b"O3'"))
    gaps, steps, ids = length(heads[1:] - tails[:-1]), np.diff(records["number"]), rest.chain_names[records["chain"]]
    is_parted = (np.diff(records["chain"]) != 0) & (gaps > _PHOSPHODIESTER)
    opens = (ids[1:] != ids[:-1]) | is_parted | ((gaps > _LONGEST_STEP) & (steps <= 1))
    cuts = np.flatnonzero(opens | (gaps > _LONGEST_STEP))
    pieces = np.split(nucleotides, cuts + 1)
    for cut, before, after in zip(cuts, pieces, pieces[1:], strict=False):
        may_be_loop = steps[cut] <= _LONGEST_LOOP and not records["name"][cut].startswith(b"D")
        opens[cut] = opens[cut] or (not may_be_loop and _are_paired(rest, before, after))
    return np.split(nucleotides, np.flatnonzero(opens) + 1)


def _atom_named(rest: Structure, name: bytes) -> Ints:
    """(R,): each residue's atom of this name, or else its first."""
    residue = rest.atoms["residue"]
    atoms, named = np.flatnonzero(np.diff(residue, prepend=-1)), np.flatnonzero(rest.atoms["name"] == name)
    atoms[residue[named]] = named
    return atoms


def _are_paired(rest: Structure, one: Ints, other: Ints) -> bool:
    residue = rest.atoms["residue"]
    atoms = np.flatnonzero(np.isin(rest.atoms["name"], [b"N1", b"N3"]) & np.isin(residue, [*one, *other]))
    first, second = np.isin(residue[atoms[np.array(close_pairs(rest.xyz[atoms], _BASE_PAIR))]], one)
    return bool(2 * np.count_nonzero(first != second) > max(len(one), len(other)))


def _name_molecules(
    residues: Array, groups: list[tuple[Role, Ints]], ids: list[str], proteins: tuple[str, ...]
) -> list[str]:
    """A chain's id stays with its protein; else with its only strand, or its only ligand beside any additives."""
    holders = Counter(zip(ids, (role for role, _ in groups), strict=True))
    names: list[str] = []
    for chain, (role, members) in zip(ids, groups, strict=True):
        first, last = residues[members[0]], residues[members[-1]]
        rivals = sum(holders[chain, other] for other in Role if other <= role and other != Role.UNSCORED)
        if role == Role.UNSCORED:
            name = ""
        elif chain and chain not in proteins and rivals == 1:
            name = chain
        elif role == Role.STRAND:
            name = f"{chain}:{_number(first)}-{_number(last)}".lstrip(":")
        else:
            name = f"{chain}:{first['name'].decode('latin-1')}_{_number(first)}".lstrip(":")
        repeats = sum(taken.partition("#")[0] == name for taken in names)
        names.append(f"{name}#{repeats + 1}" if repeats else name)
    return names


def _number(residue: np.void) -> str:
    return f"{residue['number']}{residue['insertion'].decode('latin-1')}"


def _texts(names: Array) -> list[str]:
    return np.strings.decode(names, "latin-1").tolist()


def _base(name: str) -> str:
    letter = name.removeprefix("D")
    return letter if letter in ("A", "C", "G", "T", "U") else "N"
