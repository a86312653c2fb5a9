"""Scoring a model with the HMM: HMM.Z, the best path, and each residue's local score."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.scores.energies import subject_environments
from qa_gui.scores.papers.hmm.emission import sequence_terms, shape_evidence
from qa_gui.scores.papers.hmm.local import local_scores
from qa_gui.scores.papers.hmm.model import Hmm, shipped_hmm
from qa_gui.scores.papers.hmm.paths import best_path, forward
from qa_gui.scores.subject import Context, Score, ScoreValue, Subject
from qa_gui.structure import angle_triplets

_MISSING_RESIDUE, _MISSING_TRIPLET = -4.0, -3.0
"""Nats. Together they are less than the worst residues of real models score, so that cutting those out loses."""


@dataclass(frozen=True, eq=False)
class Reading:
    """What the HMM makes of a model of L residues."""

    log_odds: Floats
    """(L,): each residue's, given those before it."""
    path_log_odds: Floats
    """(L,): each residue's along the best path."""
    states: Ints
    charge: float
    """For the residues and the angle triplets that the model lacks."""


def _target_terms(context: Context) -> tuple[Hmm, Floats]:
    priors = context.priors
    hmm = context.trained_hmm or shipped_hmm(priors.profile_kind)
    return hmm, sequence_terms(hmm, priors.profile, priors.indel)


def read(subject: Subject) -> Reading:
    """For `Subject.once`."""
    model, target = subject.model, subject.context.target
    hmm, sequence = subject.context.once(_target_terms)
    triplets, environments, linked = angle_triplets(model), subject.once(subject_environments), model.linked
    emissions = shape_evidence(triplets) @ hmm.shapes.T * sequence[model.position, environments]
    states, path_factors = best_path(hmm, emissions, linked)
    lacking = sum(max(len(chain) - 3, 0) for chain in target.sequences) - np.isfinite(triplets[:, 0]).sum()
    return Reading(
        np.log(forward(hmm, emissions, linked)[0]),
        np.log(path_factors),
        states,
        float(lacking * _MISSING_TRIPLET + (len(target) - len(model)) * _MISSING_RESIDUE),
    )


def _hmm_z(subject: Subject) -> ScoreValue:
    reading = subject.once(read)
    local = local_scores(subject.model, reading.log_odds, subject.once(subject_environments))
    return ScoreValue(float(reading.log_odds.sum()) + reading.charge, local, reading.states)


def _hmm_viterbi(subject: Subject) -> ScoreValue:
    reading = subject.once(read)
    factors = reading.path_log_odds
    return ScoreValue(float(factors.sum()) + reading.charge, factors.astype(np.float32), reading.states)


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
