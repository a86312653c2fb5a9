"""Searching the pool for better versions of a segment: which model, how much of it, and how to lay it in."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from qa_gui.arrays import Bools, Floats
from qa_gui.modelling import close_chain, follows_previous, squared_distances
from qa_gui.refine.aligned_pool import AlignedPool
from qa_gui.refine.expected_lddt import ExpectedLddt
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
"""The start and stop of some rows."""


@dataclass(frozen=True, eq=False)
class GraftCandidate:
    """One way of putting a member's residues in rows start to stop."""

    member: int
    start: int
    stop: int
    transform: Transform
    gain: float
    """In lDDT-CA, before the hybrid is built."""

    def piece(self, pool: AlignedPool) -> Model:
        """Laid over the advised model, with its anchors."""
        rows = pool.rows[self.member, with_anchors(follows_previous(pool.models[0]), self.start, self.stop)]
        return self.transform.move(pool.models[self.member].take(rows))


def graft_limits(model: Model, segments: list[Span]) -> list[Span]:
    """The rows that a graft for each segment may take: up to the next segment, missing residue or chain end."""
    cuts = np.flatnonzero(~follows_previous(model)).tolist()
    lefts, rights = [*cuts, *(stop for _, stop in segments)], [*cuts, *(start for start, _ in segments)]
    return [(max(c for c in lefts if c <= start), min(c for c in rights if c >= stop)) for start, stop in segments]


def find_candidates(
    pool: AlignedPool, expected_lddt: ExpectedLddt, segment: Span, limits: Span
) -> list[GraftCandidate]:
    """The candidates that cover a segment and stay within the rows of `limits`, the most promising first."""
    host, (start, stop) = pool.models[0], segment
    joined = follows_previous(host)
    merit = pool.quality[1:, start:stop].mean(axis=1) + pool.quality[1:].mean(axis=1)
    best_first = (1 + np.argsort(-merit, kind="stable")).tolist()
    donors = [member for member in best_first if _is_unbroken(pool, member, joined, start, stop)][:_DONORS]
    superpositions = {member: fit_by_surroundings(pool, member, start, stop) for member in donors}
    firsts = sorted({max(start - flank, limits[0]) for flank in _FLANKS})
    lasts = sorted({min(stop + flank, limits[1]) for flank in _FLANKS})
    candidates = []
    for first, last in product(firsts, lasts):
        if 2 * (last - first) > len(host):
            continue
        if placements := list(_closable_placements(pool, superpositions, joined, first, last)):
            members, moves, traces = zip(*placements, strict=True)
            ca = np.array(traces)
            clash_costs = _CLASH_COST * _new_clashes(host, first, last, ca) / len(host)
            gains = expected_lddt.gains(first, last, ca) - clash_costs
            for member, move, gain in zip(members, moves, gains.tolist(), strict=True):
                candidates.append(GraftCandidate(member, first, last, move, gain))
    return sorted(candidates, key=lambda candidate: -candidate.gain)


def with_anchors(joined: Bools, start: int, stop: int) -> slice:
    return slice(start - int(joined[start]), stop + int(joined[stop]))


def _is_unbroken(pool: AlignedPool, member: int, joined: Bools, start: int, stop: int) -> bool:
    """Whether a member has these rows and their anchors, with no break."""
    steps = length(np.diff(pool.ca[member, with_anchors(joined, start, stop)], axis=0))
    return bool((steps < LONGEST_CA_STEP).all())


def _closable_placements(
    pool: AlignedPool, superpositions: dict[int, Transform], joined: Bools, start: int, stop: int
) -> Iterator[tuple[int, Transform, Floats]]:
    """Each member, placement and resulting CA trace for which the chain can be closed."""
    host, span = pool.models[0], with_anchors(joined, start, stop)
    before, after = host.xyz[start - 1] if joined[start] else None, host.xyz[stop] if joined[stop] else None
    ends = [end for end, anchor in ((0, before), (-1, after)) if anchor is not None]
    stems = np.r_[start - _STEM * joined[start] : start, stop : stop + _STEM * joined[stop]]
    stems = stems[(stems >= 0) & (stems < len(host))]
    for member, by_surroundings in superpositions.items():
        if not _is_unbroken(pool, member, joined, start, stop):
            continue
        xyz, rows = pool.models[member].xyz[:, :CB], pool.rows[member]
        moves, shared = [by_surroundings], stems[rows[stems] >= 0]
        if len(shared):
            moves.append(superpose(xyz[rows[shared]].reshape(-1, 3), host.xyz[shared, :CB].reshape(-1, 3)))
        for move in moves:
            piece = move.apply(xyz[rows[span]])
            gaps = length(piece[ends, CA] - host.xyz[span, CA][ends])
            if gaps.max(initial=0) < _WIDEST_JOINT and gaps.sum() < 1 + _STRETCH * (stop - start):
                yield member, move, close_chain(piece, before, after)[:, CA]


def fit_by_surroundings(pool: AlignedPool, member: int, start: int, stop: int) -> Transform:
    """Superposes the residues that the donor's segment packs against, trusting those on which both models agree."""
    rows = np.flatnonzero((pool.rows[[0, member]] >= 0).all(axis=0))
    theirs, ours = pool.ca[member, rows], pool.ca[0, rows]
    contacts = (squared_distances(theirs, pool.ca[member, start:stop]) < _SURROUNDINGS**2).sum(axis=1)
    outside = (rows < start) | (rows >= stop)
    trust = contacts * outside * pool.quality[0, rows] * pool.quality[member, rows] + 1e-6
    move = superpose(theirs, ours, trust)
    for _ in range(4):
        move = superpose(theirs, ours, trust / (1 + (length(move.apply(theirs) - ours) / 2) ** 2) ** 2)
    return move


def _new_clashes(host: Model, start: int, stop: int, ca: Floats) -> Floats:
    own = host.ca
    others = np.concatenate([own[: max(start - 1, 0)], own[stop + 1 :]])
    counts = (squared_distances(np.concatenate([own[None, start:stop], ca]), others) < _TOUCHING**2).sum(axis=(1, 2))
    return np.maximum(counts[1:] - counts[0], 0)
