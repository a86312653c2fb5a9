"""The inner loops over atom pairs. With `counting` they add 1 to the table cells that they would otherwise sum.

Each takes residue pairs sorted by their first residue. The atoms of all its partners are copied into contiguous rows,
so that the geometry vectorises, and the look-ups follow in a loop of their own, so that their cache misses overlap.
"""

from typing import Any

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.kernels import kernel

DISTANCE_STEP = 0.5
DISTANCE_CELLS = 41
"""Steps up to 20 Å, and a spare cell, which takes the further pairs that a sweep happens to meet."""
DISTANCE_REACH = (DISTANCE_CELLS - 1) * DISTANCE_STEP

FIRST_SHELL = 3
SHELLS = 9
"""Angles are tabulated in shells of 1 Å from FIRST_SHELL on. The first shell takes all closer pairs too."""
ANGLE_REACH = FIRST_SHELL + SHELLS
ANGLES, ANGLE_BINS = 5, 12
LINE = 64
"""Cells for each shell of a pair of types: the five angles' bins, padded to one cache line."""

TYPE_ROW, DEFINED_ROW = 3, 13
"""Rows of `atoms`: x, y, z, the atom type, then for angles the z, x and y axes and whether they are defined."""

LANES = 8
"""Geometry runs on to a multiple of this, which spares a scalar tail. Scratch rows are as much longer."""

CELL_ROWS, _PAIR = 4, 3
"""Rows of the scratch array `cells`, and the one that outlasts each atom's turn."""

_NOWHERE = np.int32(1)
"""Marks a pair that does not count; no line starts here."""
_F = np.float32
_TAN_30, _TAN_60 = _F(3**-0.5), _F(3**0.5)


@kernel
def _gather(
    atoms: Floats, starts: Ints, pairs: Ints, begin: int, reach: np.float32, near: Floats, cells: Ints, sums: Ints
) -> tuple[int, int]:
    """For the run of pairs at `begin`, copy the partners' atoms that can lie within reach of the first residue's.

    Returns the run's end and the number of atoms. Each one's pair is left in the row _PAIR of `cells`.
    """
    first, last = starts[pairs[0, begin]], starts[pairs[0, begin] + 1]
    x = y = z = widest = _F(0)
    for a in range(first, last):
        x, y, z = x + atoms[0, a], y + atoms[1, a], z + atoms[2, a]
    x, y, z = x / _F(last - first), y / _F(last - first), z / _F(last - first)
    for a in range(first, last):
        square = (atoms[0, a] - x) ** 2 + (atoms[1, a] - y) ** 2 + (atoms[2, a] - z) ** 2
        widest = square if square > widest else widest
    limit = (np.sqrt(widest) + reach + _F(0.01)) ** 2
    end, count = begin, np.uint64(0)
    while end < pairs.shape[1] and pairs[0, end] == pairs[0, begin]:
        for atom in range(np.uint64(starts[pairs[1, end]]), np.uint64(starts[pairs[1, end] + 1])):
            dx, dy, dz = atoms[0, atom] - x, atoms[1, atom] - y, atoms[2, atom] - z
            cells[0, count], cells[_PAIR, count] = atom, end
            count += np.uint64(dx * dx + dy * dy + dz * dz < limit)
        end += 1
    for row in range(len(atoms)):
        for b in range(count):
            near[row, b] = atoms[row, cells[0, b]]
    for b in range(count):
        sums[b] = 0
    return end, int(np.int64(count))


@kernel
def sweep_distances(
    atoms: Floats, starts: Ints, pairs: Ints, pair_rows: Ints, table: Ints, counting: bool,
    near: Floats, cells: Ints, sums: Ints, out: Ints,
) -> None:  # fmt: skip
    """For each residue pair, the sum of table[pair of types, distance] over its atom pairs."""
    begin: Any = np.int64(0)  # a literal 0 would compile `_gather` twice
    while begin < pairs.shape[1]:
        end, count = _gather(atoms, starts, pairs, begin, _F(DISTANCE_REACH), near, cells, sums)
        for a in range(starts[pairs[0, begin]], starts[pairs[0, begin] + 1]):
            x, y, z = atoms[0, a], atoms[1, a], atoms[2, a]
            row = pair_rows[np.int32(atoms[TYPE_ROW, a])]
            for b in range((count + LANES - 1) // LANES * LANES):
                dx, dy, dz = near[0, b] - x, near[1, b] - y, near[2, b] - z
                steps = np.sqrt(dx * dx + dy * dy + dz * dz) * _F(1 / DISTANCE_STEP)
                step = np.int32(steps if steps < _F(DISTANCE_CELLS - 1) else _F(DISTANCE_CELLS - 1))
                cells[0, b] = (row + np.int32(near[TYPE_ROW, b])) * DISTANCE_CELLS + step
            if counting:
                for b in range(count):
                    table[cells[0, b]] += 1
            else:
                for b in range(count):
                    sums[b] += table[cells[0, b]]
        for b in range(count):
            out[cells[_PAIR, b]] += sums[b]
        begin = end


@kernel
def _azimuth(x: np.float32, y: np.float32) -> np.float32:
    """The 30-degree sector, 0 to 11, that (x, y) lies in."""
    sector = _F(2) if abs(y) > _TAN_60 * abs(x) else _F(1) if abs(y) > _TAN_30 * abs(x) else _F(0)
    sector = _F(5) - sector if x < _F(0) else sector
    return _F(11) - sector if y < _F(0) else sector


@kernel
def sweep_angles(
    atoms: Floats, starts: Ints, pairs: Ints, pair_rows: Ints, table: Ints, counting: bool,
    near: Floats, cells: Ints, sums: Ints, out: Ints,
) -> None:  # fmt: skip
    """For each residue pair, the sum of table[pair of types, shell, angle, bin] over its atom pairs and five angles.

    The angles are theta and psi of each atom in the other's frame, and chi. Their bins are packed four bits each.
    """
    half = _F(ANGLE_BINS / 2 - 1e-4)
    begin: Any = np.int64(0)  # a literal 0 would compile `_gather` twice
    while begin < pairs.shape[1]:
        end, count = _gather(atoms, starts, pairs, begin, _F(ANGLE_REACH), near, cells, sums)
        for a in range(starts[pairs[0, begin]], starts[pairs[0, begin] + 1]):
            x, y, z = atoms[0, a], atoms[1, a], atoms[2, a]
            zx, zy, zz = atoms[4, a], atoms[5, a], atoms[6, a]
            xx, xy, xz = atoms[7, a], atoms[8, a], atoms[9, a]
            yx, yy, yz = atoms[10, a], atoms[11, a], atoms[12, a]
            row = pair_rows[np.int32(atoms[TYPE_ROW, a])]
            reach = atoms[DEFINED_ROW, a] * _F(ANGLE_REACH)
            for b in range((count + LANES - 1) // LANES * LANES):
                dx, dy, dz = near[0, b] - x, near[1, b] - y, near[2, b] - z
                distance = np.sqrt(dx * dx + dy * dy + dz * dz)
                scale = _F(1) / (distance + _F(1e-12))
                ex, ey, ez = dx * scale, dy * scale, dz * scale
                wx, wy, wz = near[4, b], near[5, b], near[6, b]
                cos_a, cos_b = ex * zx + ey * zy + ez * zz, -(ex * wx + ey * wy + ez * wz)
                psi_a = _azimuth(ex * xx + ey * xy + ez * xz, ex * yx + ey * yy + ez * yz)
                psi_b = _azimuth(
                    -(ex * near[7, b] + ey * near[8, b] + ez * near[9, b]),
                    -(ex * near[10, b] + ey * near[11, b] + ez * near[12, b]),
                )
                chi = _azimuth(
                    zx * wx + zy * wy + zz * wz + cos_a * cos_b,
                    ex * (zy * wz - zz * wy) + ey * (zz * wx - zx * wz) + ez * (zx * wy - zy * wx),
                )
                theta_a = np.int32(cos_a * half + _F(ANGLE_BINS / 2))
                theta_b = np.int32(cos_b * half + _F(ANGLE_BINS / 2))
                cells[1, b] = (
                    theta_a | np.int32(psi_a) << 4 | theta_b << 8 | np.int32(psi_b) << 12 | np.int32(chi) << 16
                )
                shell = np.int32((distance if distance > _F(FIRST_SHELL) else _F(FIRST_SHELL)) - _F(FIRST_SHELL))
                line = np.int32(((row + np.int32(near[TYPE_ROW, b])) * SHELLS + shell) * LINE)
                cells[0, b] = line if distance < reach * near[DEFINED_ROW, b] else _NOWHERE
            kept = 0
            for b in range(count):
                cells[2, np.uint32(kept)] = b
                kept += cells[0, b] != _NOWHERE
            if counting:
                for k in range(kept):
                    b = cells[2, k]
                    for angle in range(ANGLES):
                        table[cells[0, b] + angle * ANGLE_BINS + (cells[1, b] >> 4 * angle & 15)] += 1
                continue
            # The first angle has a short loop to itself, which keeps many more lines in flight from memory.
            for k in range(kept):
                b = cells[2, k]
                sums[b] += table[cells[0, b] + (cells[1, b] & 15)]
            for k in range(kept):
                b, total = cells[2, k], 0
                for angle in range(1, ANGLES):
                    total += table[cells[0, b] + angle * ANGLE_BINS + (cells[1, b] >> 4 * angle & 15)]
                sums[b] += total
        for b in range(count):
            out[cells[_PAIR, b]] += sums[b]
        begin = end
