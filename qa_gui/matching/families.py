"""Gathering chains of one protein, however partial, and merging them into the one sequence that they all lie on."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from qa_gui.arrays import Ints
from qa_gui.matching.alignment import UNKNOWN_LETTER, ChainSequence, align, words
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

    reference: ChainSequence
    """Every residue that any member has, in order, with the commonest letter."""
    members: list[ChainSequence]


def find_families(counts: Mapping[ChainSequence, int], progress: Progress) -> list[Family]:
    """Sort chains into families. counts: how often each chain occurs; their order plays no part."""
    support: Counter[str] = Counter()
    for chain, count in counts.items():
        support[chain.sequence] += count
    chains = sorted(counts, key=lambda chain: (bool(chain.gaps), -support[chain.sequence], -len(chain.sequence), chain))
    families = _merge([Family(chain, [chain]) for chain in chains], progress)
    # Two partial chains may overlap only through a third that came after both.
    while 1 < len(families) < len(chains):
        chains = [family.reference for family in families]
        families = _merge(sorted(families, key=lambda family: -len(family.reference.sequence)), progress)
    for family in families:
        family.reference = _best_merge(family, progress)
        family.reference = _with_commonest_letters(family, counts, progress)
    return families


def differences(chain: ChainSequence, reference: ChainSequence) -> tuple[tuple[int, str], ...]:
    """(column, letters) for each substitution, insertion (+letters) and deletion within a bond (-)."""
    if chain.sequence == reference.sequence:
        return ()
    columns = align(chain, reference).columns
    rows = np.flatnonzero(columns >= 0)
    ours, theirs = chain.letters[rows], reference.letters[columns[rows]]
    found = [(int(columns[row]), chain.sequence[row]) for row in rows[(ours != theirs) & (ours != UNKNOWN_LETTER)]]
    for start, stop in _unaligned_stretches(columns):
        found.append((int(columns[start - 1]) if start else -1, f"+{chain.sequence[start:stop]}"))
    deleted = (np.diff(columns[rows]) > 1) & (np.diff(rows) == 1) & ~chain.open[rows[1:]]
    found += [(int(columns[row]), "-") for row in rows[1:][deleted]]
    return tuple(sorted(found))


def _merge(singles: list[Family], progress: Progress) -> list[Family]:
    families: list[Family] = []
    owner: dict[str, int] = {}
    for done, single in enumerate(singles):
        progress(STAGE, done, len(singles))
        chain = single.reference
        own_words = words(chain.sequence)
        shared = Counter(owner[word] for word in own_words if word in owner)
        for index in sorted(shared, key=lambda index: (-shared[index], index))[:_FAMILIES_TRIED]:
            family = families[index]
            alignment = align(chain, family.reference)
            if alignment.is_same_protein(min(len(chain.sequence), len(family.reference.sequence))):
                family.reference = _extend(family.reference, chain, alignment.columns)
                family.members += single.members
                break
        else:
            index = len(families)
            families.append(single)
        for word in own_words:
            owner.setdefault(word, index)
    return families


def _best_merge(family: Family, progress: Progress) -> ChainSequence:
    """Where every chain has gaps, a chance match can spoil a merge. Start from others, and keep what fits all best."""
    members = family.members
    if not all(chain.gaps for chain in members) or not 1 < len({chain.sequence for chain in members}) <= _MOST_REMERGED:
        return family.reference
    references = [family.reference]
    for start in range(1, min(len(members), _STARTS)):
        merged = _merge([Family(chain, [chain]) for chain in members[start:] + members[:start]], progress)
        references += [merged[0].reference] if len(merged) == 1 else []

    def disagreement(reference: ChainSequence) -> tuple[int, int]:
        return sum(len(differences(chain, reference)) for chain in members), len(reference.gaps)

    return min(references, key=disagreement)


def _unaligned_stretches(columns: Ints) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(columns < 0, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _extend(reference: ChainSequence, chain: ChainSequence, columns: Ints) -> ChainSequence:
    """The reference with those of a chain's residues that fall beyond its ends or in its gaps."""
    if not reference.gaps and columns.min() >= 0:
        return reference
    rows, length = np.flatnonzero(columns >= 0), len(reference.sequence)
    reference_open, chain_open = reference.open, chain.open
    numbers = chain.numbering + np.int32(np.median(reference.numbering[columns[rows]] - chain.numbering[rows]))
    # Each residue gets a sort key: its column, or for a new one a fraction before the column that it precedes.
    keys = np.where(columns >= 0, columns, np.nan)
    for start, stop in _unaligned_stretches(columns):
        first = columns[start - 1] + 1 if start else 0
        last = columns[stop] if stop < len(columns) else length
        for begin, end in pairwise([start, *(gap for gap in chain.gaps if start < gap < stop), stop]):
            places = first + np.flatnonzero(reference_open[first : last + 1])
            if begin == start and not chain_open[begin]:
                places = places[places == first]
            if end == stop and not chain_open[end]:
                places = places[places == last]
            if len(places):
                first = places[np.abs(places - np.searchsorted(reference.numbering, numbers[begin])).argmin()]
                keys[begin:end] = first - 1 + (np.arange(begin, end) + 1) / (len(columns) + 1)
    new = (columns < 0) & ~np.isnan(keys)
    merged = np.concatenate([np.arange(length), keys[new]])
    order = np.argsort(merged, kind="stable")
    bonded = np.concatenate([~reference_open[:-1], np.zeros(new.sum(), bool)])[order]
    at = np.searchsorted(merged[order], keys)
    bonded[at[1:][(np.diff(at) == 1) & ~chain_open[1:-1] & ~np.isnan(keys[1:])]] = True
    return ChainSequence(
        np.concatenate([reference.letters, chain.letters[new]])[order].tobytes().decode(),
        tuple((np.flatnonzero(~bonded[1:]) + 1).tolist()),
        np.concatenate([reference.numbering, numbers[new]])[order].astype(np.int32).tobytes(),
    )


def _with_commonest_letters(family: Family, counts: Mapping[ChainSequence, int], progress: Progress) -> ChainSequence:
    """The reference with the commonest known letter in each column. The first member breaks ties."""
    reference = family.reference
    if len(family.members) == 1:
        return reference
    votes = np.zeros((len(reference.sequence), ord("Z") + 1))
    votes[np.arange(len(votes)), reference.letters] = 0.5
    for done, chain in enumerate(family.members):
        progress(STAGE, done, len(family.members))
        columns = align(chain, reference).columns
        votes[columns[columns >= 0], chain.letters[columns >= 0]] += counts[chain]
    votes[:, UNKNOWN_LETTER] = 0.1
    return reference._replace(sequence=votes.argmax(axis=1).astype(np.uint8).tobytes().decode())
