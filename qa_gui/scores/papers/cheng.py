"""The Cheng score (after Wang, Tegge & Cheng 2009): support vector regression of GDT_TS."""

from qa_gui.scores.papers.cheng_features import cheng_agreement
from qa_gui.scores.papers.rbf_network import estimate_gdt
from qa_gui.scores.steps import ScoreValue, paper_step
from qa_gui.scores.subject import Subject


def cheng_score(subject: Subject) -> ScoreValue:
    agreement = cheng_agreement(subject)
    return ScoreValue(estimate_gdt(subject, "cheng", agreement.features), agreement.residues)


STEP = paper_step(
    "cheng",
    "Cheng",
    "Support vector regression on how well the model's secondary structure, burial, contacts and strand pairs agree "
    "with those predicted from the sequence.",
    cheng_score,
    priority=40,
)
