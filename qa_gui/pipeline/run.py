"""From a user's paths to finished assessments. The window, the command line and the API all come through here."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from qa_gui.errors import InputError, OptionError
from qa_gui.matching import Pool
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.cache import Inputs, load_groups, store_groups
from qa_gui.pipeline.executors import LocalExecutor
from qa_gui.pipeline.intake import checked_paths, read_paths
from qa_gui.pipeline.model_steps import SECONDS_A_RESIDUE
from qa_gui.pipeline.plan import check_settings, make_plan
from qa_gui.pipeline.runner import OnRows, Runner, expire
from qa_gui.pipeline.settings import Settings, all_options
from qa_gui.pipeline.warming import warm_up
from qa_gui.problems import Problem
from qa_gui.progress import Progress, silent, within
from qa_gui.scores import shipped_steps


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
    paths: Sequence[Path], settings: Settings, progress: Progress = silent, on_rows: OnRows | None = None
) -> list[Assessment]:
    """As `assess`, for each different sequence, the largest group first. `on_rows` follows that group."""
    return _assess(paths, settings, progress, on_rows, list)


def without_option(group: Assessment, error: OptionError) -> Assessment:
    """With a note that an option which suits another group is not used for this one."""
    title = all_options()[error.option].title.lower().removeprefix("rank by ")
    cause = f"the {title} that you gave is not used for this group. {error}"
    return group.with_problems(Problem(f"unused_{error.option}", group.pool.label, cause, ranked=True))


def _assess(
    paths: Sequence[Path],
    settings: Settings,
    progress: Progress,
    on_rows: OnRows | None,
    choose: Callable[[list[Assessment]], list[Assessment]],
) -> list[Assessment]:
    paths = checked_paths(paths, settings)
    check_settings(settings)
    cacheable = settings.cache and all(step.version for step in make_plan(settings).values())
    inputs = Inputs(paths, settings, progress) if cacheable else None
    cached = load_groups(inputs, progress) if inputs else None
    if cached:
        cached = [replace(group, settings=group.settings.replace(jobs=settings.jobs)) for group in cached]
        if not any(map(_provisional_steps, cached)):
            return choose(cached)

    def show_first(pool: Pool) -> None:
        assert on_rows is not None
        with suppress(OptionError):  # The rest of the pool may mend it, or else the whole reports it.
            on_rows(replace(_unscored_rows(pool, settings, runner), stage="reading"))

    with LocalExecutor(settings.threads) as executor:
        runner = Runner(executor, progress)
        if cached:
            every_group = [expire(group, _provisional_steps(group)) for group in cached]
        else:
            pools = read_paths(paths, settings, executor, progress, on_first=show_first if on_rows else None)
            every_group = [Assessment.unscored(pool, settings) for pool in pools]
        groups = choose(every_group)
        if not cached:
            if on_rows:
                groups[0] = _unscored_rows(groups[0].pool, settings, runner)
                on_rows(groups[0])
            runner = replace(runner, before_models=_start_warming(groups, runner))
        for number, group in enumerate(groups):
            report = within(progress, f"Sequence {number + 1} of {len(groups)}") if len(groups) > 1 else progress
            own = replace(runner, progress=report, on_rows=None if number else on_rows)
            if number and "predictor" in groups[0].results:  # ESM-2 must not come within reach halfway through.
                group = group.with_results({**group.results, "predictor": groups[0].results["predictor"]})
            groups[number] = _update_leniently(group, own) if number else own.update(group)

    # A model that failed may have done so for want of memory, so that result is not kept.
    if inputs and list(map(len, groups)) == list(map(len, every_group)) and _keys(groups) != _keys(cached or []):
        store_groups(inputs, groups, progress)
    return groups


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


def _update_leniently(group: Assessment, runner: Runner) -> Assessment:
    while True:
        try:
            return runner.update(group)
        except OptionError as error:
            group = replace(without_option(group, error), settings=group.settings.replace(**{error.option: None}))


def _provisional_steps(group: Assessment) -> list[str]:
    return [name for name, result in group.results.items() if result.output.provisional]


def _keys(groups: list[Assessment]) -> list[set[str]]:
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
