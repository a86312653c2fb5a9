"""Chains that are parts of one sequence: whether two are, and the sequence that they make together.

No letter may differ here, and one chain may have more residues than another only where that other has a gap or ends.
"""

from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.matching.alignment import (
    MOST_CELLS,
    UNKNOWN_LETTER,
    WORD,
    ChainSequence,
    earliest_starts,
    letter_gains,
    words,
)

_LEAST_OVERLAP = 12
"""Residues."""
_SURE_RUN = 8
"""So many letters in a row do not agree by chance."""
_LONE_SEGMENT = 3.5
"""A long segment that overlaps nothing is placed with as much trust as if this many of its letters agreed."""
_MATCH, _UNKNOWN_MATCH = 16, 1


class Relation(IntEnum):
    """Of two chains, from the furthest to the closest."""

    APART = 0
    CONFLICT = 1
    """They are alike, but cannot both be parts of one sequence."""
    OVERLAP = 2
    INSIDE = 3
    """One has all that the other has."""


@lru_cache(maxsize=2**14)
def relate(chain: ChainSequence, other: ChainSequence) -> Relation:
    short, long = sorted((chain, other), key=lambda each: (len(each.sequence), each))
    if earliest_starts(short.segments, long.sequence):
        return Relation.INSIDE
    if len(short.sequence) * len(long.sequence) > MOST_CELLS or words(short.sequence).isdisjoint(words(long.sequence)):
        return Relation.APART
    if _keeps_numbers(short) and _keeps_numbers(long) and _union_by_number(short, long, 0):
        return Relation.OVERLAP
    if _is_mutant(short, long):
        return Relation.CONFLICT
    places, matched = _overlay(short, long)
    if matched.all():
        return Relation.INSIDE
    # Stretches that are alike but for a substitution or an insertion cannot be laid on one another, so both are left.
    left = _words_outside(short, matched), _words_outside(long, np.isin(np.arange(len(long.sequence)), places[matched]))
    if not left[0].isdisjoint(left[1]):
        return Relation.CONFLICT
    # Unrelated proteins may share a tag or a linker, but then as a small part, and at other numbers.
    return Relation.OVERLAP if matched.sum() >= max(_LEAST_OVERLAP, len(matched) / 2) else Relation.APART


def merge_fragments(fragments: Sequence[ChainSequence]) -> ChainSequence:
    """Every residue that any of them has, in order. Their own order plays no part.

    A few letters may agree by chance, so what is surest is merged first. That often settles the rest.
    """
    pending = sorted(fragments, key=lambda chain: (not _keeps_numbers(chain), -len(chain.sequence), chain))
    merged = pending[0]
    if _keeps_numbers(merged):
        for chain in pending[1:] * 2:  # Two may overlap only through a third that comes after both.
            merged = _merged_by_number(merged, chain)
    else:
        merged = _without_short_segments(merged)
    while pending := [chain for chain in pending if not _adds_nothing(chain, merged)]:
        offers = []
        for chain in pending:
            offers.append((_segment_trust(chain, merged), chain))
            if offers[-1][0].max() >= _SURE_RUN:
                break
        trust, chain = max(offers, key=lambda offer: offer[0].max())
        merged = _extended(merged, chain, trust >= min(trust.max(), _SURE_RUN))
    return merged


def _is_mutant(chain: ChainSequence, other: ChainSequence) -> bool:
    """Whether the two are numbered alike and differ in a few letters. That holds whatever breaks they have."""
    if len(chain.sequence) != len(other.sequence) or (chain.gaps and chain.numbers != other.numbers):
        return False
    known = (chain.letters != UNKNOWN_LETTER) & (other.letters != UNKNOWN_LETTER)
    return bool(0 < np.count_nonzero(known & (chain.letters != other.letters)) <= len(known) / 50 + 1)


def _words_outside(chain: ChainSequence, matched: Bools) -> set[str]:
    rest = np.where(matched, ord(" "), chain.letters).astype(np.uint8).tobytes().decode()
    return set().union(*(words(stretch) for stretch in rest.split() if len(stretch) >= WORD))


@lru_cache(maxsize=256)
def _overlay(chain: ChainSequence, reference: ChainSequence) -> tuple[Ints, Bools]:
    """The way of interleaving the two that has most residues in common.

    Returns, for each of the chain's residues, how many of the reference's come before it and whether it is the next.
    """
    letters, theirs, ours_open, their_open = chain.letters.tolist(), reference.letters, chain.open, reference.open
    impossible = -_MATCH * (len(letters) + 1)
    gains = letter_gains(chain, reference, _MATCH, _UNKNOWN_MATCH, impossible)
    skipping = np.where(their_open, 0, impossible)
    best = np.zeros((len(letters) + 1, len(theirs) + 1), np.int32)
    for row, letter in enumerate(letters):
        scores = best[row] + skipping
        np.maximum(scores[1:], best[row, :-1] + gains[letter], out=scores[1:])
        best[row + 1] = np.maximum.accumulate(scores) if ours_open[row + 1] else scores.clip(impossible)

    places, matched = np.zeros(len(letters), int), np.zeros(len(letters), bool)
    row, column = len(letters), len(theirs)
    while row:
        is_match = column and best[row, column] == best[row - 1, column - 1] + gains[letters[row - 1]][column - 1]
        if is_match or (their_open[column] and best[row, column] == best[row - 1, column]):
            row, column = row - 1, column - bool(is_match)
            places[row], matched[row] = column, is_match
        else:
            column -= 1
    return places, matched


def _keeps_numbers(chain: ChainSequence) -> bool:
    """Whether its numbers can be trusted to count the residues that it lacks."""
    steps = np.diff(chain.numbering)
    return bool((steps > 0).all() and (not chain.gaps or (steps > 1).any()))


def _merged_by_number(merged: ChainSequence, chain: ChainSequence) -> ChainSequence:
    """With the chain's residues, if its numbers, but for a shift, name the same letters. Else as it was."""
    if not _keeps_numbers(chain) or (not merged.gaps and earliest_starts(chain.segments, merged.sequence)):
        return merged
    if union := _union_by_number(merged, chain, 0):
        return union
    places, matched = _overlay(chain, merged)
    shifts = Counter((merged.numbering[places[matched]] - chain.numbering[matched]).tolist())
    return _union_by_number(merged, chain, max(shifts, key=shifts.__getitem__, default=0)) or merged


def _union_by_number(chain: ChainSequence, other: ChainSequence, shift: int) -> ChainSequence | None:
    """None unless they have enough numbers in common, with the same letter at each. shift: added to the other's."""
    both = np.concatenate([chain.numbering, other.numbering + shift]).astype(np.int32)
    letters = np.concatenate([chain.letters, other.letters])
    numbers, first, which = np.unique(both, return_index=True, return_inverse=True)
    if len(both) - len(numbers) < _LEAST_OVERLAP or (letters[first][which] != letters).any():
        return None
    gaps = np.flatnonzero(np.diff(numbers) > 1) + 1
    return ChainSequence(letters[first].tobytes().decode(), tuple(gaps.tolist()), numbers.tobytes())


def _without_short_segments(chain: ChainSequence) -> ChainSequence:
    segments = [segment for segment in chain.segments if len(segment) >= WORD] or chain.segments
    return ChainSequence("".join(segments), tuple(np.cumsum(list(map(len, segments)))[:-1].tolist()))


def _adds_nothing(chain: ChainSequence, merged: ChainSequence) -> bool:
    """Whether each of its residues is there already, with its letter if it names one."""
    if not merged.gaps and earliest_starts(chain.segments, merged.sequence):
        return True
    return bool((_segment_trust(chain, merged) < 0).all())


def _segment_trust(chain: ChainSequence, merged: ChainSequence) -> Floats:
    """(L,): for each residue's segment, the shortest run of letters that places it. -1 if the segment adds nothing."""
    places, matched = _overlay(chain, merged)
    known = np.append(merged.letters != UNKNOWN_LETTER, False)[places] | (chain.letters == UNKNOWN_LETTER)
    runs = np.cumsum(merged.open)[places]
    trust = np.full(len(places), -1.0)
    for start, stop in pairwise([0, *chain.gaps, len(places)]):
        lengths = np.unique(runs[start:stop][matched[start:stop]], return_counts=True)[1]
        if not len(lengths):
            trust[start:stop] = _LONE_SEGMENT if stop - start >= _SURE_RUN else 0
        elif len(lengths) > 1 or not (matched & known)[start:stop].all():
            trust[start:stop] = lengths.min()
    return trust


def _extended(merged: ChainSequence, chain: ChainSequence, taken: Bools) -> ChainSequence:
    """With these residues of the chain, and with no gap where the chain has them bonded."""
    places, matched = _overlay(chain, merged)
    new = taken & ~matched
    letters = np.insert(merged.letters, places[new], chain.letters[new])
    is_open = np.insert(merged.open[:-1], places[new], True)
    rows = places + np.cumsum(new) - new
    is_open[rows[taken & ~chain.open[:-1]]] = False
    named = taken & (chain.letters != UNKNOWN_LETTER)
    letters[rows[named]] = chain.letters[named]
    return ChainSequence(letters.tobytes().decode(), tuple((np.flatnonzero(is_open[1:]) + 1).tolist()))
