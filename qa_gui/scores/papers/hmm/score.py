"""Scoring a model with the HMM: HMM.Z, the best path, and each residue's local score."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.scores.declarations import PAPERS, Column, Track
from qa_gui.scores.energies import subject_environments
from qa_gui.scores.papers.hmm.emission import sequence_terms, shape_evidence
from qa_gui.scores.papers.hmm.local import local_scores
from qa_gui.scores.papers.hmm.model import STATE_LETTERS, Hmm, shipped_hmm
from qa_gui.scores.papers.hmm.paths import best_path, forward
from qa_gui.scores.steps import Output, ScoreValue, Step, paper_step
from qa_gui.scores.subject import Context, Subject
from qa_gui.structure import angle_triplets

_MISSING_RESIDUE, _MISSING_TRIPLET = -4.0, -3.0
"""Nats. Together they are less than the worst residues of real models score, so that cutting those out loses."""


@dataclass(frozen=True, eq=False)
class Likelihoods:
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
    hmm = context.shared.get("hmm") or shipped_hmm(priors.profile_kind)
    return hmm, sequence_terms(hmm, priors.profile, priors.indel)


def hmm_likelihoods(subject: Subject) -> Likelihoods:
    """For `Subject.once`."""
    model, target = subject.model, subject.context.target
    hmm, sequence = subject.context.once(_target_terms)
    triplets, environments, linked = angle_triplets(model), subject.once(subject_environments), model.linked
    emissions = shape_evidence(triplets) @ hmm.shapes.T * sequence[model.position, environments]
    states, path_factors = best_path(hmm, emissions, linked)
    lacking = sum(max(len(chain) - 3, 0) for chain in target.sequences) - np.isfinite(triplets[:, 0]).sum()
    return Likelihoods(
        np.log(forward(hmm, emissions, linked)[0]),
        np.log(path_factors),
        states,
        float(lacking * _MISSING_TRIPLET + (len(target) - len(model)) * _MISSING_RESIDUE),
    )


def hmm_z(subject: Subject) -> ScoreValue:
    found = subject.once(hmm_likelihoods)
    local = local_scores(subject, found.log_odds)
    return ScoreValue(float(found.log_odds.sum()) + found.charge, local)


def hmm_viterbi(subject: Subject) -> ScoreValue:
    found = subject.once(hmm_likelihoods)
    return ScoreValue(float(found.path_log_odds.sum()) + found.charge, found.path_log_odds.astype(np.float32))


def _with_states(subject: Subject) -> Output:
    score = hmm_z(subject)
    return Output({"hmm_z": score.total}, {"hmm": score.residues, "hmm_state": subject.once(hmm_likelihoods).states})


HMM_Z = Step(
    "hmm_z",
    "model",
    _with_states,
    gives=(
        Column(
            "hmm_z",
            "HMM.Z",
            "How well the backbone's local shapes and environments suit the sequence profile: a hidden Markov model's "
            "log-likelihood, summed over all paths through its states.",
            "higher",
            PAPERS,
            priority=35,
        ),
        Track(
            "hmm",
            "HMM local score",
            "The residue's log-odds under the HMM, given what precedes it.",
            "higher",
            priority=50,
        ),
        Track("hmm_state", "HMM state", "The state on the HMM's best path.", letters=STATE_LETTERS, priority=25),
    ),
    needs=("secondary", "priors", "hmm"),
    version=2,
)
BEST_PATH = paper_step(
    "hmm_viterbi",
    "HMM best path",
    "The log-likelihood of the hidden Markov model's single best path, which gives the state letters.",
    hmm_viterbi,
    priority=31,
    needs=("hmm",),
)
