"""Advice on one model of an assessed pool."""

from itertools import islice

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.errors import InputError
from qa_gui.pipeline import Assessment, with_models
from qa_gui.progress import Progress, silent
from qa_gui.refine.advice import Action, Advice, Donor, Graft, Segment, span_label
from qa_gui.refine.diagnosis import Diagnosis
from qa_gui.refine.donors import Fit, find_fits, rooms
from qa_gui.refine.expectation import Expectation
from qa_gui.refine.grafts import best_of_each_donor, offer_grafts
from qa_gui.refine.reasons import Evidence
from qa_gui.refine.rescoring import Rescoring
from qa_gui.refine.segments import weak_segments
from qa_gui.refine.witnesses import Witnesses, call_witnesses
from qa_gui.scores.quality import expected_order

_DONORS_SHOWN = 3


def advise(assessment: Assessment, index: int, progress: Progress = silent) -> Advice:
    """The model's weak segments, each with its reasons, an action, donors and, if a gain is expected, a graft."""
    entry, track = assessment.entries[index], assessment.main_track
    if (
        track is None
        or assessment.track(track).limits is None
        or np.isnan(assessment.residue_values(track, index)).any()
    ):
        raise InputError("Advice needs the score quality or quality_single, or the consensus of several models.")
    model, ordered = entry.model, _ordered(assessment)[entry.model.position]
    witnesses = call_witnesses(assessment, index, track, ordered)
    quality, expectation = witnesses.quality[0], Expectation(witnesses, ordered)
    spans = weak_segments(model, quality, ordered)
    fits: list[list[Fit]] = []
    for span, room in zip(spans, rooms(model, spans), strict=True):
        progress("Looking for donors", len(fits), len(spans))
        fits.append(find_fits(witnesses, expectation, span, room))
    rescoring = Rescoring(assessment, index, ordered) if track == "quality" else None
    offers, hybrid = offer_grafts(entry, witnesses, fits, rescoring, progress)

    diagnosis, segments = Diagnosis(Evidence(assessment, index), witnesses, ordered), []
    for number, (start, stop) in enumerate(spans):
        flexible, reasons, action = diagnosis.of(np.arange(start, stop))
        offer = offers.get(number)
        shown = islice(best_of_each_donor(iter([offer[0], *fits[number]] if offer else fits[number])), _DONORS_SHOWN)
        donors = tuple(_donor(assessment, witnesses, fit, start, stop) for fit in shown)
        graft = Graft(donors[0], *offer[1:]) if offer else None
        label, mean = span_label(model, start, stop), float(quality[start:stop].mean())
        segments.append(
            Segment(start, stop, label, mean, flexible, reasons, Action.GRAFT if graft else action, donors, graft)
        )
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


def _ordered(assessment: Assessment) -> Floats:
    if assessment.context is None or "quality_single" not in assessment.local:
        return np.ones(len(assessment.target), np.float32)
    return assessment.context.once(expected_order)


def _donor(assessment: Assessment, witnesses: Witnesses, fit: Fit, start: int, stop: int) -> Donor:
    index, quality = int(witnesses.indices[fit.witness]), float(witnesses.quality[fit.witness, start:stop].mean())
    return Donor(index, assessment.entries[index].name, fit.start, fit.stop, fit.piece(witnesses), quality)
