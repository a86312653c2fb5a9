"""Every atom of a model's file as one flat table, of which `Model` is the protein view."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np

from qa_gui.arrays import Array, Bools, Floats, Ints, Strings
from qa_gui.structure.model import Model
from qa_gui.structure.residues import ATOM_NAMES, RESIDUE_NAMES, SLOTS

if TYPE_CHECKING:  # It brings numba, which reading does without.
    from qa_gui.structure.superposition import Transform


class ResidueKind(IntEnum):
    PROTEIN = 0
    NUCLEIC = 1
    LIGAND = 2
    ION = 3
    WATER = 4


RESIDUE_RECORD = np.dtype(
    [("chain", "<i4"), ("number", "<i4"), ("insertion", "S1"), ("name", "S8"), ("hetero", "?"), ("kind", "i1")]
)
"""chain: an index into `chain_names`. hetero: whether it is written as HETATM. kind: a `ResidueKind`."""
ATOM_RECORD = np.dtype(
    [("residue", "<i4"), ("name", "S8"), ("element", "S2"), ("altloc", "S1"), ("charge", "i1"), ("slot", "i1")]
)
"""residue: an index into `residues`, ascending. slot: its place in its residue's row of the `Model`, or -1."""
BOND_RECORD = np.dtype([("atoms", "<i4", 2), ("kind", "S6")])
"""atoms: indices into `atoms`. kind: as mmCIF has it: covale, disulf, hydrog or metalc."""

HYDROGENS = (b"H", b"D")
STANDARD_RESIDUE_NAMES = np.array(RESIDUE_NAMES, "S8")
STANDARD_ATOM_NAMES = np.array([names + ("",) * (SLOTS - len(names)) for names in ATOM_NAMES], "S8")
"""(20, 14)."""


@dataclass(frozen=True, eq=False)
class Structure:
    """A atoms in R residues, in the file's order and with its names.

    The text in the records is bytes, as in `structure.atoms["name"] == b"CA"`. Arrays are never changed in place.
    """

    chain_names: Strings
    """One for each stretch that the file sets apart, as with TER, so a name may come twice."""
    residues: Array
    """(R,) `RESIDUE_RECORD`."""
    atoms: Array
    """(A,) `ATOM_RECORD`."""
    bonds: Array
    """`BOND_RECORD`: the links between residues that an mmCIF file lists."""
    xyz: Floats
    """(A, 3) float32, Å."""
    b: Floats
    """(A,) float32."""
    occupancy: Floats
    """(A,) float32."""
    row: Ints
    """(R,): each residue's row in the `Model`, or -1."""

    @classmethod
    def of_model(cls, model: Model) -> "Structure":
        """The model's own atoms, in the order of its rows."""
        opens_chain = np.append(True, model.chain[1:] != model.chain[:-1])
        residues = np.zeros(len(model), RESIDUE_RECORD)
        residues["chain"] = np.cumsum(opens_chain) - 1
        residues["number"] = model.number
        residues["insertion"] = np.strings.encode(model.insertion, "latin-1")
        residues["name"] = STANDARD_RESIDUE_NAMES[model.types]
        rows, slots = np.nonzero(model.present)
        atoms = np.zeros(len(rows), ATOM_RECORD)
        atoms["residue"], atoms["slot"] = rows, slots
        atoms["name"] = STANDARD_ATOM_NAMES[model.types[rows], slots]
        atoms["element"] = atoms["name"].astype("S1")
        return cls(
            chain_names=np.array(model.chain_names)[model.chain[opens_chain]],
            residues=residues,
            atoms=atoms,
            bonds=np.zeros(0, BOND_RECORD),
            xyz=model.xyz[rows, slots],
            b=np.nan_to_num(model.b_column)[rows],
            occupancy=np.ones(len(rows), np.float32),
            row=np.arange(len(model)),
        )

    @property
    def atom_row(self) -> Ints:
        """(A,): the `Model`'s row for each atom's residue, or -1."""
        return self.row[self.atoms["residue"]]

    @property
    def atom_kind(self) -> Ints:
        """(A,): the `ResidueKind` of each atom's residue."""
        return self.residues["kind"][self.atoms["residue"]]

    @property
    def is_heavy(self) -> Bools:
        """(A,): whether an atom is no hydrogen."""
        return ~np.isin(self.atoms["element"], HYDROGENS)

    @property
    def is_partner(self) -> Bools:
        """(A,): the heavy atoms of ligands, ions, nucleic acids and any other residue but the `Model`'s and water."""
        return self.is_heavy & (self.atom_row < 0) & (self.atom_kind != ResidueKind.WATER)

    def take(self, kept: Bools) -> "Structure":
        """With only these of the (A,) atoms, and their residues and bonds."""
        atoms, bonds = self.atoms[kept], self.bonds[kept[self.bonds["atoms"]].all(axis=1)]
        residues, atoms["residue"] = np.unique(atoms["residue"], return_inverse=True)
        bonds["atoms"] = (np.cumsum(kept) - 1)[bonds["atoms"]]
        values = self.xyz[kept], self.b[kept], self.occupancy[kept]
        return Structure(self.chain_names, self.residues[residues], atoms, bonds, *values, self.row[residues])

    def moved(self, transform: "Transform") -> "Structure":
        return replace(self, xyz=transform.apply(self.xyz))

    def with_b(self, values: Floats) -> "Structure":
        """With (L,) values, one for each of the `Model`'s rows, on all atoms of those residues. Others keep their B."""
        rows = self.atom_row
        return replace(self, b=np.where(rows >= 0, values[rows], self.b).astype(np.float32))


def join_structures(parts: Sequence[Structure]) -> Structure:
    """Their atoms, one part after another, in arrays of its own."""
    whole = Structure(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))
    for records, name, counted in (
        ("residues", "chain", "chain_names"),
        ("atoms", "residue", "residues"),
        ("bonds", "atoms", "atoms"),
    ):
        offsets = np.cumsum([0, *(len(getattr(part, counted)) for part in parts[:-1])])
        getattr(whole, records)[name].T[:] += offsets.repeat([len(getattr(part, records)) for part in parts])
    return whole
