"""SSMatch, the HMM paper's baseline: agreement with the secondary structure that the sequence predicts."""

import numpy as np

from qa_gui.scores.energies import missing_stretches
from qa_gui.scores.steps import ScoreValue, paper_step
from qa_gui.scores.subject import Subject

_CUT = 6
"""Residues. Cutting a wrong helix or strand turns its stubs into coil, which must not count as agreement."""


def ss_match_score(subject: Subject) -> ScoreValue:
    predicted = subject.context.priors.secondary[subject.model.position].argmax(axis=1)
    agrees = predicted == subject.secondary.states
    matches = max(int(agrees.sum()) - _CUT * missing_stretches(subject), 0)
    return ScoreValue(matches / len(subject.context.target), agrees.astype(np.float32))


STEP = paper_step(
    "ss_match",
    "SSMatch",
    "The share of the target's residues that the model puts in the secondary structure predicted from the sequence.",
    ss_match_score,
    priority=32,
)
