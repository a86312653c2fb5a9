"""What a user's file says about one sequence, and where that sequence lies in the target."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints

LEAST_IDENTITY = 0.9
"""Allows point differences between a file's sequence and the target's, but no homologue."""
_LEAST_SHARE = 0.6
"""Of the residues that the two sequences have side by side. The rest may be different tags."""
_LEAST_RESIDUES = 15


@dataclass(frozen=True, eq=False)
class Stretch:
    sequence: str
    """n upper-case letters."""
    values: dict[str, Floats]
    """(n, ...) arrays, under the names of the fields of `Priors`."""


def same_residues(sequence: str, chain: str) -> tuple[Ints, Ints]:
    """The indices of the residues that a sequence and a chain share. Empty unless they are the same protein."""
    nothing = np.zeros(0, int), np.zeros(0, int)
    if not sequence:
        return nothing
    if (start := sequence.find(chain)) >= 0:
        return start + np.arange(len(chain)), np.arange(len(chain))

    from Bio.Align import PairwiseAligner

    aligner = PairwiseAligner(mode="local", match_score=1, mismatch_score=-1, open_gap_score=-4, extend_gap_score=-0.1)
    alignment = next(iter(aligner.align(sequence, chain)), None)
    if alignment is None:
        return nothing
    ours, theirs = alignment.indices[:, (alignment.indices >= 0).all(axis=0)]
    same = np.array([sequence[i] == chain[j] for i, j in zip(ours, theirs, strict=True)])
    overhang = min(ours[0], theirs[0]) + min(len(sequence) - ours[-1], len(chain) - theirs[-1]) - 1
    enough = max(_LEAST_SHARE * (len(ours) + overhang), min(_LEAST_RESIDUES, LEAST_IDENTITY * len(chain)))
    if same.mean() < LEAST_IDENTITY or same.sum() < enough:
        return nothing
    return ours[same], theirs[same]
