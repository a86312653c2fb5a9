"""The faults that a refined model should be free of, and where they are."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from qa_gui.arrays import Ints
from qa_gui.modelling.stretches import ought_to_link
from qa_gui.modelling.surroundings import Surroundings
from qa_gui.structure import BOND_TOLERANCE, OUTLIER, C, Model, N, find_clashes, length, ramachandran

SEVERE_CLASH = 2.2
"""Å between heavy atoms."""
_PEPTIDE_BOND, _TWISTED = 1.33, np.radians(30)


@dataclass(frozen=True, eq=False)
class Faults:
    """Each is (n, 2): the rows concerned, or one row twice."""

    severe_clashes: Ints
    """Under SEVERE_CLASH, within the model or with a ligand."""
    clashes: Ints
    """Those, and all that the geometry check counts."""
    bad_peptides: Ints
    """Broken, stretched, squeezed or twisted."""
    rama_outliers: Ints


def find_faults(model: Model, surroundings: Surroundings) -> Faults:
    clashes, plot = find_clashes(model), ramachandran(model)
    severe = length(np.diff(model.xyz[clashes.rows, clashes.slots], axis=1)[:, 0]) < SEVERE_CLASH
    with_ligands = obstructed_rows(model, surroundings, SEVERE_CLASH)[:, None] + (0, 0)

    is_whole = model.present[:, N] & np.roll(model.present[:, C], 1)
    off = np.abs(length(model.xyz[:, N] - np.roll(model.xyz[:, C], 1, axis=0)) - _PEPTIDE_BOND) > BOND_TOLERANCE
    twisted = np.abs(np.sin(plot.torsions[:, 2])) > np.sin(_TWISTED)
    peptides = np.flatnonzero(ought_to_link(model) & np.where(is_whole, off | twisted, ~model.linked))
    return Faults(
        np.concatenate([clashes.rows[severe], with_ligands]),
        np.concatenate([clashes.rows, with_ligands]),
        peptides[:, None] + (-1, 0),
        np.flatnonzero(plot.regions == OUTLIER)[:, None] + (0, 0),
    )


def obstructed_rows(model: Model, surroundings: Surroundings, limit: float) -> Ints:
    """The residues with an atom within `limit` Å of an obstacle, other than those that may be bonded to one."""
    atoms = model.present & ~surroundings.pinned[:, None]
    distances = cKDTree(surroundings.obstacles[:, :3]).query(model.xyz[atoms], distance_upper_bound=limit)[0]
    return np.unique(np.nonzero(atoms)[0][distances < limit])
