"""Changing backbone torsions."""

from dataclasses import replace

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.modelling.placement import rotations
from qa_gui.structure import CA, C, Model, N, O, backbone_torsions


def set_torsions(model: Model, rows: Ints, phi: Floats | float, psi: Floats | float) -> Model:
    """The model with these torsions, in radians, at `rows`. The rest of each chain swings along as a rigid body.

    NaN leaves a torsion as it is, as does an end or a break, where it is undefined. Proline's ring is not mended.
    """
    now = backbone_torsions(model)[rows]
    turns = np.nan_to_num(np.column_stack([phi - now[:, 0], psi - now[:, 1]]))
    xyz = model.xyz.astype(np.float64)
    for row, (phi_turn, psi_turn) in zip(rows, turns, strict=True):
        moved = np.zeros(model.present.shape, bool)
        moved[row + 1 :] = (model.chain[row + 1 :] == model.chain[row])[:, None]
        for turn, near, far, own in ((psi_turn, CA, C, slice(O, O + 1)), (phi_turn, N, CA, slice(C, None))):
            moved[row, own] = True
            pivot, atoms = xyz[row, far].copy(), moved & model.present
            xyz[atoms] = (xyz[atoms] - pivot) @ rotations(pivot - xyz[row, near], np.array(turn)) + pivot
    return replace(model, xyz=xyz.astype(np.float32))
