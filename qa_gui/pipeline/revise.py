"""Changing a finished assessment's settings. The original stays as it was, and the runner redoes what is touched."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from qa_gui.errors import InputError, OptionError
from qa_gui.matching import place_native, read_assembly, read_native
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.executors import LocalExecutor
from qa_gui.pipeline.members import with_native, with_paths, with_table, without_tables
from qa_gui.pipeline.plan import check_settings, make_plan, steps_after
from qa_gui.pipeline.run import assess, without_option
from qa_gui.pipeline.runner import Runner
from qa_gui.pipeline.settings import Settings, all_options
from qa_gui.problems import Problem
from qa_gui.progress import Progress, silent, within
from qa_gui.scores import all_steps
from qa_gui.structure import detect_kind


def with_settings(
    assessment: Assessment, settings: Settings, progress: Progress = silent, named: Collection[str] = ()
) -> Assessment:
    """Only a new `sequence` needs the models' files again.

    named: the settings that the user gave. Their files are read again, since they may have been edited.
    """
    options = all_options()
    changed = {name for name in settings.differences(assessment.settings) if options[name].changes_results}
    changed |= {name for name in named if name != "sequence" and options[name].is_path and getattr(settings, name)}
    revised = replace(assessment, settings=settings)
    if not changed:
        return revised
    check_settings(settings)
    if "sequence" in changed:
        grafts = [entry.name for entry in assessment.entries if entry.is_made and not entry.origin]
        lost = [
            Problem("graft_lost", name, "a graft or a refined model is not kept when the sequence changes")
            for name in grafts
        ]
        return assess(assessment.pool.paths, settings, progress).with_problems(*lost)

    # These three options change the pool itself.
    if "native" in changed:
        native = read_native(settings.native, assessment.target) if settings.native else None
        revised = with_native(revised, native, is_new=settings.native != assessment.settings.native)
    if "b_column" in changed:
        kind = settings.b_column
        entries = [replace(e, b_kind=detect_kind(e.model) if kind == "auto" else kind) for e in revised.entries]
        revised = revised.with_pool(entries=tuple(entries))
    if "columns" in changed:
        revised = with_table(revised, settings.columns) if settings.columns else without_tables(revised)
    revised = revised.with_pool(inputs=revised.pool.inputs | set(map(str, settings.files)))

    with LocalExecutor(settings.threads) as executor:
        runner, plan = Runner(executor, progress), make_plan(settings, revised.pool)
        touched = steps_after(changed, all_steps())
        redone = {name: step for name, step in plan.items() if name in touched}
        others = {name for step in redone.values() for name in (*step.needs, *step.uses)} & plan.keys() - redone.keys()
        if others or "scores" in changed or len(revised) < len(assessment):
            return runner.update(revised, changed)
        # The change stands apart from the other scores, which are then kept whichever release made them.
        return runner.run(revised.without(*touched.keys() - redone.keys()), redone, changed)


def groups_with_settings(
    groups: Sequence[Assessment], changes: Mapping[str, Any], progress: Progress = silent, chosen: int = 0
) -> tuple[Assessment, ...]:
    """Change every group, so that their scores stay comparable.

    The changes must fit the chosen group, except that a native may fit any. Another group that they do not fit takes
    those that do. A new `sequence` is for the chosen group, whose paths are read afresh: that places or sets apart the
    models of the other groups from those paths, so those groups go.
    """

    def changed(number: int, group: Assessment, names: Collection[str]) -> Assessment:
        report = within(progress, f"Sequence {number + 1} of {len(groups)}") if len(groups) > 1 else progress
        settings = group.settings.replace(**{name: changes[name] for name in names})
        return with_settings(_without_notes_on(group, names), settings, report, names)

    def other(number: int) -> Assessment:
        group, names = groups[number], changes.keys() - {"sequence"}
        with suppress(InputError):
            return changed(number, group, names)
        of_target = sorted(name for name in names if all_options()[name].title and not all_options()[name].lasting)
        group = changed(number, group, names - set(of_target))
        for name in of_target:
            try:
                group = changed(number, group, [name])
            except OptionError as error:
                group = without_option(_without_notes_on(group, [name]), error)
            except InputError:  # A native or a table may well be about only some of the groups.
                continue
        return group

    names = set(changes)
    first = groups[chosen]
    is_regrouped = first.settings.replace(**changes).sequence not in (None, first.settings.sequence)
    if changes.get("native") and len(groups) > 1 and not is_regrouped:
        native = read_assembly(first.settings.replace(**changes).native)
        if not place_native(native, first.target) and any(place_native(native, group.target) for group in groups):
            names.remove("native")
    paths = set(first.pool.paths) if is_regrouped else set()
    kept = [at for at, group in enumerate(groups) if at == chosen or not (paths and paths >= set(group.pool.paths))]
    first = changed(chosen, first, names)
    return tuple(first if number == chosen else other(number) for number in kept)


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


def _without_notes_on(group: Assessment, options: Collection[str]) -> Assessment:
    codes = {f"unused_{name}" for name in options}
    return group.with_pool(problems=tuple(each for each in group.pool.problems if each.code not in codes))
