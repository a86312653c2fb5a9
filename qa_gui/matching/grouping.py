"""Finding the targets that a set of models are models of.

Models are one group if they differ only in the residues that they lack. Any other difference makes another group,
unless the files themselves say otherwise: they name one CASP target, or one is an experimental structure.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from qa_gui.io import EXPERIMENT, Entry
from qa_gui.matching.alignment import ChainSequence, chain_rows, chain_sequence
from qa_gui.matching.constructs import STAGE, Construct, gather_constructs
from qa_gui.matching.placement import Placement, locate
from qa_gui.matching.targets import common_target, named_target
from qa_gui.matching.word_index import WordIndex
from qa_gui.progress import Progress
from qa_gui.structure import Model, Target

_PLACEHOLDER = re.compile(r"^([GAVX])\1{4}|([GAVX])\2{4}$|^(.)\3+$")
"""A designed backbone has one letter in the place of a sequence, so that a shorter design is part of any longer one."""
_MOST_CHANGED = 0.1
"""The largest share of an experimental structure's residues that may differ from the target that it joins."""


@dataclass
class Group:
    """The models of one target, as indices."""

    target: Target
    members: list[int]


def group_entries(entries: Sequence[Entry], progress: Progress) -> list[Group]:
    """Each entry, not yet placed, is in one group. The largest comes first."""
    models = [entry.model for entry in entries]
    predicted = [index for index, entry in enumerate(entries) if entry.source != EXPERIMENT]
    groups = _group_by_sequence(entries, predicted, progress)
    experimental = sorted(set(range(len(entries))).difference(predicted))
    groups += _group_by_sequence(entries, _add_experimental(groups, models, experimental, progress), progress)
    return sorted(groups, key=lambda group: (-len(group.members), -len(group.target), group.target.sequences))


def named_group(entries: Sequence[Entry], sequence: Sequence[str] | Target, progress: Progress) -> Group:
    """The entries that are models of this target, if with a wrong residue or an extra chain."""
    constructs = _constructs(entries, range(len(entries)), progress)
    target = sequence if isinstance(sequence, Target) else named_target(sequence, constructs)
    return Group(target, _members(_models_of(target, constructs, entries, progress)))


def _group_by_sequence(entries: Sequence[Entry], indices: list[int], progress: Progress) -> list[Group]:
    casp = _casp_pools(entries, indices, progress)
    faulty = {index for _, others in casp for index in others}
    undecided = _constructs(entries, [index for index in indices if index not in faulty], progress)
    gathered: list[list[Construct]] = []
    while undecided:
        decided, undecided = gather_constructs(undecided, progress)
        gathered += decided
    groups = _with_divisions_joined(gathered, entries, progress)

    home = {index: number for number, group in enumerate(groups) for index in group.members}
    for sound, others in casp:
        home |= dict.fromkeys([*sound, *others], home[sound[0]])
    members: dict[int, list[int]] = {}
    for index, number in home.items():
        members.setdefault(number, []).append(index)
    return [Group(groups[number].target, own) for number, own in members.items()]


def _constructs(entries: Sequence[Entry], indices: Iterable[int], progress: Progress) -> list[Construct]:
    """So that each different set of sequences is looked at once. Each stands as its least broken chain does."""
    members: dict[tuple[str, ...], list[int]] = {}
    least_broken: dict[str, ChainSequence] = {}
    fullest: dict[str, list[ChainSequence]] = {}
    for index in indices:
        progress(STAGE, index, len(entries))
        model, job = entries[index].model, entries[index].job
        chains = [chain_sequence(model, rows) for rows in chain_rows(model)]
        members.setdefault(tuple(sorted(chain.sequence for chain in chains)), []).append(index)
        for chain in chains:
            known = least_broken.setdefault(chain.sequence, chain)
            if chain != known:
                least_broken[chain.sequence] = min(chain, known, key=lambda each: (len(each.gaps), each))
        if job and len(chains) > 1 and len(model) > sum(len(chain.sequence) for chain in fullest.get(job, ())):
            fullest[job] = chains
    # A predictor models all that it is given, so a partner of another length in another job is another design.
    complete = {chain.sequence for chains in fullest.values() for chain in chains if chain.counts_from_one}
    complete |= {
        sequence for sequence, chain in least_broken.items() if not chain.gaps and _PLACEHOLDER.search(sequence)
    }
    return [
        Construct(tuple(map(least_broken.__getitem__, sequences)), own, frozenset(complete.intersection(sequences)))
        for sequences, own in members.items()
    ]


def _members(constructs: Iterable[Construct]) -> list[int]:
    return [index for construct in constructs for index in construct.members]


def _models_of(
    target: Target, constructs: Sequence[Construct], entries: Sequence[Entry], progress: Progress
) -> list[Construct]:
    fitting = []
    for done, construct in enumerate(constructs):
        progress(STAGE, done, len(constructs))
        if _is_model_of(locate(entries[construct.members[0]].model, target), target):
            fitting.append(construct)
    return fitting


def _is_model_of(placement: Placement, target: Target) -> bool:
    return placement.placed >= min(len(placement.position), *map(len, target.sequences)) / 2


def _casp_pools(entries: Sequence[Entry], indices: list[int], progress: Progress) -> list[tuple[list[int], list[int]]]:
    """For each CASP target: the files that have its commonest sequence, and those with a fault in theirs."""
    named: dict[str, list[int]] = {}
    for index in indices:
        if name := entries[index].casp_target:
            named.setdefault(name, []).append(index)
    pools = []
    for own in named.values():
        constructs = _constructs(entries, own, progress)
        sound = max(gather_constructs(constructs, progress)[0], key=lambda each: len(_members(each)))
        others = [construct for construct in constructs if construct not in sound]
        pools.append((_members(sound), _members(_models_of(common_target(sound), others, entries, progress))))
    return pools


def _with_divisions_joined(
    gathered: list[list[Construct]], entries: Sequence[Entry], progress: Progress
) -> list[Group]:
    """A group for each, except that models which have two chains written as one, or one cut in two, join the sound."""

    def pieces(constructs: list[Construct]) -> tuple[int, int]:
        return min(sum(1 + len(chain.gaps) for chain in each.chains) for each in constructs), -len(constructs[0].chains)

    gathered = sorted(gathered, key=pieces)
    groups, index = [], WordIndex()
    for done, constructs in enumerate(gathered):
        progress(STAGE, done, len(gathered))
        groups.append(Group(common_target(constructs), _members(constructs)))
    if len({len(group.target.sequences) for group in groups}) == 1:
        return groups

    def move(source: int, home: int) -> bool:
        models = (entries[construct.members[0]].model for construct in gathered[source])
        if fits := all(_is_redivided(model, groups[home].target) for model in models):
            groups[home].members += groups[source].members
            groups[source].members = []
        return fits

    for number, (first, *_) in enumerate(gathered):
        progress(STAGE, number, len(gathered))
        for other in index.candidates(first.chains):
            differs = groups[other].members and len(groups[other].target.sequences) != len(first.chains)
            if differs and (move(number, other) or move(other, number)):
                break
        index.add(first.chains)
    return [group for group in groups if group.members]


def _is_redivided(model: Model, target: Target) -> bool:
    """Whether it has a part of each of the target's chains and no other chain, and is no fusion or split protein."""
    placement = locate(model, target)
    placed = placement.position >= 0
    if placement.substitutions or any(placed[rows].mean() < 0.5 for rows in chain_rows(model)):
        return False
    own, chain = model.take(placed), target.chain[placement.position[placed]]
    is_fusion = own.linked[1:] & (np.diff(chain) != 0)
    is_split = (np.diff(own.chain) != 0) & (np.diff(chain) == 0) & (np.diff(own.number) <= 0)
    return len(np.unique(chain)) == len(target.sequences) and not (is_fusion | is_split).any()


def _add_experimental(
    groups: list[Group], models: Sequence[Model], indices: list[int], progress: Progress
) -> list[int]:
    """Put each in the group that it fits best, as a native would be, without shaping the target. Returns the rest."""
    groups = sorted(groups, key=lambda group: (-len(group.target), group.target.sequences)) if indices else []
    index = WordIndex()
    rest: list[int] = []
    for group in groups:
        index.add(list(map(ChainSequence, group.target.sequences)))
    for done, member in enumerate(indices):
        progress(STAGE, done, len(indices))
        model, fitting = models[member], {}
        for number in index.candidates([chain_sequence(model, rows) for rows in chain_rows(model)]):
            placement, target = locate(model, groups[number].target), groups[number].target
            if _is_model_of(placement, target) and len(placement.substitutions) <= _MOST_CHANGED * placement.placed:
                fitting[number] = placement.placed - len(placement.substitutions), -len(target)
        (groups[max(fitting, key=fitting.__getitem__)].members if fitting else rest).append(member)
    return rest
