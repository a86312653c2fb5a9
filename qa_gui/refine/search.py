"""Searching for the sound version of a model with the highest expected lDDT-CA."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from qa_gui.modelling import Forces, Surroundings, disulphide_rows, find_faults, settle
from qa_gui.progress import Progress
from qa_gui.refine.aligned_pool import AlignedPool
from qa_gui.refine.expected_lddt import ExpectedLddt
from qa_gui.structure import Model, compare, fit_onto, length

BOUND_TOLERANCE = 1.0
"""Å."""
_BOUND_ROUNDS, _OTHER_STARTS = 8, 2
_CLEAR_GAIN, _LARGE_GAIN = 0.005, 0.015
"""In expected lDDT-CA."""


@dataclass(frozen=True, eq=False)
class Search:
    """For member 0 of a pool."""

    pool: AlignedPool
    surroundings: Surroundings
    expected_lddt: ExpectedLddt
    bounded: Forces
    progress: Progress

    def best(self) -> tuple[Model, int]:
        """And the member whose backbone it started from.

        lDDT hardly notices a bend in a long body. So a version that lies further from the model than the native is
        expected to is given up for a gentle pull, or else for the model itself. The user's bounds may ask for more.
        """
        start, (model, member) = self.pool.model, self._highest()
        if len(self.bounded.bounds) or not self._overshoots(model):
            return model, member
        gentle = settle(start, self.surroundings, self.expected_lddt.pulls(start)[-1:], progress=self.progress)
        return start if self._overshoots(gentle) else gentle, 0

    def _overshoots(self, model: Model) -> bool:
        """Whether its GDT_TS to the start is below the start's expected one. Both are of each chain's ordered part."""
        pool, start = self.pool, self.pool.model
        if "quality" not in pool.assessment.values or not (ordered := pool.ordered > 0.5).any():
            return False
        parts = [ordered & (start.chain == chain) for chain in np.unique(start.chain[ordered])]
        kept = sum(rows.sum() * compare(model.take(rows), start.take(rows)).gdt_ts for rows in parts) / ordered.sum()
        return bool(kept < pool.assessment.values["quality"][pool.indices[0]])

    def _highest(self) -> tuple[Model, int]:
        """A pull only goes downhill, so it cannot turn a loop over or shift a strand. Another start may have that."""
        start, total = self.pool.model, self.expected_lddt.total
        model, member = self._pulled(start), 0
        if len(self.bounded.bounds) or total(model) - total(start) < _CLEAR_GAIN:
            return model, member
        least = total(model) + _CLEAR_GAIN
        for other, backbone in self._other_starts():
            if self._is_better(found := self._pulled(backbone), model) and total(found) > least:
                model, member = found, other
        if total(model) - total(start) > _LARGE_GAIN and self._is_better(found := self._pulled(model), model):
            model = found
        return model, member

    def _pulled(self, start: Model) -> Model:
        """If the whole pull leaves a fault that cannot be mended, the gentlest part of it is tried by itself."""
        bounds = self.bounded
        pulls = [
            replace(each, bound_pairs=bounds.bound_pairs, bounds=bounds.bounds)
            for each in self.expected_lddt.pulls(start)
        ]
        if unmet(bounds, start):
            return settle(start, self.surroundings, pulls[:1] * _BOUND_ROUNDS + pulls, progress=self.progress)
        model = settle(start, self.surroundings, pulls, progress=self.progress)
        if not self._unmended(model):
            return model
        return min(model, settle(start, self.surroundings, pulls[-1:], progress=self.progress), key=self._unmended)

    def _other_starts(self) -> list[tuple[int, Model]]:
        """Members laid over the model, with its labels.

        There are none for a model that the user chose over the best, or whose pose with a partner could be lost.
        """
        pool, start = self.pool, self.pool.model
        is_alone = not (len(self.surroundings.obstacles) or self.surroundings.pinned.any() or np.ptp(start.chain))
        if not is_alone or pool.indices[0] != pool.assessment.order[0]:
            return []
        starts = []
        for member in np.flatnonzero((pool.rows >= 0).all(axis=1))[1:].tolist():
            other = pool.models[member].take(pool.rows[member])
            if np.array_equal(other.types, start.types) and np.array_equal(other.handedness, start.handedness):
                other = replace(start, xyz=fit_onto(other, start).move(other).xyz, present=other.present)
                starts += [(member, other)] * (_disulphides(other) >= _disulphides(start))
        return sorted(starts, key=lambda each: -self.expected_lddt.total(each[1]))[:_OTHER_STARTS]

    def _is_better(self, model: Model, other: Model) -> bool:
        is_as_sound = self._unmended(model) <= self._unmended(other)
        return is_as_sound and self.expected_lddt.total(model) > self.expected_lddt.total(other)

    def _unmended(self, model: Model) -> int:
        faults = find_faults(model, self.surroundings)
        bad_peptides = int(np.count_nonzero(self.surroundings.linked[faults.bad_peptides[:, 1]]))
        return len(faults.severe_clashes) + bad_peptides + max(len(faults.rama_outliers) - self._outliers_allowed, 0)

    @cached_property
    def _outliers_allowed(self) -> int:
        start = self.pool.model
        return len(find_faults(start, self.surroundings).rama_outliers) if start.has_backbone else len(start)


def unmet(bounded: Forces, model: Model) -> int:
    """How many of the bounds the model breaks."""
    distances = length(np.diff(model.ca[bounded.bound_pairs], axis=1)[:, 0])
    return int(np.count_nonzero(distances > bounded.bounds + BOUND_TOLERANCE))


def _disulphides(model: Model) -> set[tuple[int, ...]]:
    return set(map(tuple, disulphide_rows(model).tolist()))
