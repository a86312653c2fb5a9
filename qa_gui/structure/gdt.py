"""The search for the superpositions behind GDT (Zemla 2003) and TM-score (Zhang & Skolnick 2004).

As in TMscore, a fit on a fragment is refitted on the residues that it brings close, until that set is stable.
Unlike it, a set met before is not followed again, and the number of fragments is bounded, so the time is linear.
"""

import math
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.kernels import kernel

GDT_THRESHOLDS = (0.5, 1.0, 2.0, 4.0, 8.0)
"""Å. GDT_HA averages over the first four and GDT_TS over the last four."""

_FRAGMENTS_A_LENGTH = 64
_SHORTEST_FRAGMENT = 4
_REFITS = 20
_MEMORY = 1 << 13


@dataclass(frozen=True, eq=False)
class BestFits:
    """One entry for each of GDT_THRESHOLDS, then one for TM-score."""

    scores: Floats
    """(6,): the share of residues that can be brought within the threshold; the TM-score."""
    matrices: Floats
    """(6, 3, 4): the rotation and, in the last column, the shift that does it."""


def tm_scale(length: int | Ints) -> Floats:
    """Å: TM-score's d0 for a native of this many residues."""
    return np.maximum(0.5, 1.24 * np.cbrt(length - 15) - 1.8)


def best_fits(mobile: Floats, fixed: Floats, length: int, fragments: int = _FRAGMENTS_A_LENGTH) -> BestFits:
    """Fit (n, 3) points on their partners, n > 0. Scores are shares of `length` residues.

    fragments: how many of each length to start from. Fewer are faster, and score a little lower.
    """
    count, scale = len(mobile), float(tm_scale(length))
    mobile_centre, fixed_centre = mobile.mean(axis=0), fixed.mean(axis=0)
    points = np.empty((6, count), np.float32)
    points[:3], points[3:] = (mobile - mobile_centre).T, (fixed - fixed_centre).T
    terms = np.vstack([(points[:3, None] * points[3:]).reshape(9, -1), points, np.ones(count, np.float32)])
    scores, matrices = np.full(6, -1.0), np.zeros((6, 3, 4))
    _search(
        points, terms, _fragments(count, fragments), scale, min(max(scale, 4.5), 8.0),
        np.zeros(_MEMORY), np.empty(count, np.float32), np.empty(16), np.empty((3, 4), np.float32),
        scores, matrices,
    )  # fmt: skip
    matrices[:, :, 3] += fixed_centre - matrices[:, :, :3] @ mobile_centre
    return BestFits(scores / length, matrices)


def _fragments(count: int, most: int) -> Ints:
    """(fragments, 2) starts and ends: the whole, halves, quarters and so on."""
    sizes = {max(count >> halvings, min(count, _SHORTEST_FRAGMENT)) for halvings in (0, 1, 2, 3, 4, 31)}
    fragments = []
    for size in sorted(sizes, reverse=True):
        last = count - size
        steps = min(last, most, most * last // (2 * size) + 1)
        starts = np.arange(steps + 1) * last // max(steps, 1)
        fragments.append(np.column_stack([starts, starts + size]))
    return np.concatenate(fragments)


@kernel
def _search(
    points: Floats,
    terms: Floats,
    fragments: Ints,
    scale: float,
    reach: float,
    seen: Floats,
    squares: Floats,
    sums: Floats,
    fit: Floats,
    scores: Floats,
    matrices: Floats,
) -> None:
    """points: (6, n). terms: (16, n), whose sums over a set give its fit. `seen` to `fit` are working space."""
    count, square_scale = len(squares), np.float32(scale * scale)
    for fragment in range(len(fragments)):
        for i in range(count):
            squares[i] = 0 if (i >= fragments[fragment, 0]) & (i < fragments[fragment, 1]) else 1e9
        for refit in range(_REFITS + 1):
            cutoff = reach - 1 if refit == 1 else reach + 1
            while True:
                limit = np.float32(cutoff * cutoff)
                for term in range(16):
                    total = np.float32(0)
                    for i in range(count):
                        total += terms[term, i] if squares[i] < limit else np.float32(0)
                    sums[term] = total
                if (sums[15] >= 3) | (sums[15] == count) | (cutoff > 1e9):
                    break
                cutoff *= 1.1
            # The sums identify the set.
            mark = sums[0] + sums[5] + sums[9] + sums[13] + sums[15]
            slot = int(mark * 977) & (_MEMORY - 1)
            if refit:
                if seen[slot] == mark:
                    break
                seen[slot] = mark
            solve_fit(sums, fit)
            for i in range(count):
                x, y, z = points[0, i], points[1, i], points[2, i]
                dx = fit[0, 0] * x + fit[0, 1] * y + fit[0, 2] * z + fit[0, 3] - points[3, i]
                dy = fit[1, 0] * x + fit[1, 1] * y + fit[1, 2] * z + fit[1, 3] - points[4, i]
                dz = fit[2, 0] * x + fit[2, 1] * y + fit[2, 2] * z + fit[2, 3] - points[5, i]
                squares[i] = dx * dx + dy * dy + dz * dz
            for kind in range(6):
                total = np.float32(0)
                if kind < 5:
                    limit = np.float32((1 << 2 * kind) / 4)
                    for i in range(count):
                        total += np.float32(squares[i] <= limit)
                else:
                    for i in range(count):
                        total += square_scale / (square_scale + squares[i])
                if total > scores[kind]:
                    scores[kind] = total
                    for cell in range(12):
                        matrices[kind, cell >> 2, cell & 3] = fit[cell >> 2, cell & 3]


@kernel
def solve_fit(sums: Floats, fit: Floats) -> None:
    """Horn's (1987) least-squares fit. Repeated squaring finds its quaternion, even for points on a line.

    sums: (16,) float64 over the points, overwritten: the 9 products mobile[i] * fixed[j], mobile, fixed, and the count.
    fit: (3, 4) float32, filled with the rotation and the shift.
    """
    norm = 1e-12
    for cell in range(9):
        sums[cell] -= sums[9 + cell // 3] * sums[12 + cell % 3] / sums[15]
        norm += 3 * sums[cell] * sums[cell]
    shift = math.sqrt(norm)
    xx, xy, xz, yx, yy, yz, zx, zy, zz = sums[0], sums[1], sums[2], sums[3], sums[4], sums[5], sums[6], sums[7], sums[8]
    a, b, c, d = shift + xx + yy + zz, shift + xx - yy - zz, shift - xx + yy - zz, shift - xx - yy + zz
    ab, ac, ad, bc, bd, cd = yz - zy, zx - xz, xy - yx, xy + yx, zx + xz, yz + zy
    for _ in range(16):
        scale = 1 / ((a + b + c + d) * (a + b + c + d))
        a, b, c, d, ab, ac, ad, bc, bd, cd = (
            scale * (a * a + ab * ab + ac * ac + ad * ad),
            scale * (b * b + ab * ab + bc * bc + bd * bd),
            scale * (c * c + ac * ac + bc * bc + cd * cd),
            scale * (d * d + ad * ad + bd * bd + cd * cd),
            scale * (ab * (a + b) + ac * bc + ad * bd),
            scale * (ac * (a + c) + ab * bc + ad * cd),
            scale * (ad * (a + d) + ab * bd + ac * cd),
            scale * (bc * (b + c) + ab * ac + bd * cd),
            scale * (bd * (b + d) + ab * ad + bc * cd),
            scale * (cd * (c + d) + ac * ad + bc * bd),
        )
        if a + b + c + d > 1 - 1e-7:
            break
    # Every column is now a multiple of the quaternion. The one with the largest diagonal is the most exact.
    w, x, y, z, largest = a, ab, ac, ad, a
    if b > largest:
        w, x, y, z, largest = ab, b, bc, bd, b
    if c > largest:
        w, x, y, z, largest = ac, bc, c, cd, c
    if d > largest:
        w, x, y, z = ad, bd, cd, d
    s = 2 / (w * w + x * x + y * y + z * z)
    fit[0, 0], fit[0, 1], fit[0, 2] = 1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y)
    fit[1, 0], fit[1, 1], fit[1, 2] = s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x)
    fit[2, 0], fit[2, 1], fit[2, 2] = s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y)
    for axis in range(3):
        moved = fit[axis, 0] * sums[9] + fit[axis, 1] * sums[10] + fit[axis, 2] * sums[11]
        fit[axis, 3] = (sums[12 + axis] - moved) / sums[15]
