"""Rebuilding the backbone atoms that a model lacks, down to a bare CA trace."""

from dataclasses import replace

import numpy as np

from qa_gui.arrays import Bools, Floats
from qa_gui.storage import load_parameters
from qa_gui.structure.angles import step_angles
from qa_gui.structure.model import Model
from qa_gui.structure.residues import CA, CB, HAS_SLOT, C, N, O
from qa_gui.structure.vectors import frames, unit

# Å, in an ideal trans peptide: (along the CA-CA step, across it towards O). C and O are measured from the first CA,
# and N from the second.
_PEPTIDE_C, _PEPTIDE_O, _PEPTIDE_N = (1.43, 0.53), (1.62, 1.75), (-1.41, -0.38)
_N_CA, _C_O = 1.46, 1.23
_IDEAL_CB = np.array([-0.53, -0.77, -1.21], np.float32)
"""Å, in the residue's frame."""
_HARMONICS = np.arange(1, 5, dtype=np.float32)


def with_backbone(model: Model) -> Model:
    """The model with N, C, O and (but for glycine) CB in every residue. Atoms that it has stay where they are."""
    wanted = HAS_SLOT[model.types, : CB + 1]
    absent = wanted & ~model.present[:, : CB + 1]
    if not absent.any():
        return model
    xyz, present = model.xyz.copy(), model.present.copy()
    present[:, : CB + 1] |= wanted
    if absent[:, :CB].any():
        xyz[:, :CB] = np.where(absent[:, :CB, None], _backbone_of_trace(model), xyz[:, :CB])
        # Where the rest of a peptide is given, it fixes O exactly.
        rows = np.flatnonzero(absent[:-1, O] & ~absent[:-1, C] & ~absent[1:, N] & model.linked[1:])
        carbon = xyz[rows, C]
        xyz[rows, O] = carbon + _C_O * unit(unit(carbon - xyz[rows, CA]) + unit(carbon - xyz[rows + 1, N]))
    xyz[absent[:, CB], CB] = ideal_cb(xyz[absent[:, CB]])
    return replace(model, xyz=xyz, present=present)


def residue_frames(xyz: Floats) -> Floats:
    """(L, 3, 3) axes, one a row, from (L, 14, 3) atoms with a backbone: x from CA to C, and y towards N."""
    return frames(xyz[:, C] - xyz[:, CA], xyz[:, N] - xyz[:, CA])


def ideal_cb(xyz: Floats) -> Floats:
    """(L, 3): where the CB of an L amino acid lies, glycine's too, given (L, 14, 3) atoms with a backbone."""
    return xyz[:, CA] + _IDEAL_CB @ residue_frames(xyz)


def trace_frames(model: Model) -> Floats:
    """(L, 3, 3) axes from the CA atoms alone: x points out of the chain's bend, and y along the chain."""
    before, after, _ = _steps(model.ca, model.linked)
    return frames(before - after, before + after)


def trace_peptides(model: Model) -> tuple[Floats, Floats]:
    """What the CA trace says about the peptide after each residue.

    Returns (L, 3, 3) axes with x along the CA-CA step, and (L, features) smooth functions of the trace's angles.
    A linear fit on these gives the direction of O in the y-z plane.
    """
    return _describe(*_steps(model.ca, model.linked))


def _backbone_of_trace(model: Model) -> Floats:
    ca, linked = model.ca, model.linked
    before, after, following = _steps(ca, linked)
    axes, features = _describe(before, after, following)
    direction = features @ load_parameters("backbone")["carbonyl"]
    along, across = axes[:, 0], unit(direction[:, :1] * axes[:, 1] + direction[:, 1:] * axes[:, 2])
    carbon, oxygen, nitrogen = (x * along + y * across for x, y in (_PEPTIDE_C, _PEPTIDE_O, _PEPTIDE_N))
    nitrogen = np.where(linked[:, None], np.roll(nitrogen, 1, axis=0), -_N_CA * before)
    return ca[:, None] + np.stack([nitrogen, np.zeros_like(ca), carbon, oxygen], axis=1)


def _steps(ca: Floats, linked: Bools) -> Floats:
    """(3, L, 3) unit steps into each CA, out of it and out of the next. Past an end or break, the chain zigzags on."""
    rows = np.arange(len(ca))
    previous, following = (rows - 1) % len(ca), (rows + 1) % len(ca)
    steps, linked_on = unit(ca.take(following, axis=0) - ca), linked[following]
    before = np.where(linked | ~linked_on, previous, following)
    after = np.where(linked_on | ~linked, rows, before[previous])
    return steps.take([before, after, np.where(linked_on, after[following], before)], axis=0)


def _describe(before: Floats, after: Floats, following: Floats) -> tuple[Floats, Floats]:
    angles = step_angles(before, after, following)
    first, second = angles[:, 0].clip(0.4, 1.8) - 1.2, angles[:, 2].clip(0.4, 1.8) - 1.2
    one, turns = np.ones_like(first), angles[:, 1:2] * _HARMONICS
    bends = np.column_stack([one, first, second, first * first, first * second, second * second])
    torsion = np.column_stack([one, np.cos(turns), np.sin(turns)])
    features = (bends[:, :, None] * torsion[:, None]).reshape(len(angles), -1)
    return frames(after, before), features
