"""Changing a finished assessment's settings, redoing only what the change touches. The original stays as it was."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from qa_gui.errors import InputError
from qa_gui.io import GRAFT
from qa_gui.matching import check_region, read_native
from qa_gui.pipeline.listing import listed
from qa_gui.pipeline.members import with_native_warnings, with_paths, with_table, without_native
from qa_gui.pipeline.misfits import SEQUENCE_FILES, with_misfit, without_misfits
from qa_gui.pipeline.plan import check_settings
from qa_gui.pipeline.redoing import finished, rescored, retrained
from qa_gui.pipeline.result import Assessment
from qa_gui.pipeline.run import assess
from qa_gui.pipeline.settings import Settings
from qa_gui.pipeline.threads import within
from qa_gui.pipeline.truth import with_native
from qa_gui.problems import Problem
from qa_gui.progress import Progress, silent
from qa_gui.scores import Subject
from qa_gui.structure import Model, detect_kind

_NO_EFFECT = {"jobs", "cache"}
_POOL_STAGE = {"b_column", "region", "columns", "seed"}
_TEMPLATES = {"templates", "template_identity"}
_CHANGE_SCORES = {"region", *SEQUENCE_FILES}
_MAY_NOT_FIT = {"native", "columns", *_CHANGE_SCORES}
_READ_AGAIN = {"native", "columns", "templates", *SEQUENCE_FILES}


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
        lost = [Problem("graft_lost", name, "a graft is not kept when the sequence changes") for name in grafts]
        return replace(fresh, problems=(*fresh.problems, *lost))
    revised = replace(assessment, settings=settings, inputs=assessment.inputs | set(map(str, settings.files)))
    if "region" in changed and settings.region:
        check_region(settings.region, assessment.numbering)
    if "native" in changed:
        native = read_native(settings.native, assessment.target) if settings.native else None
        if settings.native != assessment.settings.native:
            revised = without_native(revised, native, assessment.inputs)
        revised = with_native_warnings(with_native(revised, native, progress))
    if "b_column" in changed:
        kind = settings.b_column
        entries = [replace(e, b_kind=detect_kind(e.model) if kind == "auto" else kind) for e in revised.entries]
        revised = replace(revised, entries=tuple(entries))
    if "columns" in changed and settings.columns:
        revised = with_table(revised, settings.columns)
    if changed - _POOL_STAGE - _TEMPLATES - {"native"}:
        return rescored(revised, progress)
    if changed & _TEMPLATES:
        return retrained(revised, progress)
    if changed & _POOL_STAGE or len(revised) < len(assessment):
        return finished(revised, progress)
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


def subject_of(assessment: Assessment, model: Model) -> Subject:
    """Any model that is placed on the pool's target, ready for a score."""
    if assessment.context is None:
        raise InputError("This needs the predictions from the sequence, which the chosen scores leave out.")
    return Subject(model, assessment.context)
