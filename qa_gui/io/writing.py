"""A model's own atoms as PDB text."""

from itertools import chain, cycle
from string import ascii_letters, digits

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.structure import ATOM_NAMES, RESIDUE_NAMES, Model

_LETTERS = ascii_letters.swapcase() + digits


def chain_letters(names: tuple[str, ...]) -> tuple[str, ...]:
    """Chain names that PDB format can hold: the user's own, or else its first character, or else a spare letter."""
    free, letters = list(_LETTERS), {}
    for wishes in (names, [name[:1] for name in names]):
        for index, wish in enumerate(wishes):
            if index not in letters and wish in free:
                letters[index] = wish
                free.remove(wish)
    spare = chain(free, cycle(_LETTERS))
    return tuple(letters.get(index) or next(spare) for index in range(len(names)))


def pdb_text(model: Model, b_values: Floats | None = None) -> str:
    """The model with the user's numbering and the chain names of `chain_letters`.

    b_values: (L,), written on every atom of a residue in place of the model's own B column.
    """
    values = np.clip(np.nan_to_num(model.b_column if b_values is None else b_values), -99.99, 999.99)
    letters = chain_letters(model.chain_names)
    ends = np.append(np.diff(model.chain) != 0, True)
    lines: list[str] = []
    for row, atoms in enumerate(model.xyz.tolist()):
        kind, b_value = int(model.types[row]), f"{values[row]:6.2f}"
        residue = (
            f"{RESIDUE_NAMES[kind]} {letters[model.chain[row]]}{_number_field(int(model.number[row]))}"
            f"{model.insertion[row]:1}"
        )
        for slot in np.flatnonzero(model.present[row]).tolist():
            name, (x, y, z) = ATOM_NAMES[kind][slot], atoms[slot]
            lines.append(
                f"ATOM  {(len(lines) + 1) % 100_000:5d}  {name:<3} {residue}   {x:8.3f}{y:8.3f}{z:8.3f}"
                f"  1.00{b_value}           {name[0]}"
            )
        if ends[row]:
            lines.append(f"TER   {(len(lines) + 1) % 100_000:5d}      {residue}")
    return "\n".join([*lines, "END\n"])


def _number_field(number: int) -> str:
    """Four columns; from 10,000 on in the hybrid-36 code, which starts at A000."""
    return f"{number:4d}" if number < 10_000 else np.base_repr(number - 10_000 + 10 * 36**3, 36)
