"""Changing a finished assessment, redoing only what the change touches. The original stays as it was."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from qa_gui.assessment.combining import combine
from qa_gui.assessment.complexes import matched
from qa_gui.assessment.intake import checked_paths, read_groups
from qa_gui.assessment.listing import described, listed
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
from qa_gui.structure.reading.pools import read_native
from qa_gui.structure.reading.user_columns import join_columns

_NO_EFFECT = {"jobs", "cache"}
_POOL_STAGE = {"b_column", "region", "columns", "seed"}
_TEMPLATES = {"templates", "template_identity"}
_MAY_NOT_FIT = {"native", "profile", "secondary", "accessibility", "region", "columns"}


def with_settings(assessment: Assessment, settings: Settings, progress: Progress = silent) -> Assessment:
    """Only a new `sequence` needs the models' files again."""
    names = [field.name for field in fields(Settings)]
    changed = {name for name in names if getattr(settings, name) != getattr(assessment.settings, name)} - _NO_EFFECT
    if changed:
        check_settings(settings)
    if "sequence" in changed:
        return assess(assessment.paths, settings, progress)
    revised = replace(assessment, settings=settings, inputs=assessment.inputs | set(map(str, settings.files)))
    if "region" in changed and settings.region:
        check_region(settings.region, assessment.numbering)
    if "native" in changed:
        native = read_native(settings.native, assessment.target) if settings.native else None
        revised = with_native(_without_file(revised, settings.native), native, progress)
    if "b_column" in changed:
        kind = settings.b_column
        entries = [replace(e, b_kind=detect_kind(e.model) if kind == "auto" else kind) for e in revised.entries]
        revised = replace(revised, entries=tuple(entries))
    if "columns" in changed and settings.columns:
        entries, notes = join_columns(revised.entries, settings.columns)
        revised = replace(revised, entries=tuple(entries), reading_notes=(*revised.reading_notes, *notes))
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
    when the native is another protein's, takes only those that suit any target.
    """

    def changed(number: int, names: Collection[str]) -> Assessment:
        report = within(progress, f"Sequence {number + 1} of {len(groups)}") if len(groups) > 1 else progress
        settings = replace(groups[number].settings, **{name: changes[name] for name in names})
        return with_settings(groups[number], settings, report)

    def other(number: int) -> Assessment:
        with suppress(InputError):
            return changed(number, changes.keys() - {"sequence"})
        return changed(number, changes.keys() - {"sequence", *_MAY_NOT_FIT})

    first = changed(chosen, changes)
    return tuple(first if number == chosen else other(number) for number in range(len(groups)))


def with_paths(assessment: Assessment, paths: Sequence[Path], progress: Progress = silent) -> Assessment:
    """With the models under more paths appended. A file that the pool already holds is not added twice."""
    # The pool's own files, such as its native, may have moved since it was saved.
    settings = Settings(b_column=assessment.settings.b_column)
    paths = checked_paths(paths, settings)
    (read,) = read_groups(paths, settings, progress, assessment.target)
    held = {entry.origin for entry in assessment.entries}
    new = [
        entry for entry in read.entries if entry.origin not in held and not _is_file(entry, assessment.settings.native)
    ]
    taken = {entry.name for entry in assessment.entries}
    home = paths[0].name if paths[0].is_dir() or any(entry.origin.member for entry in new if entry.origin) else ""
    prefix = "" if taken.isdisjoint(entry.name for entry in new) else f"{home or paths[0].parent.name}/"
    problems = [replace(problem, name=prefix + problem.name) for problem in read.problems]
    widened = replace(
        assessment,
        paths=tuple(dict.fromkeys([*assessment.paths, *paths])),
        inputs=assessment.inputs | read.inputs,
        problems=tuple(dict.fromkeys([*assessment.problems, *problems])),
        reading_notes=tuple(dict.fromkeys([*assessment.reading_notes, *read.reading_notes])),
    )
    named = [replace(entry, name=prefix + entry.name) for entry in matched(new, assessment, progress)]
    return _with_entries(widened, named, progress)


def with_models(
    assessment: Assessment, models: Mapping[str, Model], progress: Progress = silent, parent: int | None = None
) -> Assessment:
    """With placed models appended. They are grafts on the model `parent` if that is given."""
    entries = [Entry(name, model) for name, model in models.items()]
    if parent is not None:
        entries = [replace(entry, b_kind=assessment.entries[parent].b_kind, source=GRAFT) for entry in entries]
    return _with_entries(assessment, entries, progress)


def without_models(assessment: Assessment, indices: Collection[int], progress: Progress = silent) -> Assessment:
    kept = ~np.isin(np.arange(len(assessment)), list(indices))
    if not kept.any():
        raise InputError("A pool needs at least one model.")
    return _finished(keep_models(assessment, kept), progress)


def subject_of(assessment: Assessment, model: Model) -> Subject:
    """Any model that is placed on the pool's target, ready for a score."""
    if assessment.context is None:
        raise InputError("This needs the predictions from the sequence, which the chosen scores leave out.")
    return Subject(model, assessment.context)


def _with_entries(assessment: Assessment, entries: Sequence[Entry], progress: Progress) -> Assessment:
    taken = {entry.name for entry in assessment.entries}
    originals = {entry.digest: entry.name for entry in reversed(assessment.entries)}
    added = []
    for entry in entries:
        name, count = entry.name, 1
        while name in taken:
            name = f"{entry.name} ({(count := count + 1)})"
        taken.add(name)
        original = originals.setdefault(entry.digest, name)
        added.append(replace(entry, name=name, copy_of="" if original == name else original))
    widened = replace(assessment, entries=(*assessment.entries, *added))
    if assessment.fingerprint != fingerprint():
        return _rescored(widened, progress)
    return combine(measure_models(widened, len(assessment), progress), progress)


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


def _without_file(assessment: Assessment, native: Path | None) -> Assessment:
    """The native is not ranked, if it lies among the models."""
    found = np.array([_is_file(entry, native) for entry in assessment.entries])
    if not found.any() or found.all():
        return assessment
    names = assessment.values["model"][found].tolist()
    problems = [problem for problem in assessment.problems if problem.name not in names]
    problems += [Problem(name, "it is the native") for name in names]
    return replace(keep_models(assessment, ~found), problems=tuple(problems))


def _is_file(entry: Entry, path: Path | None) -> bool:
    try:
        return bool(path and entry.origin and path.samefile(entry.origin.path))
    except OSError:
        return False
