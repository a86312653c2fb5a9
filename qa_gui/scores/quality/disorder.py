"""`disorder`: the chance that a residue has no fixed place, from the sequence and the predictors' confidence."""

from collections.abc import Sequence

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.scores.agreement import evenly
from qa_gui.scores.declarations import Track
from qa_gui.scores.files import B_COLUMN
from qa_gui.scores.quality.order import expected_order
from qa_gui.scores.steps import Output, Step
from qa_gui.scores.subject import PoolSubject
from qa_gui.storage import load_parameters

_REACHES = (2, 12)
"""Residues on each side, over which confidence is averaged."""
_MOST_MODELS = 50


def disorder_evidence(ordered: Floats, plddts: Sequence[Floats]) -> Floats:
    """(n, 3) for one chain, from its chance of order by the sequence and the (n,) pLDDT of one or more models.

    A residue is in doubt only if no model is confident of it. Its features are NaN where no model has any pLDDT near.
    """
    best = np.fmax.reduce(plddts)
    known, columns = np.isfinite(best), [np.log((1.01 - ordered) / ordered)]
    for reach in _REACHES:
        sums, counts = (
            np.convolve(each, np.ones(2 * reach + 1))[reach:-reach] for each in (np.nan_to_num(best), known)
        )
        columns.append(np.divide(sums, counts, out=np.full(len(best), np.nan), where=counts > 0))
    return np.column_stack(columns)


def _disorder(subject: PoolSubject) -> Output:
    target, ordered = subject.pool.target, subject.context.once(expected_order)
    told = [(e.model, plddt) for e in subject.entries if e.b_kind != "error" and (plddt := e.plddt) is not None]
    by_confidence = np.argsort([plddt.mean() for _, plddt in told])
    plddts = [target.spread(*told[index]) for index in evenly(by_confidence, _MOST_MODELS)]
    disorder = 1 - ordered
    if plddts:
        chains = [disorder_evidence(ordered[chain], [each[chain] for each in plddts]) for chain in target.chain_slices]
        parameters = load_parameters("disorder")
        chances = 1 / (1 + np.exp(-np.concatenate(chains) @ parameters["weights"] - parameters["offset"]))
        disorder = np.where(np.isnan(chances), disorder, chances).astype(np.float32)
    return Output(local={"disorder": np.where(np.isnan(subject.local["accessibility"]), np.nan, disorder)})


STEP = Step(
    "disorder",
    "pool",
    _disorder,
    gives=(
        Track(
            "disorder",
            "Disorder",
            "The chance that an experiment would not see this residue, from the sequence and the pool's pLDDT.",
            "lower",
            (0, 1),
            priority=40,
        ),
    ),
    needs=("priors", "secondary"),
    options=(B_COLUMN,),
    version=1,
)
