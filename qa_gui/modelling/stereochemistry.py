"""Ideal residue geometry, rotamers and allowed backbone torsions, as counted from natives."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.storage import load_parameters
from qa_gui.structure import ATOM_NAMES, CLASSES, SLOTS, Model, backbone_torsions, background

SULPHUR_RADIUS = 1.7
ELEMENT_RADII = {"C": 1.82, "N": 1.52, "O": 1.45, "S": SULPHUR_RADIUS}
RADII = np.array([[ELEMENT_RADII[name[0]] for name in names] + [0] * (SLOTS - len(names)) for names in ATOM_NAMES])
"""(20, 14) Å at which repulsion starts. Carbon's allows for its hydrogens."""

CELLS = 36
"""Along each axis of the Ramachandran plot."""


@dataclass(frozen=True, eq=False)
class Stereochemistry:
    """Tables over the 20 residue types and their 14 slots. Angles are in radians."""

    separation: Ints
    """(20, 14, 14): bonds between two atoms of a residue."""
    distances: Floats
    """(20, 14, 14): their mean distance."""
    quads: Ints
    """(20, 14, 4): for CB and beyond, the slots of the torsion that places the atom, which is the last of them."""
    torsions: Floats
    """(20, 14): that torsion where a ring, a plane or a chiral centre fixes it; NaN where it is free."""
    rotamers: Floats
    """(R, 14, 3) in the frame of CA, C and N."""
    first_rotamer: Ints
    """(21,): where each type's rotamers start, then R."""
    rotamer_cost: Floats
    """(R, 144): minus the log of a rotamer's frequency in each 30° by 30° cell of phi and psi."""
    allowed: Floats
    """(20, 36, 36, 2): for a cell that natives avoid, the nearest phi and psi that they use; else NaN."""


@cache
def stereochemistry() -> Stereochemistry:
    arrays: dict[str, Array] = {
        name: array.astype(np.float64 if array.dtype.kind == "f" else np.int64)
        for name, array in load_parameters("stereochemistry").items()
    }
    return Stereochemistry(**arrays)


@cache
def distances_to_favoured() -> Floats:
    """(classes, cells, cells) radians, on the grid of `background`: smoothed, and 0 well within a favoured region."""
    from scipy.ndimage import distance_transform_edt, gaussian_filter

    plots = []
    for density, (favoured, _) in map(background, range(len(CLASSES))):
        cells = len(density)
        distances = distance_transform_edt(np.tile(density < favoured + 0.5, (3, 3)))[cells:-cells, cells:-cells]
        plots.append(gaussian_filter(distances * 2 * np.pi / cells, 1.5, mode="wrap"))
    return np.array(plots)


def mirroring(model: Model) -> Ints:
    """(L,): -1 for a D residue, to which the tables apply in a mirror, and 1 for any other."""
    return np.where(model.handedness < 0, -1, 1).astype(np.int8)


def backbone_cells(model: Model) -> Ints:
    """(L, 2): the Ramachandran cell of each residue. A chain's end counts as extended, and D as its mirror image."""
    angles = backbone_torsions(model)[:, :2] * mirroring(model)[:, None]
    return torsion_cells(np.where(np.isnan(angles), np.radians([-90, 140]), angles))


def torsion_cells(angles: Floats) -> Ints:
    """The cell along one axis of the Ramachandran plot of each angle, in radians."""
    return np.floor((angles / (2 * np.pi) + 0.5) * CELLS).astype(np.int64) % CELLS
