"""Sorting the different sets of chains that models have into those that are parts of the same molecules.

Only the sequences and their gaps decide. How many models have each set plays no part.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, product

from qa_gui.matching.alignment import ChainSequence
from qa_gui.matching.fragments import Relation, relate
from qa_gui.matching.word_index import WordIndex
from qa_gui.progress import Progress

STAGE = "Matching sequences"
MOST_COMPARED = 6
"""Of the constructs or chains that are known to belong together, so many of the longest stand for all."""


@dataclass(eq=False)
class Construct:
    """The models whose chains have the very same sequences."""

    chains: tuple[ChainSequence, ...]
    members: list[int]
    complete: frozenset[str] = frozenset()
    """The sequences among them that are known to lack nothing."""

    @property
    def length(self) -> int:
        return sum(len(chain.sequence) for chain in self.chains)


@dataclass(eq=False)
class _Gathering:
    outer: list[Construct] = field(default_factory=list)
    """Those that have residues which no earlier one has."""
    inner: list[Construct] = field(default_factory=list)
    complete: list[Construct] = field(default_factory=list)


def gather_constructs(
    constructs: Sequence[Construct], progress: Progress
) -> tuple[list[list[Construct]], list[Construct]]:
    """Lists of constructs that differ only in what they lack, each with its longest first.

    Also returns those that fit several lists, such as a part of a protein that lacks the site of a mutation.
    """
    index, undecided = WordIndex(), []
    indexed: list[Construct] = []
    homes: dict[Construct, _Gathering] = {}
    for done, construct in enumerate(sorted(constructs, key=lambda each: (-each.length, each.chains))):
        progress(STAGE, done, len(constructs))
        near = [indexed[number] for number in index.candidates(construct.chains)]
        fits = {home: _fit(construct, home, near) for home in {homes[other]: None for other in near}}
        best = max([Relation.OVERLAP, *fits.values()])
        fitting = [home for home, fit in fits.items() if fit == best]
        if any(_conflict(*pair) for pair in combinations(fitting, 2)):
            undecided.append(construct)
            continue
        home, *bridged = fitting or [_Gathering()]
        for other in bridged:
            home.outer += other.outer
            home.inner += other.inner
            home.complete += other.complete
            homes |= dict.fromkeys(other.outer, home)
        if construct.complete:
            home.complete.append(construct)
        if best == Relation.INSIDE:
            home.inner.append(construct)
        else:
            home.outer.append(construct)
            homes[construct] = home
            index.add(construct.chains)
            indexed.append(construct)
    return [[*home.outer, *home.inner] for home in dict.fromkeys(homes.values())], undecided


def pair_up(closeness: Sequence[Sequence[Relation]]) -> list[tuple[int, int]]:
    """Pair the rows of a square table with its columns, the closest first."""
    pairs: dict[int, int] = {}
    for one, other in sorted(product(range(len(closeness)), repeat=2), key=lambda pair: -closeness[pair[0]][pair[1]]):
        if one not in pairs and other not in pairs.values():
            pairs[one] = other
    return list(pairs.items())


def _fit(construct: Construct, home: _Gathering, near: list[Construct]) -> Relation:
    """INSIDE or OVERLAP if it can join."""
    compared = dict.fromkeys([*home.outer[:MOST_COMPARED], *(other for other in near if other in home.outer)])
    if any(_differ_in_length(construct, other) for other in home.complete[:MOST_COMPARED]):
        return Relation.CONFLICT
    relations = {_relation(construct, other) for other in compared}
    return Relation.CONFLICT if Relation.CONFLICT in relations and Relation.INSIDE not in relations else max(relations)


def _conflict(home: _Gathering, other: _Gathering) -> bool:
    outer = product(home.outer[:MOST_COMPARED], other.outer[:MOST_COMPARED])
    complete = product(home.complete[:1], other.complete[:1])
    return any(_relation(*pair) == Relation.CONFLICT for pair in outer) or any(_differ_in_length(*p) for p in complete)


def _relation(construct: Construct, longer: Construct) -> Relation:
    """That of their furthest pair of chains."""
    if len(construct.chains) != len(longer.chains):
        return Relation.APART
    relations = {
        min(relate(ours, theirs), Relation.OVERLAP if len(ours.sequence) > len(theirs.sequence) else Relation.INSIDE)
        for ours, theirs in _differing_pairs(construct, longer)
    }
    return Relation.CONFLICT if Relation.CONFLICT in relations else min(relations)


def _differ_in_length(construct: Construct, other: Construct) -> bool:
    """Whether each has a whole chain, of which the other's is not a copy."""
    if not construct.complete or len(construct.chains) != len(other.chains):
        return False
    pairs = _differing_pairs(construct, other)
    return any(ours.sequence in construct.complete and theirs.sequence in other.complete for ours, theirs in pairs)


def _differing_pairs(construct: Construct, other: Construct) -> list[tuple[ChainSequence, ChainSequence]]:
    ours = list((Counter(construct.chains) - Counter(other.chains)).elements())
    theirs = list((Counter(other.chains) - Counter(construct.chains)).elements())
    return [(ours[a], theirs[b]) for a, b in pair_up([[relate(one, other) for other in theirs] for one in ours])]
