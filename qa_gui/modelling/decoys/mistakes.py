"""The local and global mistakes that predictors make, each applied to a draft in place.

`size` runs from 0, the mildest form of a mistake, to 1.
"""

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from qa_gui.arrays import Floats
from qa_gui.modelling.decoys.draft import Draft, misfit, rebuild
from qa_gui.modelling.decoys.templates import Templates
from qa_gui.modelling.placement import rotations, squared_distances
from qa_gui.modelling.stretches import runs
from qa_gui.structure import CA, COIL

_PLACEMENTS = 16
"""How many moves are tried to find one that packs."""


def swap_fragment(draft: Draft, size: float, templates: Templates, rng: Generator) -> None:
    """Replace a stretch, most often an exposed loop or an end, with a fragment of another protein."""
    weights = _looseness(draft) ** 2 * np.where(draft.states == COIL, 1, 0.3)
    centre, half = rng.choice(len(draft), p=weights / weights.sum()), rng.uniform(2, 4 + 4 * size)
    rebuild(draft, np.abs(np.arange(len(draft)) - centre) <= half, templates, rng)


def shift_register(draft: Draft, size: float, templates: Templates, rng: Generator) -> None:
    """Slide the sequence along a helix or strand, as a wrong alignment does."""
    start, stop = _elements(draft, size, rng)
    first, last = draft.piece(start)
    rows = np.arange(start, stop)
    sources = rows + rng.choice([-1, 1]) * rng.integers(1, 3 + round(3 * size))
    inside = (sources >= first) & (sources < last)
    draft.xyz[rows[inside]] = draft.xyz[sources[inside]]
    _rejoin(draft, start, stop, templates, rng, lost=rows[~inside].tolist())


def move_segment(draft: Draft, size: float, templates: Templates, rng: Generator) -> None:
    """Tilt and shift a helix, a strand or a few of them, and rebuild the loops that lead to them."""
    start, stop = _elements(draft, size, rng)
    centre = draft.xyz[start:stop, CA].mean(axis=0)
    shifts = rng.normal(0, 0.8 + 3 * size, (_PLACEMENTS, 3))
    _place(draft, start, stop, centre, shifts, 0.2 + 0.9 * size, rng)
    _rejoin(draft, start, stop, templates, rng, lost=[])


def move_domain(draft: Draft, size: float, templates: Templates, rng: Generator) -> None:
    """Swing one part of the chain about a hinge. Hinges that few contacts cross are preferred."""
    ca = draft.xyz[:, CA]
    touching = np.triu(squared_distances(ca, ca) < 8.0**2, 4)
    crossing = np.cumsum(touching.sum(axis=1) - touching.sum(axis=0))
    smaller = np.minimum(np.arange(len(draft)), np.arange(len(draft))[::-1])
    weights = (smaller / (crossing + 10)) ** 2 * np.where(draft.states == COIL, 1, 0.05)
    hinge = int(rng.choice(len(draft), p=weights / weights.sum()))
    start, stop = (0, hinge) if 2 * hinge < len(draft) else (hinge, len(draft))
    shifts = rng.normal(0, 2 * size, (_PLACEMENTS, 3))
    _place(draft, start, stop, ca[hinge].copy(), shifts, 0.15 + 2.2 * size**2, rng)
    _rejoin(draft, start, stop, templates, rng, lost=[])


def warp(draft: Draft, rng: Generator) -> Floats:
    """(L, 3): a smooth shift of each residue by about 1 Å, loops and the surface more than the core."""
    waves, phases = rng.normal(0, 0.09, (3, 12)), rng.uniform(0, 2 * np.pi, 12)
    in_space = np.sin(draft.xyz[:, CA] @ waves + phases) @ rng.normal(0, 12**-0.5, (12, 3))
    along_chain = gaussian_filter1d(rng.normal(size=(len(draft), 3)), 2.5, axis=0)
    looseness = gaussian_filter1d(_looseness(draft), 1.5)
    return 0.8 * in_space + 1.5 * along_chain * looseness[:, None] / looseness.mean()


def _looseness(draft: Draft) -> Floats:
    """(L,): high for exposed coil."""
    ca = draft.xyz[:, CA]
    return np.where(draft.states == COIL, 1.0, 0.4) / (squared_distances(ca, ca) < 11.0**2).sum(axis=1)


def _elements(draft: Draft, size: float, rng: Generator) -> tuple[int, int]:
    """The rows of one helix or strand, or at a larger size of up to three in a row."""
    elements = [run for run in runs(draft.states != COIL) if run[1] - run[0] >= 3] or [(0, len(draft) // 2)]
    first = int(rng.integers(len(elements)))
    start, stop = elements[first][0], elements[min(first + rng.binomial(2, size / 2), len(elements) - 1)][1]
    return start, min(stop, draft.piece(start)[1])


def _place(draft: Draft, start: int, stop: int, pivot: Floats, shifts: Floats, angle: float, rng: Generator) -> None:
    """Of several rigid moves of a stretch, make the one that packs best."""
    turns = rotations(rng.normal(size=shifts.shape), angle * rng.uniform(0.6, 1.2, len(shifts)))
    others = np.concatenate([draft.xyz[: max(start - 2, 0), CA], draft.xyz[stop + 2 :, CA]])
    best = np.argmin(misfit((draft.xyz[start:stop, CA] - pivot) @ turns + (pivot + shifts)[:, None], others))
    draft.xyz[start:stop] = (draft.xyz[start:stop] - pivot) @ turns[best] + pivot + shifts[best]


def _rejoin(draft: Draft, start: int, stop: int, templates: Templates, rng: Generator, lost: list[int]) -> None:
    unknown = np.zeros(len(draft), bool)
    unknown[lost] = unknown[max(start - 2, 0) : start] = unknown[stop : stop + 2] = True
    rebuild(draft, unknown, templates, rng)
