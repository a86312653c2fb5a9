"""Angles along the chain, in radians. None spans a chain break."""

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.structure.model import Model, cached_per_model
from qa_gui.structure.residues import O
from qa_gui.structure.vectors import cross, dot, length


def dihedral(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    """The torsion of (..., 3) points, from -pi to pi, with IUPAC's sign."""
    second = c - b
    return _torsion(b - a, second, cross(b - a, second), cross(second, d - c))


def step_angles(first: Floats, second: Floats, third: Floats) -> Floats:
    """(..., 3) for three successive steps: the bend between the first two, the torsion, and the second bend."""
    before, after = cross(first, second), cross(second, third)
    angles = np.empty_like(before)
    angles[..., 0] = np.arctan2(length(before), dot(first, second))
    angles[..., 1] = _torsion(first, second, before, after)
    angles[..., 2] = np.arctan2(length(after), dot(second, third))
    return angles


@cached_per_model
def angle_triplets(model: Model) -> Floats:
    """(L, 3) float32: (theta, tau, theta') of the CA atoms k-2 to k+1 at row k (HMM paper, fig. 1); NaN where none.

    A bend is the angle between successive steps, so it is 0 on a straight line.
    """
    steps, linked = np.diff(model.ca, axis=0), model.linked
    triplets = np.full((len(model), 3), np.nan, np.float32)
    whole = linked[1:-2] & linked[2:-1] & linked[3:]
    triplets[2:-1] = np.where(whole[:, None], step_angles(steps[:-2], steps[1:-1], steps[2:]), np.nan)
    return triplets


def backbone_torsions(model: Model) -> Floats:
    """(L, 3) float32: phi, psi and omega; NaN at ends, at breaks and where atoms are absent.

    Omega is that of the peptide bond before the residue, so a cis proline carries its own.
    """
    steps = np.diff(model.xyz[:, :O].reshape(-1, 3), axis=0)
    known = model.present[:, :O].flatten()
    bonded = known[:-1] & known[1:]
    bonded[2::3] &= model.linked[1:]
    torsions = np.full(3 * len(model) + 1, np.nan, np.float32)
    whole = bonded[:-2] & bonded[1:-1] & bonded[2:]
    normals = cross(steps[:-1], steps[1:])
    torsions[2:-2] = np.where(whole, _torsion(steps[:-2], steps[1:-1], normals[:-1], normals[1:]), np.nan)
    return torsions[:-1].reshape(-1, 3).take([1, 2, 0], axis=1)


def _torsion(first: Floats, second: Floats, normal_before: Floats, normal_after: Floats) -> Floats:
    return np.arctan2(length(second) * dot(first, normal_after), dot(normal_before, normal_after))
