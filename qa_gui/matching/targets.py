"""The target of some models: what they have between them, or what the user names."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from qa_gui.arrays import Ints
from qa_gui.matching.alignment import ChainSequence, align
from qa_gui.matching.constructs import MOST_COMPARED, Construct, pair_up
from qa_gui.matching.fragments import Relation, merge_fragments, relate
from qa_gui.structure import AMINO_ACIDS, Target

_LONGEST_TAG = 30
_TAG = re.compile("HHHHH|ENLYFQ|LVPRGS|LEVLFQGP|DYKDDDDK|WSHPQFEK|EQKLISEEDL|YPYDVPDYA")
"""His, TEV, thrombin, 3C, FLAG, Strep, Myc and HA."""


def common_target(constructs: Sequence[Construct]) -> Target:
    """Of constructs that differ only in what they lack, the longest first."""
    first = constructs[0].chains
    if len(constructs) == 1 and (len(set(first)) == 1 or not any(chain.gaps for chain in first)):
        return _canonical([chain.sequence for chain in first])
    versions = _versions_of_chains(constructs)
    # The copies of a chain may each lack something else.
    merged = [merge_fragments(list(each)) for each in versions]
    kinds = _first_copies(merged)
    sequences = {}
    for kind in set(kinds):
        counts = sum((each for each, own in zip(versions, kinds, strict=True) if own == kind), Counter())
        sequences[kind] = _without_tags(
            merge_fragments(list(counts)) if kinds.count(kind) > 1 else merged[kind], counts
        )
    return _canonical([sequences[kind] for kind in kinds])


def named_target(sequences: Sequence[str], constructs: Sequence[Construct]) -> Target:
    """The target that the user names. A sequence given once stands for as many copies as most models have."""
    cleaned = Counter(_standard(sequence) for sequence in sequences)
    for sequence, given in cleaned.items():
        copies: Counter[int] = Counter()
        for construct in constructs:
            depth = np.zeros(len(sequence), int)
            for chain in construct.chains:
                alignment = align(chain, sequence)
                exact = chain.sequence in cleaned and chain.sequence != sequence
                if not exact and alignment.is_same_protein(min(len(chain.sequence), len(sequence))):
                    depth[alignment.columns[alignment.columns >= 0]] += 1
            copies[int(depth.max())] += len(construct.members) * bool(depth.any())
        if given == 1:
            cleaned[sequence] = max(1, max(copies, key=lambda count: (copies[count], count)))
    return _canonical(list(cleaned.elements()))


def with_whole_copies(target: Target) -> tuple[Target, Ints]:
    """The target in which copies of a chain that stop at other residues are identical, and its (N,) positions there."""
    chains = list(map(ChainSequence, target.sequences))
    kinds = _first_copies(chains)
    copies = [[chain for chain, own in zip(chains, kinds, strict=True) if own == kind] for kind in kinds]
    merged = [merge_fragments(each).sequence for each in copies]
    whole = Target(tuple(each if own in each else own for own, each in zip(target.sequences, merged, strict=True)))
    shifts = [each.index(own) for own, each in zip(target.sequences, whole.sequences, strict=True)]
    return whole, (np.arange(len(target)) + (whole.starts[:-1] + shifts - target.starts[:-1])[target.chain]).astype(
        np.int32
    )


def _standard(sequence: str) -> str:
    """Selenocysteine and pyrrolysine as their parents, and any other unknown residue as alanine."""
    return re.sub(f"[^{AMINO_ACIDS}]", "A", sequence.upper().translate(str.maketrans("UO", "CK")))


def _canonical(sequences: list[str]) -> Target:
    return Target(tuple(sorted(map(_standard, sequences), key=lambda sequence: (-len(sequence), sequence))))


def _versions_of_chains(constructs: Sequence[Construct]) -> list[Counter[ChainSequence]]:
    """For each of the target's chains, the parts of it that the models have, and how many have each."""
    versions = [Counter({chain: len(constructs[0].members)}) for chain in constructs[0].chains]
    for construct in constructs[1:]:
        known = [list(each)[:MOST_COMPARED] for each in versions]
        closeness = [[max(relate(chain, other) for other in each) for each in known] for chain in construct.chains]
        for chain, place in pair_up(closeness):
            versions[place][construct.chains[chain]] += len(construct.members)
    return versions


def _first_copies(chains: Sequence[ChainSequence]) -> list[int]:
    """For each chain, the index of the first that is a copy of it."""
    return [next(at for at, other in enumerate(chains) if _are_copies(chain, other)) for chain in chains]


def _are_copies(chain: ChainSequence, other: ChainSequence) -> bool:
    short, long = sorted((len(chain.sequence), len(other.sequence)))
    return short >= long / 2 and relate(chain, other) >= Relation.OVERLAP


def _without_tags(merged: ChainSequence, counts: Counter[ChainSequence]) -> str:
    """The sequence less any short end that a minority adds where the rest agree to stop."""
    sequence = merged.sequence
    starts: Counter[int] = Counter()
    stops: Counter[int] = Counter()
    for chain, count in counts.items():
        columns = align(chain, sequence).columns
        if len(columns := columns[columns >= 0]):
            starts[int(columns[0])] += count
            stops[int(columns[-1]) + 1] += count
    total = starts.total()

    def is_tag(end: str, carriers: int, agreeing: int) -> bool:
        if _TAG.search(end):
            return len(end) <= 2 * _LONGEST_TAG and carriers <= agreeing
        return len(end) <= _LONGEST_TAG and carriers <= 0.1 * total and agreeing >= 0.75 * total

    start = max(starts, key=lambda column: (starts[column], -column), default=0)
    stop = max(stops, key=lambda column: (stops[column], column), default=len(sequence))
    if not is_tag(sequence[:start], sum(count for at, count in starts.items() if at < start), starts[start]):
        start = 0
    if not is_tag(sequence[stop:], sum(count for at, count in stops.items() if at > stop), stops[stop]):
        stop = len(sequence)
    return sequence[start:stop]
