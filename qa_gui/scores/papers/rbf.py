"""RBF1 and RBF2 (sampling paper, "RBF NNs"): two networks on the same 14 features."""

from functools import partial

from qa_gui.scores.papers.rbf_inputs import rbf_features, residue_terms
from qa_gui.scores.papers.rbf_network import estimate_gdt
from qa_gui.scores.steps import ScoreValue, paper_step
from qa_gui.scores.subject import Subject

_ERROR_WEIGHT = 4
"""In the per-residue values: accessibility that is off by a half then costs as much as a wrong state."""


def rbf_score(name: str, subject: Subject) -> ScoreValue:
    chances, errors = subject.once(residue_terms)
    return ScoreValue(estimate_gdt(subject, name, subject.once(rbf_features)), chances - _ERROR_WEIGHT * errors)


RBF1 = paper_step(
    "rbf1",
    "RBF1",
    "A network on 14 features: agreement with the predicted secondary structure and burial, and how usual the model's "
    "kinds of contact are.",
    partial(rbf_score, "rbf1"),
    priority=34,
)
RBF2 = paper_step(
    "rbf2",
    "RBF2",
    "As RBF1, but fitted only on each target's better-than-average models, to tell the good ones apart.",
    partial(rbf_score, "rbf2"),
    priority=33,
)
