"""Solvent accessibility, by dots on each atom's solvent sphere (Shrake & Rupley 1973).

The dots turn with their residue and are buried gradually, so the result does not depend on the model's orientation,
and a tiny move of an atom makes a tiny change. Soft dots also need to be far fewer than hard ones.
"""

import math
from dataclasses import replace

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.kernels import kernel
from qa_gui.storage import load_parameters
from qa_gui.structure.backbone import residue_frames, with_backbone
from qa_gui.structure.model import Model
from qa_gui.structure.neighbours import residue_pairs, touching_pairs
from qa_gui.structure.residues import CA, CB, HAS_SLOT, SLOTS
from qa_gui.structure.vectors import frames

LARGEST_AREA = np.array(
    [129, 274, 195, 193, 167, 225, 223, 104, 224, 197, 201, 236, 224, 240, 159, 155, 172, 285, 263, 174], np.float32
)
"""Å², by residue type: the theoretical maxima of Tien et al. (2013)."""

WATER_RADIUS = 1.4
_RADII = np.array([1.65, 1.87, 1.76, 1.4] + [1.8] * (SLOTS - CB), np.float32) + np.float32(WATER_RADIUS)
"""Å, by slot: DSSP's radii, out to the centre of a touching water."""
_STAND_IN = CB + 1
_STAND_IN_RADII = (1.65 * HAS_SLOT[:, _STAND_IN:].sum(axis=1) ** 0.25 + 0.15 + WATER_RADIUS).astype(np.float32)
"""Å, by residue type: one sphere in place of the atoms beyond CB."""
_SOFTNESS = np.float32(0.5)
"""Å: a dot goes from free to buried over this depth."""
_DOT_COUNT = 32
_BATCH = 4
"""Neighbours tried on each pass over an atom's dots."""


def _spiral(count: int) -> Floats:
    """(3, count) points spread evenly over the unit sphere."""
    height = (2 * np.arange(count) + 1) / count - 1
    turn, width = np.pi * (3 - np.sqrt(5)) * np.arange(count), np.sqrt(1 - height**2)
    return np.array([width * np.cos(turn), width * np.sin(turn), height], np.float32)


_DOTS = _spiral(_DOT_COUNT)


def relative_accessibility(model: Model) -> Floats:
    """(L,) float32, 0 to 1: each residue's accessible area over the most that its type can have.

    Missing atoms are allowed for: a backbone or a CA trace gets an estimate for the complete structure.
    """
    shares = accessible_areas(model) / LARGEST_AREA[model.types]
    bare = _lacks_side_chain(model)
    if bare.any():
        offset, slope = load_parameters("accessibility")["correction"][model.types[bare]].T
        shares[bare] = offset + slope * shares[bare]
    return shares.clip(0, 1)


def accessible_areas(model: Model) -> Floats:
    """(L,) float32, Å². A missing side chain counts as one sphere at its usual place."""
    bare = _lacks_side_chain(model)
    model = with_backbone(model)
    axes, radii = residue_frames(model.xyz), model.present * _RADII
    if bare.any():
        xyz, types = model.xyz.copy(), model.types[bare]
        xyz[bare, _STAND_IN] = (
            xyz[bare, CA] + (load_parameters("backbone")["side_chain"][types, None] @ axes[bare])[:, 0]
        )
        radii[bare, _STAND_IN] = _STAND_IN_RADII[types]
        model = replace(model, xyz=xyz, present=radii > 0)
    pairs = residue_pairs(model, float(2 * radii.max() + _SOFTNESS / 2))
    slots = np.flatnonzero(radii)
    atoms = np.column_stack([model.xyz.reshape(-1, 3).take(slots, axis=0), radii.take(slots)])
    starts = slots.searchsorted(SLOTS * np.arange(len(model) + 1))
    return _group_areas(atoms, starts, pairs, axes.transpose(0, 2, 1) @ _DOTS, SLOTS)


def atom_areas(xyz: Floats, radii: Floats, anchor: Floats) -> Floats:
    """(n,) float32, Å², for any (n, 3) atoms. radii: out to the centre of a touching water.

    anchor: (3, 3), three points with which the dots turn.
    """
    dots = frames(anchor[1] - anchor[0], anchor[2] - anchor[0]).T @ _DOTS
    atoms, pairs = np.column_stack([xyz, radii]).astype(np.float32), touching_pairs(xyz, radii + _SOFTNESS / 4)
    return _group_areas(atoms, np.arange(len(xyz) + 1), pairs, np.tile(dots, (len(xyz), 1, 1)), 1)


def _group_areas(atoms: Floats, starts: Ints, pairs: tuple[Ints, Ints], dots: Floats, largest: int) -> Floats:
    """For groups of up to `largest` atoms. pairs: the groups that may shade each other."""
    # Both orders of each pair, and each group with itself, sorted by their first group.
    (first, second), own = pairs, np.arange(len(dots), dtype=np.int32)
    rows = np.concatenate([own, first, second])
    order = np.argsort(rows.astype(np.min_scalar_type(len(dots))), kind="stable")
    neighbours, counts = np.concatenate([own, second, first])[order], np.bincount(rows)
    room = largest * counts.max() + _BATCH
    areas = np.zeros(len(dots), np.float32)
    _sum_areas(
        atoms, starts, neighbours, counts, dots,
        np.empty((5, room), np.float32), np.empty(room, np.uint32), np.empty((room, 4), np.float32),
        np.empty(_DOT_COUNT, np.float32), areas,
    )  # fmt: skip
    return areas


def _lacks_side_chain(model: Model) -> Bools:
    return HAS_SLOT[model.types, _STAND_IN] & ~model.present[:, _STAND_IN:].any(axis=1)


@kernel
def _sum_areas(
    atoms: Floats,
    starts: Ints,
    neighbours: Ints,
    counts: Ints,
    dots: Floats,
    near: Floats,
    touching: Ints,
    planes: Floats,
    free: Floats,
    areas: Floats,
) -> None:
    """atoms: (atoms, 4) centres and radii. dots: (L, 3, dots). `near` to `free` are working space."""
    half, zero, done = np.float32(0.5), np.float32(0), 0
    for row in range(len(areas)):
        size = starts[row + 1] - starts[row]
        x = y = z = extent = zero
        for atom in range(starts[row], starts[row + 1]):
            x, y, z = x + atoms[atom, 0], y + atoms[atom, 1], z + atoms[atom, 2]
        x, y, z = x / np.float32(size), y / np.float32(size), z / np.float32(size)
        # The residue is its own first neighbour, so its atoms lead the list, and set the extent for the others.
        near_count = np.uint64(0)
        for k in range(done, done + counts[row]):
            for index in range(np.uint64(starts[neighbours[k]]), np.uint64(starts[neighbours[k] + 1])):
                dx, dy, dz, other = atoms[index, 0] - x, atoms[index, 1] - y, atoms[index, 2] - z, atoms[index, 3]
                near[0, near_count], near[1, near_count], near[2, near_count], near[3, near_count] = dx, dy, dz, other
                square = dx * dx + dy * dy + dz * dz
                if k == done:
                    reach = math.sqrt(square) + other + half * _SOFTNESS
                    extent = reach if reach > extent else extent
                near_count += np.uint64(square < (extent + other) * (extent + other))
        done += counts[row]
        for own in range(size):
            x, y, z, radius = near[0, own], near[1, own], near[2, own], near[3, own]
            for n in range(near_count):
                dx, dy, dz = near[0, n] - x, near[1, n] - y, near[2, n] - z
                reach = radius + near[3, n] + half * _SOFTNESS
                near[4, n] = dx * dx + dy * dy + dz * dz - reach * reach
            near[4, own] = 1
            found = np.uint64(0)
            for n in range(near_count):
                touching[found] = n
                found += np.uint64(near[4, n] < zero)
            # To first order, a dot's height above another sphere is linear in the dot's direction.
            for t in range(found):
                n = touching[t]
                dx, dy, dz, other = near[0, n] - x, near[1, n] - y, near[2, n] - z, near[3, n]
                scale = half / (other * _SOFTNESS)
                planes[t, 3] = (dx * dx + dy * dy + dz * dz + radius * radius - other * other) * scale + half
                scale *= -(radius + radius)
                planes[t, 0], planes[t, 1], planes[t, 2] = dx * scale, dy * scale, dz * scale
            for spare in range(np.int64(found), np.int64(found) + _BATCH - 1):
                planes[spare, 0], planes[spare, 1], planes[spare, 2], planes[spare, 3] = zero, zero, zero, 1
            for dot in range(len(free)):
                free[dot] = 1
            total = np.float32(len(free))
            for batch in range((np.int64(found) + _BATCH - 1) // _BATCH):
                total = zero
                for dot in range(len(free)):
                    u, v, w, lowest = dots[row, 0, dot], dots[row, 1, dot], dots[row, 2, dot], free[dot]
                    for member in range(_BATCH):
                        p = np.uint64(batch * _BATCH + member)
                        height = planes[p, 3] + planes[p, 0] * u + planes[p, 1] * v + planes[p, 2] * w
                        lowest = height if height < lowest else lowest
                    free[dot] = lowest
                    total += lowest if lowest > zero else zero
                if total == 0:
                    break
            areas[row] += 4 * np.pi * radius * radius * total / len(free)
