"""How well the advice finds and mends real errors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from qa_gui.errors import InputError
from qa_gui.pipeline import Assessment
from qa_gui.refine import Advice, advise, inner_rows
from qa_gui.structure import Model, count_problems, lddt

_URGENT = 3


@dataclass(frozen=True)
class AdviceAccuracy:
    """Of the advice on one model. Shares are of residues away from the chain's ends; NaN where there are none."""

    precision: float
    """Of the residues in the three most urgent segments, the share whose true lDDT-CA is below the model's median."""
    coverage: float
    recall: float
    """Of the worst tenth of residues, the share in any segment."""
    gain: float
    """The hybrid's true lDDT-CA less the model's; NaN if no graft is offered."""
    expected_gain: float
    graft_gains: tuple[float, ...]
    """The true gain of each graft by itself."""
    new_breaks: int


def measure_advice(assessments: Iterable[Assessment]) -> dict[str, dict[str, float]]:
    """The summaries for the "top" and the "median" model, by rank, of pools that have a native."""
    outcomes: dict[str, list[AdviceAccuracy]] = {"top": [], "median": []}
    for assessment in assessments:
        if assessment.native is None:
            raise InputError("Judging advice needs the native.")
        for name, place in (("top", 0), ("median", len(assessment) // 2)):
            outcomes[name].append(judge_advice(advise(assessment, int(assessment.order[place])), assessment.native))
    return {name: summarise(found) for name, found in outcomes.items()}


def judge_advice(advice: Advice, native: Model) -> AdviceAccuracy:
    truth, inner = lddt(advice.model, native), inner_rows(advice.model)
    urgency = np.full(len(inner), np.inf)
    for place, segment in enumerate(advice.segments):
        urgency[segment.rows] = place
    known = inner & ~np.isnan(truth.residues)
    true, places = truth.residues[known], urgency[known]
    hybrid = advice.hybrid or advice.model
    return AdviceAccuracy(
        precision=known_mean(true[places < _URGENT] < np.median(true)),
        coverage=known_mean(np.isfinite(urgency[inner])),
        recall=known_mean(np.isfinite(places[true <= np.quantile(true, 0.1)])),
        gain=lddt(hybrid, native).total - truth.total if advice.hybrid else np.nan,
        expected_gain=advice.expected_gain if advice.hybrid else np.nan,
        graft_gains=tuple(lddt(graft.model, native).total - truth.total for graft in advice.grafts),
        new_breaks=max(int(count_problems(hybrid)["chain_breaks"] - count_problems(advice.model)["chain_breaks"]), 0),
    )


def summarise(outcomes: Sequence[AdviceAccuracy]) -> dict[str, float]:
    """Means over models. Gains are over those that were offered a graft."""
    gains = np.array([outcome.gain for outcome in outcomes])
    offered = ~np.isnan(gains)
    return {
        "models": len(outcomes),
        **{name: known_mean([getattr(o, name) for o in outcomes]) for name in ("precision", "coverage", "recall")},
        "offered": known_mean(offered),
        "improved": known_mean(gains[offered] > 0),
        "gain": known_mean(gains),
        "expected_gain": known_mean([outcome.expected_gain for outcome in outcomes]),
        "single_grafts_improved": known_mean([gain > 0 for outcome in outcomes for gain in outcome.graft_gains]),
        "new_breaks": sum(outcome.new_breaks for outcome in outcomes),
    }


def known_mean(values: ArrayLike) -> float:
    numbers = np.asarray(values, float)
    return float(np.nanmean(numbers)) if not np.isnan(numbers).all() else np.nan
