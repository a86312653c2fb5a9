"""Environment fitness (Xu & Xu 2000): how well each amino acid suits its secondary structure and burial."""

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.scores.steps import ScoreValue, energy_step
from qa_gui.scores.subject import Subject
from qa_gui.storage import load_parameters

BURIAL_EDGES = (0.07, 0.37)
"""Relative accessibility between buried, intermediate and exposed. They part native residues about evenly."""
ENVIRONMENTS = 9
_CUT = 4.0
"""The charge for each stretch that a model lacks, beyond its residues' own: the cut also changes their neighbours."""


def environments(secondary: Ints, accessibility: Floats) -> Ints:
    """(L,): 3 * (helix, strand or coil) + (buried, intermediate or exposed)."""
    return (3 * secondary + (accessibility > BURIAL_EDGES[0]) + (accessibility > BURIAL_EDGES[1])).astype(np.int8)


def subject_environments(subject: Subject) -> Ints:
    """For `Subject.once`."""
    return environments(subject.secondary.states, subject.accessibility)


def environment_odds() -> Floats:
    """(20, 9): P(residue | environment) / P(residue) in native structures."""
    return load_parameters("fitness")["odds"]


def missing_stretches(subject: Subject) -> int:
    """The number of runs of the target's residues that the model lacks."""
    ends = np.concatenate([[-1], subject.model.position, [len(subject.context.target)]])
    return int(np.count_nonzero(ends[1:] - ends[:-1] > 1))


def fitness_energy(subject: Subject) -> ScoreValue:
    energies = -np.log(environment_odds())
    model = subject.model
    residues = energies[model.types, subject.once(subject_environments)]
    # A missing residue counts as being in the environment that suits it least.
    charges = energies.max(axis=1)[subject.context.target.types]
    charges[model.position] = residues
    return ScoreValue(float(charges.sum(dtype=np.float64) + _CUT * missing_stretches(subject)), residues)


STEP = energy_step(
    "fitness",
    "Fitness",
    "An energy for how well each amino acid suits the secondary structure and burial that the model gives it.",
    fitness_energy,
    priority=21,
)
