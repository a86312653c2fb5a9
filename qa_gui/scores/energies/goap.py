"""GOAP (Zhou and Skolnick 2011): DFIRE plus five angles between the frames of each two atoms."""

from qa_gui.scores.energies.pair_potentials import pair_energies
from qa_gui.scores.energies.partial import charged_atom_energy
from qa_gui.scores.subject import Score, ScoreValue, Subject

WORST_RESIDUE = 40.0
"""kT; see scores/partial.py."""


def goap(subject: Subject) -> ScoreValue | None:
    pairs = subject.once(pair_energies)
    return None if pairs is None else charged_atom_energy(subject, [pairs.dfire, pairs.angles], WORST_RESIDUE)


SCORE = Score(
    name="goap",
    title="GOAP",
    description="All-atom energy: DFIRE plus how usual the relative orientation of each two atoms is. It rewards "
    "well-formed hydrogen bonds and side-chain packing.",
    higher_is_better=False,
    compute=goap,
)
