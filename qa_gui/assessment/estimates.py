"""Our own estimates of quality, for a pool and for one model judged against it."""

from weakref import WeakKeyDictionary

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.assessment.complexes import with_chain_quality
from qa_gui.assessment.processes import shared_out
from qa_gui.assessment.result import Assessment
from qa_gui.assessment.table import Measurement
from qa_gui.assessment.threads import for_each
from qa_gui.errors import InputError
from qa_gui.progress import Progress
from qa_gui.ranking.best_chance import chances_of_best
from qa_gui.ranking.interface import complex_quality
from qa_gui.ranking.quality import ESTIMATES, Panel, PoolEvidence, summarise_quality
from qa_gui.ranking.single import estimate_single, total_of
from qa_gui.scores.subject import Context, Subject
from qa_gui.structure.pool import Entry

_PLACED = "_placed"
_INTERVAL_IN_SCALES = 2 * np.log(9)
"""The width of the central 80% of a logistic distribution."""
_CHEAPER_THAN_SCORING = 6
"""How many times less a comparison with the references costs than a model's own scores."""

_panels: WeakKeyDictionary[Assessment, Panel] = WeakKeyDictionary()
_latest: WeakKeyDictionary[Context, tuple[tuple[Entry, ...], int, Floats]] = WeakKeyDictionary()
"""For each open pool, what `_pool_estimates` last found and for which entries. A new region or seed needs no more."""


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
    quality = summarise_quality(assessment.context, *_pool_estimates(assessment, progress), region)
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
        _panels[assessment] = Panel.of(_evidence(assessment))
    return _panels[assessment]


def _pool_estimates(assessment: Assessment, progress: Progress) -> tuple[int, Floats]:
    """The number of references, and the (ESTIMATES, M, N) estimates of the models against them."""
    evidence, count, length = _evidence(assessment), len(assessment), len(assessment.target)
    if (latest := _latest.get(evidence.context)) and latest[0] is assessment.entries:
        return latest[1:]
    panel, estimates = Panel.of(evidence), np.empty((ESTIMATES, count, length), np.float32)

    def work(index: int) -> None:
        estimates[:, index] = estimate(evidence.witness(index))

    with shared_out(panel.estimate, count * length // _CHEAPER_THAN_SCORING, assessment.settings) as estimate:
        for_each(assessment.settings.threads, progress, "Comparing the models with one another", count, work)
    _latest[evidence.context] = assessment.entries, panel.references, estimates
    return panel.references, estimates


def _evidence(assessment: Assessment) -> PoolEvidence:
    if assessment.context is None or _PLACED not in assessment.local:
        raise InputError("This needs the score quality, which was not computed for this pool.")
    entries = assessment.entries
    return PoolEvidence(
        assessment.context,
        [entry.model for entry in entries],
        assessment.local["quality_single"],
        assessment.local[_PLACED],
        [entry.plddt for entry in entries],
        [entry.b_kind == "error" for entry in entries],
    )
