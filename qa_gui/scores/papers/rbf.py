"""RBF1 and RBF2 (sampling paper, "RBF NNs"): two networks on the same 14 features."""

from functools import partial

from qa_gui.scores.papers.rbf_inputs import rbf_features, residue_terms
from qa_gui.scores.papers.rbf_network import estimate_gdt
from qa_gui.scores.subject import Score, ScoreValue, Subject

_ERROR_WEIGHT = 4
"""In the per-residue values: accessibility that is off by a half then costs as much as a wrong state."""


def _rbf(name: str, subject: Subject) -> ScoreValue:
    chances, errors = subject.once(residue_terms)
    return ScoreValue(estimate_gdt(subject, name, subject.once(rbf_features)), chances - _ERROR_WEIGHT * errors)


RBF1 = Score(
    "rbf1",
    "RBF1",
    "A network on 14 features: agreement with the predicted secondary structure and burial, and how usual the model's "
    "kinds of contact are.",
    higher_is_better=True,
    compute=partial(_rbf, "rbf1"),
)
RBF2 = Score(
    "rbf2",
    "RBF2",
    "As RBF1, but fitted only on each target's better-than-average models, to tell the good ones apart.",
    higher_is_better=True,
    compute=partial(_rbf, "rbf2"),
)
