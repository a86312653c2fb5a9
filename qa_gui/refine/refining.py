"""Refine: drawing a whole model towards the distances that the evidence favours, and making it physically sound."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qa_gui.arrays import Bools
from qa_gui.io import EXPERIMENT
from qa_gui.modelling import (
    Forces,
    find_surroundings,
    ought_to_link,
    settle,
    with_changed_model,
)
from qa_gui.pipeline import Assessment
from qa_gui.progress import Progress, silent
from qa_gui.refine.aligned_pool import AlignedPool, align_pool
from qa_gui.refine.completion import with_missing_residues
from qa_gui.refine.expected_lddt import ExpectedLddt
from qa_gui.refine.repair import Refinement, Repair, with_repair
from qa_gui.refine.search import BOUND_TOLERANCE, Search, unmet
from qa_gui.structure import LONGEST_CA_STEP, Model, length, rmsd, shared_rows
from qa_gui.wording import format_count

_WIDE_BREAK, _UNSURE_PLDDT = 5.0, 0.7
"""Å between CA atoms, and a pLDDT."""
_LEAST_GAIN, _LEAST_GAIN_OF_COMPLEX = 0.0005, 0.003
"""In lDDT-CA. Less is no reason to move the backbone, which in a complex tends to cost DockQ."""
_FURTHEST_VIOLATION = 15.0
"""Å."""


class DistanceBound(NamedTuple):
    """The greatest distance between two CA atoms, such as a cross-link allows."""

    first: int
    second: int
    """Positions in the target, as in the model's `position`."""
    limit: float
    """Å."""


def refine(
    assessment: Assessment, index: int, bounds: Sequence[DistanceBound] = (), progress: Progress = silent
) -> Refinement:
    """The pool with a refined version of this model as its last. A bound on a residue that it lacks has no effect."""
    return with_repair(assessment, refined(assessment, index, bounds, progress), progress)


def refined(
    assessment: Assessment, index: int, bounds: Sequence[DistanceBound] = (), progress: Progress = silent
) -> Repair:
    """The pool's own restraints are added to the bounds."""
    entry, pool = assessment.entries[index], align_pool(assessment, index)
    is_measured = entry.source == EXPERIMENT
    # What a model that was made here lacks has been trimmed from it, or could not be built.
    start = entry.model if is_measured or entry.parent else with_missing_residues(pool)
    structure, start = with_changed_model(entry.structure, entry.model, start)
    pool, surroundings = replace(pool, model=start), find_surroundings(start, structure)
    surroundings = replace(surroundings, linked=_links(pool, surroundings.linked, is_measured=is_measured))
    restraints, left_out = _from_restraints(assessment, start)
    expected_lddt, bounded = ExpectedLddt(pool, progress), _as_forces([*bounds, *restraints], start)

    is_bounded = len(bounded.bounds) > 0
    model, note, is_pulled = start, "", is_bounded or not is_measured
    if is_pulled:
        model, member = Search(pool, surroundings, expected_lddt, bounded, progress).best()
        note = f"Its backbone started from {assessment.entries[pool.indices[member]].name}." if member else ""
        least = _LEAST_GAIN_OF_COMPLEX if np.ptp(start.chain) else _LEAST_GAIN
        is_pulled = is_bounded or expected_lddt.total(model) - expected_lddt.total(start) >= least
    if not is_pulled:
        model = settle(start, surroundings, progress=progress)

    donors = tuple(assessment.entries[other].name for other in pool.indices[1:]) if is_pulled else ()
    repair = Repair(index, "refined", note, model, donors=donors)
    if is_pulled or not is_measured:
        repair = repair.judged(pool, expected_lddt)
    summary = _summary(repair, entry.model, bounded, is_pulled=is_pulled, is_measured=is_measured)
    if left_out:
        summary += f" Left out as too far off, and perhaps false: {format_count(left_out, 'restraint')}."
    return replace(repair, summary=summary)


def _from_restraints(assessment: Assessment, model: Model) -> tuple[list[DistanceBound], int]:
    """Each on the pair of residues that is nearest in this model; and how many would tear it, and are left out."""
    if (restraints := assessment.shared.get("restraints")) is None:
        return [], 0
    distances, chosen = restraints.measure(assessment.target.spread(model, model.ca))
    near = distances <= restraints.limits + _FURTHEST_VIOLATION
    rows = zip(restraints.pairs[chosen[near]].tolist(), restraints.limits[near] - BOUND_TOLERANCE, strict=True)
    return [DistanceBound(first, second, limit) for (first, second), limit in rows], int((~near).sum())


def _links(pool: AlignedPool, linked: Bools, *, is_measured: bool) -> Bools:
    """(L,): a wide break is closed only if another model has that bond, or the predictor was unsure there.

    Any other is taken to stand for residues that the numbering does not show, as in a cropped or renumbered structure.
    """
    steps = length(np.diff(pool.ca, axis=1, prepend=np.nan))
    is_fault = ((steps < LONGEST_CA_STEP).any(axis=0) | (pool.track("plddt")[0] < _UNSURE_PLDDT)) & (not is_measured)
    return np.where(ought_to_link(pool.model) & (steps[0] > _WIDE_BREAK), is_fault, linked)


def _as_forces(bounds: Sequence[DistanceBound], model: Model) -> Forces:
    table = np.array(bounds, float).reshape(-1, 3)
    table = table[np.isin(table[:, :2], model.position).all(axis=1) & (table[:, 0] != table[:, 1])]
    return Forces(bound_pairs=np.searchsorted(model.position, table[:, :2]), bounds=table[:, 2])


def _summary(repair: Repair, original: Model, bounded: Forces, *, is_pulled: bool, is_measured: bool) -> str:
    rows, new_rows = shared_rows(original, repair.model)
    moved = f"moved by {rmsd(original.ca[rows], repair.model.ca[new_rows]):.2f} Å (CA RMSD)"
    if is_pulled:
        sentences = [f"The model has {moved}, for an expected {repair.expected_gain:+.3f} in lDDT-CA."]
    else:
        why = "This is an experimental structure" if is_measured else "Nothing here points to a better backbone"
        sentences = [f"{why}, so only the geometry was mended, and the model has {moved}."]
    sentences += filter(None, [repair.summary])
    if added := len(repair.model) - len(original):
        sentences.append(f"It has gained {format_count(added, 'residue')} that it lacked.")
    if left := np.count_nonzero(ought_to_link(repair.model) & ~repair.model.linked):
        sentences.append(f"It still has {format_count(int(left), 'wide break')}, where residues may be missing.")
    if count := len(bounded.bounds):
        sentences.append(f"It meets {count - unmet(bounded, repair.model):,} of {format_count(count, 'restraint')}.")
    return " ".join(sentences)
