"""What a residue name means, and which slot an atom name fills."""

from functools import lru_cache

import gemmi
import numpy as np

from qa_gui.arrays import Array, Ints
from qa_gui.io.text import decode_text
from qa_gui.structure import AMINO_ACIDS, ATOM_NAMES, RESIDUE_NAMES, SLOTS, O, ResidueKind

UNKNOWN = -1
"""The type of an amino acid whose kind is not known, such as UNK. It keeps the atoms that alanine has."""
UNLISTED = -2
"""A name in no table: an amino acid if it has a backbone."""
OTHER = -3
"""Water, a nucleotide or a known ligand."""

CHAIN_END = SLOTS
"""The slot given to the second oxygen of a chain's last residue."""

_FORCE_FIELD_NAMES = {
    "HIS": "HID HIE HIP HSD HSE HSP",
    "CYS": "CYX CYM CYD CYZ SEC",
    "ASP": "ASH",
    "GLU": "GLH",
    "LYS": "LYN LSN PYL",
    "ARG": "ARN",
    "TYR": "TYM",
}
_TYPES = {name: kind for kind, name in enumerate(RESIDUE_NAMES)} | {
    name: RESIDUE_NAMES.index(parent) for parent, names in _FORCE_FIELD_NAMES.items() for name in names.split()
}
_TERMINAL_ATOMS = dict.fromkeys(("OT1", "OC1", "O1"), O) | dict.fromkeys(("OXT", "OT2", "OC2", "O2"), CHAIN_END)
_ATOM_ALIASES = {("ILE", "CD"): "CD1", ("MET", "SE"): "SD", ("CYS", "SE"): "SG"}
_KINDS = dict.fromkeys(("SOL", "TIP", "TIP3", "T3P"), ResidueKind.WATER)
_KINDS |= dict.fromkeys(("SO4", "PO4", "NO3", "NH4"), ResidueKind.ION)


def _slot_table() -> tuple[Array, Ints]:
    """Sorted atom names as integers, and each one's slot by residue type. The last row serves UNKNOWN."""
    slots = [{name: slot for slot, name in enumerate(names)} | _TERMINAL_ATOMS for names in ATOM_NAMES]
    for (residue, alias), name in _ATOM_ALIASES.items():
        slots[_TYPES[residue]][alias] = slots[_TYPES[residue]][name]
    slots.append(slots[_TYPES["ALA"]])
    names = np.array(sorted({name for row in slots for name in row}), "S8")
    names = names[np.argsort(names.view(np.uint64))]
    return names.view(np.uint64), np.array([[row.get(decode_text(name), -1) for name in names] for row in slots])


_NAMES, _SLOT = _slot_table()


@lru_cache(maxsize=4096)
def residue_type(name: bytes) -> int:
    """The type of a standard amino acid or of a modified one's parent; else UNKNOWN, UNLISTED or OTHER."""
    text = decode_text(name).upper()
    if text in _TYPES:
        return _TYPES[text]
    known = gemmi.find_tabulated_residue(text)
    if known is not None and known.found():
        return AMINO_ACIDS.find(known.one_letter_code.upper()) if known.is_amino_acid() else OTHER
    from Bio.Data.PDBData import protein_letters_3to1_extended  # slow to import and seldom needed

    parent = AMINO_ACIDS.find(protein_letters_3to1_extended.get(text, "X"))
    return parent if parent >= 0 else UNLISTED


@lru_cache(maxsize=4096)
def is_unusual(name: bytes) -> bool:
    """Whether an amino acid may differ from its type in shape. UNK only lacks a name, and MSE is allowed for."""
    return decode_text(name).upper() not in {*_TYPES, "MSE", "UNK"}


@lru_cache(maxsize=4096)
def residue_kind(name: bytes) -> ResidueKind:
    """LIGAND for any name that is not known as another kind."""
    text = decode_text(name).upper()
    known = gemmi.find_tabulated_residue(text)
    if known is not None and known.is_water():
        return ResidueKind.WATER
    if known is not None and known.is_nucleic_acid():
        return ResidueKind.NUCLEIC
    return ResidueKind.PROTEIN if residue_type(name) >= UNKNOWN else _KINDS.get(text, ResidueKind.LIGAND)


@lru_cache(maxsize=16)
def types_and_slots(residue_names: bytes, sizes: bytes, atom_names: bytes) -> tuple[Ints, Ints]:
    """(R,) residue types and (A,) slots, -1 for an atom that has none. Cached, as a pool's files repeat their names.

    The names take 8 bytes each. sizes: each residue's number of atoms, as intp.
    """
    types = np.array([residue_type(name) for name in np.frombuffer(residue_names, "S8").tolist()], np.int8)
    names, own_types = np.frombuffer(atom_names, np.uint64), types.repeat(np.frombuffer(sizes, np.intp))
    index = np.searchsorted(_NAMES, names).clip(max=len(_NAMES) - 1)
    listed = (_NAMES[index] == names) & (own_types != OTHER)
    return types, np.where(listed, _SLOT[np.maximum(own_types, UNKNOWN), index], -1)
