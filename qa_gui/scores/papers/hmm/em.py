"""Training by expectation maximisation, and choosing the number of states."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.progress import Progress, silent
from qa_gui.scores.papers.hmm.emission import (
    SYMBOL_BACKGROUND,
    Observations,
    residue_evidence,
    shape_evidence,
    symbol_evidence,
)
from qa_gui.scores.papers.hmm.model import Counts, Hmm
from qa_gui.scores.papers.hmm.paths import posteriors
from qa_gui.sequence import COMPOSITION

MOST_STEPS = 100
TOLERANCE = 1e-4
"""Training stops when a step gains less log-likelihood than this for each residue."""
_LEAST_COUNT = 1e-9
"""Keeps every parameter above zero, so that no chain is impossible."""


@dataclass(frozen=True, eq=False)
class Training:
    counts: Counts
    """The statistics of the last step, with those of the fixed chains."""
    log_likelihoods: Floats
    """Before each step. With fixed chains, it includes their expected complete log-likelihood."""

    @property
    def hmm(self) -> Hmm:
        return self.counts.most_likely()


def train(
    start: Hmm, chains: Observations, fixed: Counts | None = None, steps: int = MOST_STEPS, progress: Progress = silent
) -> Training:
    """Baum-Welch. `fixed` holds the statistics of further training chains, which are added at every step."""
    evidence = {
        "shapes": shape_evidence(chains.triplets),
        "symbols": symbol_evidence(chains.profile, chains.indel),
        "residues": residue_evidence(chains.profile, chains.environments),
    }
    hmm = start
    if fixed is None:
        fixed = Counts({name: np.full(array.shape, _LEAST_COUNT) for name, array in hmm.arrays().items()})
    history: list[float] = []
    for step in range(steps):
        progress("Training the HMM", step, steps)
        weights = hmm.arrays()
        terms = {name: values @ weights[name].T for name, values in evidence.items()}
        emissions = terms["shapes"] * terms["symbols"] * terms["residues"]
        likelihoods, states, transitions = posteriors(hmm, emissions, chains.linked)
        mixtures = {name: weights[name] * ((states / terms[name]).T @ values) for name, values in evidence.items()}
        counts = fixed + Counts({"initial": states[~chains.linked].sum(axis=0), "transitions": transitions, **mixtures})
        of_fixed = sum((fixed.arrays[name] * np.log(array)).sum() for name, array in weights.items())
        history.append(np.log(likelihoods).sum() + of_fixed)
        hmm = counts.most_likely()
        if step and history[-1] - history[-2] < TOLERANCE * len(chains):
            break
    return Training(counts, np.array(history))


def starting_hmm(states: int = 17, seed: int = 0) -> Hmm:
    """The Gaussians are dealt out among the states, so that with 17 each state starts on its own letter."""
    rng = np.random.default_rng(seed)
    fewer = min(states, 17)
    dealt = np.arange(states)[:, None] % fewer == np.arange(17) % fewer
    weights = {
        "initial": np.ones(states),
        "transitions": np.ones((states, states)),
        "shapes": dealt + 0.002,
        "symbols": np.tile(SYMBOL_BACKGROUND, (states, 1)),
        "residues": np.tile(COMPOSITION, (states, 1)),
    }
    # States that start on the same Gaussian part only if they differ a little.
    return Counts({name: array * rng.uniform(0.8, 1.2, array.shape) for name, array in weights.items()}).most_likely()


def information_criteria(
    chains: Observations, candidates: Iterable[int], progress: Progress = silent
) -> dict[int, float]:
    """The BIC of an HMM trained with each number of states. The lowest is best."""
    criteria = {}
    for states in candidates:
        training = train(starting_hmm(states), chains, progress=progress)
        penalty = training.hmm.free_parameters * np.log(len(chains))
        criteria[states] = float(penalty - 2 * training.log_likelihoods[-1])
    return criteria
