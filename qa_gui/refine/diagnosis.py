"""What is the matter with each part of a model, why, and what to do about it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.io import EXPERIMENT, REFINEMENT
from qa_gui.modelling import Surroundings, runs
from qa_gui.progress import Progress, silent
from qa_gui.refine.advice import Action, DisplacedDomain, Segment, rows_label, span_label
from qa_gui.refine.aligned_pool import AlignedPool
from qa_gui.refine.domains import displaced_domains
from qa_gui.refine.expected_lddt import LEAST_GAIN, ExpectedLddt
from qa_gui.refine.reasons import ModelEvidence, backbone_reasons, geometry_reasons, other_reasons
from qa_gui.refine.segments import WEAK, flexible_segments, weak_segments
from qa_gui.structure import COIL, HELIX, assign_secondary, with_backbone
from qa_gui.wording import format_count

_SOUND_BACKBONE, _LOST_TAIL = 0.7, 0.55
"""Expected lDDT-CA."""
_ELSEWHERE = 2.0
"""Å."""
_LONGEST_TAIL, LONGEST_LOOP = 12, 20
"""Residues. A longer end that ought to be ordered is worth keeping, and a longer loop cannot be sampled."""
_MOST_CLASHES = 3
"""Sites that are listed. Refine mends them all."""


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """Of member 0 of a pool."""

    pool: AlignedPool
    surroundings: Surroundings
    progress: Progress = silent

    @cached_property
    def expected_lddt(self) -> ExpectedLddt:
        return ExpectedLddt(self.pool, self.progress)

    @cached_property
    def segments(self) -> list[Segment]:
        """The most urgent first, with no donors yet: misplaced domains, weak stretches, clashes, flexible parts."""
        if self._source == EXPERIMENT:
            return []
        moves = [self._misplaced(domain) for domain in self._movable_domains()]
        flexible = [self._disordered(*span) for span in flexible_segments(self.pool)]
        spans = weak_segments(self.pool.model, self._quality, self._covered(flexible))
        weak = [self._weak(*span) for span in spans]
        clashing = self._clashing(~self._covered([*weak, *flexible]))
        return sorted([*moves, *weak, *clashing, *flexible], key=lambda segment: segment.flexible)

    @property
    def verdict(self) -> str:
        """A sentence on the model as a whole."""
        if self._source == EXPERIMENT:
            return "This is an experimental structure, which needs no repair."
        flexible = self._covered([segment for segment in self.segments if segment.flexible])
        faulty = [segment for segment in self.segments if not segment.flexible]
        if flexible.mean() > 0.9:
            return "Nearly all of this model is probably disordered, so it has no one shape to repair."
        if (weak_share := np.mean(self._quality[~flexible] < WEAK)) > 0.5:
            return f"{weak_share:.0%} of this model is weak, and only its worst parts are listed."
        if any(segment.action != Action.REPACK for segment in faulty):
            return f"{format_count(len(faulty), 'segment')} could be better, the most urgent first."
        if faulty:
            return "The backbone is sound, but some side chains clash."
        return f"This model is sound{', apart from what is flexible' * bool(flexible.any())}: no part needs repair."

    @cached_property
    def _evidence(self) -> ModelEvidence:
        return ModelEvidence(self.pool.assessment, int(self.pool.indices[0]))

    @property
    def _source(self) -> str:
        return self.pool.assessment.entries[self.pool.indices[0]].source

    @property
    def _quality(self) -> Floats:
        return self.pool.quality[0]

    def _covered(self, segments: list[Segment]) -> Bools:
        return np.isin(np.arange(len(self.pool.model)), [row for segment in segments for row in segment.rows])

    def _segment(self, start: int, stop: int, action: Action, reasons: list[str], *, flexible: bool = False) -> Segment:
        label, mean = span_label(self.pool.model, start, stop), float(self._quality[start:stop].mean())
        return Segment(start, stop, label, mean, flexible, tuple(reasons), action, (), None)

    def _is_end(self, start: int, stop: int) -> bool:
        """Whether the rows hold one end of their chain, and not both."""
        first, *_, last = np.repeat(np.flatnonzero(self.pool.model.chain == self.pool.model.chain[start]), 2)
        is_ring = self.surroundings.linked[first]
        return bool((start == first) != (stop == last + 1)) and not is_ring

    def _may_trim(self, start: int, stop: int) -> bool:
        return self._is_end(start, stop) and not self.surroundings.pinned[start:stop].any()

    def _disordered(self, start: int, stop: int) -> Segment:
        plddt = self.pool.track("plddt")[0, start:stop].mean()
        reasons = ["Probably flexible rather than wrong: it looks disordered, so it has no one shape to get right."]
        if self.pool.ordered[start:stop].mean() < 0.5:
            reasons.append("The sequence suggests that an experiment would not see it.")
        if plddt < _SOUND_BACKBONE:
            reasons.append(f"The predictor gives it no definite place: pLDDT is {100 * plddt:.0f}.")
        return self._flexible(start, stop, reasons)

    def _flexible(self, start: int, stop: int, reasons: list[str]) -> Segment:
        action = Action.TRIM if self._may_trim(start, stop) else Action.LEAVE
        return self._segment(start, stop, action, reasons, flexible=True)

    def _weak(self, start: int, stop: int) -> Segment:
        rows, mean = np.arange(start, stop), self._quality[start:stop].mean()
        if self._is_unsettled_loop(rows):
            reason = (
                "Probably flexible rather than wrong: the sequence expects an exposed loop, "
                "and even the pool's good models do not settle its shape."
            )
            return self._flexible(start, stop, [reason])
        shape, sound = self._shape(rows), mean >= _SOUND_BACKBONE
        backbone = backbone_reasons(self._evidence, rows) + self._elsewhere(rows)
        verdict = f"Probably wrong{' in its details' if sound else ''}: this {shape}'s expected lDDT-CA is {mean:.2f}."
        longest = _LONGEST_TAIL if shape == "end" else LONGEST_LOOP
        if self._may_trim(start, stop) and len(rows) <= _LONGEST_TAIL and mean < _LOST_TAIL:
            action = Action.TRIM
        elif sound and not backbone and np.isin(rows, self._evidence.side_chain_clashes).any():
            action = Action.REPACK
        elif self.surroundings.pinned[rows].any() or shape not in ("loop", "end") or len(rows) > longest:
            action = Action.LEAVE if self._source == REFINEMENT else Action.REFINE
        else:
            action = Action.REBUILD
        return self._segment(start, stop, action, [verdict, *backbone, *other_reasons(self._evidence, rows)])

    def _shape(self, rows: Ints) -> str:
        shares = np.bincount(self._states[rows], minlength=3) / len(rows)
        if shares[COIL] >= 0.6 and len(rows) <= LONGEST_LOOP:
            return "end" if self._is_end(rows[0], rows[-1] + 1) else "loop"
        if shares[:COIL].max() < 0.6:
            return "stretch"
        return "helix" if shares.argmax() == HELIX else "strand"

    @cached_property
    def _states(self) -> Ints:
        return assign_secondary(with_backbone(self.pool.model)).states

    def _clashing(self, allowed: Bools) -> list[Segment]:
        rows = [
            row
            for row in self._evidence.side_chain_clashes.tolist()
            if allowed[row] and not self.surroundings.pinned[row]
        ]
        verdict = "Probably wrong in its details: the backbone looks right, but the side chain clashes."
        return [
            self._segment(row, row + 1, Action.REPACK, [verdict, *geometry_reasons(self._evidence, np.array([row]))])
            for row in rows[:_MOST_CLASHES]
        ]

    def _movable_domains(self) -> list[DisplacedDomain]:
        """Those that are expected to gain. To move one that holds a ligand would leave the ligand behind."""
        held = self.surroundings.pinned | self.surroundings.lining
        return [
            each
            for each in displaced_domains(self.pool)
            if not held[each.rows].any() and self._gain(each) >= LEAST_GAIN
        ]

    def _gain(self, domain: DisplacedDomain) -> float:
        ca = self.pool.model.ca.copy()
        ca[domain.rows] = domain.transform.apply(ca[domain.rows])
        return float(self.expected_lddt.gains(0, len(ca), ca[None])[0])

    def _misplaced(self, domain: DisplacedDomain) -> Segment:
        """The segment is the domain's longest stretch."""
        model, guide = self.pool.model, self.pool.assessment.entries[domain.guide].name
        start, stop = max(runs(np.isin(np.arange(len(model)), domain.rows)), key=lambda span: span[1] - span[0])
        reasons = [
            "Probably wrong in its place, though not in its fold.",
            f"{rows_label(model, domain.rows)} is folded as in the better model {guide}, "
            f"but lies {domain.distance:.0f} Å from its place there.",
        ]
        return replace(self._segment(start, stop, Action.MOVE, reasons), domain=domain)

    @cached_property
    def _distances_to_best(self) -> Floats:
        """(up to 3, L)."""
        best = 1 + np.argsort(-self.pool.means[1:], kind="stable")[:3]
        return np.reshape([self.pool.distances(member) for member in best], (-1, len(self.pool.model)))

    def _elsewhere(self, rows: Ints) -> list[str]:
        distances = self._distances_to_best[:, rows].mean(axis=1)
        distances = distances[~np.isnan(distances)]
        if len(distances) < 2 or np.median(distances) < _ELSEWHERE:
            return []
        return [f"The pool's best other models put it about {np.median(distances):.0f} Å away."]

    def _is_unsettled_loop(self, rows: Ints) -> bool:
        priors, quality = self.pool.assessment.priors, self.pool.quality
        if priors is None or len(self.pool) < 3:
            return False
        positions = self.pool.model.position[rows]
        loose = priors.secondary[positions, COIL].mean() > 0.7 and priors.accessibility[positions].mean() > 0.4
        # Where no model gets the rest right either, failure says nothing about the loop itself.
        best_here, best_overall = quality[:, rows].mean(axis=1).max(), np.median(quality, axis=1).max()
        return bool(loose and best_overall > _SOUND_BACKBONE and best_here < min(best_overall - 0.15, WEAK))
