"""Gathering chains of one protein, however partial, and merging them into the one sequence that they all lie on."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from qa_gui.arrays import Ints
from qa_gui.matching.alignment import UNKNOWN_LETTER, Trace, align, words
from qa_gui.progress import Progress

STAGE = "Matching sequences"

_FAMILIES_TRIED = 2
"""A chain is aligned only with the few families that share most words with it, so the cost is linear."""
_STARTS = 5
_MOST_REMERGED = 200
"""Distinct sequences."""


@dataclass
class Family:
    """Chains of one protein."""

    frame: Trace
    """Every residue that any member has, in order, with the commonest letter."""
    members: list[Trace]


def find_families(counts: Mapping[Trace, int], progress: Progress) -> list[Family]:
    """Sort chains into families. counts: how often each chain occurs; their order plays no part."""
    support: Counter[str] = Counter()
    for trace, count in counts.items():
        support[trace.sequence] += count
    traces = sorted(counts, key=lambda trace: (bool(trace.gaps), -support[trace.sequence], -len(trace.sequence), trace))
    families = _merge([Family(trace, [trace]) for trace in traces], progress)
    # Two partial chains may overlap only through a third that came after both.
    while 1 < len(families) < len(traces):
        traces = [family.frame for family in families]
        families = _merge(sorted(families, key=lambda family: -len(family.frame.sequence)), progress)
    for family in families:
        family.frame = _best_merge(family, progress)
        family.frame = _vote(family, counts, progress)
    return families


def differences(trace: Trace, frame: Trace) -> tuple[tuple[int, str], ...]:
    """(column, letters) for each substitution, insertion (+letters) and deletion within a bond (-) against a frame."""
    if trace.sequence == frame.sequence:
        return ()
    columns = align(trace, frame).columns
    rows = np.flatnonzero(columns >= 0)
    ours, theirs = trace.letters[rows], frame.letters[columns[rows]]
    found = [(int(columns[row]), trace.sequence[row]) for row in rows[(ours != theirs) & (ours != UNKNOWN_LETTER)]]
    for start, stop in _unaligned_stretches(columns):
        found.append((int(columns[start - 1]) if start else -1, f"+{trace.sequence[start:stop]}"))
    deleted = (np.diff(columns[rows]) > 1) & (np.diff(rows) == 1) & ~trace.open[rows[1:]]
    found += [(int(columns[row]), "-") for row in rows[1:][deleted]]
    return tuple(sorted(found))


def _merge(singles: list[Family], progress: Progress) -> list[Family]:
    families: list[Family] = []
    owner: dict[str, int] = {}
    for done, single in enumerate(singles):
        progress(STAGE, done, len(singles))
        trace = single.frame
        own_words = words(trace.sequence)
        shared = Counter(owner[word] for word in own_words if word in owner)
        for index in sorted(shared, key=lambda index: (-shared[index], index))[:_FAMILIES_TRIED]:
            family = families[index]
            alignment = align(trace, family.frame)
            if alignment.is_same_protein(min(len(trace.sequence), len(family.frame.sequence))):
                family.frame = _extend(family.frame, trace, alignment.columns)
                family.members += single.members
                break
        else:
            index = len(families)
            families.append(single)
        for word in own_words:
            owner.setdefault(word, index)
    return families


def _best_merge(family: Family, progress: Progress) -> Trace:
    """Where every chain has gaps, a chance match can spoil a merge. Start from others, and keep what fits all best."""
    members = family.members
    if not all(trace.gaps for trace in members) or not 1 < len({trace.sequence for trace in members}) <= _MOST_REMERGED:
        return family.frame
    frames = [family.frame]
    for start in range(1, min(len(members), _STARTS)):
        merged = _merge([Family(trace, [trace]) for trace in members[start:] + members[:start]], progress)
        frames += [merged[0].frame] if len(merged) == 1 else []

    def misfit(frame: Trace) -> tuple[int, int]:
        return sum(len(differences(trace, frame)) for trace in members), len(frame.gaps)

    return min(frames, key=misfit)


def _unaligned_stretches(columns: Ints) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(columns < 0, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _extend(frame: Trace, trace: Trace, columns: Ints) -> Trace:
    """The frame with those of a chain's residues that fall beyond its ends or in its gaps."""
    if not frame.gaps and columns.min() >= 0:
        return frame
    rows, length = np.flatnonzero(columns >= 0), len(frame.sequence)
    frame_open, trace_open = frame.open, trace.open
    numbers = trace.numbering + np.int32(np.median(frame.numbering[columns[rows]] - trace.numbering[rows]))
    # Each residue gets a sort key: its column, or for a new one a fraction before the column that it precedes.
    keys = np.where(columns >= 0, columns, np.nan)
    for start, stop in _unaligned_stretches(columns):
        first = columns[start - 1] + 1 if start else 0
        last = columns[stop] if stop < len(columns) else length
        for begin, end in pairwise([start, *(gap for gap in trace.gaps if start < gap < stop), stop]):
            places = first + np.flatnonzero(frame_open[first : last + 1])
            if begin == start and not trace_open[begin]:
                places = places[places == first]
            if end == stop and not trace_open[end]:
                places = places[places == last]
            if len(places):
                first = places[np.abs(places - np.searchsorted(frame.numbering, numbers[begin])).argmin()]
                keys[begin:end] = first - 1 + (np.arange(begin, end) + 1) / (len(columns) + 1)
    new = (columns < 0) & ~np.isnan(keys)
    merged = np.concatenate([np.arange(length), keys[new]])
    order = np.argsort(merged, kind="stable")
    bonded = np.concatenate([~frame_open[:-1], np.zeros(new.sum(), bool)])[order]
    at = np.searchsorted(merged[order], keys)
    bonded[at[1:][(np.diff(at) == 1) & ~trace_open[1:-1] & ~np.isnan(keys[1:])]] = True
    return Trace(
        np.concatenate([frame.letters, trace.letters[new]])[order].tobytes().decode(),
        tuple((np.flatnonzero(~bonded[1:]) + 1).tolist()),
        np.concatenate([frame.numbering, numbers[new]])[order].astype(np.int32).tobytes(),
    )


def _vote(family: Family, counts: Mapping[Trace, int], progress: Progress) -> Trace:
    """The frame with the commonest known letter in each column. The first member breaks ties."""
    frame = family.frame
    if len(family.members) == 1:
        return frame
    votes = np.zeros((len(frame.sequence), ord("Z") + 1))
    votes[np.arange(len(votes)), frame.letters] = 0.5
    for done, trace in enumerate(family.members):
        progress(STAGE, done, len(family.members))
        columns = align(trace, frame).columns
        votes[columns[columns >= 0], trace.letters[columns >= 0]] += counts[trace]
    votes[:, UNKNOWN_LETTER] = 0.1
    return frame._replace(sequence=votes.argmax(axis=1).astype(np.uint8).tobytes().decode())
