"""`quality_single`: the quality to expect of a model, from its coordinates and the target's sequence alone."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.nn import run_network
from qa_gui.scores.quality.evidence import ChainEvidence, chain_evidence
from qa_gui.scores.quality.neighbourhoods import neighbourhood_weights
from qa_gui.scores.quality.order import ordered_mean
from qa_gui.scores.subject import Context, Subject

TRIMMING_CHARGE = 0.25
"""A missing residue counts as wrong, but trimming also hides evidence against the rest. So the total is multiplied
by the model's coverage to this power."""


@dataclass(frozen=True, eq=False)
class SingleEstimate:
    total: float
    """Expected GDT_TS."""
    residues: Floats
    """(L,): expected lDDT-CA."""
    placed: Floats
    """(L,): the expected share of GDT_TS's four thresholds that each residue meets. The total is their mean."""


def estimate_single(subject: Subject) -> SingleEstimate:
    estimates = np.concatenate([estimate_chain(chain) for chain in chain_evidence(subject)])
    residues, placed = estimates[subject.model.position].T
    return SingleEstimate(float(total_of(subject.context, *estimates.T)), residues, placed)


def total_of(context: Context, residues: Floats, placed: Floats, region: Ints | None = None) -> Floats:
    """The expected GDT_TS that (..., N) per-residue estimates add up to.

    For a region's positions it is their expected lDDT-CA, which does not depend on where the rest of the model lies.
    """
    return ordered_mean(context, placed if region is None else residues, region)


def estimate_chain(chain: ChainEvidence) -> Floats:
    """(n, 2): expected lDDT-CA and share of thresholds, NaN where the model has no residue."""
    if not chain.present.any():
        return np.full((len(chain.present), 2), np.nan, np.float32)
    shares, graphs = chain.ordered / chain.ordered.sum(), neighbourhood_weights(chain.ca, chain.ordered)
    members = run_network("quality_single", features=chain.features, shares=shares, **graphs)["estimates"]
    estimates = members.mean(axis=0)
    estimates[:, 1] *= (shares @ chain.present) ** TRIMMING_CHARGE
    return np.where(chain.present[:, None], estimates, np.nan)
