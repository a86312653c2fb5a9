"""The one pass over atom pairs that DFIRE, RAPDF, RW and GOAP share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.scores.atom_pairs import DISTANCE_SHAPE, AtomPairs, empty_angle_table
from qa_gui.scores.partial import charged_sum
from qa_gui.scores.subject import ScoreValue, Subject
from qa_gui.storage.resources import load_parameters
from qa_gui.structure.model import Model

DISTANCE_UNIT = 1 / 256
ANGLE_UNIT = 1 / 8
"""kT: the steps in which the tables are stored. Sums of integers are exact, whatever their order."""
HIGHEST_ENERGY = 10.0
"""kT: no cell lies further from 0. Cells that no native fills have this value."""

DISTANCE_POTENTIALS = ("dfire", "rapdf", "rw")
_FIELD = 21
"""The three tables share one int64 a cell, so that one addition serves all. A field holds a residue pair's sum:
14 * 14 * HIGHEST_ENERGY / DISTANCE_UNIT < 2**20."""


@dataclass(frozen=True, eq=False)
class PairEnergies:
    """Energies in kT. The arrays named after a potential are (L,)."""

    dfire: Floats
    rapdf: Floats
    rw: Floats
    angles: Floats
    """GOAP's orientation term."""
    rows: Ints
    """(2, n): the residue pairs within reach."""
    pair_dfire: Floats
    """(n,)."""


def per_residue(rows: Ints, energies: Array, residues: int) -> Floats:
    """(residues,): the (n,) energies of (k, n) groups of rows, each shared equally among its k residues."""
    return np.sum([np.bincount(members, energies, residues) for members in rows], axis=0) / len(rows)


@cache
def _tables() -> tuple[Ints, Ints]:
    stored = load_parameters("atom_pairs")
    distances = np.zeros(DISTANCE_SHAPE, np.int64)
    for name in reversed(DISTANCE_POTENTIALS):
        distances <<= _FIELD
        distances += stored[name]
    angles, cells = empty_angle_table(np.int8)
    cells[:] = stored["angles"]
    return distances, angles


def model_energies(model: Model) -> PairEnergies:
    """The four potentials over every pair of residues within their reach."""
    distances, angles = _tables()
    pairs = AtomPairs(model)
    rows, packed = pairs.distances(distances)
    fields = []
    for _ in DISTANCE_POTENTIALS:
        lowest = packed << (64 - _FIELD) >> (64 - _FIELD)
        fields.append(lowest * DISTANCE_UNIT)
        packed = (packed - lowest) >> _FIELD
    dfire, rapdf, rw = (per_residue(rows, field, len(model)) for field in fields)
    oriented = per_residue(*pairs.angles(angles), len(model)) * ANGLE_UNIT
    return PairEnergies(dfire, rapdf, rw, oriented, rows, fields[0])


def pair_energies(subject: Subject) -> PairEnergies | None:
    """For `subject.once`. None for a CA trace."""
    return model_energies(subject.model) if subject.model.has_backbone else None


def summed_energy(subject: Subject, select: Callable[[PairEnergies], Floats], worst: float) -> ScoreValue | None:
    """The score that one of the pair energies makes."""
    pairs = subject.once(pair_energies)
    if pairs is None:
        return None
    return charged_sum(subject, select(pairs), worst, all_atom=True)
