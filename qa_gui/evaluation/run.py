"""From a user's paths to an evaluation."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from qa_gui.errors import InputError
from qa_gui.evaluation.benchmark_pool import BenchmarkPool, orient_scores, score_titles, to_benchmark_pool
from qa_gui.evaluation.labelled import LAYOUT, against_native, find_labelled, open_labelled, scored_pool
from qa_gui.evaluation.picks import pairwise_picks
from qa_gui.evaluation.refinement_accuracy import RefinementOutcome, judge_refinement
from qa_gui.evaluation.report import Evaluation
from qa_gui.export import refuse_input
from qa_gui.pipeline import Assessment, Settings, check_predictor, make_plan, settings_of
from qa_gui.progress import Progress, silent, within
from qa_gui.project import find_projects, open_paths

COMPARED = ("quality", "integrated_rbf", "hmm_z", "dfire")
"""The scores in the figures, unless others are named."""


@dataclass(frozen=True)
class _Source:
    name: str
    group: str
    load: Callable[[Progress], Assessment]


def evaluate(
    paths: Sequence[Path],
    choices: Mapping[str, Any],
    *,
    ranked: Path | None = None,
    compared: Sequence[str] = (),
    outputs: Sequence[Path] = (),
    refining: bool = False,
    progress: Progress = silent,
) -> Evaluation:
    """Judge the scores of labelled pools, of projects that have a native, or of one pool with a native.

    choices: the fields of `Settings` that the user gave. ranked: where `decoylens rank` wrote the scores.
    outputs: files that are about to be written, and so must not be inputs. A pool that fails does not stop the others.
    refining: whether to refine each pool's top model too, and judge that.
    """
    for path in (*paths, *filter(None, [ranked])):
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder.")
    if refining and ranked:
        raise InputError("Refining needs more than the tables in --ranked hold. Leave that out.")
    make_plan(Settings(**choices))
    refinements: dict[int, RefinementOutcome] = {}
    pools: list[BenchmarkPool] = []
    picks, failures = [], []
    notes: list[str] = []
    priors: Counter[str] = Counter()
    predictor = ""
    sources = list(_sources(paths, choices, ranked, notes))
    for done, source in enumerate(sources):
        try:
            assessment = source.load(within(progress, f"{source.name} ({done + 1} of {len(sources)})"))
            if assessment.priors:
                check_predictor(assessment, predictor := predictor or assessment.priors.predictor)
            unoriented = to_benchmark_pool(assessment, source.name, source.group)
        except InputError as error:
            if len(sources) == 1:
                raise
            failures.append(f"{source.name} is left out: {error}")
            continue
        for path in outputs:
            refuse_input(assessment, path)
        if refining:
            try:
                own = within(progress, source.name)
                refinements[len(pools)] = judge_refinement(against_native(assessment, own), own)
            except InputError as error:
                notes.append(f"{source.name} is not refined: {error}")
        pools.append(unoriented)
        [pool] = orient_scores([unoriented])
        picks.append(pairwise_picks(assessment, pool, [name for name, each in pool.scores.items() if each.ours]))
        priors[assessment.priors_source] += assessment.priors is not None
        notes += [f"{pool.label}: {p.name} is not judged: {p.cause}" for p in assessment.problems if not p.ranked]
        of_predictor = assessment.notes_of("predictor", "hmm")
        notes += [f"{pool.label}: {note}" for note in assessment.notes if note not in of_predictor]
        notes += of_predictor
        if region := assessment.settings.region:
            notes.append(f"The ranks are those of the region {region}, but GDT_TS is that of the whole model.")
    if not pools:
        raise InputError(f"No pool could be judged. {failures[0]}")
    if ranked:
        notes.insert(0, f"The scores are those in {ranked}.")
    elif +priors:
        notes.insert(0, f"Sequence predictions: {'; '.join(f'{name} ({n})' for name, n in (+priors).items())}.")
    pools = orient_scores(pools)
    usable = [name for name in score_titles(pools) if any(pool.ranks_by(name) for pool in pools)]
    notes = list(dict.fromkeys(notes))
    return Evaluation(
        pools,
        picks,
        _compared(compared, usable),
        notes,
        failures,
        {pools[at]: each for at, each in refinements.items()},
    )


def _compared(named: Sequence[str], usable: list[str]) -> list[str]:
    spelling = {name.lower(): name for name in usable} | {name: name for name in usable}
    if unknown := [name for name in named if name not in spelling]:
        raise InputError(f"There is no score named {unknown[0]!r} to compare. These pools have {', '.join(usable)}.")
    chosen = [spelling[name] for name in named] or [name for name in COMPARED if name in usable]
    return list(dict.fromkeys(chosen if named or len(chosen) > 1 else [*chosen, *usable[: len(COMPARED)]]))


def _sources(
    paths: Sequence[Path], choices: Mapping[str, Any], ranked: Path | None, notes: list[str]
) -> Iterator[_Source]:
    settings, projects = Settings(**choices), [find_projects(path) for path in paths]
    if all(projects):
        if ranked:
            raise InputError("A project holds its own scores, so --ranked has no use with one.")
        for path, files in zip(paths, projects, strict=True):
            for file in files:
                name, group = (file.stem, "") if file == path else (file.resolve().parent.name, path.resolve().name)
                own = {key: getattr(settings_of(Path(name), settings), key) for key in choices}
                yield _Source(name, group, partial(_first_group, file, own))
    elif settings.native:
        yield _Source(paths[0].resolve().name, "", partial(scored_pool, paths, settings, ranked))
    else:
        found, others = find_labelled(paths)
        if others:
            more = " and more" if len(others) > 3 else ""
            notes += [f"Passed over {', '.join(map(str, others[:3]))}{more}.", LAYOUT]
        for labelled in found:
            results = ranked and labelled.results_in(ranked, alone=len(found) == 1)
            load = partial(open_labelled, labelled, settings_of(labelled.folder, settings), results)
            yield _Source(labelled.folder.name, labelled.group, load)


def _first_group(project: Path, choices: Mapping[str, Any], progress: Progress) -> Assessment:
    return open_paths([project], choices, progress).groups[0]
