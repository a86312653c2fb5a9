"""How usual a residue's phi and psi are, by our own statistics of experimental structures."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.storage import load_parameters
from qa_gui.structure.angles import backbone_torsions
from qa_gui.structure.model import Model, cached_per_model
from qa_gui.structure.residues import AMINO_ACIDS, GLY, PRO

CLASSES = ("General", "Glycine", "Proline", "Before proline", "Isoleucine or valine")
"""Each has a distribution of its own."""
FAVOURED, ALLOWED, OUTLIER = range(3)
REGION_SHARES = (0.98, 0.998)
"""The share of experimental residues in the favoured region, and in that and the allowed region together."""
CELLS = 90
"""Grid points along each angle. Point k lies at -pi + k * 2 pi / CELLS, and the grid wraps."""

_BEFORE_PROLINE = 3
_CLASS_OF_TYPE = np.array([{"G": 1, "P": 2, "I": 4, "V": 4}.get(letter, 0) for letter in AMINO_ACIDS], np.int8)


@dataclass(frozen=True, eq=False)
class Ramachandran:
    """A model's residues on the plot."""

    torsions: Floats
    """(L, 3), radians: phi, psi and omega, NaN where there is none."""
    classes: Ints
    """(L,) indices into CLASSES."""
    log_density: Floats
    """(L,): the log of how much more usual its angles are than under an even spread; NaN without both angles,
    and for a modified or user-defined residue."""
    regions: Ints
    """(L,): FAVOURED, ALLOWED or OUTLIER; -1 where `log_density` is NaN."""


@cached_per_model
def ramachandran(model: Model) -> Ramachandran:
    """Each residue's phi and psi, and how usual they are for its class. A D residue is judged as its mirror image."""
    torsions, classes = backbone_torsions(model), residue_classes(model)
    parameters = load_parameters("ramachandran")
    log_density = interpolate(parameters["log_density"], classes, torsions[:, :2] * model.handedness[:, None])
    log_density[model.handedness == 0] = np.nan
    levels = parameters["levels"][classes]
    regions = (log_density < levels[:, 0]).astype(np.int8) + (log_density < levels[:, 1])
    regions[np.isnan(log_density)] = -1
    return Ramachandran(torsions, classes, log_density, regions)


def background(residue_class: int) -> tuple[Floats, Floats]:
    """For drawing: a class's (CELLS, CELLS) log density, indexed [phi, psi], and its favoured and allowed levels."""
    parameters = load_parameters("ramachandran")
    return parameters["log_density"][residue_class], parameters["levels"][residue_class]


def nearest_favoured(model: Model, rows: Ints) -> Floats:
    """(n, 2): the favoured phi and psi that lie nearest to those of these residues."""
    plot, parameters = ramachandran(model), load_parameters("ramachandran")
    angles, classes = plot.torsions[rows, :2] * model.handedness[rows, None], plot.classes[rows]
    grid = np.arange(CELLS) * (2 * np.pi / CELLS) - np.pi
    along = np.cos(grid - angles[..., None])
    favoured = parameters["log_density"][classes] >= parameters["levels"][classes, 0, None, None]
    closeness = np.where(favoured, along[:, 0, :, None] + along[:, 1, None], -np.inf).reshape(-1, CELLS**2)
    return grid[np.column_stack(np.divmod(closeness.argmax(axis=1), CELLS))] * model.handedness[rows, None]


def residue_classes(model: Model) -> Ints:
    """(L,) indices into CLASSES."""
    types = model.types
    classes = _CLASS_OF_TYPE[types]
    before_proline = (types[1:] == PRO) & (types[:-1] != PRO) & (types[:-1] != GLY)
    before_proline &= model.handedness[1:] == model.handedness[:-1]
    classes[:-1][before_proline] = _BEFORE_PROLINE
    return classes


def interpolate(grids: Floats, classes: Ints, angles: Floats) -> Floats:
    """(L,): the (classes, CELLS, CELLS) grids read at (L, 2) angles, bilinearly. NaN stays NaN."""
    place = (angles.T + np.pi) * (CELLS / (2 * np.pi))
    low = np.fmax(place, 0).astype(np.intp)
    (u, v), (phi, psi), (next_phi, next_psi) = place - low.astype(np.float32), low % CELLS, (low + 1) % CELLS
    near = grids[classes, phi, psi] * (1 - v) + grids[classes, phi, next_psi] * v
    far = grids[classes, next_phi, psi] * (1 - v) + grids[classes, next_phi, next_psi] * v
    return near * (1 - u) + far * u
