"""A backbone while it is being altered, and the rebuilding of its stretches from fragments."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.modelling.closure import close_chain
from qa_gui.modelling.decoys.templates import Templates
from qa_gui.modelling.placement import squared_distances
from qa_gui.structure import CA, COIL, GLY, PRO

_CANDIDATES = 32
_LONGEST_TAIL = 10
"""Residues that one fragment adds to a free end."""
_CLOSABLE = 1.0
"""Å RMS: the misfit of a fragment's ends that relaxation can remove."""


@dataclass(eq=False)
class DecoyBackbone:
    """One chain of L residues. Unlike a Model, it is changed in place."""

    xyz: Floats
    """(L, 4, 3): N, CA, C and O."""
    types: Ints
    linked: Bools
    """(L,): whether a residue is to be bonded to the one before it."""
    states: Ints
    """(L,): the secondary structure that new fragments lean towards."""

    def __len__(self) -> int:
        return len(self.types)

    def stretch_at(self, row: int) -> tuple[int, int]:
        """The unbroken stretch that holds a row."""
        starts = np.append(np.flatnonzero(~self.linked), len(self))
        index = np.searchsorted(starts, row, side="right")
        return int(starts[index - 1]), int(starts[index])


def packing_cost(moved: Floats, others: Floats) -> Floats:
    """(...,): how badly (..., n, 3) CA atoms pack on (m, 3) others. Clashes and straying cost; contacts earn."""
    squares = squared_distances(moved, others)
    clashes = np.maximum(1 - squares / 5.2**2, 0).sum(axis=(-1, -2))
    contacts = np.minimum((squares < 9.0**2).sum(axis=-1), 5).sum(axis=-1)
    straying = np.sqrt(squares.min(axis=-1, initial=50.0**2).clip(8.0**2)).sum(axis=-1)
    return 4 * clashes - 0.12 * contacts + 0.12 * straying


def rebuild(backbone: DecoyBackbone, unknown: Bools, templates: Templates, rng: Generator) -> None:
    """Give new coordinates to the (L,) unknown residues, and to as many neighbours as it takes to close the chain."""
    unknown = unknown.copy()
    while unknown.any():
        start = int(unknown.argmax())
        first, last = backbone.stretch_at(start)
        stop = start + int(np.append(unknown[start:last], False).argmin())
        if start > first and stop < last:
            if not _bridge_gap(backbone, start, stop, unknown, templates, rng):
                flanks = np.array([start - 1, stop])
                loose = flanks[backbone.states[flanks] == COIL]
                unknown[loose if len(loose) else flanks] = True
                continue
        elif start > first:
            stop = min(stop, start + _LONGEST_TAIL)
            _extend_end(backbone, start, stop, start - 1, unknown, templates, rng)
        elif stop < last:
            start = max(start, stop - _LONGEST_TAIL)
            _extend_end(backbone, start, stop, stop, unknown, templates, rng)
        unknown[start:stop] = False


def _bridge_gap(
    backbone: DecoyBackbone, start: int, stop: int, unknown: Bools, templates: Templates, rng: Generator
) -> bool:
    length, anchors = stop - start + 2, backbone.xyz[[start - 1, stop]]
    if not len(templates.starts(length)):
        return False
    rows = templates.bridging(length, anchors[0], anchors[1], _CANDIDATES)[:, None] + np.arange(length)
    pieces, errors = _superpose_fragments(templates.xyz[rows], [0, -1], anchors)
    if errors.min() > _CLOSABLE + 0.03 * length:
        return False
    cost = 4 * errors**2 + _fragment_cost(backbone, start, stop, pieces[:, 1:-1], rows[:, 1:-1], unknown, templates)
    backbone.xyz[start:stop] = close_chain(pieces[np.argmin(cost + rng.gumbel(size=len(cost)))], *anchors)
    return True


def _extend_end(
    backbone: DecoyBackbone, start: int, stop: int, anchor: int, unknown: Bools, templates: Templates, rng: Generator
) -> None:
    length = stop - start + 1
    rows = rng.choice(templates.starts(length), 2 * _CANDIDATES)[:, None] + np.arange(length)
    end, new = (0, slice(1, None)) if anchor < start else (-1, slice(-1))
    pieces, errors = _superpose_fragments(templates.xyz[rows], [end], backbone.xyz[[anchor]])
    cost = 4 * errors**2 + _fragment_cost(backbone, start, stop, pieces[:, new], rows[:, new], unknown, templates)
    backbone.xyz[start:stop] = pieces[np.argmin(cost + rng.gumbel(size=len(cost))), new]


def _superpose_fragments(pieces: Floats, ends: list[int], anchors: Floats) -> tuple[Floats, Floats]:
    """(k, n, 4, 3) fragments, all superposed at once by their `ends` on the anchors, and the (k,) RMS errors."""
    fixed, mobile = anchors.reshape(-1, 3), pieces[:, ends].reshape(len(pieces), -1, 3)
    centres = mobile.mean(axis=1, keepdims=True)
    left, _, right = np.linalg.svd((mobile - centres).swapaxes(1, 2) @ (fixed - fixed.mean(axis=0)))
    left[..., 2] *= np.linalg.det(left @ right)[:, None]
    centred = pieces.reshape(len(pieces), -1, 3) - centres
    placed = (centred @ (left @ right) + fixed.mean(axis=0)).reshape(pieces.shape)
    return placed, np.sqrt(3 * ((placed[:, ends] - anchors) ** 2).mean(axis=(1, 2, 3)))


def _fragment_cost(
    backbone: DecoyBackbone, start: int, stop: int, pieces: Floats, rows: Ints, unknown: Bools, templates: Templates
) -> Floats:
    """(k,): how ill each fragment suits its place, its sequence and its secondary structure."""
    others = ~unknown
    others[max(start - 2, 0) : stop + 2] = False
    ours, theirs = backbone.types[start:stop], templates.types[rows]
    loses_glycine, gains_proline = (theirs == GLY) & (ours != GLY), (ours == PRO) & (theirs != PRO)
    sequence = 1.0 * loses_glycine + 1.5 * gains_proline - 0.7 * (ours == theirs)
    wanted = backbone.states[start:stop]
    secondary = np.where(wanted == COIL, 0.4, 1.5) * (templates.states[rows] != wanted)
    return packing_cost(pieces[:, :, CA], backbone.xyz[others, CA]) + (sequence + secondary).sum(axis=1)
