"""`quality`: the quality to expect of each model, from all the evidence that the pool holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.io import Entry
from qa_gui.nn import run_network
from qa_gui.scores.agreement import Consensus, distinct_voters
from qa_gui.scores.quality.best_chance import chances_of_best
from qa_gui.scores.quality.order import expected_order, ordered_mean
from qa_gui.scores.quality.pool_evidence import ChainPanel, Witness, choose_references
from qa_gui.scores.quality.single import SingleEstimate, total_of
from qa_gui.scores.subject import Context
from qa_gui.structure import Model

ESTIMATES = 7
"""The rows that `Panel.estimate` gives."""


@dataclass(frozen=True, eq=False)
class PoolEvidence:
    context: Context
    entries: Sequence[Entry]
    single_residues: Floats
    """(M, N): `SingleEstimate.residues` on the target's positions."""
    single_placed: Floats

    def witness(self, index: int) -> Witness:
        entry, single = self.entries[index], np.column_stack([self.single_residues[index], self.single_placed[index]])
        return _witness(self.context, entry.model, single, entry.plddt, entry.b_kind == "error")

    def references(self) -> Ints:
        """The models that the pool is to be judged against."""
        return choose_references(distinct_voters(self.entries), ordered_mean(self.context, self.single_placed))

    def panel(self, references: Ints) -> "Panel":
        return Panel(self.context, [self.witness(index) for index in references])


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

    @property
    def estimate(self) -> Callable[[Witness], Floats]:
        """Gives (7, N), from 0 to 1: the estimates of `PoolNetwork`, then the local and the fitted consensus.

        The first and last two are NaN where the model has no residue. It pickles without the target's priors.
        """
        return partial(_estimate, self._chains)

    def judge(
        self, model: Model, single: SingleEstimate, plddt: Floats | None, from_error: bool = False
    ) -> tuple[float, Floats]:
        """The expected GDT_TS and (L,) lDDT-CA of any placed model, in the pool or not."""
        residues, placed, *_ = self.estimate(witness_of(self.context, model, single, plddt, from_error))
        return float(ordered_mean(self.context, placed)), residues[model.position]


def _estimate(panels: Sequence[tuple[slice, ChainPanel]], witness: Witness) -> Floats:
    estimates = np.empty((ESTIMATES, len(witness.ca)), np.float32)
    for chain, panel in panels:
        agreement = panel.references.compare(witness.ca[chain])
        features = panel.evidence(witness.part(chain), agreement)
        members = run_network("quality", features=features, shares=panel.shares)["estimates"]
        estimates[:-2, chain] = members.mean(axis=0).T
        estimates[-2:, chain] = panel.references.consensus(agreement)
    estimates[-2:, np.isnan(witness.ca[:, 0])] = np.nan
    return estimates


def witness_of(
    context: Context, model: Model, single: SingleEstimate, plddt: Floats | None, from_error: bool = False
) -> Witness:
    estimates = context.target.spread(model, np.column_stack([single.residues, single.placed]))
    return _witness(context, model, estimates, plddt, from_error)


def _witness(context: Context, model: Model, single: Floats, plddt: Floats | None, from_error: bool) -> Witness:
    confidence = context.target.spread(model, np.full(len(model), np.nan) if plddt is None else plddt)
    return Witness(context.target.spread(model, model.ca), single.astype(np.float32), confidence, from_error)


def summarise_quality(context: Context, references: int, estimates: Floats, region: Ints | None = None) -> Quality:
    """estimates: (ESTIMATES, M, N), for each model of a pool. region: positions to rank by, in place of the whole."""
    residues, placed, *spreads = estimates[:-2]
    totals = total_of(context, residues, placed, region).astype(float)
    below, above, scale = (ordered_mean(context, spread, region).astype(float) for spread in spreads)
    low, high = (totals - below).clip(min=0), (totals + above).clip(max=1)
    chain_totals = np.column_stack([ordered_mean(context, placed, chain) for chain in context.target.chain_slices])
    consensus = Consensus.of(estimates[-2:], references)
    return Quality(totals, low, high, chances_of_best(totals, scale), residues, chain_totals, consensus)
