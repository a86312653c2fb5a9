"""Our own estimates of quality, for a pool and for one model judged against it."""

from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from qa_gui.arrays import Ints
from qa_gui.assessment.complexes import with_chain_quality
from qa_gui.assessment.result import Assessment
from qa_gui.assessment.table import Measurement
from qa_gui.assessment.threads import for_each
from qa_gui.errors import InputError
from qa_gui.progress import Progress
from qa_gui.ranking.best_chance import chances_of_best
from qa_gui.ranking.interface import complex_quality
from qa_gui.ranking.quality import Panel, PoolEvidence, estimate_quality
from qa_gui.ranking.single import estimate_single, total_of
from qa_gui.scores.subject import Subject

_PLACED = "_placed"
_INTERVAL_IN_SCALES = 2 * np.log(9)
"""The width of the central 80% of a logistic distribution."""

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
    each = partial(for_each, assessment.settings.threads, progress, "Comparing the models with one another")
    quality = estimate_quality(_evidence(assessment), each, region)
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
