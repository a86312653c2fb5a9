"""Changing a finished assessment's settings. The original stays as it was, and the runner redoes what is touched."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from qa_gui.errors import InputError, OptionError
from qa_gui.io import join_columns
from qa_gui.matching import place_native, read_assembly, read_native
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.executors import LocalExecutor
from qa_gui.pipeline.members import Join, join_across, with_native, with_paths, with_table, without_tables
from qa_gui.pipeline.plan import check_settings, make_plan, steps_after
from qa_gui.pipeline.run import assess
from qa_gui.pipeline.runner import KnownChains, Runner
from qa_gui.pipeline.screen import JobStore, Screen
from qa_gui.pipeline.screening import without_option
from qa_gui.pipeline.settings import Settings, all_options
from qa_gui.problems import Problem
from qa_gui.progress import Progress, part, silent, within
from qa_gui.scores import all_steps
from qa_gui.structure import detect_kind


def with_settings(
    assessment: Assessment,
    settings: Settings,
    progress: Progress = silent,
    named: Collection[str] = (),
    join: Join = join_columns,
    chains: KnownChains | None = None,
) -> Assessment:
    """Only a new `sequence` needs the models' files again.

    named: the settings that the user gave. Their files are read again, since they may have been edited.
    join, chains: shared by the jobs of a screen.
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
        revised = with_table(revised, settings.columns, join) if settings.columns else without_tables(revised)
    revised = revised.with_pool(inputs=revised.pool.inputs | set(map(str, settings.files)))

    with LocalExecutor(settings.threads) as executor:
        runner, plan = Runner(executor, progress, chains=chains or KnownChains()), make_plan(settings, revised.pool)
        touched = steps_after(changed, all_steps())
        redone = {name: step for name, step in plan.items() if name in touched}
        others = {name for step in redone.values() for name in (*step.needs, *step.uses)} & plan.keys() - redone.keys()
        if others or "scores" in changed or len(revised) < len(assessment):
            return runner.update(revised, changed)
        # The change stands apart from the other scores, which are then kept whichever release made them.
        return runner.run(revised.without(*touched.keys() - redone.keys()), redone, changed)


def groups_with_settings(
    groups: Sequence[Assessment], changes: Mapping[str, Any], progress: Progress = silent, chosen: int = 0
) -> Screen:
    """Change every group, so that their scores stay comparable.

    The changes must fit the chosen group, except that a native may fit any. Another group that they do not fit takes
    those that do. A new `sequence` is for the chosen group, whose paths are read afresh: that places or sets apart the
    models of the other groups from those paths, so those groups go.
    """

    def changed(number: int, group: Assessment, names: Collection[str]) -> Assessment:
        ends = (number / len(groups), (number + 1) / len(groups)) if number != chosen else (0, 1 / len(groups))
        report = (
            within(part(progress, *ends), f"Job {number + 1:,} of {len(groups):,}") if len(groups) > 1 else progress
        )
        settings = group.settings.replace(**{name: changes[name] for name in names})
        return with_settings(_without_notes_on(group, names), settings, report, names, join, chains)

    def other(number: int) -> Assessment:
        group, names = groups[number], changes.keys() - {"sequence"}
        with suppress(InputError):
            return changed(number, group, names)
        of_target = sorted(name for name in names if all_options()[name].title and not all_options()[name].lasting)
        group = changed(number, group, names - set(of_target))
        # A file comes after the options that say how to read it.
        for name in sorted(of_target, key=lambda name: all_options()[name].is_path):
            try:
                group = changed(number, group, [name])
            except OptionError as error:
                group = without_option(_without_notes_on(group, [name]), error)
            except InputError:  # A native may well be about only some of the groups.
                continue
        return group

    names, groups = set(changes), Screen.of(groups)
    if not any(all_options()[name].changes_results for name in names & all_options().keys()):
        return groups.changed(lambda group: replace(group, settings=group.settings.replace(**changes)))
    first, chains = groups[chosen], KnownChains()
    table = first.settings.replace(**changes).columns if "columns" in names and len(groups) > 1 else None
    join = join_across(groups, table) if table else join_columns
    is_regrouped = first.settings.replace(**changes).sequence not in (None, first.settings.sequence)
    if changes.get("native") and len(groups) > 1 and not is_regrouped:
        native = read_assembly(first.settings.replace(**changes).native)
        if not place_native(native, first.target) and any(place_native(native, group.target) for group in groups):
            names.remove("native")
    paths = set(first.pool.paths) if is_regrouped else set()
    kept = [at for at in range(len(groups)) if at == chosen or not (paths and paths >= set(groups[at].pool.paths))]
    first = changed(chosen, first, names)
    store = JobStore(first.pool.paths, first.pool.inputs)
    jobs = (first if at == chosen else other(at) if groups.jobs[at].held else store.put(other(at)) for at in kept)
    return Screen(jobs, groups.waiting)


def revised_groups(
    groups: Sequence[Assessment], changes: Mapping[str, Any], paths: Sequence[Path] | None, progress: Progress = silent
) -> Screen:
    """With other settings, and with the models under any more paths added to the first group."""
    if paths is not None:
        # A table comes last, since it may name only the added models.
        early = {name: value for name, value in changes.items() if name != "columns"}
        screen = groups_with_settings(groups, early, progress)
        groups = screen.replaced(0, with_paths(screen[0], paths, progress))
        changes = {name: changes[name] for name in changes.keys() - early.keys()}
    return groups_with_settings(groups, changes, progress)


def _without_notes_on(group: Assessment, options: Collection[str]) -> Assessment:
    codes = {f"unused_{name}" for name in options}
    return group.with_pool(problems=tuple(each for each in group.pool.problems if each.code not in codes))
