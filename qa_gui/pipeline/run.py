"""From a user's paths to a finished assessment. The window, the command line and the API all come through here."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from qa_gui.errors import InputError
from qa_gui.pipeline.cache import Inputs, load_groups, store_groups
from qa_gui.pipeline.combining import combine
from qa_gui.pipeline.intake import checked_paths, read_groups
from qa_gui.pipeline.listing import described, listed
from qa_gui.pipeline.plan import check_settings, make_plan
from qa_gui.pipeline.preparation import find_predictor, prepare
from qa_gui.pipeline.processes import standing_by
from qa_gui.pipeline.result import Assessment
from qa_gui.pipeline.scoring import OnRows, measure_models
from qa_gui.pipeline.settings import Settings
from qa_gui.pipeline.threads import within
from qa_gui.pipeline.warming import warm_up, warming_up
from qa_gui.problems import Problem
from qa_gui.progress import Progress, silent

DEFAULTS = Settings()


def assess(
    paths: Sequence[Path], settings: Settings = DEFAULTS, progress: Progress = silent, on_rows: OnRows | None = None
) -> Assessment:
    """Score the models of one target. If the paths hold several, those of all but the largest are listed as problems.

    Both callbacks run on the calling thread, and either stops the work by raising `Cancelled`. `on_rows` gets an
    unfinished assessment once the files are read, and then a few times a second. Of a large pool it first gets one
    that is not `all_read`.
    """
    return _assess(paths, settings, progress, on_rows, largest_group)[0]


def assess_groups(
    paths: Sequence[Path], settings: Settings = DEFAULTS, progress: Progress = silent, on_rows: OnRows | None = None
) -> list[Assessment]:
    """As `assess`, for each different sequence, the largest group first. `on_rows` follows that group."""
    return _assess(paths, settings, progress, on_rows, list)


def _assess(
    paths: Sequence[Path],
    settings: Settings,
    progress: Progress,
    on_rows: OnRows | None,
    choose: Callable[[list[Assessment]], list[Assessment]],
) -> list[Assessment]:
    paths = checked_paths(paths, settings)
    check_settings(settings)
    inputs = Inputs(paths, settings, progress) if settings.cache else None

    def cached(predictor: str) -> list[Assessment]:
        groups = load_groups(inputs, predictor, progress) if inputs else None
        return (
            choose([replace(group, settings=replace(group.settings, jobs=settings.jobs)) for group in groups])
            if groups
            else []
        )

    if groups := cached(settings.priors):
        return groups
    with ExitStack() as stack:
        crew = stack.enter_context(standing_by(settings))
        on_first = on_rows and (lambda first: on_rows(listed(described(first))))
        every_group = read_groups(paths, settings, progress, on_first=on_first)
        groups = choose(every_group)
        if on_rows:
            groups[0] = listed(described(groups[0]))
            on_rows(groups[0])
        # Only now, since loading the kernels and reading take turns at the interpreter, and the rows should come first.
        if settings.scores is None:
            crew.expect(sum(len(group) * len(group.target) for group in groups))
        crew.prepare(warm_up, make_plan(settings.scores))
        warmed_up = stack.enter_context(warming_up(make_plan(settings.scores)))
        predictor = find_predictor(settings, progress)
        if predictor.notes and (earlier := cached("fallback")):
            return earlier
        for number, group in enumerate(groups):
            report = within(progress, f"Sequence {number + 1} of {len(groups)}") if len(groups) > 1 else progress
            group = prepare(group, predictor, report, strict=not number)
            warmed_up(progress)
            shown = None if number else on_rows
            groups[number] = combine(measure_models(group, 0, report, shown), report)
    # A model that failed may have done so for want of memory, so that result is not kept.
    if inputs and list(map(len, groups)) == list(map(len, every_group)):
        store_groups(inputs, "fallback" if predictor.notes else settings.priors, groups, progress)
    return groups


def largest_group(groups: list[Assessment]) -> list[Assessment]:
    if (native := groups[0].settings.native) and groups[0].native is None:
        raise InputError(f"{native}: the native's sequence is that of some models, but not of the largest group")
    apart = [
        Problem("other_sequence", entry.name, f"it has another sequence than most of the pool ({group.label})")
        for group in groups[1:]
        for entry in group.entries
    ]
    return [replace(groups[0], problems=(*groups[0].problems, *apart))]
