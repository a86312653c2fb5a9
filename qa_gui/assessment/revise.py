"""Changing a finished assessment, redoing only what the change touches. The original stays as it was."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from qa_gui.arrays import Bools
from qa_gui.assessment.combining import combine
from qa_gui.assessment.complexes import matched
from qa_gui.assessment.intake import checked_paths, read_groups
from qa_gui.assessment.listing import described, listed
from qa_gui.assessment.misfits import SEQUENCE_FILES, with_misfit, without_misfits
from qa_gui.assessment.plan import check_settings
from qa_gui.assessment.preparation import find_predictor, prepare, with_hmm
from qa_gui.assessment.region import check_region
from qa_gui.assessment.release import fingerprint
from qa_gui.assessment.result import Assessment
from qa_gui.assessment.run import assess
from qa_gui.assessment.scoring import keep_models, measure_models
from qa_gui.assessment.settings import Settings
from qa_gui.assessment.threads import within
from qa_gui.assessment.truth import with_native
from qa_gui.errors import InputError
from qa_gui.progress import Progress, silent
from qa_gui.scores.hmm import score as hmm
from qa_gui.scores.subject import Subject
from qa_gui.structure.b_column import detect_kind
from qa_gui.structure.model import Model
from qa_gui.structure.pool import GRAFT, Entry, Problem
from qa_gui.structure.reading.pools import IS_NATIVE, SAME_AS_NATIVE, copies_of_native, read_native
from qa_gui.structure.reading.user_columns import join_columns

_NO_EFFECT = {"jobs", "cache"}
_POOL_STAGE = {"b_column", "region", "columns", "seed"}
_TEMPLATES = {"templates", "template_identity"}
_CHANGE_SCORES = {"region", *SEQUENCE_FILES}
_MAY_NOT_FIT = {"native", "columns", *_CHANGE_SCORES}
_READ_AGAIN = {"native", "columns", "templates", *SEQUENCE_FILES}
_WAS_NATIVE = "it was left out as an earlier native. Add it to rank it"


def with_settings(
    assessment: Assessment, settings: Settings, progress: Progress = silent, named: Collection[str] = ()
) -> Assessment:
    """Only a new `sequence` needs the models' files again.

    named: the settings that the user gave. Their files are read again, since they may have been edited.
    """
    names = [field.name for field in fields(Settings)]
    changed = {name for name in names if getattr(settings, name) != getattr(assessment.settings, name)} - _NO_EFFECT
    changed |= {name for name in _READ_AGAIN.intersection(named) if getattr(settings, name)}
    if changed:
        check_settings(settings)
    if "sequence" in changed:
        fresh = assess(assessment.paths, settings, progress)
        grafts = [entry.name for entry in assessment.entries if entry.source == GRAFT]
        lost = [Problem(name, "a graft is not kept when the sequence changes") for name in grafts]
        return replace(fresh, problems=(*fresh.problems, *lost))
    revised = replace(assessment, settings=settings, inputs=assessment.inputs | set(map(str, settings.files)))
    if "region" in changed and settings.region:
        check_region(settings.region, assessment.numbering)
    if "native" in changed:
        native = read_native(settings.native, assessment.target) if settings.native else None
        if settings.native != assessment.settings.native:
            revised = _without_native(revised, native, assessment.inputs)
        revised = _with_native_warnings(with_native(revised, native, progress))
    if "b_column" in changed:
        kind = settings.b_column
        entries = [replace(e, b_kind=detect_kind(e.model) if kind == "auto" else kind) for e in revised.entries]
        revised = replace(revised, entries=tuple(entries))
    if "columns" in changed and settings.columns:
        revised = _joined(revised, settings.columns)
    if changed - _POOL_STAGE - _TEMPLATES - {"native"}:
        return _rescored(revised, progress)
    if changed & _TEMPLATES:
        return _retrained(revised, progress)
    if changed & _POOL_STAGE or len(revised) < len(assessment):
        return _finished(revised, progress)
    return listed(revised) if changed else revised


def groups_with_settings(
    groups: Sequence[Assessment], changes: Mapping[str, Any], progress: Progress = silent, chosen: int = 0
) -> tuple[Assessment, ...]:
    """Change every group, so that their scores stay comparable.

    The changes must fit the chosen group, which alone takes a new `sequence`. Another group that they do not fit, as
    when the native is another protein's, takes those that do.
    """

    def changed(number: int, group: Assessment, names: Collection[str]) -> Assessment:
        report = within(progress, f"Sequence {number + 1} of {len(groups)}") if len(groups) > 1 else progress
        settings = replace(group.settings, **{name: changes[name] for name in names})
        return with_settings(without_misfits(group, names), settings, report, names)

    def other(number: int) -> Assessment:
        with suppress(InputError):
            return changed(number, groups[number], changes.keys() - {"sequence"})
        group = changed(number, groups[number], changes.keys() - {"sequence", *_MAY_NOT_FIT})
        for name in sorted(changes.keys() & _MAY_NOT_FIT):
            try:
                group = changed(number, group, [name])
            except InputError as error:
                if name in _CHANGE_SCORES:
                    group = with_misfit(without_misfits(group, [name]), name, error)
        return group

    first = changed(chosen, groups[chosen], changes)
    return tuple(first if number == chosen else other(number) for number in range(len(groups)))


def revised_groups(
    groups: Sequence[Assessment], changes: Mapping[str, Any], paths: Sequence[Path] | None, progress: Progress = silent
) -> tuple[Assessment, ...]:
    """With other settings, and with the models under any more paths added to the first group."""
    if paths is not None:
        # A table comes last, since it may name only the added models.
        early = {name: value for name, value in changes.items() if name != "columns"}
        first, *others = groups_with_settings(groups, early, progress)
        groups = [with_paths(first, paths, progress), *others]
        changes = {name: changes[name] for name in changes.keys() - early.keys()}
    return groups_with_settings(groups, changes, progress)


def with_paths(assessment: Assessment, paths: Sequence[Path], progress: Progress = silent) -> Assessment:
    """With the models under more paths appended. A file that the pool already holds is not added twice."""
    # The pool's own files, such as its native, may have moved since it was saved.
    settings = Settings(b_column=assessment.settings.b_column)
    paths = checked_paths(paths, settings)
    (read,) = read_groups(paths, settings, progress, assessment.target)
    new = [entry for entry in _not_held(read.entries, assessment) if not _is_file(entry, assessment.settings.native)]
    taken = {entry.name for entry in assessment.entries}
    home = paths[0].name if paths[0].is_dir() or any(entry.origin.member for entry in new if entry.origin) else ""
    prefix = "" if taken.isdisjoint(entry.name for entry in new) else f"{home or paths[0].parent.name}/"
    named = [replace(entry, name=prefix + entry.name) for entry in matched(new, assessment, progress)]
    added = {entry.name for entry in named}
    problems = [p for p in assessment.problems if p.cause != _WAS_NATIVE or p.name not in added]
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
    widened = _with_native_warnings(_appended(widened, named))
    if named and (table := assessment.settings.columns):
        try:
            widened = _joined(widened, table)
        except InputError as error:
            note = f"The added models have none of your own scores. {error}."
            widened = replace(widened, reading_notes=(*widened.reading_notes, note))
    return _scored_from(widened, len(assessment), progress)


def with_models(
    assessment: Assessment, models: Mapping[str, Model], progress: Progress = silent, parent: int | None = None
) -> Assessment:
    """With placed models appended. They are grafts on the model `parent` if that is given."""
    entries = [Entry(name, model) for name, model in models.items()]
    if parent is not None:
        entries = [replace(entry, b_kind=assessment.entries[parent].b_kind, source=GRAFT) for entry in entries]
    return _scored_from(_appended(assessment, entries), len(assessment), progress)


def without_models(assessment: Assessment, indices: Collection[int], progress: Progress = silent) -> Assessment:
    kept = ~np.isin(np.arange(len(assessment)), list(indices))
    if not kept.any():
        raise InputError("A pool needs at least one model.")
    return _finished(_only(assessment, kept), progress)


def subject_of(assessment: Assessment, model: Model) -> Subject:
    """Any model that is placed on the pool's target, ready for a score."""
    if assessment.context is None:
        raise InputError("This needs the predictions from the sequence, which the chosen scores leave out.")
    return Subject(model, assessment.context)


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
    return replace(assessment, entries=_copies_marked([*assessment.entries, *added]))


def _only(assessment: Assessment, kept: Bools) -> Assessment:
    """With no mention left of the other models."""
    gone = set(assessment.values["model"][~kept].tolist())
    problems = tuple(problem for problem in assessment.problems if problem.name not in gone)
    rest = keep_models(assessment, kept)
    if any(entry.copy_of in gone for entry in rest.entries):
        rest = replace(rest, entries=_copies_marked(rest.entries))
    return replace(rest, problems=problems)


def _copies_marked(entries: Sequence[Entry]) -> tuple[Entry, ...]:
    originals: dict[str, str] = {}
    marked = []
    for entry in entries:
        original = originals.setdefault(entry.digest, entry.name)
        copy_of = "" if original == entry.name else original
        marked.append(entry if copy_of == entry.copy_of else replace(entry, copy_of=copy_of))
    return tuple(marked)


def _joined(assessment: Assessment, table: Path) -> Assessment:
    """With a table's columns. The notes on it replace those from any earlier joining."""
    entries, notes = join_columns(assessment.entries, table)
    others = [note for note in assessment.reading_notes if not note.startswith(f"{table.name}: ")]
    return replace(assessment, entries=tuple(entries), reading_notes=(*others, *notes))


def _scored_from(assessment: Assessment, first: int, progress: Progress) -> Assessment:
    if assessment.fingerprint != fingerprint():
        return _rescored(assessment, progress)
    return combine(measure_models(assessment, first, progress), progress)


def _finished(assessment: Assessment, progress: Progress) -> Assessment:
    """The measurements of another release are never mixed with ours."""
    if assessment.fingerprint != fingerprint():
        return _rescored(assessment, progress)
    return combine(described(assessment), progress)


def _rescored(assessment: Assessment, progress: Progress) -> Assessment:
    prepared = prepare(assessment, find_predictor(assessment.settings, progress), progress)
    return combine(measure_models(prepared, 0, progress), progress)


def _retrained(assessment: Assessment, progress: Progress) -> Assessment:
    """Templates change only the HMM's scores. A pool that had to do without ESM-2 gets another try at it."""
    priors = assessment.priors
    if priors is None or priors.predictor != assessment.settings.priors or assessment.fingerprint != fingerprint():
        return _rescored(assessment, progress)
    trained, scores = with_hmm(assessment, priors, (), progress), frozenset({hmm.SCORE.name, hmm.VITERBI_SCORE.name})
    return combine(measure_models(trained, 0, progress, only=scores), progress)


def _without_native(assessment: Assessment, native: Model | None, read: Collection[str]) -> Assessment:
    """A new native is not ranked, if it is among the files that were `read`. An earlier one is not read again."""
    problems = [replace(p, cause=_WAS_NATIVE) if p.cause == IS_NATIVE else p for p in assessment.problems]
    assessment = replace(assessment, problems=tuple(problems))
    if native is None or (path := assessment.settings.native) is None:
        return assessment
    found = np.array([_is_file(entry, path) for entry in assessment.entries])
    if not found.any() and str(path.parent.resolve() / path.name) in read:
        identity = _identity(path.name, native)
        found = np.array([_identity(entry.name, entry.model) == identity for entry in assessment.entries])
    if not found.any() or found.all():
        return assessment
    rest = _only(assessment, ~found)
    left_out = [Problem(name, IS_NATIVE) for name in assessment.values["model"][found].tolist()]
    return replace(rest, problems=(*rest.problems, *left_out))


def _with_native_warnings(assessment: Assessment) -> Assessment:
    others = [problem for problem in assessment.problems if problem.cause != SAME_AS_NATIVE]
    return replace(assessment, problems=(*others, *copies_of_native(assessment.entries, assessment.native)))


def _is_file(entry: Entry, path: Path | None) -> bool:
    try:
        return bool(path and entry.origin and path.samefile(entry.origin.path))
    except OSError:
        return False
