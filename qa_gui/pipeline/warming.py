"""Compiling or loading the kernels in the background, while the sequence is predicted."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np

from qa_gui.io import read_model
from qa_gui.pipeline.measures import Measure, planned_measures
from qa_gui.pipeline.plan import Plan
from qa_gui.pipeline.threads import await_all, thread_pool
from qa_gui.progress import Progress, silent
from qa_gui.scores import Context, Subject
from qa_gui.scores.agreement import References
from qa_gui.sequence import predict_priors
from qa_gui.storage import resource_path
from qa_gui.structure import Target

_RESIDUES = 24
_warm: set[Plan] = set()


@contextmanager
def warming_up(plan: Plan) -> Iterator[Callable[[Progress], None]]:
    """Start measuring a small structure, and yield a function that waits for the end.

    Errors are not looked at here: scoring meets them again, and reports them.
    """
    with thread_pool(1) as executor:
        measures = [] if plan in _warm else planned_measures(plan, chains=1)
        steps = [executor.submit(_try_out, measure) for measure in measures]
        if measures and "consensus" in plan:
            steps.append(executor.submit(_try_consensus))

        def wait(progress: Progress) -> None:
            if steps:
                stage = "Preparing the scores (slow only the first time)"
                await_all(steps, lambda: progress(stage, sum(step.done() for step in steps), len(steps)))
            _warm.add(plan)

        yield wait


def warm_up(plan: Plan, progress: Progress = silent) -> None:
    with warming_up(plan) as wait:
        wait(progress)


def _try_out(measure: Measure) -> None:
    measure(_small_subject())


def _try_consensus() -> None:
    References(_small_subject().model.ca[None])


@cache
def _small_subject() -> Subject:
    model = read_model(resource_path("demo", "native.pdb")).take(np.arange(_RESIDUES))
    target = Target((model.sequence,))
    return Subject(model, Context(target, predict_priors(target, None)))
