"""Whether a segment is wrong or flexible, why, and what to do about it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.refine.advice import Action, span_label
from qa_gui.refine.aligned_pool import AlignedPool
from qa_gui.refine.domains import DisplacedDomain, displaced_domains
from qa_gui.refine.reasons import ModelEvidence, backbone_reasons, other_reasons
from qa_gui.structure import COIL

_LEAST_ORDER = 0.6
_SOUND_BACKBONE = 0.7
"""Expected lDDT-CA."""
_ELSEWHERE = 2.0
"""Å."""
_LOST_TAIL = 0.55
"""Expected lDDT-CA."""
_LONGEST_FOLDED_TAIL = 12
"""Residues. A longer end that ought to be ordered is worth rebuilding."""


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """For the segments of one model."""

    evidence: ModelEvidence
    pool: AlignedPool
    ordered: Floats
    """(L,): each residue's chance of being ordered."""

    def diagnose(self, rows: Ints) -> tuple[bool, tuple[str, ...], Action]:
        """Whether the segment is flexible, the reasons, and the action to take if there is no graft."""
        model, quality = self.evidence.model, self.pool.quality[0]
        backbone = backbone_reasons(self.evidence, rows) + self._elsewhere(rows)
        flexibility, mean = self._flexibility(rows), quality[rows].mean()
        sound = mean >= _SOUND_BACKBONE
        if flexibility:
            verdict = f"Probably flexible rather than wrong: {flexibility}."
        else:
            estimate = f"expected lDDT-CA is {mean:.2f}, against the model's median of {np.median(quality):.2f}"
            verdict = f"Probably wrong{' in its details' if sound else ''}: {estimate}."
        reasons = [verdict, *backbone, *other_reasons(self.evidence, rows)]
        terminal = np.isin(np.flatnonzero(model.chain == model.chain[rows[0]])[[0, -1]], rows).any()
        domain = next((d for d in self._domains if d.start <= rows[-1] + 2 and rows[0] - 2 < d.stop), None)
        lost = len(rows) <= _LONGEST_FOLDED_TAIL and mean < _LOST_TAIL
        if terminal and (flexibility or (lost and not domain)):
            action = Action.TRIM
        elif domain and not flexibility:
            action = Action.MOVE
            reasons.insert(1, self._displacement(domain))
        elif sound and not backbone and np.isin(rows, self.evidence.side_chain_clashes).any():
            action = Action.REPACK
        else:
            action = Action.REBUILD
        return bool(flexibility), tuple(reasons), action

    @cached_property
    def _domains(self) -> list[DisplacedDomain]:
        return displaced_domains(self.pool)

    @cached_property
    def _distances_to_best(self) -> Floats:
        """(up to 3, L)."""
        best = 1 + np.argsort(-self.pool.quality[1:].sum(axis=1), kind="stable")[:3]
        return np.reshape([self.pool.distances(member) for member in best], (-1, len(self.ordered)))

    def _elsewhere(self, rows: Ints) -> list[str]:
        distances = self._distances_to_best[:, rows].mean(axis=1)
        distances = distances[~np.isnan(distances)]
        if len(distances) < 2 or np.median(distances) < _ELSEWHERE:
            return []
        return [f"The pool's best other models put it about {np.median(distances):.0f} Å away."]

    def _displacement(self, domain: DisplacedDomain) -> str:
        name = self.evidence.assessment.entries[self.pool.indices[domain.member]].name
        label = span_label(self.evidence.model, domain.start, domain.stop)
        return (
            f"{label} is folded as in the better model {name}, but lies {domain.distance:.0f} Å from its place there."
        )

    def _flexibility(self, rows: Ints) -> str | None:
        if self.ordered[rows].mean() < _LEAST_ORDER:
            return "the sequence suggests that it is disordered"
        priors, quality = self.evidence.assessment.priors, self.pool.quality
        if priors is None or len(self.pool) < 3:
            return None
        positions = self.evidence.model.position[rows]
        loose = priors.secondary[positions, COIL].mean() > 0.7 and priors.accessibility[positions].mean() > 0.4
        # Where no model gets the rest right either, failure says nothing about the loop itself.
        best_here, best_overall = quality[:, rows].mean(axis=1).max(), np.median(quality, axis=1).max()
        if loose and best_overall > _SOUND_BACKBONE and best_here < best_overall - 0.15:
            return "the sequence expects an exposed loop, and even the pool's good models do not settle its shape"
        return None
