"""`quality`: the quality to expect of each model, from all the evidence that the pool holds."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.nn import run_network
from qa_gui.scores.agreement import Agreement, References
from qa_gui.scores.quality.order import expected_order, ordered_mean
from qa_gui.scores.quality.pool_evidence import Candidate, ChainPanel
from qa_gui.scores.quality.single import estimate_single
from qa_gui.scores.subject import Context, Subject
from qa_gui.structure import Model, Target


class Panel:
    """A pool, reduced to the few reference models that any model is judged against."""

    def __init__(self, context: Context, members: Sequence[Candidate], laid_out: Sequence[References] = ()) -> None:
        """laid_out: each chain of these same models, if that is done already."""
        self.references = len(members)
        ordered, slices = context.once(expected_order), context.target.chain_slices
        self._chains = [
            (chain, ChainPanel([member.part(chain) for member in members], ordered[chain], references))
            for chain, references in zip_longest(slices, laid_out)
        ]

    def estimate(self, candidate: Candidate, agreements: Sequence[Agreement] = ()) -> Floats:
        """(5, N), from 0 to 1: the estimates of `PoolNetwork`. The first two are NaN where the model has no residue.

        agreements: of each chain with the references, if they are known already.
        """
        estimates = np.empty((5, len(candidate.ca)), np.float32)
        for (chain, panel), agreement in zip_longest(self._chains, agreements):
            features = panel.evidence(candidate.part(chain), agreement or panel.references.compare(candidate.ca[chain]))
            members = run_network("quality", features=features, shares=panel.shares)["estimates"]
            estimates[:, chain] = members.mean(axis=0).T
        return estimates

    def judge(self, subject: Subject, plddt: Floats | None, from_error: bool = False) -> tuple[float, Floats]:
        """The expected GDT_TS and (L,) lDDT-CA of any placed model, in the pool or not."""
        single, model, context = estimate_single(subject), subject.model, subject.context
        candidate = as_candidate(context.target, model, single.residues, single.placed, plddt, from_error)
        residues, placed, *_ = self.estimate(candidate)
        return float(ordered_mean(context, placed)), residues[model.position]


def as_candidate(
    target: Target, model: Model, residues: Floats, placed: Floats, plddt: Floats | None, from_error: bool = False
) -> Candidate:
    """From the (L,) arrays of a `SingleEstimate`."""
    single = target.spread(model, np.column_stack([residues, placed]))
    confidence = target.spread(model, np.full(len(model), np.nan) if plddt is None else plddt)
    return Candidate(target.spread(model, model.ca), single, confidence, from_error)
