"""RW (Zhang and Zhang 2010): atom distances against those of a random-walk chain."""

from qa_gui.scores.pair_energies import summed_energy
from qa_gui.scores.subject import Score, ScoreValue, Subject

WORST_RESIDUE = 30.0
"""kT; see `charged_sum`."""


def rw(subject: Subject) -> ScoreValue | None:
    return summed_energy(subject, lambda pairs: pairs.rw, WORST_RESIDUE)


SCORE = Score(
    name="rw",
    title="RW",
    description="All-atom energy: how usual the distances between atoms are in real proteins, compared with a chain "
    "that wanders at random.",
    higher_is_better=False,
    compute=rw,
)
