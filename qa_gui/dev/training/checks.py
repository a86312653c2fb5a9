"""Counting what the geometry checks compare a model with: Ramachandran distributions and bond lengths."""

import numpy as np
from scipy.ndimage import gaussian_filter

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.dev.training.data import Workspace
from qa_gui.progress import Progress
from qa_gui.storage import save_parameters
from qa_gui.structure import (
    AMINO_ACIDS,
    CELLS,
    CLASSES,
    HAS_SLOT,
    REGION_SHARES,
    Model,
    backbone_torsions,
    interpolate,
    length,
    residue_classes,
)

_WORST_RESOLUTION = 1.8
_BOND_CHAINS = 200
_LONGEST_BOND = 2.0
_SMOOTHING = ((4, 0.8), (10, 0.195), (30, 0.005))
"""Widths in degrees, and their weights: narrow for the peaks, wide for the sparse edges."""
_FLOOR = 1e-5
_FOLDS = 5


def fit(workspace: Workspace, progress: Progress) -> None:
    natives = [native for native in workspace.natives() if native.resolution <= _WORST_RESOLUTION]
    natives = sorted((native for native in natives if not native.held_out), key=lambda native: native.resolution)
    angles, classes, sharpest = [], [], []
    for done, native in enumerate(natives):
        progress("Counting backbone angles", done, len(natives))
        model = native.read()
        torsions = backbone_torsions(model)[:, :2]
        known = ~np.isnan(torsions).any(axis=1)
        angles.append(torsions[known])
        classes.append(residue_classes(model)[known])
        if done < _BOND_CHAINS:
            sharpest.append(model)
    save_parameters("ramachandran", _ramachandran(np.concatenate(angles), np.concatenate(classes)))
    save_parameters("bonds", _bonds(sharpest))


def _ramachandran(angles: Floats, classes: Ints) -> dict[str, Array]:
    # A residue raises the density at its own place, so the levels are read from residues left out of the count.
    fold, unseen = np.arange(len(angles)) % _FOLDS, np.empty(len(angles))
    for out in (fold == number for number in range(_FOLDS)):
        unseen[out] = interpolate(_log_densities(angles[~out], classes[~out]), classes[out], angles[out])
    levels = [np.quantile(unseen[classes == kind], 1 - np.array(REGION_SHARES)) for kind in range(len(CLASSES))]
    return {"log_density": _log_densities(angles, classes).astype(np.float16), "levels": np.array(levels, np.float32)}


def _log_densities(angles: Floats, classes: Ints) -> Floats:
    counts = np.zeros((len(CLASSES), CELLS, CELLS))
    phi, psi = np.rint((angles.T + np.pi) * CELLS / (2 * np.pi)).astype(int) % CELLS
    np.add.at(counts, (classes, phi, psi), 1)
    counts /= counts.mean(axis=(1, 2), keepdims=True)
    smooth = [
        weight * gaussian_filter(counts, width * CELLS / 360, mode="wrap", axes=(1, 2)) for width, weight in _SMOOTHING
    ]
    return np.log(np.sum(smooth, axis=0) + _FLOOR)


def _bonds(models: list[Model]) -> dict[str, Array]:
    """Each residue type's bonds, as (20, most, 2) slots and (20, most) median lengths; padding joins N to itself."""
    xyz, present, types = (np.concatenate([getattr(m, name) for m in models]) for name in ("xyz", "present", "types"))
    bonds = []
    for kind in range(len(AMINO_ACIDS)):
        atoms = xyz[(types == kind) & (present == HAS_SLOT[kind]).all(axis=1)][:, HAS_SLOT[kind]]
        medians = np.median(length(atoms[:, :, None] - atoms[:, None]), axis=0)
        bonded = np.triu(medians < _LONGEST_BOND, 1)
        bonds.append(np.column_stack([np.argwhere(bonded), medians[bonded]]))
    most = max(map(len, bonds))
    table = np.array([np.pad(rows, ((0, most - len(rows)), (0, 0))) for rows in bonds])
    return {"slots": table[..., :2].astype(np.int8), "lengths": table[..., 2].astype(np.float32)}
