"""Weighting the terms of OPUS-Ca and OPUS-PSP so that their sums follow GDT_TS within labelled pools."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from qa_gui.arrays import Floats
from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.pools import LabelledPool, labelled_pools
from qa_gui.progress import Progress
from qa_gui.scores.energies import opus_ca_terms, opus_psp_terms
from qa_gui.storage import save_parameters

FEWEST_MODELS, MOST_MODELS = 5, 40
LONGEST_TARGET = 350
LEAST_SPREAD = 0.03
"""The standard deviation of GDT_TS below which a pool says little about ranking."""
STIFFNESS = 0.003
"""The correlation that a weight must gain to move by a factor e. It keeps every term in its score."""


@dataclass(frozen=True, eq=False)
class TermSample:
    """One score's terms in one pool."""

    score: str
    pool: LabelledPool
    terms: Floats
    """(models, terms)."""
    gdt_ts: Floats

    def correlation(self, weights: Floats) -> float:
        return float(np.corrcoef(-self.terms @ weights, self.gdt_ts)[0, 1])


def sample_terms(workspace: Workspace, progress: Progress) -> Iterator[TermSample]:
    pools = [
        pool
        for pool in labelled_pools(workspace, progress)
        if pool.models >= FEWEST_MODELS and len(pool.sequence) <= LONGEST_TARGET
    ]
    for done, labelled in enumerate(pools):
        progress("Weighting the OPUS terms", done, len(pools))
        pool, truth = labelled.read()
        models = [entry.model for entry in pool.entries]
        longest = max(map(len, models))
        whole = np.random.default_rng(0).permutation([k for k, model in enumerate(models) if len(model) == longest])
        all_atom = [k for k in whole if models[k].has_side_chains]
        for score, terms, usable in (("opus_ca", opus_ca_terms, whole), ("opus_psp", opus_psp_terms, all_atom)):
            chosen = list(usable)[:MOST_MODELS]
            if len(chosen) >= FEWEST_MODELS and truth[chosen].std() >= LEAST_SPREAD:
                totals = np.array([[term.energies.sum() for term in terms(models[k])] for k in chosen])
                yield TermSample(score, labelled, totals, truth[chosen])


def best_weights(samples: Sequence[TermSample]) -> Floats:
    """Positive weights that maximise the mean correlation."""

    def loss(logs: Floats) -> float:
        correlations = [sample.correlation(np.exp(logs)) for sample in samples]
        mean = np.average(correlations, weights=[sample.pool.weight for sample in samples])
        return float(STIFFNESS * logs @ logs - mean)

    return np.exp(minimize(loss, np.zeros(samples[0].terms.shape[1]), method="L-BFGS-B").x)


def fit(workspace: Workspace, progress: Progress) -> None:
    samples = list(sample_terms(workspace, progress))
    weights = {name: best_weights([s for s in samples if s.score == name]) for name in ("opus_ca", "opus_psp")}
    save_parameters("opus_weights", weights)
