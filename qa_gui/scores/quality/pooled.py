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
            own = panel.evidence(candidate.part(chain), agreement or panel.references.compare(candidate.ca[chain]))
            found = run_network("quality", **panel.shared, **{name: values[None] for name, values in own.items()})
            estimates[:, chain] = found["estimates"][0].T
        estimates[:2, np.isnan(candidate.ca[:, 0])] = np.nan
        # The truth may well lie above what impossible geometry leaves of an estimate.
        estimates[3] += np.nan_to_num(estimates[1]) * (1 - candidate.soundness)
        estimates[1:3] *= candidate.soundness
        return estimates

    def judge(self, subject: Subject, plddt: Floats | None, from_error: bool = False) -> tuple[float, Floats]:
        """The expected GDT_TS and (L,) lDDT-CA of any placed model, in the pool or not."""
        single, model, context = estimate_single(subject, plddt, from_error), subject.model, subject.context
        residues, placed, *_ = self.estimate(as_candidate(context.target, model, single.alone, single.soundness))
        return float(ordered_mean(context, placed)), residues[model.position]


def as_candidate(target: Target, model: Model, alone: Floats, soundness: float) -> Candidate:
    """From the fields of a `SingleEstimate`."""
    return Candidate(target.spread(model, model.ca), target.spread(model, alone), soundness)
