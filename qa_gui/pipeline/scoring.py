"""Measuring each model of a pool, on several threads."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from qa_gui.arrays import Bools
from qa_gui.errors import InputError
from qa_gui.io import unpack_tar_members
from qa_gui.pipeline.complexes import measure_ipsae
from qa_gui.pipeline.listing import described, listed
from qa_gui.pipeline.measures import Measure, planned_measures
from qa_gui.pipeline.plan import Plan, make_plan
from qa_gui.pipeline.processes import RESIDUES_A_BUNDLE, standing_by
from qa_gui.pipeline.release import fingerprint
from qa_gui.pipeline.result import Assessment
from qa_gui.pipeline.table import Measurement, Table
from qa_gui.pipeline.threads import hold_back
from qa_gui.pipeline.truth import against_native
from qa_gui.problems import Problem
from qa_gui.progress import Progress
from qa_gui.scores import Context, Subject
from qa_gui.sequence import Priors
from qa_gui.structure import Model

OnRows = Callable[[Assessment], None]
_Outcome = list[Measurement] | Exception

_STAGE = "Scoring models"
_SNAPSHOT_SECONDS = 0.3
_MANY_RESIDUES = 4000
"""A pool of more is still being scored when the first snapshot is due."""


def _measure(measures: list[Measure], context: Context, native: Model | None, model: Model) -> _Outcome:
    """All that is measured on a model from its coordinates."""
    subject = Subject(model, context)
    try:
        found = [measure(subject) for measure in measures]
        return found if native is None else [*found, against_native(model, native, context.target)]
    except Exception as error:  # Whatever one model sets off, the others are still scored.
        return error


def measure_models(
    assessment: Assessment, first: int, progress: Progress, on_rows: OnRows | None = None, only: Plan | None = None
) -> Assessment:
    """Measure the entries from `first` on, and keep the measurements of those before. The result is `described`.

    A model on which a score fails becomes a problem, and leaves the pool.
    only: measure just these scores, and keep the entries' others.
    """
    entries, target, settings = assessment.entries, assessment.target, assessment.settings
    plan, chains = make_plan(settings.scores), len(target.sequences)
    plan, native = (plan & only, None) if only else (plan, assessment.native)
    # There is no context only if none of the planned scores reads priors.
    context = assessment.context or Context(target, cast(Priors, None))
    measures, with_ipsae = planned_measures(plan, chains), "ipsae" in plan and chains > 1
    table = Table(len(entries), len(target))
    if first or only:
        table.put_first_rows(assessment.own_values, assessment.own_local)
    scored = np.arange(len(entries)) < first
    failures: dict[int, Exception] = {}
    bad_pae: dict[int, Exception] = {}

    def model_of(index: int) -> Model:
        return entries[index].model

    def keep(index: int, found: _Outcome) -> None:
        if isinstance(found, Exception):
            failures[index] = found
            return
        if with_ipsae:
            try:
                found.append(measure_ipsae(entries[index]))
            except InputError as error:
                bad_pae[index] = error
        for measurement in found:
            table.put(index, entries[index].model.position, measurement)
        scored[index] = True

    shown = time.monotonic()

    def report(stage: str, done: int, total: int) -> None:
        nonlocal shown
        progress(stage, count - total + done, count)
        if on_rows and 0 < done < total and time.monotonic() - shown > _SNAPSHOT_SECONDS:
            on_rows(_snapshot(assessment, table, scored.copy()))
            shown = time.monotonic()

    count = len(entries) - first
    residues = count * len(target) if measures else 0
    paes = [entry.pae_origin for entry in entries[first:] if entry.pae_origin]
    measurer = partial(_measure, measures, context, native)
    with unpack_tar_members(paes if with_ipsae else [], progress), standing_by(settings, residues) as crew:
        indices, steps = range(first, len(entries)), (model_of, measurer, keep, len(target) / RESIDUES_A_BUNDLE)
        if on_rows and residues > _MANY_RESIDUES:
            # A window's first drawing is its slowest, so that comes before the processors are all taken.
            crew.for_each(lambda *_: progress(_STAGE, 0, count), _STAGE, indices[:1], *steps)
            on_rows(_snapshot(assessment, table, scored.copy()))
            hold_back()
            indices = indices[1:]
        crew.for_each(report, _STAGE, indices, *steps)
    problems = [Problem("failed", entries[index].name, _cause(failures[index])) for index in sorted(failures)]
    problems += [
        Problem("failed", entries[index].name, f"it has no ipSAE: {bad_pae[index]}", True) for index in sorted(bad_pae)
    ]
    if not scored.any():
        raise InputError(f"No model could be scored. {problems[0].name}: {problems[0].cause}") from failures[0]
    measured = replace(
        assessment,
        values=table.values,
        local=table.local,
        measured=frozenset({*table.values, *table.local}),
        fingerprint=fingerprint(),
        scored=scored,
        problems=tuple(dict.fromkeys([*assessment.problems, *problems])),
    )
    return described(keep_models(measured, scored) if failures else measured)


def keep_models(assessment: Assessment, kept: Bools) -> Assessment:
    """Only these models, with only what was measured on each by itself."""
    return replace(
        assessment,
        entries=tuple(entry for entry, keep in zip(assessment.entries, kept, strict=True) if keep),
        values={name: array[kept] for name, array in assessment.own_values.items()},
        local={name: array[kept] for name, array in assessment.own_local.items()},
        scored=assessment.scored[kept],
    )


def _snapshot(assessment: Assessment, table: Table, scored: Bools) -> Assessment:
    """The tracks are shared, not copied: the row of a model that is `scored` never changes again."""
    values = {name: np.where(scored, array, np.nan) for name, array in table.values.copy().items() if array.ndim == 1}
    local = {**assessment.local, **table.local.copy()}
    return listed(replace(assessment, values={**assessment.values, **values}, local=local, scored=scored))


def _cause(error: Exception) -> str:
    detail = str(error).partition("\n")[0]
    return detail if isinstance(error, InputError) else f"scoring failed ({type(error).__name__}: {detail})"
