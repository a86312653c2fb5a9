"""The one pass over atom pairs that DFIRE, RAPDF, RW and GOAP share."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from qa_gui.arrays import Ints
from qa_gui.scores.energies.atom_pairs import DISTANCE_SHAPE, AtomPairs, empty_angle_table
from qa_gui.scores.energies.partial import Interactions
from qa_gui.scores.subject import Subject
from qa_gui.storage import load_parameters
from qa_gui.structure import Model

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
    """Energies in kT of the residue pairs within reach."""

    dfire: Interactions
    rapdf: Interactions
    rw: Interactions
    angles: Interactions
    """GOAP's orientation term."""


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
        fields.append(Interactions(rows, lowest * DISTANCE_UNIT))
        packed = (packed - lowest) >> _FIELD
    dfire, rapdf, rw = fields
    return PairEnergies(dfire, rapdf, rw, Interactions(*pairs.angles(angles)).weighted(ANGLE_UNIT))


def pair_energies(subject: Subject) -> PairEnergies | None:
    """For `subject.once`. None for a CA trace."""
    return model_energies(subject.model) if subject.model.has_backbone else None
