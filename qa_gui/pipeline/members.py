"""Adding models to a finished assessment, and taking them out. The original stays as it was."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np

from qa_gui.arrays import Bools
from qa_gui.errors import InputError
from qa_gui.io import GRAFT, Entry, copies_marked, join_columns, left_out_as_native
from qa_gui.matching import copies_of_native
from qa_gui.pipeline.complexes import matched
from qa_gui.pipeline.intake import checked_paths, read_groups
from qa_gui.pipeline.redoing import finished, scored_from
from qa_gui.pipeline.result import Assessment
from qa_gui.pipeline.scoring import keep_models
from qa_gui.pipeline.settings import Settings
from qa_gui.progress import Progress, silent
from qa_gui.structure import Model

_WAS_NATIVE = "it was left out as an earlier native. Add it to rank it"


def with_paths(assessment: Assessment, paths: Sequence[Path], progress: Progress = silent) -> Assessment:
    """With the models under more paths appended. A file that the pool already holds is not added twice."""
    # The pool's own files, such as its native, may have moved since it was saved.
    settings = Settings(b_column=assessment.settings.b_column)
    paths = checked_paths(paths, settings)
    (read,) = read_groups(paths, settings, progress, assessment.target)
    new = [entry for entry in _not_held(read.entries, assessment) if not entry.is_from(assessment.settings.native)]
    taken = {entry.name for entry in assessment.entries}
    home = paths[0].name if paths[0].is_dir() or any(entry.origin.member for entry in new if entry.origin) else ""
    prefix = "" if taken.isdisjoint(entry.name for entry in new) else f"{home or paths[0].parent.name}/"
    named = [replace(entry, name=prefix + entry.name) for entry in matched(new, assessment, progress)]
    added = {entry.name for entry in named}
    problems = [p for p in assessment.problems if p.code != "was_native" or p.name not in added]
    problems += [
        replace(problem, name=prefix + problem.name)
        for problem in read.problems
        if not problem.ranked or prefix + problem.name in added
    ]
    widened = replace(
        assessment,
        paths=tuple(dict.fromkeys([*assessment.paths, *paths])),
        inputs=assessment.inputs | read.inputs,
        problems=tuple(dict.fromkeys(problems)),
        reading_notes=tuple(dict.fromkeys([*assessment.reading_notes, *read.reading_notes])),
    )
    widened = with_native_warnings(_appended(widened, named))
    if named and (table := assessment.settings.columns):
        try:
            widened = with_table(widened, table)
        except InputError as error:
            note = f"The added models have none of your own scores. {error}."
            widened = replace(widened, reading_notes=(*widened.reading_notes, note))
    return scored_from(widened, len(assessment), progress)


def with_models(
    assessment: Assessment, models: Mapping[str, Model], progress: Progress = silent, parent: int | None = None
) -> Assessment:
    """With placed models appended. They are grafts on the model `parent` if that is given."""
    entries = [Entry(name, model) for name, model in models.items()]
    if parent is not None:
        entries = [replace(entry, b_kind=assessment.entries[parent].b_kind, source=GRAFT) for entry in entries]
    return scored_from(_appended(assessment, entries), len(assessment), progress)


def without_models(assessment: Assessment, indices: Collection[int], progress: Progress = silent) -> Assessment:
    kept = ~np.isin(np.arange(len(assessment)), list(indices))
    if not kept.any():
        raise InputError("A pool needs at least one model.")
    return finished(_only(assessment, kept), progress)


def without_native(assessment: Assessment, native: Model | None, read: Collection[str]) -> Assessment:
    """A new native is not ranked, if it is among the files that were `read`. An earlier one is not read again."""
    problems = [
        replace(p, code="was_native", cause=_WAS_NATIVE) if p.code == "is_native" else p for p in assessment.problems
    ]
    assessment = replace(assessment, problems=tuple(problems))
    if native is None or (path := assessment.settings.native) is None:
        return assessment
    found = np.array([entry.is_from(path) for entry in assessment.entries])
    if not found.any() and str(path.parent.resolve() / path.name) in read:
        identity = _identity(path.name, native)
        found = np.array([_identity(entry.name, entry.model) == identity for entry in assessment.entries])
    if not found.any() or found.all():
        return assessment
    rest = _only(assessment, ~found)
    left_out = [left_out_as_native(name) for name in assessment.values["model"][found].tolist()]
    return replace(rest, problems=(*rest.problems, *left_out))


def with_native_warnings(assessment: Assessment) -> Assessment:
    others = [problem for problem in assessment.problems if problem.code != "same_as_native"]
    return replace(assessment, problems=(*others, *copies_of_native(assessment.entries, assessment.native)))


def with_table(assessment: Assessment, table: Path) -> Assessment:
    """With a table's columns. The notes on it replace those from any earlier joining."""
    entries, notes = join_columns(assessment.entries, table)
    others = [note for note in assessment.reading_notes if not note.startswith(f"{table.name}: ")]
    return replace(assessment, entries=tuple(entries), reading_notes=(*others, *notes))


def _not_held(entries: Sequence[Entry], pool: Assessment) -> list[Entry]:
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
    return replace(assessment, entries=copies_marked([*assessment.entries, *added]))


def _only(assessment: Assessment, kept: Bools) -> Assessment:
    """With no mention left of the other models."""
    gone = set(assessment.values["model"][~kept].tolist())
    problems = tuple(problem for problem in assessment.problems if problem.name not in gone)
    rest = keep_models(assessment, kept)
    if any(entry.copy_of in gone for entry in rest.entries):
        rest = replace(rest, entries=copies_marked(rest.entries))
    return replace(rest, problems=problems)
