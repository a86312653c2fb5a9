"""Scoring a model with the HMM: HMM.Z, the best path, and each residue's local score."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.scores.fitness import subject_environments
from qa_gui.scores.hmm.emission import LEAST_DENSITY, sequence_terms, shape_evidence
from qa_gui.scores.hmm.model import Hmm, shipped_hmm
from qa_gui.scores.hmm.paths import best_path, forward
from qa_gui.scores.subject import Context, Score, ScoreValue, Subject
from qa_gui.structure.angles import angle_triplets


@dataclass(frozen=True, eq=False)
class _TargetTerms:
    hmm: Hmm
    sequence: Floats
    """(N, 9, S), as in `sequence_terms`."""
    worst: Floats
    """(N,): the logarithm of the least that those terms can be."""


@dataclass(frozen=True, eq=False)
class _Reading:
    emissions: Floats
    """(L, S)."""
    states: Ints
    path_factors: Floats
    charge: float
    """The log-likelihood of the residues and the angle triplets that the model lacks."""


def _target_terms(context: Context) -> _TargetTerms:
    priors = context.priors
    hmm = context.trained_hmm or shipped_hmm(priors.profile_kind)
    sequence = sequence_terms(hmm, priors.profile, priors.indel)
    return _TargetTerms(hmm, sequence, np.log(sequence.min(axis=(1, 2))))


def _read(subject: Subject) -> _Reading:
    model, target, terms = subject.model, subject.context.target, subject.context.once(_target_terms)
    triplets = angle_triplets(model)
    sequence = terms.sequence[model.position, subject.once(subject_environments)]
    emissions = shape_evidence(triplets) @ terms.hmm.shapes.T * sequence
    lacking = sum(max(len(chain) - 3, 0) for chain in target.sequences) - np.isfinite(triplets[:, 0]).sum()
    charge = lacking * np.log(LEAST_DENSITY) + terms.worst.sum() - terms.worst[model.position].sum()
    return _Reading(emissions, *best_path(terms.hmm, emissions, model.linked), float(charge))


def _hmm_z(subject: Subject) -> ScoreValue:
    reading = subject.once(_read)
    likelihoods, _ = forward(subject.context.once(_target_terms).hmm, reading.emissions, subject.model.linked)
    logs = np.log(likelihoods)
    return ScoreValue(float(logs.sum()) + reading.charge, logs.astype(np.float32), reading.states)


def _hmm_viterbi(subject: Subject) -> ScoreValue:
    reading = subject.once(_read)
    logs = np.log(reading.path_factors)
    return ScoreValue(float(logs.sum()) + reading.charge, logs.astype(np.float32), reading.states)


SCORE = Score(
    "hmm_z",
    "HMM.Z",
    "How well the backbone's local shapes and environments suit the sequence profile: a hidden Markov model's "
    "log-likelihood, summed over all paths through its states.",
    higher_is_better=True,
    compute=_hmm_z,
)
VITERBI_SCORE = Score(
    "hmm_viterbi",
    "HMM best path",
    "The log-likelihood of the hidden Markov model's single best path, which gives the state letters.",
    higher_is_better=True,
    compute=_hmm_viterbi,
)
