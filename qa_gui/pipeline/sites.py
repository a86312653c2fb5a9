"""Which chains of a screen's jobs are a shared target, and where on it the others bind."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.pipeline.groups import GroupSummary
from qa_gui.structure import Model, Target

_SAME_SITE = 0.5
"""Two binders are at one site if the residues that both touch are this share of those that each does, on average."""


@dataclass(frozen=True, slots=True)
class Binding:
    """The chains of one job, as indices. Both are empty unless it has a binder on a target that other jobs share."""

    target: tuple[int, ...] = ()
    binder: tuple[int, ...] = ()


def find_bindings(jobs: Sequence[GroupSummary]) -> list[Binding]:
    """A job's target is its commonest chain in the screen, with any that are more than half as common."""
    uses = Counter(sequence for job in jobs if job.chains for sequence in set(job.sequences))
    bindings = []
    for job in jobs:
        counts = [uses[sequence] for sequence in job.sequences]
        target = tuple(chain for chain, count in enumerate(counts) if count > max(counts) / 2)
        binder = tuple(chain for chain in range(len(counts)) if chain not in target)
        bindings.append(Binding(target, binder) if binder and target else Binding())
    return bindings


def target_of(job: GroupSummary, binding: Binding) -> tuple[str, ...]:
    """Its different sequences. Equal for the jobs on one target."""
    sequences = job.sequences
    return tuple(sorted({sequences[chain] for chain in binding.target}))


def bound_residues(job: GroupSummary, binding: Binding) -> str:
    """The target's residues that the binder touches, as `--region` takes them."""
    parts = []
    for chain in (job.chains[index] for index in binding.target):
        numbers = {
            place: number
            for other in binding.binder
            for place, number in zip(chain.touched[other], chain.numbers[other].split(), strict=True)
        }
        runs = groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
        stretches = ([numbers[place] for _, place in run] for _, run in runs)
        if texts := [each[0] if len(each) == 1 else f"{each[0]}-{each[-1]}" for each in stretches]:
            parts.append(f"{chain.name}:" * bool(chain.name.strip()) + ",".join(texts))
    return ",".join(parts)


def number_sites(jobs: Sequence[GroupSummary], bindings: Sequence[Binding], order: Ints) -> Floats:
    """(jobs,): each binder's site, from 1 for the most used; NaN where it touches no target.

    In `order`, a job joins the likest of the sites so far, or else founds one. So each site is that of its best job.
    """
    founders: dict[tuple[str, ...], list[tuple[int, int]]] = {}
    homes: dict[int, int] = {}
    for index in order.tolist():
        job, binding = jobs[index], bindings[index]
        if own := sum(1 << place for place in _bound_places(job, binding)):
            known = founders.setdefault(target_of(job, binding), [])
            likeness = [2 * (own & site).bit_count() / (own.bit_count() + site.bit_count()) for site, _ in known]
            if max(likeness, default=0) < _SAME_SITE:
                known.append((own, index))
                likeness.append(1)
            homes[index] = known[likeness.index(max(likeness))][1]
    numbers = {home: number for number, (home, _) in enumerate(Counter(homes.values()).most_common(), 1)}
    return np.array([numbers[homes[index]] if index in homes else np.nan for index in range(len(jobs))], float)


def bound_shares(jobs: Sequence[GroupSummary], bindings: Sequence[Binding]) -> dict[str, Floats]:
    """For each sequence of a target, (L,): the share of these jobs on it whose binder touches each residue."""
    counts: dict[tuple[str, ...], Counter[int]] = {}
    uses: Counter[str] = Counter()
    for job, binding in zip(jobs, bindings, strict=True):
        uses.update(target := target_of(job, binding))
        counts.setdefault(target, Counter()).update(_bound_places(job, binding))
    shares = {sequence: np.zeros(len(sequence), np.float32) for sequence in uses}
    for target, count in counts.items():
        whole = np.array([count[place] for place in range(sum(map(len, target)))])
        for sequence, part in zip(target, np.split(whole, np.cumsum(list(map(len, target)))), strict=False):
            shares[sequence] += part / uses[sequence]
    return shares


def placed_on(model: Model, target: Target, other: Target, chains: Iterable[int] | None = None) -> Model:
    """Those of a placed model's chains, or of these, that another job has too, placed on that job's. It may be empty.

    Copies of one sequence are matched in their order.
    """
    position = np.full(len(target), -1, np.int32)
    spare = list(enumerate(other.sequences))
    for chain in range(len(target.sequences)) if chains is None else chains:
        if twin := next((each for each in spare if each[1] == target.sequences[chain]), None):
            spare.remove(twin)
            position[target.chain_slices[chain]] = np.arange(*other.starts[twin[0] : twin[0] + 2])
    places = position[model.position]
    rows = np.argsort(places)[np.count_nonzero(places < 0) :]
    names = ("",) * len(other.sequences)
    return replace(model.take(rows), position=places[rows], chain=other.chain[places[rows]], chain_names=names)


def _bound_places(job: GroupSummary, binding: Binding) -> set[int]:
    """Counted along `target_of`, so that the copies of a chain are one."""
    sequences, target = job.sequences, target_of(job, binding)
    places: set[int] = set()
    for chain in binding.target:
        start = sum(map(len, target[: target.index(sequences[chain])]))
        places.update(start + place for other in binding.binder for place in job.chains[chain].touched[other])
    return places
