"""What a user's file says about one sequence, and where that sequence lies in the target."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.matching import ChainSequence, align


@dataclass(frozen=True, eq=False)
class Annotation:
    sequence: str
    """n upper-case letters."""
    values: dict[str, Floats]
    """(n, ...) arrays, under the names of the fields of `Priors`."""


def same_residues(sequence: str, chain: str) -> tuple[Ints, Ints]:
    """The indices in a sequence and in a chain of the residues that they share. Empty unless they are one protein."""
    if not sequence:
        return np.zeros(0, int), np.zeros(0, int)
    ours, theirs = ChainSequence(sequence), ChainSequence(chain)
    alignment = align(ours, chain)
    rows = np.flatnonzero(alignment.columns >= 0)
    same = ours.letters[rows] == theirs.letters[alignment.columns[rows]]
    rows = rows[same & alignment.is_same_protein(min(len(sequence), len(chain)))]
    return rows, alignment.columns[rows]
