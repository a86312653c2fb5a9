"""The local and global mistakes that predictors make, each applied to a backbone in place.

`size` runs from 0, the mildest form of a mistake, to 1.
"""

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from qa_gui.arrays import Floats
from qa_gui.modelling.decoys.rebuilding import DecoyBackbone, packing_cost, rebuild
from qa_gui.modelling.decoys.templates import Templates
from qa_gui.modelling.placement import rotations, squared_distances
from qa_gui.modelling.stretches import runs
from qa_gui.structure import CA, COIL

_PLACEMENTS = 16
"""How many moves are tried to find one that packs."""


def swap_fragment(backbone: DecoyBackbone, size: float, templates: Templates, rng: Generator) -> None:
    """Replace a stretch, most often an exposed loop or an end, with a fragment of another protein."""
    weights = _looseness(backbone) ** 2 * np.where(backbone.states == COIL, 1, 0.3)
    centre, half = rng.choice(len(backbone), p=weights / weights.sum()), rng.uniform(2, 4 + 4 * size)
    rebuild(backbone, np.abs(np.arange(len(backbone)) - centre) <= half, templates, rng)


def shift_register(backbone: DecoyBackbone, size: float, templates: Templates, rng: Generator) -> None:
    """Slide the sequence along a helix or strand, as a wrong alignment does."""
    start, stop = _choose_elements(backbone, size, rng)
    first, last = backbone.stretch_at(start)
    rows = np.arange(start, stop)
    sources = rows + rng.choice([-1, 1]) * rng.integers(1, 3 + round(3 * size))
    inside = (sources >= first) & (sources < last)
    backbone.xyz[rows[inside]] = backbone.xyz[sources[inside]]
    _rebuild_joints(backbone, start, stop, templates, rng, lost=rows[~inside].tolist())


def move_segment(backbone: DecoyBackbone, size: float, templates: Templates, rng: Generator) -> None:
    """Tilt and shift a helix, a strand or a few of them, and rebuild the loops that lead to them."""
    start, stop = _choose_elements(backbone, size, rng)
    centre = backbone.xyz[start:stop, CA].mean(axis=0)
    shifts = rng.normal(0, 0.8 + 3 * size, (_PLACEMENTS, 3))
    _move_rigidly(backbone, start, stop, centre, shifts, 0.2 + 0.9 * size, rng)
    _rebuild_joints(backbone, start, stop, templates, rng, lost=[])


def move_domain(backbone: DecoyBackbone, size: float, templates: Templates, rng: Generator) -> None:
    """Swing one part of the chain about a hinge. Hinges that few contacts cross are preferred."""
    ca = backbone.xyz[:, CA]
    touching = np.triu(squared_distances(ca, ca) < 8.0**2, 4)
    crossing = np.cumsum(touching.sum(axis=1) - touching.sum(axis=0))
    smaller = np.minimum(np.arange(len(backbone)), np.arange(len(backbone))[::-1])
    weights = (smaller / (crossing + 10)) ** 2 * np.where(backbone.states == COIL, 1, 0.05)
    hinge = int(rng.choice(len(backbone), p=weights / weights.sum()))
    start, stop = (0, hinge) if 2 * hinge < len(backbone) else (hinge, len(backbone))
    shifts = rng.normal(0, 2 * size, (_PLACEMENTS, 3))
    _move_rigidly(backbone, start, stop, ca[hinge].copy(), shifts, 0.15 + 2.2 * size**2, rng)
    _rebuild_joints(backbone, start, stop, templates, rng, lost=[])


def warp(backbone: DecoyBackbone, rng: Generator) -> Floats:
    """(L, 3): a smooth shift of each residue by about 1 Å, loops and the surface more than the core."""
    waves, phases = rng.normal(0, 0.09, (3, 12)), rng.uniform(0, 2 * np.pi, 12)
    in_space = np.sin(backbone.xyz[:, CA] @ waves + phases) @ rng.normal(0, 12**-0.5, (12, 3))
    along_chain = gaussian_filter1d(rng.normal(size=(len(backbone), 3)), 2.5, axis=0)
    looseness = gaussian_filter1d(_looseness(backbone), 1.5)
    return 0.8 * in_space + 1.5 * along_chain * looseness[:, None] / looseness.mean()


def _looseness(backbone: DecoyBackbone) -> Floats:
    """(L,): high for exposed coil."""
    ca = backbone.xyz[:, CA]
    return np.where(backbone.states == COIL, 1.0, 0.4) / (squared_distances(ca, ca) < 11.0**2).sum(axis=1)


def _choose_elements(backbone: DecoyBackbone, size: float, rng: Generator) -> tuple[int, int]:
    """The rows of one helix or strand, or at a larger size of up to three in a row."""
    elements = [run for run in runs(backbone.states != COIL) if run[1] - run[0] >= 3] or [(0, len(backbone) // 2)]
    first = int(rng.integers(len(elements)))
    start, stop = elements[first][0], elements[min(first + rng.binomial(2, size / 2), len(elements) - 1)][1]
    return start, min(stop, backbone.stretch_at(start)[1])


def _move_rigidly(
    backbone: DecoyBackbone, start: int, stop: int, pivot: Floats, shifts: Floats, angle: float, rng: Generator
) -> None:
    """Of several rigid moves of a stretch, make the one that packs best."""
    turns = rotations(rng.normal(size=shifts.shape), angle * rng.uniform(0.6, 1.2, len(shifts)))
    others = np.concatenate([backbone.xyz[: max(start - 2, 0), CA], backbone.xyz[stop + 2 :, CA]])
    best = np.argmin(packing_cost((backbone.xyz[start:stop, CA] - pivot) @ turns + (pivot + shifts)[:, None], others))
    backbone.xyz[start:stop] = (backbone.xyz[start:stop] - pivot) @ turns[best] + pivot + shifts[best]


def _rebuild_joints(
    backbone: DecoyBackbone, start: int, stop: int, templates: Templates, rng: Generator, lost: list[int]
) -> None:
    unknown = np.zeros(len(backbone), bool)
    unknown[lost] = unknown[max(start - 2, 0) : start] = unknown[stop : stop + 2] = True
    rebuild(backbone, unknown, templates, rng)
