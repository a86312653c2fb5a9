"""Adding models to a finished assessment, and taking them out. The original stays as it was."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np

from qa_gui.arrays import Bools
from qa_gui.errors import InputError
from qa_gui.io import Entry, copies_marked, join_columns, left_out_as_native
from qa_gui.matching import Pool, copies_of_native
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.executors import LocalExecutor
from qa_gui.pipeline.intake import checked_paths, read_paths, with_chains_matched
from qa_gui.pipeline.plan import make_plan, with_needs
from qa_gui.pipeline.runner import Runner
from qa_gui.pipeline.settings import Settings
from qa_gui.problems import Problem
from qa_gui.progress import Progress, silent
from qa_gui.structure import Model

_WAS_NATIVE = "it was left out as an earlier native. Add it to rank it"

Join = Callable[[Sequence[Entry], Path], tuple[list[Entry], list[str]]]


def updated(assessment: Assessment, progress: Progress = silent) -> Assessment:
    """With every score as this release makes it. What is so already is not made again."""
    with LocalExecutor(assessment.settings.threads) as executor:
        return Runner(executor, progress).update(assessment)


def with_paths(assessment: Assessment, paths: Sequence[Path], progress: Progress = silent) -> Assessment:
    """With the models under more paths appended. A file that the pool already holds is not added twice."""
    # The pool's own files, such as its native, may have moved since it was saved.
    pool, settings = assessment.pool, Settings(b_column=assessment.settings.b_column)
    paths = checked_paths(paths, settings)
    with LocalExecutor(assessment.settings.threads) as executor:
        (read,) = read_paths(paths, settings, executor, progress, pool.target)
        new = [entry for entry in _not_held(read.entries, pool) if not entry.is_from(assessment.settings.native)]
        new = list(with_chains_matched(new, pool, executor, progress))

    taken = {entry.name for entry in pool.entries}
    home = paths[0].name if paths[0].is_dir() or any(entry.origin.member for entry in new if entry.origin) else ""
    prefix = "" if taken.isdisjoint(entry.name for entry in new) else f"{home or paths[0].parent.name}/"
    named = [replace(entry, name=prefix + entry.name) for entry in new]
    added = {entry.name for entry in named}
    problems = [problem for problem in pool.problems if problem.code != "was_native" or problem.name not in added]
    problems += [
        replace(problem, name=prefix + problem.name)
        for problem in read.problems
        if not problem.ranked or prefix + problem.name in added
    ]
    widened = assessment.with_pool(
        paths=tuple(dict.fromkeys([*pool.paths, *paths])),
        inputs=pool.inputs | read.inputs,
        problems=tuple(dict.fromkeys(problems)),
        notes=tuple(dict.fromkeys([*pool.notes, *read.notes])),
    )
    widened = _with_native_warnings(_appended(widened, named))
    if named and (table := assessment.settings.columns):
        try:
            widened = with_table(widened, table)
        except InputError as error:
            widened = widened.with_pool(
                notes=(*widened.pool.notes, f"The added models have none of your own scores. {error}.")
            )
    return updated(widened, progress)


def with_entries(assessment: Assessment, entries: Sequence[Entry], progress: Progress = silent) -> Assessment:
    """With entries appended whose models are placed."""
    return updated(_appended(assessment, entries), progress)


def with_models(assessment: Assessment, models: Mapping[str, Model], progress: Progress = silent) -> Assessment:
    return with_entries(assessment, [Entry(name, model) for name, model in models.items()], progress)


def without_models(assessment: Assessment, indices: Collection[int], progress: Progress = silent) -> Assessment:
    kept = ~np.isin(np.arange(len(assessment)), list(indices))
    if not kept.any():
        raise InputError("A pool needs at least one model.")
    return updated(_only(assessment, kept), progress)


def with_native(assessment: Assessment, native: Model | None, *, is_new: bool) -> Assessment:
    """Not yet compared with it. A new native leaves the ranking, and an earlier one is not read again."""
    if is_new:
        problems = [
            Problem("was_native", p.name, _WAS_NATIVE) if p.code == "is_native" else p for p in assessment.pool.problems
        ]
        assessment = assessment.with_pool(problems=tuple(problems))
    if is_new and native is not None and (path := assessment.settings.native):
        found = np.array([entry.is_from(path) for entry in assessment.entries])
        if not found.any() and str(path.parent.resolve() / path.name) in assessment.pool.inputs:
            identity = _identity(path.name, native)
            found = np.array([_identity(entry.name, entry.model) == identity for entry in assessment.entries])
        if found.any() and not found.all():
            left_out = [left_out_as_native(assessment.entries[index].name) for index in np.flatnonzero(found)]
            assessment = _only(assessment, ~found).with_problems(*left_out)
    return _with_native_warnings(assessment.with_pool(native=native))


def compared_with(assessment: Assessment, native: Model | None, progress: Progress = silent) -> Assessment:
    """The same scores, beside another native or none."""
    assessment = assessment.without("native", "truth", "partner_truth").with_pool(native=native)
    with LocalExecutor(assessment.settings.threads) as executor:
        plan = with_needs(["truth"], make_plan(assessment.settings, assessment.pool))
        return Runner(executor, progress).complete(assessment, plan)


def join_across(groups: Sequence[Assessment], table: Path) -> Join:
    """Stands in for `join_columns` on each group, with the table read once and matched to the models of all."""
    stand_in = groups[0].entries[0].model  # so that no job's atoms stay in memory
    everyone = [replace(entry, model=stand_in, extras=None) for group in groups for entry in group.entries]
    joined, notes = join_columns(everyone, table)
    added = {entry.name: {"columns": entry.columns, "from_tables": entry.from_tables} for entry in joined}
    return lambda entries, _: ([replace(entry, **added.get(entry.name, {})) for entry in entries], notes)  # type: ignore[arg-type]


def with_table(assessment: Assessment, table: Path, join: Join = join_columns) -> Assessment:
    """With a table's columns in its entries. The notes on it replace those from any earlier joining."""
    entries, notes = join(assessment.entries, table)
    table_notes = {**assessment.pool.table_notes, table.name: tuple(notes)}
    return assessment.with_pool(entries=tuple(entries), table_notes=table_notes)


def without_tables(assessment: Assessment) -> Assessment:
    """With only the scores that came with the models."""
    entries = [
        replace(e, columns={name: e.columns[name] for name in e.columns if name not in e.from_tables}, from_tables=())
        for e in assessment.entries
    ]
    return assessment.with_pool(entries=tuple(entries), table_notes={})


def _with_native_warnings(assessment: Assessment) -> Assessment:
    others = [problem for problem in assessment.pool.problems if problem.code != "same_as_native"]
    return assessment.with_pool(problems=(*others, *copies_of_native(assessment.entries, assessment.native)))


def _not_held(entries: Sequence[Entry], pool: Pool) -> list[Entry]:
    """Those that the pool has not read before."""
    origins = {entry.origin for entry in pool.entries}
    new = [entry for entry in entries if entry.origin not in origins]
    if again := {entry for entry in new if entry.origin and entry.origin.path in pool.inputs}:
        held = {_identity(entry.name, entry.model) for entry in pool.entries}
        return [entry for entry in new if entry not in again or _identity(entry.name, entry.model) not in held]
    return new


def _identity(name: str, model: Model) -> tuple[str, bytes]:
    """By this a project's entry, which has no path, is matched with its file. The order of chains plays no part."""
    return PurePosixPath(name).name, np.sort(model.ca, axis=None).tobytes()


def _appended(assessment: Assessment, entries: Sequence[Entry]) -> Assessment:
    """The added entries have names of their own, and no scores yet."""
    taken = {entry.name for entry in assessment.entries}
    added = []
    for entry in entries:
        name, count = entry.name, 1
        while name in taken:
            name = f"{entry.name} ({(count := count + 1)})"
        taken.add(name)
        added.append(replace(entry, name=name))
    return assessment.with_pool(entries=copies_marked([*assessment.entries, *added]))


def _only(assessment: Assessment, kept: Bools) -> Assessment:
    rest = assessment.take(np.flatnonzero(kept))
    return rest.with_pool(entries=copies_marked(rest.entries)) if any(e.copy_of for e in rest.entries) else rest
