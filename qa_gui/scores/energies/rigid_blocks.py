"""OPUS-PSP's 19 rigid blocks, and where a model's blocks lie."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.structure import ATOM_NAMES, ATOM_TYPE, RESIDUE_NAMES, SLOTS, C, Model, bounding_spheres, frames

_ALL = " ".join(RESIDUE_NAMES)
_RING = "CG CD1 CD2 CE1 CE2 CZ"

# (block, residues, atoms, stem, side). A frame's z runs from the stem atom to the block's centre, and its x points to
# the side atom; -C is the C of the residue before. Blocks are numbered as in the paper, and 0 holds the leftover CA.
_DEFINITIONS = (
    (0, _ALL.replace("GLY", "").replace("PRO", ""), "CA", "CA", "CA"),
    (1, _ALL.replace("PRO", ""), "N", "CA", "-C"),
    (2, "SER", "OG", "CB", "CA"),
    (2, "TYR", "OH", "CZ", "CE1"),
    (3, "ALA", "CB", "CA", "N"),
    (3, "ILE", "CD1", "CG1", "CB"),
    (4, "GLY", "CA", "N", "C"),
    (5, "LEU ASP ASN LYS ARG PHE TYR TRP HIS", "CB", "CA", "CG"),
    (5, "SER", "CB", "CA", "OG"),
    (6, "GLU GLN MET", "CB CG", "CB", "CA"),
    (6, "LYS ARG", "CG CD", "CG", "CB"),
    (7, _ALL, "C O", "C", "CA"),
    (8, "CYS", "CB SG", "CB", "CA"),
    (9, "MET", "SD CE", "SD", "CG"),
    (10, "LYS", "CE NZ", "CE", "CD"),
    (11, "ASP", "CG OD1 OD2", "CG", "OD1"),
    (11, "GLU", "CD OE1 OE2", "CD", "OE1"),
    (12, "VAL ILE", "CB CG1 CG2", "CB", "CG1"),
    (12, "LEU", "CG CD1 CD2", "CG", "CD1"),
    (13, "ARG", "NE CZ NH1 NH2", "NE", "CD"),
    (14, "ASN", "CG OD1 ND2", "CG", "OD1"),
    (14, "GLN", "CD OE1 NE2", "CD", "OE1"),
    (15, "THR", "CB OG1 CG2", "CB", "OG1"),
    (16, "PHE TYR", _RING, "CG", "CD1"),
    (17, "HIS", "CG ND1 CD2 CE1 NE2", "CG", "ND1"),
    (18, "TRP", "CG CD1 CD2 NE1 CE2 CE3 CZ2 CZ3 CH2", "CG", "CD1"),
    (19, "PRO", "N CA CB CG CD", "CA", "N"),
)
BLOCK_TYPES = 20
IS_MAIN_CHAIN = np.isin(np.arange(BLOCK_TYPES), (1, 7))
TWOFOLD = (2, 11, 16)
"""Blocks that a half turn about z leaves as they were."""
CYSTEINE = 8
_LARGEST = 9


def _layout() -> tuple[Ints, Ints]:
    """For each residue type and each of its blocks: the block's type (-1 past the last), and its slots.

    The slots are the stem, the side and the members, padded with SLOTS.
    """
    kinds = np.full((len(RESIDUE_NAMES), 6), -1)
    slots = np.full((*kinds.shape, 2 + _LARGEST), SLOTS)
    for kind, residues, atoms, stem, side in _DEFINITIONS:
        for residue in map(RESIDUE_NAMES.index, residues.split()):
            names, place = [stem, side, *atoms.split()], (kinds[residue] >= 0).sum()
            kinds[residue, place] = kind
            slots[residue, place, : len(names)] = [
                C - SLOTS if name == "-C" else ATOM_NAMES[residue].index(name) for name in names
            ]
    return kinds, slots


_KINDS, _SLOTS = _layout()


@dataclass(frozen=True, eq=False)
class Blocks:
    """The n blocks of a model that have at least one atom."""

    rows: Ints
    kinds: Ints
    centres: Floats
    radii: Floats
    axes: Floats
    """(n, 3, 3), in the order z, x, y."""
    oriented: Bools
    """Whether the block has all its atoms and a frame."""
    starts: Ints
    """(n + 1,): each block's first atom in the two arrays below."""
    xyz: Floats
    atom_types: Ints


def find_blocks(model: Model) -> Blocks:
    rows, places = np.nonzero(_KINDS[model.types] >= 0)
    kinds, slots = _KINDS[model.types[rows], places], _SLOTS[model.types[rows], places]
    padding = slots == SLOTS
    atoms = rows[:, None] * SLOTS + slots * ~padding
    present = model.present.take(atoms) & ~padding
    present[:, 1] &= (slots[:, 1] >= 0) | model.linked[rows]
    complete = (present | padding).all(axis=1)
    kept = present[:, 2:].any(axis=1)
    atoms, members = atoms[kept], present[kept, 2:]
    xyz = model.xyz.reshape(-1, 3).take(atoms, axis=0)
    centres, radii = bounding_spheres(xyz[:, 2:], members)
    member_atoms = atoms[:, 2:][members]
    return Blocks(
        rows[kept],
        kinds[kept],
        centres,
        radii,
        frames(centres - xyz[:, 0], xyz[:, 1] - centres),
        (complete & (kinds > 0))[kept],
        np.concatenate([[0], members.sum(axis=1).cumsum()]).astype(np.int32),
        model.xyz.reshape(-1, 3).take(member_atoms, axis=0),
        ATOM_TYPE[model.types].take(member_atoms),
    )
