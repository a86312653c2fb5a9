"""RAPDF (Samudrala and Moult 1998): each pair of atom types' distances against those of all atoms."""

from qa_gui.scores.energies.pair_potentials import pair_energies
from qa_gui.scores.energies.partial import charged_atom_energy
from qa_gui.scores.subject import Score, ScoreValue, Subject

WORST_RESIDUE = 20.0
"""kT; see scores/partial.py."""


def rapdf(subject: Subject) -> ScoreValue | None:
    pairs = subject.once(pair_energies)
    return None if pairs is None else charged_atom_energy(subject, [pairs.rapdf], WORST_RESIDUE)


SCORE = Score(
    name="rapdf",
    title="RAPDF",
    description="All-atom energy: how usual each distance is for these two kinds of atom, compared with any two "
    "atoms. It rewards the right atoms being near each other.",
    higher_is_better=False,
    compute=rapdf,
)
