"""RW (Zhang and Zhang 2010): atom distances against those of a random-walk chain."""

from qa_gui.scores.energies.pair_potentials import pair_energies
from qa_gui.scores.energies.partial import charged_atom_energy
from qa_gui.scores.subject import Score, ScoreValue, Subject

WORST_RESIDUE = 40.0
"""kT; see scores/partial.py."""


def rw(subject: Subject) -> ScoreValue | None:
    pairs = subject.once(pair_energies)
    return None if pairs is None else charged_atom_energy(subject, [pairs.rw], WORST_RESIDUE)


SCORE = Score(
    name="rw",
    title="RW",
    description="All-atom energy: how usual the distances between atoms are in real proteins, compared with a chain "
    "that wanders at random.",
    higher_is_better=False,
    compute=rw,
)
