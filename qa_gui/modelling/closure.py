"""Joining a new stretch of chain to the residues on either side of it."""

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.structure import CA, C, N

_GENTLE_BEND = 0.5
"""Å: the difference in shift between neighbours that relaxation absorbs without harm."""


def close_chain(piece: Floats, before: Floats | None, after: Floats | None) -> Floats:
    """Bend a roughly placed piece until its ends meet their anchors. Relaxation then perfects the joints.

    piece: (n, slots, 3), starting and ending with its own copy of each anchor that is given.
    before, after: (slots, 3), the anchor residues; None at a free end.
    Returns the piece without those copies. Each end's shift fades inwards, so a long piece's middle stays put.
    """
    steps = np.arange(len(piece), dtype=np.float32)
    shift = np.zeros((len(piece), 3), np.float32)
    for anchor, end, slots, inwards in ((before, 0, [CA, C], steps), (after, -1, [N, CA], steps[::-1])):
        if anchor is not None:
            gap = (anchor[slots] - piece[end, slots]).mean(axis=0)
            length = min(1 + float(np.linalg.norm(gap)) / _GENTLE_BEND, max(len(piece) - 2, 1))
            shift += np.clip(1 - (inwards - 0.5) / length, 0, 1)[:, None] * gap
    return (piece + shift[:, None])[int(before is not None) : len(piece) - (after is not None)]
