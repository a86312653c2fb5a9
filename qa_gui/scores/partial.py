"""Totals that a model cannot improve by leaving residues or atoms out.

Two rules work together. No residue counts for worse than a stated value, which bounds what dropping it could gain.
Each missing residue is charged twice that value: its own share, and its partners' share of the pairs that went with it.
"""

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.scores.subject import ScoreValue, Subject
from qa_gui.structure.residues import CB, HAS_SLOT


def charged_sum(subject: Subject, residues: Floats, worst: float, *, all_atom: bool = False) -> ScoreValue:
    """Sum (L,) per-residue values, charging for the target's residues that the model lacks.

    worst: the worst that a residue can count for. It is positive for an energy, negative where higher is better.
    all_atom: also charge for missing atoms, so that a lost side chain costs as much as a lost residue.
    """
    model = subject.model
    bounded = (np.minimum if worst > 0 else np.maximum)(residues, worst).astype(np.float32)
    missing = float(len(subject.context.target) - len(model))
    if all_atom:
        expected = HAS_SLOT[model.types]
        side_chain = np.maximum(expected[:, CB:].sum(axis=1), 1)
        missing += np.minimum((expected & ~model.present).sum(axis=1) / side_chain, 1).sum()
    return ScoreValue(float(bounded.sum(dtype=np.float64) + 2 * worst * missing), bounded)
