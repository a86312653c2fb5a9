"""`quality`: the quality to expect of each model, from all the evidence that the pool holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.ranking.best_chance import chances_of_best
from qa_gui.ranking.consensus import Consensus, ForEach, distinct_models, pool_consensus
from qa_gui.ranking.network import quality_network, standardised
from qa_gui.ranking.order import expected_order, ordered_mean
from qa_gui.ranking.pool_evidence import ChainPanel, Witness, choose_references
from qa_gui.ranking.single import SingleEstimate, total_of
from qa_gui.scores.subject import Context
from qa_gui.sequence.layers import Layers, sigmoid
from qa_gui.storage.resources import load_parameters
from qa_gui.structure.model import Model

pool_network = partial(quality_network, graphs=(), outputs=5)
"""Gives corrections to the logits of the two single-model estimates, then the logits of three spreads: the distances
to the lower and upper ends of the interval, and the scale of the error relative to the rest of the pool."""
SPREAD_OFFSET = -2.5


@dataclass(frozen=True, eq=False)
class PoolEvidence:
    context: Context
    models: Sequence[Model]
    single_residues: Floats
    """(M, N): `SingleEstimate.residues` on the target's positions."""
    single_placed: Floats
    plddt: Sequence[Floats | None]
    """For each model, (L,) from 0 to 1."""
    from_error: Sequence[bool]
    """For each model, whether that was converted from an error in Å."""

    def witness(self, index: int) -> Witness:
        single = np.column_stack([self.single_residues[index], self.single_placed[index]])
        return _witness(self.context, self.models[index], single, self.plddt[index], self.from_error[index])


@dataclass(frozen=True, eq=False)
class Quality:
    totals: Floats
    """(M,): expected GDT_TS; for a region, its expected lDDT-CA."""
    low: Floats
    high: Floats
    """The ends of the 80% interval."""
    p_best: Floats
    residues: Floats
    """(M, N): expected lDDT-CA."""
    chain_totals: Floats
    """(M, chains): each chain's expected GDT_TS."""
    consensus: Consensus


class Panel:
    """A pool, reduced to the few reference models that any model is judged against."""

    def __init__(self, context: Context, references: Sequence[Witness]) -> None:
        self.context = context
        self.references = len(references)
        ordered = context.once(expected_order)
        self._chains = [
            (chain, ChainPanel([witness.part(chain) for witness in references], ordered[chain]))
            for chain in context.target.chain_slices
        ]

    @classmethod
    def of(cls, evidence: PoolEvidence) -> "Panel":
        singles = ordered_mean(evidence.context, evidence.single_placed)
        chosen = choose_references(distinct_models(evidence.models), singles)
        return cls(evidence.context, [evidence.witness(index) for index in chosen])

    def estimate(self, witness: Witness) -> Floats:
        """(5, N): the outputs of `pool_network`, from 0 to 1. The first two are NaN where the model has no residue."""
        parameters, chains = load_parameters("quality"), []
        for chain, panel in self._chains:
            features = panel.evidence(witness.part(chain))
            logits = pool_network(Layers(parameters), standardised(features, parameters)[None], panel.shares[None])
            logits[..., :2] += features[:, :2]
            logits[..., 2:] += SPREAD_OFFSET
            chains.append(sigmoid(logits).mean(axis=0) * parameters["scales"])
        return np.concatenate(chains).T

    def judge(
        self, model: Model, single: SingleEstimate, plddt: Floats | None, from_error: bool = False
    ) -> tuple[float, Floats]:
        """The expected GDT_TS and (L,) lDDT-CA of any placed model, in the pool or not."""
        residues, placed, *_ = self.estimate(witness_of(self.context, model, single, plddt, from_error))
        return float(ordered_mean(self.context, placed)), residues[model.position]


def witness_of(
    context: Context, model: Model, single: SingleEstimate, plddt: Floats | None, from_error: bool = False
) -> Witness:
    estimates = context.target.spread(model, np.column_stack([single.residues, single.placed]))
    return _witness(context, model, estimates, plddt, from_error)


def _witness(context: Context, model: Model, single: Floats, plddt: Floats | None, from_error: bool) -> Witness:
    confidence = context.target.spread(model, np.full(len(model), np.nan) if plddt is None else plddt)
    return Witness(context.target.spread(model, model.ca), single.astype(np.float32), confidence, from_error)


def estimate_quality(evidence: PoolEvidence, for_each: ForEach, region: Ints | None = None) -> Quality:
    """region: positions to rank by, in place of the whole target."""
    context, count, panel = evidence.context, len(evidence.models), Panel.of(evidence)
    chains = context.target.chain_slices
    totals, spreads, chain_totals = np.zeros(count), np.zeros((count, 3)), np.zeros((count, len(chains)))
    residues = np.zeros((count, len(context.target)), np.float32)

    def work(index: int) -> None:
        estimates = panel.estimate(evidence.witness(index))
        residues[index] = estimates[0]
        totals[index] = total_of(context, estimates[0], estimates[1], region)
        spreads[index] = ordered_mean(context, estimates[2:], region)
        chain_totals[index] = [ordered_mean(context, estimates[1], chain) for chain in chains]

    for_each(count, work)
    low, high = (totals - spreads[:, 0]).clip(min=0), (totals + spreads[:, 1]).clip(max=1)
    consensus = pool_consensus(context.target, evidence.models, for_each)
    return Quality(totals, low, high, chances_of_best(totals, spreads[:, 2]), residues, chain_totals, consensus)
