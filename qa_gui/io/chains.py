"""Which amino acids make one chain, where a file has several under one id or under none.

Numbers that start again settle it as the file is read. Any other break can only suggest a new chain, since
a single chain may have a gap or be torn. The pool's models settle those together, so that all are parted alike.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.structure import CA, LONGEST_CA_STEP, Model, close_pairs, decode, distinct_chain_names

_CA_STEP = 3.8
"""Å: the most that a missing residue can span."""
_SLACK = 15.0
"""Å beyond the reach of its missing residues, within which a break is a fault, or a gap that was numbered away."""
_USUAL_GAP, _LONG_GAP, _LONGEST_GAP = 30, 100, 500
"""Residues. A missing loop is seldom longer than the first. A domain that is cut out may reach the last."""
_USUAL_SPAN = 25.0
"""Å between the ends of a gap, for 19 in 20."""
_CONTACT = 8.0
"""Å between CA atoms."""
_GRAZING, _DOCKED = 0.1, 0.3
"""Shares of the smaller part that touch the other. The parts of one fold touch more than two proteins do."""
_COMPACT = 1.35
"""The largest radius of gyration, over that of a globular protein of the same length."""
_SHORTEST_UNMARKED = 6
"""Residues."""
_FLANK = 6
"""Residues on each side, by which a break is known in other models."""
_CHANCE_JOIN = 0.02
"""The share of docked poses in which two chains' ends may meet by chance."""

_Flanks = tuple[str, str]


class Break(NamedTuple):
    """Where a chain's successive residues are not bonded."""

    row: int
    """The later one."""
    suggests_chain: bool


def join_parts(names: list[str], part: Ints, number: Ints, ca: Floats) -> tuple[Ints, tuple[str, ...]]:
    """(L,) chains and their names in the file, from the parts that TER, segment ids and interruptions make."""
    chain = np.zeros(len(part), np.int16)
    if len(names) == 1:
        return chain, (names[0],)
    chain_names: list[str] = []
    last_row: dict[str, int] = {}
    for start, stop in pairwise([*np.flatnonzero(np.diff(part, prepend=-1)).tolist(), len(part)]):
        name = names[part[start]]
        last = last_row.get(name, -1)
        step, bonded = int(number[start]) - int(number[last]), np.linalg.norm(ca[start] - ca[last]) < LONGEST_CA_STEP
        if last >= 0 and (step > 0 or (step == 0 and bonded)):
            chain[start:stop] = chain[last]
        else:
            chain[start:stop] = len(chain_names)
            chain_names.append(name)
        last_row[name] = stop - 1
    return chain, tuple(chain_names)


def find_breaks(model: Model, part: Ints, is_last: Bools) -> tuple[Break, ...]:
    """Of a model as it was read.

    part: (L,), which changes at a TER or a new segment id.
    is_last: (L,), whether a residue has the second oxygen that ends a chain.
    """
    if not len(rows := np.flatnonzero(~model.linked[1:] & (model.chain[1:] == model.chain[:-1])) + 1):
        return ()
    marked = (part[rows] != part[rows - 1]) | is_last[rows - 1]
    return tuple(Break(row, _suggests_chain(model, row, mark)) for row, mark in zip(rows.tolist(), marked, strict=True))


def chain_starts(models: Sequence[Model], breaks: Sequence[Sequence[Break]]) -> list[list[int]]:
    """For each model, the rows of the breaks that start a chain.

    One does if it suggests so in half of the models that have it, and no model shows the two sides to be one chain.
    """
    if not any(each.suggests_chain for own in breaks for each in own):
        return [[] for _ in models]
    flanks = [{each.row: _flanks(model, each.row) for each in own} for model, own in zip(models, breaks, strict=True)]
    broken = Counter(pair for own in flanks for pair in own.values())
    votes = Counter(sides[row] for sides, own in zip(flanks, breaks, strict=True) for row, yes in own if yes)
    likely = {pair for pair, count in votes.items() if count >= broken[pair] / 2}
    pieces = Counter(
        piece
        for model, own in zip(models, flanks, strict=True)
        for piece in _pieces(model, [row for row, pair in own.items() if pair in likely])
    )
    joined = _count_joined(likely, pieces)
    parted = {pair for pair in likely if joined[pair] < _CHANCE_JOIN * broken[pair]}
    return [[row for row, pair in own.items() if pair in parted] for own in flanks]


def split_chains(model: Model, rows: Sequence[int], other_names: Iterable[str]) -> Model:
    """With a chain starting at each of these rows. other_names: those that the file gives to any molecule."""
    opens = np.diff(model.chain, prepend=-1) != 0
    opens[list(rows)] = True
    names = distinct_chain_names([model.chain_names[chain] for chain in model.chain[opens]], other_names)
    return replace(model, chain=(np.cumsum(opens) - 1).astype(np.int16), chain_names=names)


def _suggests_chain(model: Model, row: int, is_marked: bool) -> bool:
    number = int(model.number[row])
    step, span = number - int(model.number[row - 1]), np.linalg.norm(model.xyz[row, CA] - model.xyz[row - 1, CA])
    is_usual_gap = 1 < step <= _USUAL_GAP and span <= _USUAL_SPAN
    # Programs part chains by adding whole hundreds, or by counting on from one.
    is_offset = step >= _LONG_GAP and (1 in (step % 100, number % 100) or (step % 100 == 0 and span > _USUAL_SPAN))
    if is_offset or not 0 <= step <= _LONGEST_GAP or (is_marked and not is_usual_gap):
        return True
    if not (is_marked or step >= _LONG_GAP or span > _CA_STEP * max(step, 1) + _SLACK):
        return False
    own = np.flatnonzero(model.chain == model.chain[row])
    return _are_two_bodies(model.ca[own[0] : row], model.ca[row : own[-1] + 1])


def _are_two_bodies(first: Floats, second: Floats) -> bool:
    """Whether two runs of CA atoms look like two proteins, and not like the parts of one fold."""
    smaller, larger = sorted((first, second), key=len)
    if len(smaller) < _SHORTEST_UNMARKED:
        return False
    i, j = close_pairs(np.concatenate([smaller, larger]), _CONTACT)
    touching = len(np.unique(i[(i < len(smaller)) & (j >= len(smaller))])) / len(smaller)
    # Skolnick et al. 1997 give a globular protein's radius.
    compact = all(np.sqrt(ca.var(axis=0).sum()) < _COMPACT * 2.2 * len(ca) ** 0.38 for ca in (first, second))
    return bool(touching < (_DOCKED if compact else _GRAZING))


def _flanks(model: Model, row: int) -> _Flanks:
    return decode(model.types[max(row - _FLANK, 0) : row]), decode(model.types[row : row + _FLANK])


def _pieces(model: Model, rows: list[int]) -> list[str]:
    """Its chains' sequences, cut at these rows too."""
    sequence, starts = model.sequence, np.flatnonzero(np.diff(model.chain, prepend=-1)).tolist()
    return [sequence[start:stop] for start, stop in pairwise(sorted([*starts, *rows, len(model)]))]


def _count_joined(pairs: set[_Flanks], pieces: Counter[str]) -> Counter[_Flanks]:
    """How many of the pieces have one flank and then the other, with or without residues between."""
    after: dict[str, list[str]] = defaultdict(list)
    for left, right in pairs:
        after[left].append(right)
    joined: Counter[_Flanks] = Counter()
    sizes = set(map(len, after))
    for piece, count in pieces.items():
        words = {piece[at : at + size] for size in sizes for at in range(len(piece))}
        for left in words & after.keys():
            rest = piece.partition(left)[2]
            joined.update({(left, right): count for right in after[left] if right in rest})
    return joined
