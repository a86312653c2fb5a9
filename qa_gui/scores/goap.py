"""GOAP (Zhou and Skolnick 2011): DFIRE plus five angles between the frames of each two atoms."""

from qa_gui.scores.pair_energies import summed_energy
from qa_gui.scores.subject import Score, ScoreValue, Subject

WORST_RESIDUE = 60.0
"""kT; see `charged_sum`."""


def goap(subject: Subject) -> ScoreValue | None:
    return summed_energy(subject, lambda pairs: pairs.dfire + pairs.angles, WORST_RESIDUE)


SCORE = Score(
    name="goap",
    title="GOAP",
    description="All-atom energy: DFIRE plus how usual the relative orientation of each two atoms is. It rewards "
    "well-formed hydrogen bonds and side-chain packing.",
    higher_is_better=False,
    compute=goap,
)
