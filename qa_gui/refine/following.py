"""Carrying out a piece of advice."""

from dataclasses import replace

import numpy as np

from qa_gui.errors import InputError
from qa_gui.modelling import (
    Surroundings,
    find_faults,
    find_surroundings,
    follows_previous,
    graft,
    moved_domain,
    packing_cost,
    repack,
    sample_loops,
    with_path,
)
from qa_gui.pipeline import Assessment
from qa_gui.progress import Progress, silent
from qa_gui.refine.advice import Action, Advice, Segment, rows_label, span_label
from qa_gui.refine.aligned_pool import AlignedPool, align_pool
from qa_gui.refine.donors import with_anchors
from qa_gui.refine.expected_lddt import ExpectedLddt
from qa_gui.refine.refining import refine
from qa_gui.refine.repair import Refinement, Repair, with_repair
from qa_gui.structure import CA, Model, with_backbone
from qa_gui.wording import format_count, join_words

_SAMPLES, _BUILT = 400, 6
"""Paths that are sampled for a loop, and how many of the best get side chains and are relaxed."""
_PACKING_COST, _TORSION_GAIN = 0.01, 0.02
"""In lDDT-CA summed over residues: of a unit of `packing_cost`, and for each residue of a unit of log density."""


def follow_advice(
    assessment: Assessment, advice: Advice, segment: Segment | None = None, progress: Progress = silent
) -> Refinement:
    """The pool with one more model: the advised one after a segment's action, or with no segment after every graft."""
    if not any(entry.model is advice.model for entry in assessment.entries[advice.index : advice.index + 1]):
        raise InputError("This advice is about another pool.")
    if segment and segment.action == Action.REFINE:
        return refine(assessment, advice.index, progress=progress)
    if segment and segment.action == Action.LEAVE:
        raise InputError(f"{segment.label} is best left as it is.")
    if segment and segment.action == Action.TRIM:
        model = advice.model.take(np.delete(np.arange(len(advice.model)), segment.rows))
        summary = f"{segment.label} was cut off, and nothing else was changed."
        return with_repair(assessment, Repair(advice.index, f"trim {segment.label}", summary, model), progress)

    pool = align_pool(assessment, advice.index)
    surroundings = find_surroundings(advice.model, assessment.entries[advice.index].structure)
    expected_lddt = ExpectedLddt(pool, progress)
    if segment is None or segment.action == Action.GRAFT:
        repair = grafted(advice, segment)
    elif segment.action == Action.REBUILD:
        repair = _rebuilt(pool, surroundings, expected_lddt, segment, progress)
    elif segment.action == Action.MOVE:
        repair = _moved(pool, surroundings, segment, progress)
    else:
        repair = _repacked(advice, surroundings, segment)
    repair = repair.judged(pool, expected_lddt)
    if segment is None or segment.action != Action.REPACK:
        repair = replace(repair, summary=f"{repair.summary} Expect {repair.expected_gain:+.3f} in lDDT-CA.")
    return with_repair(assessment, repair, progress)


def grafted(advice: Advice, segment: Segment | None = None) -> Repair:
    """With one segment's graft, or with them all."""
    grafts = advice.grafts if segment is None else tuple(filter(None, [segment.graft]))
    if not grafts or advice.hybrid is None:
        raise InputError("No graft is expected to improve this.")
    donors = [each.donor for each in grafts]
    taken = [f"{span_label(advice.model, donor.start, donor.stop)} from {donor.name}" for donor in donors]
    title, model = (f"graft {segment.label}", grafts[0].model) if segment else ("grafts", advice.hybrid)
    names = tuple(dict.fromkeys(donor.name for donor in donors))
    return Repair(advice.index, title, f"It takes {join_words(taken)}.", model, donors=names, is_graft=True)


def _repacked(advice: Advice, surroundings: Surroundings, segment: Segment) -> Repair:
    model = repack(advice.model, surroundings, segment.rows)
    before, after = (
        np.isin(find_faults(each, surroundings).clashes, segment.rows).any(axis=1).sum()
        for each in (advice.model, model)
    )
    summary = (
        f"{segment.label} and what it ran into were repacked and relaxed. Its clashes went from {before} to {after}."
    )
    return Repair(advice.index, f"repack {segment.label}", summary, model)


def _moved(pool: AlignedPool, surroundings: Surroundings, segment: Segment, progress: Progress) -> Repair:
    domain = segment.domain
    assert domain is not None
    model = moved_domain(pool.model, surroundings, domain.rows, domain.transform, progress)
    guide = pool.assessment.entries[domain.guide].name
    summary = f"{rows_label(pool.model, domain.rows)} was moved by {domain.distance:.0f} Å, to its place in {guide}."
    return Repair(int(pool.indices[0]), f"move {segment.label}", summary, model, donors=(guide,))


def _rebuilt(
    pool: AlignedPool, surroundings: Surroundings, expected_lddt: ExpectedLddt, segment: Segment, progress: Progress
) -> Repair:
    """The loop's present path competes with the sampled ones, so that it is given up only for a better."""
    host, start, stop, joined = pool.model, segment.start, segment.stop, follows_previous(pool.model)
    anchors, span = (bool(joined[start]), bool(joined[stop])), with_anchors(joined, start, stop)
    present = with_backbone(host).take(np.arange(span.start, span.stop))
    progress("Sampling the loop", 0, _BUILT + 1)
    paths, densities = sample_loops(present, anchors, _SAMPLES, np.random.default_rng(pool.assessment.settings.seed))
    ca = paths[:, int(anchors[0]) :, CA][:, : stop - start]
    others = np.delete(host.ca, slice(max(start - 2, 0), stop + 2), axis=0)
    merit = len(host) * expected_lddt.gains(start, stop, ca) - _PACKING_COST * packing_cost(ca, others)
    merit += _TORSION_GAIN * (stop - start) * densities

    versions: dict[int, Model] = {}
    for place, piece in enumerate(
        [present, *(with_path(present, path) for path in paths[np.argsort(-merit)[:_BUILT]])]
    ):
        progress("Sampling the loop", place, _BUILT + 1)
        if model := graft(host, surroundings, slice(start, stop), piece, expected_lddt.pulls):
            versions[place] = model
    if not versions:
        raise InputError(f"No path for {segment.label} could be closed without clashes. Try Refine.")
    best = max(versions, key=lambda place: expected_lddt.total(versions[place]))
    sampled = format_count(len(paths), "sampled path")
    summary = (
        f"{segment.label} takes the best of {sampled}."
        if best
        else f"None of {sampled} beats that of {segment.label}, which was only relaxed."
    )
    return Repair(int(pool.indices[0]), f"rebuild {segment.label}", summary, versions[best])
