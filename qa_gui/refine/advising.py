"""Advice on one model of an assessed pool."""

from itertools import islice

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.errors import InputError
from qa_gui.pipeline import OUTDATED, Assessment, is_outdated, with_models
from qa_gui.progress import Progress, silent
from qa_gui.refine.advice import Action, Advice, Donor, Graft, Segment, span_label
from qa_gui.refine.aligned_pool import AlignedPool, align_pool
from qa_gui.refine.diagnosis import Diagnosis
from qa_gui.refine.donors import GraftCandidate, find_candidates, graft_limits
from qa_gui.refine.expected_lddt import ExpectedLddt
from qa_gui.refine.grafts import best_of_each_donor, offer_grafts
from qa_gui.refine.reasons import ModelEvidence
from qa_gui.refine.rescoring import Rescoring
from qa_gui.refine.segments import weak_segments
from qa_gui.scores.quality import expected_order

_DONORS_SHOWN = 3


def advise(assessment: Assessment, index: int, progress: Progress = silent) -> Advice:
    """The model's weak segments, each with its reasons, an action, donors and, if a gain is expected, a graft."""
    if is_outdated(assessment):
        raise InputError(OUTDATED)
    entry, track = assessment.entries[index], assessment.main_track
    if (
        track is None
        or assessment.track(track).limits is None
        or np.isnan(assessment.residue_values(track, index)).any()
    ):
        raise InputError("Advice needs the score quality or quality_single, or the consensus of several models.")
    model, ordered = entry.model, _chance_of_order(assessment)[entry.model.position]
    pool = align_pool(assessment, index, track, ordered)
    quality, expected_lddt = pool.quality[0], ExpectedLddt(pool, ordered)
    spans = weak_segments(model, quality, ordered)
    candidates: list[list[GraftCandidate]] = []
    for span, limits in zip(spans, graft_limits(model, spans), strict=True):
        progress("Looking for donors", len(candidates), len(spans))
        candidates.append(find_candidates(pool, expected_lddt, span, limits))
    rescoring = Rescoring(assessment, index, ordered) if track == "quality" else None
    offers, hybrid = offer_grafts(entry, pool, candidates, rescoring, progress)

    diagnosis, segments = Diagnosis(ModelEvidence(assessment, index), pool, ordered), []
    for number, (start, stop) in enumerate(spans):
        flexible, reasons, action = diagnosis.diagnose(np.arange(start, stop))
        offer = offers.get(number)
        best_first = [offer.candidate, *candidates[number]] if offer else candidates[number]
        shown = islice(best_of_each_donor(best_first), _DONORS_SHOWN)
        donors = tuple(_donor(assessment, pool, candidate, start, stop) for candidate in shown)
        graft = None
        if offer:
            graft, action = Graft(donors[0], offer.hybrid, offer.expected_gain), Action.GRAFT
        label, mean = span_label(model, start, stop), float(quality[start:stop].mean())
        segments.append(Segment(start, stop, label, mean, flexible, reasons, action, donors, graft))
    return Advice(index, model, quality, tuple(segments), hybrid)


def with_hybrid(
    assessment: Assessment, advice: Advice, segment: Segment | None = None, progress: Progress = silent
) -> Assessment:
    """The pool with one segment's graft, or all the grafts, scored and appended as its last model."""
    if not any(entry.model is advice.model for entry in assessment.entries[advice.index : advice.index + 1]):
        raise InputError("This advice is about another pool.")
    model = advice.hybrid if segment is None else (segment.graft.model if segment.graft else None)
    if model is None:
        raise InputError("No graft is expected to improve this.")
    name = f"{assessment.entries[advice.index].name} + {'grafts' if segment is None else f'graft {segment.label}'}"
    return with_models(assessment, {name: model}, progress, parent=advice.index)


def _chance_of_order(assessment: Assessment) -> Floats:
    if "quality_single" not in assessment.local:
        return np.ones(len(assessment.target), np.float32)
    return assessment.context.once(expected_order)


def _donor(assessment: Assessment, pool: AlignedPool, candidate: GraftCandidate, start: int, stop: int) -> Donor:
    index = int(pool.indices[candidate.member])
    quality = float(pool.quality[candidate.member, start:stop].mean())
    return Donor(index, assessment.entries[index].name, candidate.start, candidate.stop, candidate.piece(pool), quality)
