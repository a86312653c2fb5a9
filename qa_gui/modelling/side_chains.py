"""Building side chains from a backbone-dependent rotamer library, and packing them by iterated best choice."""

from dataclasses import replace

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.kernels import kernel
from qa_gui.modelling.stereochemistry import RADII, backbone_cells, mirroring, stereochemistry
from qa_gui.structure import CA, CB, HAS_SLOT, SLOTS, C, Model, N, residue_frames

_SWEEPS = 3
_REACH = 8.0
"""Å from CA that no side chain exceeds."""


def pack_side_chains(model: Model, chosen: Bools | None = None, obstacles: Floats | None = None) -> Model:
    """The model with complete, newly packed side chains on the (L,) chosen residues (all by default).

    A residue that lacks N or C is left as it is. obstacles: (n, 4), the place and radius of other atoms to avoid.
    """
    library = stereochemistry()
    chosen = model.present[:, N] & model.present[:, C] & (np.ones(len(model), bool) if chosen is None else chosen)
    xyz, present = model.xyz.astype(np.float64), model.present.copy()
    present[chosen, CB:] = HAS_SLOT[model.types[chosen], CB:]
    axes = np.ascontiguousarray(residue_frames(xyz))
    axes[:, 2] *= mirroring(model)[:, None]
    first, last = library.first_rotamer[model.types], library.first_rotamer[model.types + 1]
    xyz[chosen, CB] = xyz[chosen, CA] + np.einsum("la,lab->lb", library.rotamers[first[chosen], CB], axes[chosen])
    radii = np.where(present, RADII[model.types], 0.0)
    placed = present & ~(chosen[:, None] & (np.arange(SLOTS) > CB))
    # The short side chains go first: they have the least freedom to avoid the others.
    order = np.flatnonzero(chosen & present[:, CB + 1])
    order = order[np.argsort((last - first)[order], kind="stable")]
    choices = np.column_stack([order, first[order], last[order], backbone_cells(model)[order] // 3 @ [12, 1]])
    if obstacles is not None:
        # Each is a residue of one atom.
        alone = np.tile(np.arange(SLOTS) == CA, (len(obstacles), 1))
        xyz = np.concatenate([xyz, obstacles[:, None, :3] * alone[..., None]])
        placed, radii = np.concatenate([placed, alone]), np.concatenate([radii, obstacles[:, 3:] * alone])
    _pack(xyz, placed, radii, axes, choices, library.rotamers, library.rotamer_cost, np.empty((4, 2000)))
    return replace(model, xyz=np.where(present[..., None], xyz[: len(model)], 0).astype(np.float32), present=present)


@kernel
def _gather(xyz: Floats, placed: Bools, radii: Floats, axes: Floats, row: int, reach: float, near: Floats) -> int:
    """Put the atoms that a residue's side chain could touch in `near`, in its own frame, with their radii."""
    count = 0
    x, y, z = xyz[row, CA, 0], xyz[row, CA, 1], xyz[row, CA, 2]
    for other in range(len(xyz)):
        dx, dy, dz = xyz[other, CA, 0] - x, xyz[other, CA, 1] - y, xyz[other, CA, 2] - z
        if other == row or dx * dx + dy * dy + dz * dz > (reach + _REACH) ** 2:
            continue
        for slot in range(SLOTS):
            dx, dy, dz = xyz[other, slot, 0] - x, xyz[other, slot, 1] - y, xyz[other, slot, 2] - z
            # The library's frequencies already account for the two peptide groups.
            peptide = (other == row - 1 and slot == C) or (other == row + 1 and slot == N)
            if placed[other, slot] and not peptide and dx * dx + dy * dy + dz * dz < reach**2 and count < near.shape[1]:
                for axis in range(3):
                    near[axis, count] = dx * axes[row, axis, 0] + dy * axes[row, axis, 1] + dz * axes[row, axis, 2]
                near[3, count] = radii[other, slot]
                count += 1
    return count


@kernel
def _pack(
    xyz: Floats, placed: Bools, radii: Floats, axes: Floats, choices: Ints, rotamers: Floats, cost: Floats, near: Floats
) -> None:
    """choices: (n, 4) of a row, the range of its rotamers and its Ramachandran cell."""
    for turn in range(_SWEEPS * len(choices)):
        choice = choices[turn % len(choices)]
        row, atoms = choice[0], CB + 1
        while atoms < SLOTS and radii[row, atoms] > 0:
            atoms += 1
        count = _gather(xyz, placed, radii, axes, row, min(4.9 + 1.1 * (atoms - CB), 11.0), near)
        best, least = choice[1], 1e300
        for rotamer in range(choice[1], choice[2]):
            energy = cost[rotamer, choice[3]]
            for slot in range(CB + 1, atoms):
                x, y, z = rotamers[rotamer, slot, 0], rotamers[rotamer, slot, 1], rotamers[rotamer, slot, 2]
                radius = radii[row, slot]
                for i in range(count):
                    dx, dy, dz = near[0, i] - x, near[1, i] - y, near[2, i] - z
                    polar = radius < 1.6 and near[3, i] < 1.6
                    gap = np.sqrt(dx * dx + dy * dy + dz * dz) - (2.7 if polar else radius + near[3, i])
                    overlap = max(-gap, 0.0)
                    # A soft wall, because rotamers are rigid, and a shallow well just outside it.
                    energy += 3.5 * overlap * min(overlap, 1.0)
                    energy -= (0.45 if polar else 0.1) * max(0.0, 1 - abs(gap - 0.3) * (1.6 if polar else 0.8))
            if energy < least:
                best, least = rotamer, energy
        for slot in range(CB, atoms):
            placed[row, slot] = True
            for axis in range(3):
                xyz[row, slot, axis] = xyz[row, CA, axis]
                for along in range(3):
                    xyz[row, slot, axis] += rotamers[best, slot, along] * axes[row, along, axis]
