"""Finding the targets that a set of models are models of.

Models fall into groups by their chains' sequences, whatever parts they lack. The largest group sets the target.
A few models that differ from it slightly join it; a few of another protein are set apart.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from qa_gui.arrays import Ints
from qa_gui.matching.alignment import WORD, ChainSequence, align, chain_rows, chain_sequence
from qa_gui.matching.families import STAGE, differences, find_families
from qa_gui.matching.placement import Placement, locate
from qa_gui.progress import Progress, silent
from qa_gui.structure import AMINO_ACIDS, Model, Target

_Chains = tuple[ChainSequence, ...]
_Variant = tuple[str, tuple[tuple[int, str], ...]]
"""A family's sequence and a chain's differences from it."""

_RARE = 0.1
"""A group is rare if it has one model, or at most this share of the largest group's."""
_ALL_RARE = 1 / 3
"""If variants and rare groups come to more than this share of the largest group, each stays a group of its own."""
_MOST_CHANGED = 0.1
"""The largest share of a model's residues that may differ from the target that it joins."""
_LONGEST_TAG = 30
_TAG = re.compile("HHHHH|ENLYFQ|LVPRGS|LEVLFQGP|DYKDDDDK|WSHPQFEK|EQKLISEEDL|YPYDVPDYA")
"""His, TEV, thrombin, 3C, FLAG, Strep, Myc and HA."""


@dataclass
class Group:
    """The models of one target, as indices."""

    target: Target
    members: list[int] = field(default_factory=list)


def group_models(models: Sequence[Model], progress: Progress) -> list[Group]:
    """The groups, largest first. A model that is in none is set apart, as another protein."""
    by_chains = _models_by_chains(models, progress)
    counts = _chain_counts(by_chains)
    variants: dict[ChainSequence, _Variant] = {}
    for family in find_families(counts, progress):
        for chain in family.members:
            progress(STAGE, len(variants), len(counts))
            variants[chain] = (family.reference.sequence, differences(chain, family.reference))
    alike: dict[tuple[_Variant, ...], dict[_Chains, list[int]]] = {}
    for chains, members in by_chains.items():
        alike.setdefault(tuple(sorted(variants[chain] for chain in chains)), {})[chains] = members

    groups = []
    for done, (composition, own) in enumerate(alike.items()):
        progress(STAGE, done, len(alike))
        members = [index for chains in sorted(own) for index in own[chains]]
        groups.append((Group(_derive_target(own, variants, progress), members), composition))
    groups.sort(key=lambda pair: (-len(pair[0].members), -len(pair[0].target), _changes(pair[1]), pair[1]))
    return _merge_rare_groups([group for group, _ in groups], models, progress)


def named_target(sequences: Sequence[str], models: Sequence[Model]) -> Target:
    """The target that the user names. A sequence given once stands for as many copies as most models have."""
    cleaned = Counter(_standard(sequence) for sequence in sequences)
    by_chains = _models_by_chains(models)
    for sequence, given in cleaned.items():
        copies: Counter[int] = Counter()
        for chains, members in by_chains.items():
            depth = np.zeros(len(sequence), int)
            for chain in chains:
                alignment = align(chain, ChainSequence(sequence))
                exact = chain.sequence in cleaned and chain.sequence != sequence
                if not exact and alignment.is_same_protein(min(len(chain.sequence), len(sequence))):
                    depth[alignment.columns[alignment.columns >= 0]] += 1
            copies[int(depth.max())] += len(members) * bool(depth.any())
        if given == 1:
            cleaned[sequence] = max(1, max(copies, key=lambda count: (copies[count], count)))
    return _canonical(list(cleaned.elements()))


def _models_by_chains(models: Sequence[Model], progress: Progress = silent) -> dict[_Chains, list[int]]:
    """The models by their chains, so that each distinct set of chains is looked at once."""
    by_chains: dict[_Chains, list[int]] = {}
    for index, model in enumerate(models):
        progress(STAGE, index, len(models))
        by_chains.setdefault(tuple(sorted(chain_sequence(model, rows) for rows in chain_rows(model))), []).append(index)
    return by_chains


def _chain_counts(by_chains: dict[_Chains, list[int]]) -> Counter[ChainSequence]:
    counts: Counter[ChainSequence] = Counter()
    for chains, members in by_chains.items():
        for chain in chains:
            counts[chain] += len(members)
    return counts


def _changes(composition: tuple[_Variant, ...]) -> int:
    return sum(len(changes) for _, changes in composition)


def _standard(sequence: str) -> str:
    """Selenocysteine and pyrrolysine as their parents, and any other unknown residue as alanine."""
    return re.sub(f"[^{AMINO_ACIDS}]", "A", sequence.upper().translate(str.maketrans("UO", "CK")))


def _canonical(sequences: list[str]) -> Target:
    return Target(tuple(sorted(map(_standard, sequences), key=lambda sequence: (-len(sequence), sequence))))


def _derive_target(
    by_chains: dict[_Chains, list[int]], variants: dict[ChainSequence, _Variant], progress: Progress
) -> Target:
    """The target of models whose chains are of the same variants: for each variant, all the residues that they have."""
    sequences = {tuple(chain.sequence for chain in chains) for chains in by_chains}
    if len(sequences) == 1 and not any(chain.gaps for chain in min(by_chains, key=_gap_count)):
        return _canonical(list(sequences.pop()))
    counts = _chain_counts(by_chains)
    merged: dict[ChainSequence, str] = {}
    for variant in {variants[chain] for chain in counts}:
        own = {chain: count for chain, count in counts.items() if variants[chain] == variant}
        for family in find_families(own, progress):
            sequence = _without_tags(family.reference, {chain: own[chain] for chain in family.members})
            merged |= dict.fromkeys(family.members, sequence)
    needed: Counter[str] = Counter()
    for chains in by_chains:
        needed |= Counter(merged[chain] for chain in chains)
    return _canonical(list(needed.elements()))


def _gap_count(chains: _Chains) -> int:
    return sum(len(chain.gaps) for chain in chains)


def _without_tags(reference: ChainSequence, counts: dict[ChainSequence, int]) -> str:
    """The reference less any short end that a minority adds where the rest agree to stop."""
    starts: Counter[int] = Counter()
    stops: Counter[int] = Counter()
    for chain, count in counts.items():
        columns = align(chain, reference).columns
        if len(columns := columns[columns >= 0]):
            starts[int(columns[0])] += count
            stops[int(columns[-1]) + 1] += count
    total, sequence = starts.total(), reference.sequence

    def is_tag(end: str, carriers: int, agreeing: int) -> bool:
        if _TAG.search(end):
            return len(end) <= 2 * _LONGEST_TAG and carriers <= agreeing
        return len(end) <= _LONGEST_TAG and carriers <= _RARE * total and agreeing >= 0.75 * total

    start = max(starts, key=lambda column: (starts[column], -column))
    stop = max(stops, key=lambda column: (stops[column], column))
    if not is_tag(sequence[:start], sum(count for at, count in starts.items() if at < start), starts[start]):
        start = 0
    if not is_tag(sequence[stop:], sum(count for at, count in stops.items() if at > stop), stops[stop]):
        stop = len(sequence)
    return sequence[start:stop]


def _merge_rare_groups(groups: list[Group], models: Sequence[Model], progress: Progress) -> list[Group]:
    """Give the first group its partial models and rare variants, and drop the other rare groups."""
    main, others = groups[0], []
    joining: list[int] = []
    for done, group in enumerate(groups[1:]):
        progress(STAGE, done, len(groups))
        model = models[group.members[0]]
        placement = locate(model, main.target)
        exact = not (placement.left_out or placement.substitutions)
        if exact and (len(group.members) == 1 or not _has_deletion(model, placement.position)):
            joining += group.members
            continue
        others.append((group, _is_nearly_target(placement, main.target)))
    main.members += joining
    most = max(1, _RARE * len(main.members))
    minority = sum(len(group.members) for group, near in others if near or len(group.members) <= most)
    if minority > _ALL_RARE * len(main.members):
        most = 0
    main.members += [index for group, near in others if near and len(group.members) <= most for index in group.members]
    return [main, *(group for group, _ in others if len(group.members) > most)]


def _is_nearly_target(placement: Placement, target: Target) -> bool:
    """Whether a model is the target but for a few residues, or for parts that only one of the two has."""
    exchanged = min(placement.left_out, len(target) - placement.placed)
    chains = len(set(target.chain[placement.position[placement.position >= 0]].tolist()))
    other_partner = chains < len(target.sequences) and placement.left_out >= WORD
    allowed = max(1, _MOST_CHANGED * placement.placed)
    return not other_partner and len(placement.substitutions) <= allowed and exchanged <= 2 * allowed


def _has_deletion(model: Model, position: Ints) -> bool:
    """Whether a chain skips target residues with neither a break nor a skip in its numbering."""
    return bool((model.linked[1:] & (np.diff(model.number) <= 1) & (np.diff(position) > 1)).any())
