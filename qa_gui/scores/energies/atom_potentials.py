"""The four potentials over pairs of atoms.

DFIRE (Zhou and Zhou 2002) sets atom distances against those of an ideal gas in a finite sphere; RAPDF (Samudrala and
Moult 1998) against those of all atoms; and RW (Zhang and Zhang 2010) against those of a random-walk chain. GOAP (Zhou
and Skolnick 2011) is DFIRE plus five angles between the frames of each two atoms.
"""

from qa_gui.scores.energies.pair_potentials import pair_energies
from qa_gui.scores.energies.partial import charged_atom_energy
from qa_gui.scores.steps import ScoreValue, energy_step
from qa_gui.scores.subject import Subject

_WORST_RESIDUE, _WORST_RAPDF_RESIDUE = 40.0, 20.0
"""kT; see partial.py."""


def dfire_energy(subject: Subject) -> ScoreValue | None:
    pairs = subject.once(pair_energies)
    return None if pairs is None else charged_atom_energy(subject, [pairs.dfire], _WORST_RESIDUE)


def rapdf_energy(subject: Subject) -> ScoreValue | None:
    pairs = subject.once(pair_energies)
    return None if pairs is None else charged_atom_energy(subject, [pairs.rapdf], _WORST_RAPDF_RESIDUE)


def goap_energy(subject: Subject) -> ScoreValue | None:
    pairs = subject.once(pair_energies)
    return None if pairs is None else charged_atom_energy(subject, [pairs.dfire, pairs.angles], _WORST_RESIDUE)


def rw_energy(subject: Subject) -> ScoreValue | None:
    pairs = subject.once(pair_energies)
    return None if pairs is None else charged_atom_energy(subject, [pairs.rw], _WORST_RESIDUE)


DFIRE = energy_step(
    "dfire",
    "DFIRE",
    "All-atom energy: how usual the distances between atoms are in real proteins, compared with an ideal gas. It "
    "rewards tight, clash-free packing.",
    dfire_energy,
    priority=25,
)
RAPDF = energy_step(
    "rapdf",
    "RAPDF",
    "All-atom energy: how usual each distance is for these two kinds of atom, compared with any two atoms. It rewards "
    "the right atoms being near each other.",
    rapdf_energy,
    priority=24,
)
GOAP = energy_step(
    "goap",
    "GOAP",
    "All-atom energy: DFIRE plus how usual the relative orientation of each two atoms is. It rewards well-formed "
    "hydrogen bonds and side-chain packing.",
    goap_energy,
    priority=23,
)
RW = energy_step(
    "rw",
    "RW",
    "All-atom energy: how usual the distances between atoms are in real proteins, compared with a chain that wanders "
    "at random.",
    rw_energy,
    priority=22,
)
