"""The 20 amino acids and the fixed slots of their heavy atoms."""

import numpy as np

from qa_gui.arrays import Ints

AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"
"""A residue's type is its index here."""

D_RESIDUE_NAMES = frozenset("DAL DAR DSG DAS DCY DGN DGL DHI DIL DLE DLY MED DPN DPR DSN DTH DTR DTY DVA".split())  # noqa: SIM905
"""The mirror images of the amino acids, as the PDB's dictionary names them."""

_SIDE_CHAINS = {
    "ALA": "CB",
    "ARG": "CB CG CD NE CZ NH1 NH2",
    "ASN": "CB CG OD1 ND2",
    "ASP": "CB CG OD1 OD2",
    "CYS": "CB SG",
    "GLN": "CB CG CD OE1 NE2",
    "GLU": "CB CG CD OE1 OE2",
    "GLY": "",
    "HIS": "CB CG ND1 CD2 CE1 NE2",
    "ILE": "CB CG1 CG2 CD1",
    "LEU": "CB CG CD1 CD2",
    "LYS": "CB CG CD CE NZ",
    "MET": "CB CG SD CE",
    "PHE": "CB CG CD1 CD2 CE1 CE2 CZ",
    "PRO": "CB CG CD",
    "SER": "CB OG",
    "THR": "CB OG1 CG2",
    "TRP": "CB CG CD1 CD2 NE1 CE2 CE3 CZ2 CZ3 CH2",
    "TYR": "CB CG CD1 CD2 CE1 CE2 CZ OH",
    "VAL": "CB CG1 CG2",
}
RESIDUE_NAMES = tuple(_SIDE_CHAINS)
ATOM_NAMES = tuple(("N", "CA", "C", "O", *side_chain.split()) for side_chain in _SIDE_CHAINS.values())
"""ATOM_NAMES[type][slot]."""

SLOTS = 14
N, CA, C, O, CB = range(5)  # noqa: E741
GLY, PRO = AMINO_ACIDS.index("G"), AMINO_ACIDS.index("P")

HAS_SLOT = np.array([[slot < len(names) for slot in range(SLOTS)] for names in ATOM_NAMES])
"""(20, 14): the slots that a complete residue fills."""

ATOM_TYPE = np.where(HAS_SLOT, HAS_SLOT.cumsum().reshape(HAS_SLOT.shape) - 1, -1).astype(np.int16)
"""(20, 14): one of 167 atom types, or -1."""
ATOM_TYPES = int(HAS_SLOT.sum())

_LETTERS = AMINO_ACIDS.ljust(256, "X").encode()


def encode(sequence: str) -> Ints:
    """(L,) int8: the residue types of upper-case one-letter codes; -1 for any other letter."""
    return np.array([AMINO_ACIDS.find(letter) for letter in sequence], dtype=np.int8)


def decode(types: Ints) -> str:
    """One-letter codes of (L,) residue types."""
    return types.astype(np.int8).tobytes().translate(_LETTERS).decode()
