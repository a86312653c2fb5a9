"""The reference models that a pool's members are judged against, and the evidence that they give about one model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Array, Floats
from qa_gui.scores.agreement import Agreement, References
from qa_gui.structure import length

_SOURCE_SCALES = np.array([0.05, 0.12, 0.3], np.float32)
"""Of 1 - lDDT-CA. References within about each of these of one another share a vote of that kind."""
_MARK_SCALES = np.array([0.012, 0.4], np.float32)


@dataclass(frozen=True, eq=False)
class Candidate:
    """One model on the n positions of the target, or of one chain. Arrays are NaN where it has no residue."""

    ca: Floats
    alone: Floats
    """(n, 3), as in `SingleEstimate`."""
    soundness: float = 1

    def part(self, chain: slice) -> "Candidate":
        return Candidate(self.ca[chain], self.alone[chain], self.soundness)


class ChainPanel:
    """What a pool says about one chain, as the inputs of `PoolNetwork`."""

    def __init__(self, members: Sequence[Candidate], ordered: Floats, references: References | None = None) -> None:
        """references: of these same models, if they are laid out already."""
        self.references = references = references or References(np.array([member.ca for member in members]))
        self._shares = shares = ordered / ordered.sum()
        self._marks = np.array([_marks(member.ca) for member in members])
        alone = np.nan_to_num([member.alone[:, :2] * [1, member.soundness] for member in members])
        trust = alone[..., 1] @ shares
        mutual = np.array([(each.local, each.fitted) for each in references.mutual])
        unlike = np.maximum(1 - np.array([each.similarity for each in references.mutual]), 0)
        votes = 1 / np.maximum(np.exp(-np.square(unlike[..., None] / _SOURCE_SCALES)).sum(axis=1), 1)
        # How far each reference is itself borne out, by the better of the others.
        weights = (1 - np.eye(len(members))) * votes[:, 1] * np.exp((trust - trust.max()) / 0.1)
        support = np.einsum("rs,rksn->rnk", weights / (weights.sum(axis=1, keepdims=True) + 0.05), mutual)
        self.shared: dict[str, Array] = {
            "ordered": ordered,
            "others": np.dstack([references.present, alone, support]).astype(np.float32),
            "standing": np.column_stack([trust, trust - trust.max(), shares @ support, votes]).astype(np.float32),
        }
        """The inputs that are the same for every model."""

    def evidence(self, candidate: Candidate, agreement: Agreement) -> dict[str, Array]:
        """The inputs of one model."""
        same_program = np.exp(-np.square(self._marks - _marks(candidate.ca)).sum(axis=1))
        likeness = [agreement.is_copy, agreement.similarity, agreement.fitted @ self._shares, same_program]
        return {
            "own": candidate.alone,
            "local": agreement.local,
            "fitted": agreement.fitted,
            "likeness": np.column_stack(likeness),
        }


def _marks(ca: Floats) -> Floats:
    """(2,): the usual length of a step between CA atoms, and its spread. Models of one program have the same."""
    steps = np.sort(length(np.diff(ca, axis=0)))
    known = np.searchsorted(steps, np.nan)
    if not known:
        return np.zeros(2, np.float32)
    low, middle, high = steps[[known // 4, known // 2, 3 * known // 4]]
    return np.array([middle, np.log(high - low + 0.01)]) / _MARK_SCALES
