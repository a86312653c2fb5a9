"""From a user's paths to finished assessments. The window, the command line and the API all come through here."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from qa_gui.errors import InputError, OptionError
from qa_gui.matching import Pool
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.cache import Inputs, is_cacheable, load_groups, store_groups
from qa_gui.pipeline.executors import LocalExecutor
from qa_gui.pipeline.intake import checked_paths, read_paths
from qa_gui.pipeline.model_steps import SECONDS_A_RESIDUE
from qa_gui.pipeline.plan import check_settings, make_plan
from qa_gui.pipeline.runner import KnownChains, OnRows, Runner, expire
from qa_gui.pipeline.screen import FEW_JOBS, Screen
from qa_gui.pipeline.screening import OnJobs, score_jobs
from qa_gui.pipeline.settings import Settings
from qa_gui.pipeline.warming import warm_up
from qa_gui.problems import Problem
from qa_gui.progress import Progress, part, silent
from qa_gui.scores import shipped_steps

_READING_SHARE = 0.1
"""Of the progress bar."""


def assess(
    paths: Sequence[Path], settings: Settings, progress: Progress = silent, on_rows: OnRows | None = None
) -> Assessment:
    """Score the models of one target. If the paths hold several, those of all but the largest are listed as problems.

    Both callbacks run on the calling thread, and either stops the work by raising `Cancelled`. `on_rows` gets an
    unfinished assessment once the files are read, and then a few times a second. Of a large pool it first gets one
    that is still being read.
    """
    return _assess(paths, settings, progress, on_rows, _largest_group)[0]


def assess_groups(
    paths: Sequence[Path],
    settings: Settings,
    progress: Progress = silent,
    on_rows: OnRows | None = None,
    on_jobs: OnJobs | None = None,
    chains: KnownChains | None = None,
) -> Screen:
    """As `assess`, for each different sequence, the largest group first. `on_rows` follows that group.

    chains: shared with other calls, so that a chain which they have in common is predicted once.
    """
    return _assess(paths, settings, progress, on_rows, list, on_jobs, chains)


def _assess(
    paths: Sequence[Path],
    settings: Settings,
    progress: Progress,
    on_rows: OnRows | None,
    choose: Callable[[list[Assessment]], list[Assessment]],
    on_jobs: OnJobs | None = None,
    chains: KnownChains | None = None,
) -> Screen:
    paths = checked_paths(paths, settings)
    check_settings(settings)
    progress = part(progress, 0, 1)
    checking, reading = part(progress, 0, 0), part(progress, 0, _READING_SHARE)
    inputs = Inputs(paths, settings, checking) if is_cacheable(settings) else None
    cached = load_groups(inputs, reading) if inputs else None
    if cached:
        cached = cached.changed(lambda group: replace(group, settings=group.settings.replace(jobs=settings.jobs)))
        if not any(map(_provisional_steps, cached)):
            return Screen(choose(list(cached)))

    def show_first(pool: Pool) -> None:
        assert on_rows is not None
        with suppress(OptionError):  # The rest of the pool may mend it, or else the whole reports it.
            on_rows(replace(_unscored_rows(pool, settings, replace(runner, progress=checking)), stage="reading"))

    with LocalExecutor(settings.threads) as executor:
        runner = Runner(executor, part(progress, _READING_SHARE, 1), chains=chains or KnownChains())
        if cached:
            groups = [expire(group, _provisional_steps(group)) for group in cached]
        else:
            first = show_first if on_rows else None
            groups = [
                Assessment.unscored(p, settings) for p in read_paths(paths, settings, executor, reading, on_first=first)
            ]
        count, groups = len(groups), choose(groups)
        if not cached:
            if on_rows:
                groups[0] = _unscored_rows(groups[0].pool, settings, replace(runner, progress=checking))
                on_rows(groups[0])
            runner = replace(runner, before_models=_start_warming(groups, runner))
        screen = score_jobs(groups, replace(runner, on_rows=on_rows), on_jobs)

    # Many jobs are cached one by one.
    if inputs and len(screen) == count <= FEW_JOBS and _keys(screen) != _keys(cached or []):
        store_groups(inputs, screen, checking)
    return screen


def _unscored_rows(pool: Pool, settings: Settings, runner: Runner) -> Assessment:
    """With the pool's steps that wait for no other: what the files themselves say, and whether the options fit."""
    plan = make_plan(settings, pool)
    first = {name: step for name, step in plan.items() if step.scope == "pool" and not (step.needs or step.uses)}
    return runner.complete(Assessment.unscored(pool, settings), first).ranked()


def _start_warming(groups: list[Assessment], runner: Runner) -> Callable[[], None]:
    """Have the kernels loaded while the sequence is predicted. Returns a function that waits for the end."""
    scores, executor = groups[0].settings.scores, runner.executor
    if scores is None:
        executor.expect(sum(len(group) * len(group.target) for group in groups) * SECONDS_A_RESIDUE)
    shipped = {column.name for step in shipped_steps().values() for column in step.columns}
    chore = partial(warm_up, scores and tuple(name for name in scores if name in shipped))
    executor.prepare(chore)
    return executor.start(chore, lambda: runner.progress("Preparing the scores (slow only the first time)", 0, 0))


def _provisional_steps(group: Assessment) -> list[str]:
    return [name for name, result in group.results.items() if result.output.provisional]


def _keys(groups: Sequence[Assessment]) -> list[set[str]]:
    return [{result.key for result in group.results.values()} for group in groups]


def _largest_group(groups: list[Assessment]) -> list[Assessment]:
    if (native := groups[0].settings.native) and groups[0].native is None:
        raise InputError(f"{native}: the native's sequence is that of some models, but not of the largest group")
    apart = [
        Problem("other_sequence", entry.name, f"it has another sequence ({group.pool.label}); `api.load` ranks each")
        for group in groups[1:]
        for entry in group.entries
    ]
    return [groups[0].with_problems(*apart)]
