"""DFIRE (Zhou and Zhou 2002): atom distances against those of an ideal gas in a finite sphere."""

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.scores.energies.pair_potentials import PairEnergies, pair_energies
from qa_gui.scores.energies.partial import charged_atom_energy
from qa_gui.scores.subject import Score, ScoreValue, Subject
from qa_gui.structure import Model

WORST_RESIDUE = 40.0
"""kT; see scores/partial.py."""


def dfire(subject: Subject) -> ScoreValue | None:
    pairs = subject.once(pair_energies)
    return None if pairs is None else charged_atom_energy(subject, [pairs.dfire], WORST_RESIDUE)


def chain_pair_dfire(model: Model, pairs: PairEnergies) -> Floats:
    """(chains, chains), symmetric with a zero diagonal: the energy in kT between each two chains of the model."""
    chains = len(model.chain_names)
    first, second = model.chain[pairs.dfire.rows].astype(np.intp)
    between = pairs.dfire.energies * (first != second)
    energies = np.bincount(first * chains + second, between, chains**2).reshape(chains, chains)
    return (energies + energies.T).astype(np.float64)


SCORE = Score(
    name="dfire",
    title="DFIRE",
    description="All-atom energy: how usual the distances between atoms are in real proteins, compared with an ideal "
    "gas. It rewards tight, clash-free packing.",
    higher_is_better=False,
    compute=dfire,
)
