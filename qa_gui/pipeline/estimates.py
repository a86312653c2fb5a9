"""Our own estimates of quality, for a pool and for one model judged against it."""

from dataclasses import replace
from typing import get_args
from weakref import WeakKeyDictionary

import numpy as np

from qa_gui.arrays import Ints
from qa_gui.errors import InputError
from qa_gui.pipeline.complexes import with_chain_quality
from qa_gui.pipeline.processes import RESIDUES_A_BUNDLE, standing_by
from qa_gui.pipeline.result import Assessment
from qa_gui.pipeline.table import Measurement
from qa_gui.progress import Progress
from qa_gui.scores import Subject
from qa_gui.scores.interfaces import complex_quality
from qa_gui.scores.quality import (
    ESTIMATES,
    Panel,
    PoolEvidence,
    chances_of_best,
    estimate_single,
    summarise_quality,
    total_of,
)
from qa_gui.structure import BKind

_PLACED = "_placed"
_ESTIMATES = "_pool_estimates"
"""In `local`: (M, N, ESTIMATES). They are kept, so that a new region or a graft need not make them all again."""
_CIRCUMSTANCES = "_pool_circumstances"
"""In `values`: (M, 3), under which each model's were made. The number of references, the model's place among them or
-1, and how its B column was read."""
_INTERVAL_IN_SCALES = 2 * np.log(9)
"""The width of the central 80% of a logistic distribution."""
_CHEAPER_THAN_SCORING = 6
"""How many times less a comparison with the references costs than a model's own scores."""

_panels: WeakKeyDictionary[Assessment, Panel] = WeakKeyDictionary()


def measure_single(subject: Subject) -> Measurement:
    single = estimate_single(subject)
    return Measurement({"quality_single": single.total}, {"quality_single": single.residues, _PLACED: single.placed})


def with_single_totals(assessment: Assessment, region: Ints | None) -> Assessment:
    """`quality_single` over the region, or over the whole target."""
    assert assessment.context is not None
    totals = total_of(assessment.context, assessment.local["quality_single"], assessment.local[_PLACED], region)
    return assessment.adding({"quality_single": totals})


def with_quality(assessment: Assessment, region: Ints | None, progress: Progress) -> Assessment:
    """With `quality`, its interval, `p_best` and `consensus`. A complex must have its `interface` already."""
    assert assessment.context is not None
    context, assessment = assessment.context, _with_estimates(assessment, progress)
    references, estimates = int(assessment.values[_CIRCUMSTANCES][0, 0]), assessment.local[_ESTIMATES]
    quality = summarise_quality(context, references, np.moveaxis(estimates, 2, 0), region)
    totals, low, high, p_best = quality.totals, quality.low, quality.high, quality.p_best
    if len(assessment.target.sequences) > 1:
        assessment = with_chain_quality(assessment, quality.chain_totals)
        if region is None:
            totals, low, high = (complex_quality(end, assessment.values["interface"]) for end in (totals, low, high))
            # The interface's own error is unknown, so the chains' whole interval stands for the doubt about the order.
            p_best = chances_of_best(totals, (quality.high - quality.low) / _INTERVAL_IN_SCALES)
    values = {"quality": totals, "quality_low": low, "quality_high": high, "p_best": p_best}
    local = {"quality": quality.residues, "consensus": quality.consensus.residues}
    return assessment.adding(values | {"consensus": quality.consensus.totals}, local)


def panel_of(assessment: Assessment) -> Panel:
    """The pool's reference models, against which `Panel.judge` estimates any other model in a few milliseconds."""
    if assessment not in _panels:
        evidence = _evidence(assessment)
        _panels[assessment] = evidence.panel(evidence.references())
    return _panels[assessment]


def _with_estimates(assessment: Assessment, progress: Progress) -> Assessment:
    """With each model's estimates against the references. Those made under the same circumstances are kept."""
    evidence, length = _evidence(assessment), len(assessment.target)
    chosen = evidence.references()
    now = np.array([(len(chosen), -1, get_args(BKind).index(entry.b_kind)) for entry in assessment.entries], float)
    now[chosen, 1] = np.arange(len(chosen))
    holds = np.equal(assessment.values.get(_CIRCUMSTANCES, np.nan), now).all(axis=1)
    if holds.all():
        return assessment
    if holds[chosen].all():
        rows, estimates = np.flatnonzero(~holds), assessment.local[_ESTIMATES].copy()
    else:
        rows, estimates = np.arange(len(now)), np.empty((len(now), length, ESTIMATES), np.float32)
    with standing_by(assessment.settings, len(rows) * length // _CHEAPER_THAN_SCORING) as crew:
        crew.for_each(
            progress,
            "Comparing the models with one another",
            rows.tolist(),
            evidence.witness,
            evidence.panel(chosen).estimate,
            lambda row, found: np.copyto(estimates[row], found.T),
            length / _CHEAPER_THAN_SCORING / RESIDUES_A_BUNDLE,
        )
    kept = replace(assessment, measured=assessment.measured | {_CIRCUMSTANCES, _ESTIMATES})
    return kept.adding({_CIRCUMSTANCES: now}, {_ESTIMATES: estimates})


def _evidence(assessment: Assessment) -> PoolEvidence:
    if assessment.context is None or _PLACED not in assessment.local:
        raise InputError("This needs the score quality, which was not computed for this pool.")
    return PoolEvidence(
        assessment.context,
        assessment.entries,
        assessment.local["quality_single"],
        assessment.local[_PLACED],
    )
