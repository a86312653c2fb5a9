"""Turning a coordinate file into models."""

from pathlib import Path

import gemmi
import numpy as np

from qa_gui.structure.model import Model
from qa_gui.structure.residues import ATOM_NAMES, CA, RESIDUE_NAMES, SLOTS

_CODE = {
    (residue + " " + atom).encode(): kind * SLOTS + slot
    for kind, residue in enumerate(RESIDUE_NAMES)
    for slot, atom in enumerate(ATOM_NAMES[kind])
}


def read_model(path: Path) -> Model:
    """The first model of one file."""
    flat = gemmi.FlatStructure(gemmi.read_structure(str(path)))
    flat.strings_as_numbers = False
    codes = np.array([_CODE[a + b" " + b] for a, b in zip(flat.residue_names, flat.atom_names, strict=True)])
    number, row = np.unique(flat.resnums, return_inverse=True)
    count = len(number)
    xyz, present = np.zeros((count, SLOTS, 3), np.float32), np.zeros((count, SLOTS), bool)
    types, b = np.zeros(count, np.int8), np.zeros(count, np.float32)
    xyz[row, codes % SLOTS], present[row, codes % SLOTS] = flat.pos, True
    types[row], b[row] = codes // SLOTS, flat.b_iso
    chain, position = np.zeros(count, np.int16), np.arange(count, dtype=np.int32)
    model = Model(xyz, present, types, chain, position, number.astype(np.int32), np.full(count, ""), b, ("A",))
    return model.take(present[:, CA])
