"""What a residue's name and kind say of its part in a model. Each function takes (R,) `RESIDUE_RECORD`."""

import numpy as np

from qa_gui.arrays import Array, Bools
from qa_gui.structure.atoms import ResidueKind

MOST_COPIES = 24
"""Of a small molecule. More are the medium, as a simulation's salt and lipids are."""

_CODES = """
    GOL EDO PGO PEG PGE PG4 1PE P6G PE4 2PE MPD MRD BU1 HEZ DMS DMF DIO EOH MOH IPA ACN ACT ACY FMT CIT FLC TAR TLA MLI
    MLA MES EPE TRS BTB MPO CXS NHE BME DTT IMD CAC BOG BNG LDA LMT C8E OLC
"""
_ADDITIVES = np.array(_CODES.split(), "S8")
"""Buffers, precipitants, cryoprotectants and detergents, by their codes in the Protein Data Bank."""
_CAPS = np.array(["ACE", "NME", "NMA", "NH2", "FOR"], "S8")


def protein_residues(residues: Array) -> Bools:
    """Amino acids, and the caps on their chains."""
    return (residues["kind"] == ResidueKind.PROTEIN) | np.isin(residues["name"], _CAPS)


def additive_residues(residues: Array) -> Bools:
    """Ions and crystallisation additives."""
    return (residues["kind"] == ResidueKind.ION) | np.isin(residues["name"], _ADDITIVES)


def partner_residues(residues: Array) -> Bools:
    """Those of nucleic acids, ligands and ions, but for water and bulk solvent."""
    found = (residues["kind"] != ResidueKind.PROTEIN) & (residues["kind"] != ResidueKind.WATER)
    if found.any():
        _, which, counts = np.unique(residues["name"], return_inverse=True, return_counts=True)
        found &= ~protein_residues(residues) & ~(additive_residues(residues) & (counts[which] > MOST_COPIES))
    return found
