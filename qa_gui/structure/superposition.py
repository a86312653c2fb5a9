"""Laying one structure on another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.structure.gdt import best_fits
from qa_gui.structure.model import Model
from qa_gui.structure.vectors import dot

_QUICK_FRAGMENTS = 8


@dataclass(frozen=True, eq=False)
class Transform:
    """A rotation about the origin, then a shift."""

    rotation: Floats
    """(3, 3), acting on column vectors."""
    shift: Floats
    """(3,), Å."""

    @classmethod
    def of_matrix(cls, matrix: Floats) -> "Transform":
        """From (3, 4), with the shift in the last column."""
        return cls(matrix[:, :3], matrix[:, 3])

    def apply(self, xyz: Floats) -> Floats:
        """Move (..., 3) points, keeping their precision."""
        return (xyz @ self.rotation.T + self.shift).astype(xyz.dtype, copy=False)

    def relative_to(self, other: "Transform") -> "Transform":
        """This move, and then the other's undone."""
        return Transform(other.rotation.T @ self.rotation, (self.shift - other.shift) @ other.rotation)

    def move(self, model: Model) -> Model:
        return replace(model, xyz=self.apply(model.xyz) * model.present[..., None])


UNMOVED = Transform(np.eye(3), np.zeros(3))


def superpose(mobile: Floats, fixed: Floats, weights: Floats | None = None) -> Transform:
    """The least-squares fit of (n, 3) points on their partners (Kabsch 1976). It never mirrors."""
    shares = np.full(len(mobile), 1 / len(mobile)) if weights is None else weights / weights.sum(dtype=float)
    mobile_centre, fixed_centre = shares @ mobile, shares @ fixed
    left, _, right = np.linalg.svd((fixed - fixed_centre).T * shares @ (mobile - mobile_centre))
    left[:, 2] *= np.sign(np.linalg.det(left @ right))
    rotation = left @ right
    return Transform(rotation, fixed_centre - rotation @ mobile_centre)


def rmsd(a: Floats, b: Floats) -> float:
    """Å, between (n, 3) points as they lie."""
    return float(np.sqrt(dot(a - b, a - b).mean()))


def shared_rows(model: Model, other: Model) -> tuple[Ints, Ints]:
    """Twice (n,): the rows, in each of two placed models, of the residues that both have."""
    _, rows, other_rows = np.intersect1d(model.position, other.position, assume_unique=True, return_indices=True)
    return rows, other_rows


def fit_onto(model: Model, reference: Model) -> Transform:
    """The fit with the best TM-score, which follows the common core and ignores misplaced loops and domains.

    Both models are placed. With no residue in common, their centres are brought together.
    """
    rows, reference_rows = shared_rows(model, reference)
    if len(rows) == 0:
        return Transform(np.eye(3), reference.ca.mean(axis=0) - model.ca.mean(axis=0))
    fits = best_fits(model.ca[rows], reference.ca[reference_rows], len(rows), _QUICK_FRAGMENTS)
    return Transform.of_matrix(fits.matrices[-1])


def fit_part(model: Model, reference: Model, positions: Sequence[int]) -> Transform:
    """The least-squares fit of the CA atoms at these positions or, where the two share under three, `fit_onto`."""
    rows, reference_rows = shared_rows(model, reference)
    chosen = np.isin(model.position[rows], positions)
    if chosen.sum() < 3:
        return fit_onto(model, reference)
    return superpose(model.ca[rows[chosen]], reference.ca[reference_rows[chosen]])
