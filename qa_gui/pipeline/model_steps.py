"""Running steps on each model. Steps that are due together share one pass, and so what they derive from a model."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from qa_gui.arrays import Array, Bools
from qa_gui.errors import InputError
from qa_gui.io import Entry, unpack_tar_members
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.executors import Executor
from qa_gui.pipeline.tables import stacked
from qa_gui.problems import Problem
from qa_gui.progress import Progress
from qa_gui.scores import Context, Output, Step, Subject, Track

SECONDS_A_RESIDUE = 1e-4
"""For all the scores, roughly."""

_SNAPSHOT_SECONDS = 0.3
_MANY_RESIDUES = 4000
"""A pool of more is still being scored when the first snapshot is due."""


@dataclass(frozen=True)
class _Task:
    """One model, with the steps that it lacks and the results that they need."""

    entry: Entry
    steps: list[str]
    values: dict[str, Any]
    local: dict[str, Array]


class _Gatherer:
    """Puts what one step gives for each model into arrays over the pool."""

    def __init__(self, assessment: Assessment, step: Step, earlier: Output) -> None:
        """earlier: for the pool's first models."""
        self._models, self._positions = len(assessment), len(assessment.target)
        self._values = {name: self._widened(rows) for name, rows in earlier.values.items()}
        self._local = {name: self._widened(rows) for name, rows in earlier.local.items()}
        self._tables = {name: [rows] for name, rows in earlier.tables.items()}
        self._problems = [(-1, problem) for problem in earlier.problems]
        self._notes = dict.fromkeys(earlier.notes)
        self._lettered = {each.name for each in step.gives if isinstance(each, Track) and each.letters}

    def put(self, index: int, entry: Entry, output: Output) -> None:
        for name, value in output.values.items():
            if name not in self._values:
                first = np.asarray(value, object if isinstance(value, str) else None if np.ndim(value) else float)
                self._values[name] = self._widened(np.empty((0, *first.shape), first.dtype))
            self._values[name][index] = value
        for name, track in output.local.items():
            if name not in self._local:
                kind = np.int8 if name in self._lettered else np.float32
                self._local[name] = self._widened(np.empty((0, self._positions, *track.shape[1:]), kind))
            self._local[name][index, entry.model.position] = track
        for name, columns in output.tables.items():
            rows = {key: np.asarray(array) for key, array in columns.items()}
            if count := len(next(iter(rows.values()))):
                self._tables.setdefault(name, []).append(rows | {"model": np.full(count, index)})
        self._problems += [(index, problem) for problem in output.problems]
        self._notes |= dict.fromkeys(output.notes)

    def output(self) -> Output:
        """The tracks are shared with later outputs, not copied: a model's row never changes once it is there."""
        values = {name: array.copy() if array.ndim == 1 else array for name, array in self._values.items()}
        problems = tuple(problem for _, problem in sorted(self._problems, key=lambda pair: pair[0]))
        self._tables = {name: [stacked(parts)] for name, parts in self._tables.items()}
        tables = {name: parts[0] for name, parts in self._tables.items()}
        return Output(values, dict(self._local), tables=tables, problems=problems, notes=tuple(self._notes))

    def _widened(self, rows: Array) -> Array:
        blank = {"f": np.nan, "i": -1, "O": "", "U": ""}.get(rows.dtype.kind, 0)
        array = np.full((self._models, *rows.shape[1:]), blank, object if rows.dtype.kind == "U" else rows.dtype)
        array[: len(rows)] = rows
        return array


def run_on_models(
    assessment: Assessment,
    starts: Mapping[Step, int],
    executor: Executor,
    progress: Progress,
    on_rows: Callable[[dict[Step, Output], Bools], None] | None = None,
) -> tuple[dict[Step, Output], dict[int, Problem]]:
    """Each step's output for the whole pool, and the models on which one of them failed.

    starts: for each step, the first model that it runs on. Its results for those before are kept.
    on_rows: now and then gets the outputs so far, and which models are still waiting.
    """
    entries, results, steps = assessment.entries, assessment.results, {step.name: step for step in starts}
    needed = {name for step in starts for name in (*step.needs, *step.uses) if name in results}
    known = [results[name].output for name in needed if name not in steps or starts[steps[name]]]
    shared = {name: value for output in known for name, value in output.shared.items()}
    options = {option.name: getattr(assessment.settings, option.name) for step in starts for option in step.options}
    computes = {step.name: step.compute for step in starts}
    work = partial(_run_steps, computes, assessment.context.only(shared), shared, options)

    def task(index: int) -> _Task:
        entry, position = entries[index], entries[index].model.position
        if entry.pae_origin and entry.pae_origin in copies:
            entry = replace(entry, pae_origin=copies[entry.pae_origin])
        values = {name: rows[index] for each in known for name, rows in each.values.items() if index < len(rows)}
        local = {
            name: rows[index, position] for each in known for name, rows in each.local.items() if index < len(rows)
        }
        return _Task(entry, [step.name for step, start in starts.items() if start <= index], values, local)

    gatherers = {
        step: _Gatherer(assessment, step, results[step.name].output if start else Output())
        for step, start in starts.items()
    }
    first = min(starts.values())
    waiting, failures = np.arange(len(entries)) >= first, {}
    total, done = len(entries) - first, 0
    stages = {step.stage for step in starts}
    stage = (stages.pop() if len(stages) == 1 else "") or "Scoring models"
    snapshot_due = time.monotonic() + _SNAPSHOT_SECONDS * (total * len(assessment.target) < _MANY_RESIDUES)

    def tick() -> None:
        nonlocal snapshot_due
        if on_rows and 0 < done < total and time.monotonic() > snapshot_due:
            on_rows({step: gatherer.output() for step, gatherer in gatherers.items()}, waiting.copy())
            snapshot_due = time.monotonic() + _SNAPSHOT_SECONDS
        progress(stage, done, total)

    paes = [e.pae_origin for e in entries[first:] if e.pae_origin] if any(step.reads_pae for step in starts) else []
    with unpack_tar_members(paes, progress) as copies:
        tasks = map(task, range(first, len(entries)))
        for place, answer in executor.map(work, tasks, tick, lambda item, error: model_failure(item.entry, error)):
            index, done = first + place, done + 1
            if isinstance(answer, Problem):
                failures[index] = answer
                continue
            for name, output in answer.items():
                gatherers[steps[name]].put(index, entries[index], output)
            waiting[index] = False
    return {step: gatherer.output() for step, gatherer in gatherers.items()}, dict(sorted(failures.items()))


def _run_steps(
    computes: Mapping[str, Callable[[Subject], Output]],
    context: Context,
    shared: Mapping[str, Any],
    options: Mapping[str, Any],
    task: _Task,
) -> dict[str, Output] | Problem:
    model = task.entry.model
    subject, outputs = Subject(model, context, task.entry, shared, options, task.values, task.local), {}
    try:
        for name in task.steps:
            output = computes[name](subject)
            local = {track: np.asarray(values) for track, values in output.local.items()}
            if any(len(values) != len(model) for values in local.values()):
                raise ValueError(f"a track of {name} does not have one value for each residue")
            outputs[name] = replace(output, local=local)
            subject.values.update(output.values)
            subject.local.update(local)
    except Exception as error:  # Whatever one model sets off, the others are still scored.
        return model_failure(task.entry, error)
    return outputs


def model_failure(entry: Entry, error: Exception) -> Problem:
    detail = str(error).partition("\n")[0]
    cause = detail if isinstance(error, InputError) else f"scoring failed ({type(error).__name__}: {detail})"
    return Problem("failed", entry.name, cause)
