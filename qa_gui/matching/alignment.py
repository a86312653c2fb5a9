"""Aligning a chain's residues with a sequence of the same protein, where gaps fall at the chain's breaks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from qa_gui.arrays import Array, Bools, Floats, Ints
from qa_gui.structure import CA, LONGEST_CA_STEP, C, Model, N, decode

WORD = 5
"""Residues. Two sequences that share no stretch of this length are not aligned at all."""
UNKNOWN_LETTER = ord("X")
MOST_CELLS = 25 * 10**6
"""The limit on the product of the lengths of two chains that differ, and so must be aligned."""

_MATCH, _UNKNOWN_MATCH, _MISMATCH = 2.0, 0.5, -2.0
_GAP_IN_BOND = 7.0
"""At a break in the chain, a gap is free."""
_GAP_LENGTH = 0.02
"""For each residue skipped in a bond."""
_NUMBERING = 1e-4
"""For each residue that lies where its number suggests: too little to outweigh a letter or a break."""
_LOOSE_END = 2
"""Residues. So few mismatches at an end are point differences; more are a tag."""
_LONGEST_PEPTIDE_BOND = 2.5
"""Å from C to N. The two ends of a missing loop may have their CA atoms as close as bonded ones."""
_MOST_BROKEN = 0.25
"""In a chain with a larger share of its bonds broken, a break says nothing of missing residues."""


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
    def counts_from_one(self) -> bool:
        return bool(self.numbering[0] == 1 and self.numbering[-1] == len(self.sequence))

    @property
    def segments(self) -> list[str]:
        """The unbroken stretches."""
        return [self.sequence[start:stop] for start, stop in pairwise([0, *self.gaps, len(self.sequence)])]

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
    xyz, present, numbers = model.xyz[rows], model.present[rows], model.number[rows]
    step, bond = xyz[1:, CA] - xyz[:-1, CA], xyz[1:, N] - xyz[:-1, C]
    broken = np.vecdot(step, step) >= LONGEST_CA_STEP**2
    broken |= (np.vecdot(bond, bond) > _LONGEST_PEPTIDE_BOND**2) & present[1:, N] & present[:-1, C]
    apart = numbers[1:] - numbers[:-1] > 1
    if np.count_nonzero(broken) <= _MOST_BROKEN * len(broken):
        apart |= broken
    return ChainSequence(decode(model.types[rows]), tuple((np.flatnonzero(apart) + 1).tolist()), numbers.tobytes())


def chain_rows(model: Model) -> list[slice]:
    """The rows of each chain that has any."""
    if len(model.chain_names) == 1:
        return [slice(0, len(model))]
    starts = np.flatnonzero(model.chain[1:] != model.chain[:-1]) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *starts.tolist(), len(model)])]


def words(sequence: str) -> set[str]:
    """Every stretch of WORD letters."""
    return {sequence[start : start + WORD] for start in range(max(len(sequence) - WORD, 0) + 1)}


def earliest_starts(segments: Sequence[str], sequence: str) -> list[int]:
    """Where the segments can first stand in the sequence, one after another. Empty if they cannot."""
    starts, at = [], 0
    for segment in segments:
        if (at := sequence.find(segment, at)) < 0:
            return []
        starts.append(at)
        at += len(segment)
    return starts


def letter_gains(
    chain: ChainSequence, reference: ChainSequence, match: float, unknown: float, mismatch: float
) -> dict[int, Array]:
    """For each letter that the chain has, what it is worth beside each of the reference's."""
    theirs = reference.letters
    return {
        letter: np.where(
            (theirs == UNKNOWN_LETTER) | (letter == UNKNOWN_LETTER),
            unknown,
            np.where(theirs == letter, match, mismatch),
        )
        for letter in set(chain.letters.tolist())
    }


@lru_cache(maxsize=2048)
def align(chain: ChainSequence, sequence: str) -> Alignment:
    """The best local alignment of a chain with a whole sequence."""
    reference = ChainSequence(sequence)
    columns = _find_columns(chain, reference).astype(np.int32)
    rows = np.flatnonzero(columns >= 0)
    ours, theirs = chain.letters[rows], reference.letters[columns[rows]]
    mismatches = (ours != theirs) & (ours != UNKNOWN_LETTER) & (theirs != UNKNOWN_LETTER)
    skipped = np.diff(rows, prepend=-1, append=len(columns)) - 1
    passed = np.diff(columns[rows], prepend=-1, append=len(sequence)) - 1
    # Where the chain has a break, each may well hold what the other lacks.
    after = np.append(0, rows + 1)
    has_gap = np.searchsorted(chain.gaps, after + skipped, "right") > np.searchsorted(chain.gaps, after)
    conflicts = np.minimum(skipped, passed)[~has_gap].sum()
    return Alignment(columns, len(rows), int(mismatches.sum()), int(conflicts))


def _find_columns(chain: ChainSequence, reference: ChainSequence) -> Ints:
    sequence, count, length = chain.sequence, len(chain.sequence), len(reference.sequence)
    if count == length and np.count_nonzero(chain.letters != reference.letters) <= max(
        1, count // 10 * (not chain.gaps)
    ):
        return np.arange(count)
    segments = chain.segments
    starts = earliest_starts(segments, reference.sequence)
    ends = earliest_starts([segment[::-1] for segment in segments[::-1]], reference.sequence[::-1])[::-1]
    stands_once = starts and all(a + len(each) + b == length for a, each, b in zip(starts, segments, ends, strict=True))
    hopeless = not starts and count > 4 * WORD and words(sequence).isdisjoint(words(reference.sequence))
    if stands_once or (starts and count * length > MOST_CELLS):
        return np.concatenate([np.arange(len(each)) + start for each, start in zip(segments, starts, strict=True)])
    if hopeless or count * length > MOST_CELLS:
        return np.full(count, -1)
    columns = _local_alignment(chain, reference, 0)
    if chain.gaps and (found := columns >= 0).any():
        shifts, counts = np.unique((reference.numbering[columns] - chain.numbering)[found], return_counts=True)
        if shift := int(shifts[counts.argmax()]):
            columns = _local_alignment(chain, reference, shift)
    return _with_loose_ends(columns, chain, length)


def _local_alignment(chain: ChainSequence, reference: ChainSequence, shift: int) -> Ints:
    """Smith-Waterman, a row at a time, with gaps that are free where the chain has a break.

    shift: what to add to the chain's numbers to get the reference's.
    """
    letters, count, length = chain.letters, len(chain.sequence), len(reference.sequence)
    expected = (chain.numbering + shift - 1).tolist()
    gains = letter_gains(chain, reference, _MATCH, _UNKNOWN_MATCH, _MISMATCH)
    ours_open, ramp = chain.open, np.arange(length) * _GAP_LENGTH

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
        if 0 <= expected[row] < length:
            best[row, expected[row]] += _NUMBERING
        if row:
            reached = with_deletions(np.maximum(best[row - 1], waiting), row)
            best[row, 1:] += np.maximum(reached[:-1], 0)
            waiting = np.maximum(waiting, best[row - 1] - _GAP_IN_BOND) - _GAP_LENGTH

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
        costs = (rows_skipped > 0) * (_GAP_IN_BOND + rows_skipped * _GAP_LENGTH)
        row, column = divmod(int((best[:row, :column] - costs - (columns_skipped > 0) * deletion).argmax()), column)
    return columns


def _with_loose_ends(columns: Ints, chain: ChainSequence, length: int) -> Ints:
    """Also align the mismatched residue or two that a local alignment leaves off each end."""
    rows = np.flatnonzero(columns >= 0)
    if not len(rows):
        return columns
    is_open, row, last = chain.open, rows[0], rows[-1]
    while row <= _LOOSE_END and not is_open[row] and columns[row] > 0:
        columns[row - 1], row = columns[row] - 1, row - 1
    while last >= len(columns) - 1 - _LOOSE_END and not is_open[last + 1] and columns[last] + 1 < length:
        columns[last + 1], last = columns[last] + 1, last + 1
    return columns
