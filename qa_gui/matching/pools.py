"""From a user's paths to pools: what `io` has read is grouped by target, and placed on it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from qa_gui.errors import InputError
from qa_gui.io import Contents, Entry, Mapper, SharedArrays, copies_marked, natural_order, read_contents, read_first
from qa_gui.matching.alignment import chain_rows
from qa_gui.matching.families import STAGE
from qa_gui.matching.grouping import Group, group_models, named_target
from qa_gui.matching.placement import apply_placement, locate
from qa_gui.matching.pool import Pool
from qa_gui.problems import Problem
from qa_gui.progress import Progress, silent
from qa_gui.structure import BKind, Model, Target, detect_kind, split_extras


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
    unplaced_native = read_first(native) if native else None

    def show_first(first: Contents) -> None:
        if on_first:
            on_first(replace(_pools(first, sequence, None, b_column, silent)[0], problems=(), notes=(), label=""))

    contents = read_contents(paths, native, columns, progress, mapper, on_first and show_first)
    pools = _pools(contents, sequence, unplaced_native, b_column, progress)
    if native and not any(pool.native for pool in pools):
        raise _not_the_target(native)
    return pools


def _pools(
    contents: Contents,
    sequence: Sequence[str] | Target | None,
    native: Model | None,
    b_column: BKind | None,
    progress: Progress,
) -> list[Pool]:
    entries = contents.entries  # Each is replaced as it is placed, so that memory never holds both.
    groups = _groups([entry.model for entry in entries], sequence, progress)
    first_target = groups[0].target
    labels = [_label(entries[min(group.members)], first_target) if len(groups) > 1 else "" for group in groups]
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
    for group, label, own in zip(groups, labels, own_problems, strict=True):
        placed_native = _place_native(native, group.target) if native else None
        for index in sorted(group.members):
            progress(STAGE, done := done + 1, len(grouped))
            entry, difference = _place_entry(entries[index], group.target, b_column, arrays)
            entries[index] = entry
            if difference:
                own.append(Problem("differs", entry.name, f"it {difference}", ranked=True))
        members = copies_marked(entries[index] for index in sorted(group.members))
        own += copies_of_native(members, placed_native)
        own.sort(key=lambda problem: natural_order(problem.name))
        pools.append(Pool(group.target, members, tuple(own), placed_native, label=label))
    pools[0] = replace(pools[0], notes=contents.notes, table_notes=contents.table_notes)
    return pools


def read_native(path: Path, target: Target) -> Model:
    """The first model of a file, placed on the target without its tags and extra chains."""
    if native := _place_native(read_first(path), target):
        return native
    raise _not_the_target(path)


def copies_of_native(entries: Sequence[Entry], native: Model | None) -> list[Problem]:
    """A warning for each entry that has the native's atoms, in whatever order of chains."""
    if native is None:
        return []
    atoms, furthest = np.sort(native.xyz, axis=None), native.ca.max()
    return [
        Problem("same_as_native", entry.name, "it has the same coordinates as the native", ranked=True)
        for entry in entries
        if entry.model.ca.max() == furthest and np.array_equal(np.sort(entry.model.xyz, axis=None), atoms)
    ]


def _groups(models: list[Model], sequence: Sequence[str] | Target | None, progress: Progress) -> list[Group]:
    if not sequence:
        return group_models(models, progress)
    target = sequence if isinstance(sequence, Target) else named_target(sequence, models)
    members = []
    for index, model in enumerate(models):
        progress(STAGE, index, len(models))
        if locate(model, target).placed >= min(len(model), *map(len, target.sequences)) / 2:
            members.append(index)
    if not members:
        wanted, found = target.sequences[0][:15], models[0].sequence[:15]
        raise InputError(f"no model has the target's sequence, which starts {wanted}; the first model starts {found}")
    return [Group(target, members)]


def _label(entry: Entry, first_target: Target) -> str:
    """A mutant's substitutions, or else the name of its first model."""
    placement = locate(entry.model, first_target)
    is_mutant = 0 < len(placement.substitutions) <= 4 and not placement.left_out
    return " ".join(placement.substitutions) if is_mutant else entry.name


def _place_entry(entry: Entry, target: Target, b_column: BKind | None, arrays: SharedArrays) -> tuple[Entry, str]:
    """The placed entry, and how its sequence differs from the target's."""
    placement = locate(entry.model, target)
    model = arrays.share_model(apply_placement(entry.model, target, placement))
    placed = replace(entry, model=model, b_kind=b_column or detect_kind(model))
    if placement.substitutions or _chain_sizes(model) != _chain_sizes(entry.model):
        # What the placed model has lost or renamed is kept in its extras.
        placed = arrays.share(replace(placed, extras=split_extras(entry.structure, model)))
    return placed, placement.describe()


def _chain_sizes(model: Model) -> list[int]:
    """The number of atoms in each chain, ascending."""
    return sorted(int(np.count_nonzero(model.present[rows])) for rows in chain_rows(model))


def _place_native(native: Model, target: Target) -> Model | None:
    placement = locate(native, target)
    return apply_placement(native, target, placement) if placement.placed else None


def _not_the_target(native: Path) -> InputError:
    return InputError(f"{native}: the native's sequence is not that of the models")
