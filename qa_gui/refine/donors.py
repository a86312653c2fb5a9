"""Searching the pool for better versions of a segment: which model, how much of it, and how to lay it in."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from qa_gui.arrays import Bools, Floats
from qa_gui.modelling import close_chain, follows, squared_distances
from qa_gui.refine.expectation import Expectation
from qa_gui.refine.witnesses import Witnesses
from qa_gui.structure import CA, CB, LONGEST_CA_STEP, Model, Transform, length, superpose

_DONORS = 8
_FLANKS = (0, 3, 7, 14)
"""How many sound residues on either side a graft may take along."""
_STEM = 3
_SURROUNDINGS = 13.0
"""Å."""
_WIDEST_JOINT = 6.0
"""Å between a donor's anchor and the model's."""
_STRETCH = 0.5
"""Å of misfit at the joints that each residue of a graft can absorb."""
_TOUCHING = 4.2
"""Å between CA atoms that are not neighbours in the chain."""
_CLASH_COST = 0.05
"""Of a pair that touches, in lDDT-CA summed over residues."""

Span = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Fit:
    """One way of putting a witness's residues in rows start to stop."""

    witness: int
    start: int
    stop: int
    transform: Transform
    gain: float
    """In lDDT-CA, before the hybrid is built."""

    def piece(self, witnesses: Witnesses) -> Model:
        """Laid over the advised model, with its anchors."""
        rows = witnesses.rows[self.witness, _anchored(follows(witnesses.models[0]), self.start, self.stop)]
        return self.transform.move(witnesses.models[self.witness].take(rows))


def rooms(model: Model, segments: list[Span]) -> list[Span]:
    """The rows that a graft for each segment may take: up to the next segment, missing residue or chain end."""
    cuts = np.flatnonzero(~follows(model)).tolist()
    lefts, rights = [*cuts, *(stop for _, stop in segments)], [*cuts, *(start for start, _ in segments)]
    return [(max(c for c in lefts if c <= start), min(c for c in rights if c >= stop)) for start, stop in segments]


def find_fits(witnesses: Witnesses, expectation: Expectation, segment: Span, room: Span) -> list[Fit]:
    """The fits that cover a segment and stay within the rows of `room`, the most promising first."""
    host, (start, stop) = witnesses.models[0], segment
    joined = follows(host)
    merit = witnesses.quality[1:, start:stop].mean(axis=1) + witnesses.quality[1:].mean(axis=1)
    able = [w for w in (1 + np.argsort(-merit, kind="stable")).tolist() if _whole(witnesses, w, joined, start, stop)]
    settings = {witness: _fit_by_surroundings(witnesses, witness, start, stop) for witness in able[:_DONORS]}
    firsts = sorted({max(start - flank, room[0]) for flank in _FLANKS})
    lasts = sorted({min(stop + flank, room[1]) for flank in _FLANKS})
    fits = []
    for first, last in product(firsts, lasts):
        if 2 * (last - first) > len(host):
            continue
        if trials := list(_closable(witnesses, settings, joined, first, last)):
            ca = np.array([trial[2] for trial in trials])
            gains = expectation.gains(first, last, ca) - _CLASH_COST * _new_clashes(host, first, last, ca) / len(host)
            fits += [Fit(w, first, last, move, float(gain)) for (w, move, _), gain in zip(trials, gains, strict=True)]
    return sorted(fits, key=lambda fit: -fit.gain)


def _anchored(joined: Bools, start: int, stop: int) -> slice:
    return slice(start - int(joined[start]), stop + int(joined[stop]))


def _whole(witnesses: Witnesses, witness: int, joined: Bools, start: int, stop: int) -> bool:
    """Whether a witness has these rows and their anchors, with no break."""
    steps = length(np.diff(witnesses.ca[witness, _anchored(joined, start, stop)], axis=0))
    return bool((steps < LONGEST_CA_STEP).all())


def _closable(
    witnesses: Witnesses, settings: dict[int, Transform], joined: Bools, start: int, stop: int
) -> Iterator[tuple[int, Transform, Floats]]:
    """Each witness, placement and resulting CA trace for which the chain can be closed."""
    host, span = witnesses.models[0], _anchored(joined, start, stop)
    before, after = host.xyz[start - 1] if joined[start] else None, host.xyz[stop] if joined[stop] else None
    ends = [end for end, anchor in ((0, before), (-1, after)) if anchor is not None]
    stems = np.r_[start - _STEM * joined[start] : start, stop : stop + _STEM * joined[stop]]
    stems = stems[(stems >= 0) & (stems < len(host))]
    for witness, by_surroundings in settings.items():
        if not _whole(witnesses, witness, joined, start, stop):
            continue
        xyz, rows = witnesses.models[witness].xyz[:, :CB], witnesses.rows[witness]
        moves, shared = [by_surroundings], stems[rows[stems] >= 0]
        if len(shared):
            moves.append(superpose(xyz[rows[shared]].reshape(-1, 3), host.xyz[shared, :CB].reshape(-1, 3)))
        for move in moves:
            piece = move.apply(xyz[rows[span]])
            gaps = length(piece[ends, CA] - host.xyz[span, CA][ends])
            if gaps.max(initial=0) < _WIDEST_JOINT and gaps.sum() < 1 + _STRETCH * (stop - start):
                yield witness, move, close_chain(piece, before, after)[:, CA]


def _fit_by_surroundings(witnesses: Witnesses, witness: int, start: int, stop: int) -> Transform:
    """Superposes the residues that the donor's segment packs against, trusting those on which both models agree."""
    rows = np.flatnonzero(witnesses.rows[witness] >= 0)
    theirs, ours = witnesses.ca[witness, rows], witnesses.ca[0, rows]
    contacts = (squared_distances(theirs, witnesses.ca[witness, start:stop]) < _SURROUNDINGS**2).sum(axis=1)
    outside = (rows < start) | (rows >= stop)
    trust = contacts * outside * witnesses.quality[0, rows] * witnesses.quality[witness, rows] + 1e-6
    move = superpose(theirs, ours, trust)
    for _ in range(4):
        move = superpose(theirs, ours, trust / (1 + (length(move.apply(theirs) - ours) / 2) ** 2) ** 2)
    return move


def _new_clashes(host: Model, start: int, stop: int, ca: Floats) -> Floats:
    own = host.ca
    others = np.concatenate([own[: max(start - 1, 0)], own[stop + 1 :]])
    counts = (squared_distances(np.concatenate([own[None, start:stop], ca]), others) < _TOUCHING**2).sum(axis=(1, 2))
    return np.maximum(counts[1:] - counts[0], 0)
