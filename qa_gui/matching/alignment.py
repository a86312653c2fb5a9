"""Aligning a chain's residues with a sequence of the same protein, where gaps fall at the chain's breaks."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from qa_gui.arrays import Array, Bools, Floats, Ints
from qa_gui.structure import LONGEST_CA_STEP, Model, decode

WORD = 5
"""Residues. Two sequences that share no stretch of this length are not aligned at all."""
UNKNOWN_LETTER = ord("X")
MOST_CELLS = 25 * 10**6
"""The limit on the product of the lengths of two chains that differ, and so must be aligned."""

_MATCH, _UNKNOWN_MATCH, _MISMATCH = 2.0, 0.5, -2.0
_GAP_AT_BREAK, _GAP_IN_BOND = 0.9, 7.0
"""To leave out residues of the chain at a break in the reference. At a break in the chain, a gap is free."""
_GAP_LENGTH = 0.02
"""For each residue skipped in a bond. A gap at a break costs the same at any length."""
_NUMBERING = 1e-4
"""For each residue that lies where its number suggests: too little to outweigh a letter or a break."""
_CHANCE_MATCH = 3
"""Residues."""
_LOOSE_END = 2
"""Residues. So few mismatches at an end are point differences; more are a tag."""


class ChainSequence(NamedTuple):
    """All that alignment knows of one chain. Hashable, so that equal chains are aligned once."""

    sequence: str
    gaps: tuple[int, ...] = ()
    """The residues before which others may be missing: at a chain break or a skip in the numbering."""
    numbers: bytes = b""
    """The residue numbers as int32, or nothing."""

    @property
    def letters(self) -> Array:
        return np.frombuffer(self.sequence.encode(), np.uint8)

    @property
    def numbering(self) -> Ints:
        return np.frombuffer(self.numbers, np.int32) if self.numbers else np.arange(1, len(self.sequence) + 1)

    @property
    def open(self) -> Bools:
        """(n + 1,): whether residues may be missing before each residue, and after the last."""
        flags = np.zeros(len(self.sequence) + 1, bool)
        flags[[0, *self.gaps, -1]] = True
        return flags


@dataclass(frozen=True, eq=False)
class Alignment:
    """Where a chain's residues lie on a reference sequence."""

    columns: Ints
    """(n,) int32, ascending: indices into the reference, -1 for a residue that has none."""
    aligned: int
    mismatches: int
    conflicts: int
    """Residues left unaligned although the reference has others in their place."""

    @property
    def matches(self) -> int:
        return self.aligned - self.mismatches

    def is_same_protein(self, shorter: int) -> bool:
        """Whether the two are one protein but for tags, missing parts and point differences.

        shorter: the length of the shorter sequence.
        """
        return (
            self.aligned >= min(12, 0.75 * shorter)
            and self.mismatches <= 0.2 * self.aligned
            and self.conflicts <= 0.5 * self.aligned
        )


def chain_sequence(model: Model, rows: slice | Ints) -> ChainSequence:
    """Of some rows of one chain."""
    sequence = decode(model.types[rows])
    ca, numbers = model.ca[rows], model.number[rows]
    step = ca[1:] - ca[:-1]
    apart = (np.einsum("ij,ij->i", step, step) >= LONGEST_CA_STEP**2) | (numbers[1:] - numbers[:-1] > 1)
    return ChainSequence(sequence, tuple((np.flatnonzero(apart) + 1).tolist()), numbers.tobytes())


def chain_rows(model: Model) -> list[slice]:
    """The rows of each chain that has any."""
    if len(model.chain_names) == 1:
        return [slice(0, len(model))]
    starts = np.flatnonzero(model.chain[1:] != model.chain[:-1]) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *starts.tolist(), len(model)])]


def words(sequence: str) -> set[str]:
    """Every stretch of WORD letters."""
    return {sequence[start : start + WORD] for start in range(max(len(sequence) - WORD, 0) + 1)}


@lru_cache(maxsize=2048)
def align(chain: ChainSequence, reference: ChainSequence) -> Alignment:
    """The best local alignment of a chain with a reference, whose own gaps may take residues of the chain."""
    columns = _find_columns(chain, reference).astype(np.int32)
    rows = np.flatnonzero(columns >= 0)
    ours, theirs = chain.letters[rows], reference.letters[columns[rows]]
    mismatches = (ours != theirs) & (ours != UNKNOWN_LETTER) & (theirs != UNKNOWN_LETTER)
    skipped = np.diff(rows, prepend=-1, append=len(columns)) - 1
    passed = np.diff(columns[rows], prepend=-1, append=len(reference.sequence)) - 1
    # Where both sides have a break, each may well hold what the other lacks.
    after = np.append(0, rows + 1), np.append(0, columns[rows] + 1)
    complementary = _has_gap(chain, after[0], skipped) | _has_gap(reference, after[1], passed)
    conflicts = np.minimum(skipped, passed)[~complementary].sum()
    return Alignment(columns, len(rows), int(mismatches.sum()), int(conflicts))


def _has_gap(chain: ChainSequence, starts: Ints, lengths: Ints) -> Bools:
    """Whether the chain has a gap between the aligned residues on either side of each unaligned stretch."""
    return np.searchsorted(chain.gaps, starts + lengths, "right") > np.searchsorted(chain.gaps, starts)


def _find_columns(chain: ChainSequence, reference: ChainSequence) -> Ints:
    sequence, count, length = chain.sequence, len(chain.sequence), len(reference.sequence)
    start = reference.sequence.find(sequence)
    if start >= 0 and start == reference.sequence.rfind(sequence) and (count == length or not chain.gaps):
        return np.arange(start, start + count)
    if count == length and (not reference.gaps or chain.numbers == reference.numbers):
        differing = np.count_nonzero(chain.letters != reference.letters)
        if differing <= (1 if chain.gaps else max(1, count // 10)):
            return np.arange(count)
    if (columns := _find_segments(chain, reference.sequence)) is not None:
        return columns
    hopeless = start < 0 and count > 4 * WORD and words(sequence).isdisjoint(words(reference.sequence))
    if hopeless or count * length > MOST_CELLS:
        return np.full(count, -1)
    columns = _local_alignment(chain, reference, 0)
    if (chain.gaps or reference.gaps) and (found := columns >= 0).any():
        shifts, counts = np.unique((reference.numbering[columns] - chain.numbering)[found], return_counts=True)
        if shift := int(shifts[counts.argmax()]):
            columns = _local_alignment(chain, reference, shift)
        columns = _without_chance_matches(columns, chain, reference, shift)
    return _with_loose_ends(columns, chain, reference)


def _find_segments(chain: ChainSequence, reference: str) -> Ints | None:
    """The columns, if each unbroken segment occurs in order, and earliest and latest placements are the same."""
    segments = [chain.sequence[start:stop] for start, stop in pairwise([0, *chain.gaps, len(chain.sequence)])]
    starts, at = [], 0
    for segment in segments:
        if (at := reference.find(segment, at)) < 0:
            return None
        starts.append(at)
        at += len(segment)
    at = len(reference)
    for segment, start in zip(segments[::-1], starts[::-1], strict=True):
        if (at := reference.rfind(segment, 0, at)) != start:
            return None
    return np.concatenate([np.arange(len(segment)) + start for segment, start in zip(segments, starts, strict=True)])


def _local_alignment(chain: ChainSequence, reference: ChainSequence, shift: int) -> Ints:
    """Smith-Waterman, a row at a time, with gaps that are cheap where the other side has a break.

    shift: what to add to the chain's numbers to get the reference's.
    """
    letters, theirs = chain.letters, reference.letters
    count, length = len(letters), len(theirs)
    column_of = {number: column for column, number in enumerate(reference.numbering.tolist())}
    expected = [column_of.get(number + shift, -1) for number in chain.numbering.tolist()]
    gains = {
        letter: np.where(
            (theirs == UNKNOWN_LETTER) | (letter == UNKNOWN_LETTER),
            _UNKNOWN_MATCH,
            np.where(theirs == letter, _MATCH, _MISMATCH),
        )
        for letter in set(letters.tolist())
    }
    ours_open, their_open = chain.open, reference.open[1:]
    insertion, lengthening = np.where(their_open, _GAP_AT_BREAK, _GAP_IN_BOND), np.where(their_open, 0, _GAP_LENGTH)
    ramp = np.arange(length) * _GAP_LENGTH

    def with_deletions(scores: Floats, row: int) -> Floats:
        """What it is worth to end at each column or, by skipping reference residues before `row`, at an earlier one."""
        if ours_open[row]:
            return np.maximum.accumulate(scores)
        return np.maximum(scores, np.maximum.accumulate(scores + ramp) - ramp - _GAP_IN_BOND)

    # best[i, j]: of alignments that end by pairing i with j. waiting[j]: of those that then skip our residues.
    best = np.zeros((count, length))
    waiting = np.zeros(length)
    for row, letter in enumerate(letters.tolist()):
        best[row] = gains[letter]
        if expected[row] >= 0:
            best[row, expected[row]] += _NUMBERING
        if row:
            reached = with_deletions(np.maximum(best[row - 1], waiting), row)
            best[row, 1:] += np.maximum(reached[:-1], 0)
            waiting = np.maximum(waiting, best[row - 1] - insertion) - lengthening

    columns = np.full(count, -1)
    row, column = divmod(int(best.argmax()), length)
    while best[row, column] > 0:
        columns[row] = column
        before = best[row, column] - gains[int(letters[row])][column] - _NUMBERING * (expected[row] == column)
        if before < 1e-7:
            break
        if abs(best[row - 1, column - 1] - before) < 1e-7:
            row, column = row - 1, column - 1
            continue
        rows_skipped, columns_skipped = np.arange(row)[::-1, None], np.arange(column)[::-1]
        deletion = 0 if ours_open[row] else _GAP_IN_BOND + _GAP_LENGTH * columns_skipped
        costs = (rows_skipped > 0) * (insertion[:column] + rows_skipped * lengthening[:column])
        row, column = divmod(int((best[:row, :column] - costs - (columns_skipped > 0) * deletion).argmax()), column)
    return columns


def _without_chance_matches(columns: Ints, chain: ChainSequence, reference: ChainSequence, shift: int) -> Ints:
    """Where each side has what the other lacks, a few letters agree by chance. Their numbering gives them away."""
    edges = chain.open | np.append(reference.open[columns], True)
    edges[1:-1] |= (np.diff(columns) != 1) | (columns[:-1] < 0)
    loose = np.pad(columns < 0, 1)
    numbers = chain.numbering + shift
    in_gap = ~np.isin(numbers, reference.numbering) & np.isin(
        np.searchsorted(reference.numbering, numbers), reference.gaps
    )
    for start, stop in pairwise(np.flatnonzero(edges).tolist()):
        misnumbered = reference.numbering[columns[start]] != numbers[start]
        doubtful = loose[start] or loose[stop + 1] or in_gap[start:stop].any()
        if stop - start <= _CHANCE_MATCH and misnumbered and doubtful:
            columns[start:stop], loose[start + 1 : stop + 1] = -1, True
    return columns


def _with_loose_ends(columns: Ints, chain: ChainSequence, reference: ChainSequence) -> Ints:
    """Also align the mismatched residue or two that a local alignment leaves off each end."""
    rows = np.flatnonzero(columns >= 0)
    if not len(rows):
        return columns
    ours_open, their_open, row, last = chain.open, reference.open, rows[0], rows[-1]
    while row <= _LOOSE_END and not (ours_open[row] or their_open[columns[row]]):
        columns[row - 1], row = columns[row] - 1, row - 1
    while last >= len(columns) - 1 - _LOOSE_END and not (ours_open[last + 1] or their_open[columns[last] + 1]):
        columns[last + 1], last = columns[last] + 1, last + 1
    return columns
