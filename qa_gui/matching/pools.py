"""From a user's paths to pools: the one entry point of reading."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from qa_gui.errors import InputError
from qa_gui.io import (
    Entry,
    Mapper,
    Scan,
    SharedArrays,
    copies_marked,
    join_columns,
    join_score_files,
    listed_files,
    natural_order,
    prefixes,
    read_first,
    read_predictors,
    scan_paths,
    side_files_of,
    unique,
    writable,
)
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
    on_first: gets the pool of the first few hundred models, if many follow. Its target and names may yet change.
    """
    if missing := [path for path in (*paths, *columns, *([native] if native else [])) if not path.exists()]:
        raise InputError(f"{missing[0]}: there is no such file or folder")
    unplaced_native = read_first(native) if native else None

    def show_first(scan: Scan) -> None:
        with suppress(InputError):  # The rest may mend it, or else the whole reports it.
            first = _pools(*_named_entries(scan, paths, native, (), silent), sequence, None, b_column, silent)[0]
            if on_first:
                on_first(replace(first, problems=(), notes=(), label=""))

    found = _named_entries(
        scan_paths(paths, progress, mapper, on_first and show_first), paths, native, columns, progress
    )
    pools = _pools(*found, sequence, unplaced_native, b_column, progress)
    if native and not any(pool.native for pool in pools):
        raise _not_the_target(native)
    return pools


def _pools(
    entries: list[Entry],
    problems: list[Problem],
    notes: list[str],
    table_notes: dict[str, tuple[str, ...]],
    sequence: Sequence[str] | Target | None,
    native: Model | None,
    b_column: BKind | None,
    progress: Progress,
) -> list[Pool]:
    groups = _groups([entry.model for entry in entries], sequence, progress)
    first_target = groups[0].target
    labels = [_label(entries[min(group.members)], first_target) if len(groups) > 1 else "" for group in groups]
    grouped = {index for group in groups for index in group.members}
    problems += [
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
    pools[0] = replace(pools[0], notes=tuple(notes), table_notes=table_notes)
    return pools


def read_native(path: Path, target: Target) -> Model:
    """The first model of a file, placed on the target without its tags and extra chains."""
    if native := _place_native(read_first(path), target):
        return native
    raise _not_the_target(path)


def left_out_as_native(name: str) -> Problem:
    return Problem("is_native", name, "it is the native")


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


def input_files(paths: Sequence[Path], progress: Progress = silent) -> list[Path]:
    """Every file on disk that `read_pools` may open for these paths, in a fixed order."""
    beside = [side for path in paths if path.is_file() for side in side_files_of(path.parent.resolve() / path.name)]
    return sorted({*listed_files(paths, progress), *beside}, key=str)


def _named_entries(
    scan: Scan, paths: Sequence[Path], native: Path | None, tables: Sequence[Path], progress: Progress
) -> tuple[list[Entry], list[Problem], list[str], dict[str, tuple[str, ...]]]:
    """Named entries in order of name, not yet placed; the problems; notes; and the notes on each table."""
    models, notes = read_predictors(scan, progress)
    names = [(found.root, found.entry.name) for found in models]
    prefix = prefixes(paths, names + [(root, problem.name) for root, problem in scan.problems])
    problems = [
        replace(problem, name=writable(prefix[root] + problem.name), cause=writable(" ".join(problem.cause.split())))
        for root, problem in scan.problems
    ]
    entries = []
    for found, name in zip(models, unique([prefix[root] + name for root, name in names]), strict=True):
        if found.entry.is_from(native):
            problems.append(left_out_as_native(name))
            continue
        entries.append(replace(found.entry, name=name))
        if found.warning:
            problems.append(Problem("doubtful", name, found.warning, ranked=True))
    if not entries:
        raise _nothing_readable(paths, problems)
    entries.sort(key=lambda entry: natural_order(entry.name))

    entries, remarks = join_score_files(entries, scan.score_files)
    notes += remarks
    table_notes = {}
    for table in tables:
        entries, remarks = join_columns(entries, table)
        table_notes[table.name] = tuple(map(writable, remarks))
    if scan.skipped:
        more = f" and {len(scan.skipped) - 3} more" if len(scan.skipped) > 3 else ""
        notes.append(f"Passed over, as holding no model: {', '.join(scan.skipped[:3])}{more}.")
    return entries, problems, list(dict.fromkeys(map(writable, notes))), table_notes


def _nothing_readable(paths: Sequence[Path], problems: list[Problem]) -> InputError:
    if not problems:
        return InputError(f"{', '.join(map(str, paths[:3]))}: no PDB, mmCIF or CASP model was found")
    others = f" ({len(problems) - 1} more could not be used)" if len(problems) > 1 else ""
    return InputError(f"no model could be read. {problems[0].name}: {problems[0].cause}{others}")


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
    model, extras = apply_placement(entry.model, target, placement), entry.extras
    if placement.substitutions or _chain_sizes(model) != _chain_sizes(entry.model):
        extras = split_extras(entry.structure, model)  # What the placed model has lost or renamed is kept there.
    placed = replace(entry, model=model, extras=extras, b_kind=b_column or detect_kind(model))
    return arrays.share(placed), placement.describe()


def _chain_sizes(model: Model) -> list[int]:
    """The number of atoms in each chain, ascending."""
    return sorted(int(np.count_nonzero(model.present[rows])) for rows in chain_rows(model))


def _place_native(native: Model, target: Target) -> Model | None:
    placement = locate(native, target)
    return apply_placement(native, target, placement) if placement.placed else None


def _not_the_target(native: Path) -> InputError:
    return InputError(f"{native}: the native's sequence is not that of the models")
