"""Advice on one model of an assessed pool."""

from dataclasses import replace
from itertools import islice

from qa_gui.modelling import find_surroundings
from qa_gui.pipeline import Assessment
from qa_gui.progress import Progress, silent
from qa_gui.refine.advice import Action, Advice, Donor, Graft, Segment
from qa_gui.refine.aligned_pool import AlignedPool, align_pool
from qa_gui.refine.diagnosis import Diagnosis
from qa_gui.refine.donors import GraftCandidate, find_candidates, graft_limits
from qa_gui.refine.grafts import best_of_each_donor, offer_grafts

_DONORS_SHOWN = 3


def advise(assessment: Assessment, index: int, progress: Progress = silent) -> Advice:
    """The model's segments, each with its reasons, an action, donors and, if a gain is expected, a graft."""
    entry, pool = assessment.entries[index], align_pool(assessment, index)
    surroundings = find_surroundings(entry.model, entry.structure)
    diagnosis = Diagnosis(pool, surroundings, progress)
    advice = Advice(index, entry.model, pool.quality[0], tuple(diagnosis.segments), None, verdict=diagnosis.verdict)
    if len(pool) == 1 or not any(map(_may_be_grafted, advice.segments)):
        return advice

    expected_lddt = diagnosis.expected_lddt
    spans = {
        number: (segment.start, segment.stop)
        for number, segment in enumerate(advice.segments)
        if _may_be_grafted(segment) or segment.flexible or segment.action == Action.TRIM
    }
    candidates: dict[int, list[GraftCandidate]] = {}
    for number, limits in zip(spans, graft_limits(entry.model, list(spans.values())), strict=True):
        if _may_be_grafted(advice.segments[number]):
            progress("Looking for donors", number, len(advice.segments))
            candidates[number] = find_candidates(pool, expected_lddt, spans[number], limits)
    offers, hybrid = offer_grafts(pool, surroundings, expected_lddt, candidates, progress)

    segments = list(advice.segments)
    for number, found in candidates.items():
        offer = offers.get(number)
        shown = islice(best_of_each_donor([offer.candidate, *found] if offer else found), _DONORS_SHOWN)
        donors = tuple(_donor(pool, candidate, segments[number]) for candidate in shown)
        segments[number] = replace(segments[number], donors=donors)
        if offer:
            graft = Graft(donors[0], offer.hybrid, offer.expected_gain)
            segments[number] = replace(segments[number], action=Action.GRAFT, graft=graft)
    gain = expected_lddt.total(hybrid) - expected_lddt.total(entry.model) if hybrid else 0.0
    return replace(advice, segments=tuple(segments), hybrid=hybrid, expected_gain=gain)


def _may_be_grafted(segment: Segment) -> bool:
    return not segment.flexible and segment.action in (Action.REBUILD, Action.REFINE, Action.LEAVE)


def _donor(pool: AlignedPool, candidate: GraftCandidate, segment: Segment) -> Donor:
    index = int(pool.indices[candidate.member])
    name, quality = pool.assessment.entries[index].name, float(pool.quality[candidate.member, segment.rows].mean())
    return Donor(index, name, candidate.start, candidate.stop, candidate.piece(pool), quality)
