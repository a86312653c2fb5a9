"""From a user's paths to pools: what `io` has read is grouped by target, and placed on it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from heapq import nlargest
from pathlib import Path

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.errors import InputError
from qa_gui.io import Contents, Entry, Mapper, SharedArrays, copies_marked, job_names, natural_order, read_contents
from qa_gui.matching.alignment import chain_rows
from qa_gui.matching.constructs import STAGE
from qa_gui.matching.grouping import Group, group_entries, named_group
from qa_gui.matching.natives import copies_of_native, not_the_target, place_native, read_assembly
from qa_gui.matching.placement import apply_placement, locate, place
from qa_gui.matching.pool import Pool
from qa_gui.matching.short_segments import doubtful_segments, settle_segments
from qa_gui.problems import Problem
from qa_gui.progress import Progress, silent
from qa_gui.structure import BKind, Model, Target, detect_kind, split_extras

_GUIDES = 5


def read_pools(
    paths: Sequence[Path],
    *,
    sequence: Sequence[str] | Target | None = None,
    native: Path | None = None,
    columns: Sequence[Path] = (),
    b_column: BKind | None = None,
    progress: Progress = silent,
    mapper: Mapper = map,
    on_first: Callable[[Pool], None] | None = None,
) -> list[Pool]:
    """Read files, folders and archives as one pool for each target, the largest first.

    sequence: the target, one string a chain, in place of what the models show. There is then one pool.
    columns: tables of the user's own scores.
    b_column: what every B column holds, in place of a judgement of each.
    mapper: parses the files, as `map` would, perhaps in other processes.
    on_first: gets the pool of the first few hundred models, if many follow. Its target and names may yet change.
    """
    if missing := [path for path in (*paths, *columns, *([native] if native else [])) if not path.exists()]:
        raise InputError(f"{missing[0]}: there is no such file or folder")
    unplaced_native = read_assembly(native) if native else None

    def show_first(first: Contents) -> None:
        if on_first:
            on_first(
                replace(_pools(first, sequence, None, b_column, silent)[0], problems=(), notes=(), label="", job="")
            )

    contents = read_contents(paths, native, columns, progress, mapper, on_first and show_first)
    pools = _pools(contents, sequence, unplaced_native, b_column, progress)
    if native and not any(pool.native for pool in pools):
        raise not_the_target(native)
    return pools


def _pools(
    contents: Contents,
    sequence: Sequence[str] | Target | None,
    native: Model | None,
    b_column: BKind | None,
    progress: Progress,
) -> list[Pool]:
    entries = contents.entries  # Each is replaced as it is placed, so that memory never holds both.
    groups = [_named_group(entries, sequence, progress)] if sequence else group_entries(entries, progress)
    first_target = groups[0].target
    members = [[entries[index] for index in sorted(group.members)] for group in groups if len(groups) > 1]
    jobs = job_names(members) or [""]
    labels = [_substitutions(own[0], first_target) for own in members] or [""]
    del members
    grouped = {index for group in groups for index in group.members}
    problems = contents.problems + [
        Problem(
            "other_protein",
            entry.name,
            f"set apart as another protein ({len(entry.model)} residues, {entry.model.sequence[:10]}…)",
        )
        for index, entry in enumerate(entries)
        if index not in grouped
    ]
    owner = {entries[index].name: at for at, group in enumerate(groups) for index in group.members}
    own_problems: list[list[Problem]] = [[] for _ in groups]
    for problem in problems:
        if not problem.ranked or problem.name in owner:
            own_problems[owner.get(problem.name, 0)].append(problem)

    pools: list[Pool] = []
    arrays, done = SharedArrays(), 0
    for group, job, label, own in zip(groups, jobs, labels, own_problems, strict=True):
        placed_native = place_native(native, group.target) if native else None
        guides = _guides({index: entries[index].model for index in group.members}, group.target)
        for index in sorted(group.members):
            progress(STAGE, done := done + 1, len(grouped))
            others = [ca for guide, ca in guides.items() if guide != index]
            entry, difference = _place_entry(entries[index], group.target, b_column, arrays, others)
            entries[index] = entry
            if difference:
                own.append(Problem("differs", entry.name, f"it {difference}", ranked=True))
        placed = copies_marked(entries[index] for index in sorted(group.members))
        own += copies_of_native(placed, placed_native)
        own.sort(key=lambda problem: natural_order(problem.name))
        pools.append(Pool(group.target, placed, tuple(own), placed_native, label=label or job, job=job))
    pools[0] = replace(pools[0], notes=contents.notes, table_notes=contents.table_notes)
    return pools


def _named_group(entries: Sequence[Entry], sequence: Sequence[str] | Target, progress: Progress) -> Group:
    group = named_group(entries, sequence, progress)
    if not group.members:
        wanted, found = group.target.sequences[0][:15], entries[0].model.sequence[:15]
        raise InputError(f"no model has the target's sequence, which starts {wanted}; the first model starts {found}")
    return group


def _substitutions(entry: Entry, first_target: Target) -> str:
    """Empty unless it is a mutant."""
    placement = locate(entry.model, first_target)
    is_mutant = 0 < len(placement.substitutions) <= 4 and not placement.left_out
    return " ".join(placement.substitutions) if is_mutant else ""


def _guides(models: Mapping[int, Model], target: Target) -> dict[int, Floats]:
    """(N, 3) CA atoms of the fullest models, if any model needs them for `settle_segments`."""
    if not any(len(model) < len(target) and doubtful_segments(model) for model in models.values()):
        return {}
    fullest = nlargest(_GUIDES, models, key=lambda index: (len(models[index]), float(models[index].ca.var())))
    placed = {index: place(models[index], target) for index in fullest}
    return {index: target.spread(model, model.ca) for index, model in placed.items()}


def _place_entry(
    entry: Entry, target: Target, b_column: BKind | None, arrays: SharedArrays, guides: Sequence[Floats]
) -> tuple[Entry, str]:
    """The placed entry, and how its sequence differs from the target's."""
    placement = locate(entry.model, target)
    if guides:
        placement = replace(placement, position=settle_segments(entry.model, placement.position, target, guides))
    model = arrays.share_model(apply_placement(entry.model, target, placement))
    placed = replace(entry, model=model, b_kind=b_column or detect_kind(model))
    if placement.substitutions or _chain_sizes(model) != _chain_sizes(entry.model):
        # What the placed model has lost or renamed is kept in its extras.
        placed = arrays.share(replace(placed, extras=split_extras(entry.structure, model)))
    return placed, placement.describe()


def _chain_sizes(model: Model) -> list[int]:
    """The number of atoms in each chain, ascending."""
    return sorted(int(np.count_nonzero(model.present[rows])) for rows in chain_rows(model))
