"""Bringing an assessment up to date. A step runs only if its key has changed, or for the models that it lacks."""

import secrets
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from threading import Lock
from typing import Any

import numpy as np

from qa_gui.arrays import Bools
from qa_gui.errors import InputError
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.cache import files_digest, load_shared, store_shared
from qa_gui.pipeline.executors import Executor, Relay
from qa_gui.pipeline.made_models import held_to_parents
from qa_gui.pipeline.model_steps import SECONDS_A_RESIDUE, run_on_models
from qa_gui.pipeline.plan import Plan, make_plan, steps_after, with_needs
from qa_gui.pipeline.release import digest_of, edition_of
from qa_gui.pipeline.results import Result, joined_tables, with_declarations
from qa_gui.progress import Progress, part, silent
from qa_gui.scores import Output, PoolSubject, Step, TargetSubject, all_steps, shipped_steps
from qa_gui.structure import Target

OnRows = Callable[[Assessment], None]

_CHEAPEST_FIRST = ("pool", "target", "sequence", "model")
"""So that a mistake in the options shows before the long work, and so that the models' steps fall due together."""
_KNOWN_CHAINS = 24
_SEQUENCE_COSTS = {"esm": 1000, "builtin": 100}
"""Predicting a residue, against one step's work on a residue of one model."""


class KnownChains:
    """What the steps of the scope `sequence` gave for the latest chains. Jobs on one target share this."""

    def __init__(self) -> None:
        self._name = secrets.token_hex()
        self._outputs: dict[tuple[str, str], Output] = {}
        self._lock = Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process has its own, however often it is sent this one."""
        return _chains_of_run, (self._name,)

    def get(self, key: str, sequence: str) -> Output | None:
        if output := self._outputs.get((key, sequence)):
            self.put(key, sequence, output)
        return output

    def put(self, key: str, sequence: str, output: Output) -> None:
        with self._lock:
            self._outputs.pop((key, sequence), None)
            self._outputs[key, sequence] = output
            if len(self._outputs) > _KNOWN_CHAINS:
                del self._outputs[next(iter(self._outputs))]


@lru_cache(maxsize=1)
def _chains_of_run(name: str) -> KnownChains:
    return KnownChains()


@dataclass(frozen=True)
class Runner:
    executor: Executor
    progress: Progress = silent
    on_rows: OnRows | None = None
    """Gets an unfinished assessment a few times a second while its models are first scored."""
    before_models: Callable[[], object] = int
    chains: KnownChains = field(default_factory=KnownChains)

    def update(self, assessment: Assessment, changed: Collection[str] = ()) -> Assessment:
        """Finished, with the results of all the chosen scores and no others.

        changed: the options that have changed, or whose files are to be read again.
        """
        plan = make_plan(assessment.settings, assessment.pool)
        unplanned = assessment.results.keys() - plan.keys()
        if lost := sorted(name for name in unplanned - all_steps().keys() if assessment.results[name].edition):
            note = f"The results of {', '.join(lost)} are gone: no such step is registered, to bring them up to date."
            assessment = assessment.with_pool(notes=(*assessment.pool.notes, note))
        return self.run(assessment.without(*unplanned), plan, changed)

    def run(self, assessment: Assessment, plan: Plan, changed: Collection[str] = ()) -> Assessment:
        """Finished, with the results of these steps beside any others that it has."""
        assessment = replace(self.complete(assessment, plan, changed), stage="finished", waiting=None)
        return held_to_parents(assessment).ranked()

    def complete(self, assessment: Assessment, plan: Plan, changed: Collection[str] = ()) -> Assessment:
        """With the results of these steps, but not ranked by them."""
        assessment = expire(assessment, [name for name, step in plan.items() if _option_names(step) & set(changed)])
        plan = _without_lost_files(assessment, plan, changed)
        spent, whole = 0.0, part(self.progress, 0, 1)
        while due := _due_steps(assessment, plan):
            first = min(due, key=lambda step: _CHEAPEST_FIRST.index(step.scope))
            steps = {step: key for step, key in due.items() if step is first or step.scope == first.scope == "model"}
            stop = spent + (1 - spent) * _share_of_rest(assessment, steps, due, plan)
            own = replace(self, progress=part(whole, spent, stop))
            if missed := [name for step in steps for name in _earlier(step, plan) if _lacks_shared(assessment, name)]:
                assessment = expire(assessment, missed)
            elif first.scope == "model":
                assessment, spent = own._run_on_models(assessment, steps), stop
            else:
                output = own._run_once(assessment, first, steps[first])
                assessment, spent = _with_outputs(assessment, {first: output}, steps), stop
        return assessment

    def _run_once(self, assessment: Assessment, step: Step, key: str) -> Output:
        known = [assessment.results[name].output for name in (*step.needs, *step.uses) if name in assessment.results]
        shared = {name: value for output in known for name, value in output.shared.items()}
        options = {name: getattr(assessment.settings, name) for name in _option_names(step)}
        subject = TargetSubject(assessment.target, shared, options, self.progress, self.executor.threads)
        if step.scope == "sequence":
            return self._run_on_chains(step, subject, key, use_cache=assessment.settings.cache and bool(step.version))
        if step.scope == "target":
            return step.compute(subject)

        def for_each(count: int, work: Callable[[int], None]) -> None:
            self.executor.map_on_threads(work, range(count), self.progress, step.stage)

        if step.stage:
            self.progress(step.stage, 0, 1)
        values = {name: array for output in known for name, array in output.values.items()}
        local = {name: array for output in known for name, array in output.local.items()}
        return step.compute(
            PoolSubject(
                assessment.pool, assessment.context, shared, options, values, local, joined_tables(known), for_each
            )
        )

    def _run_on_chains(self, step: Step, subject: TargetSubject, key: str, *, use_cache: bool) -> Output:
        sequences = list(dict.fromkeys(subject.target.sequences))
        outputs = {sequence: known for sequence in sequences if (known := self.chains.get(key, sequence))}
        for sequence in sequences:
            if use_cache and sequence not in outputs and (shared := load_shared(step, key, sequence)):
                outputs[sequence] = Output(shared=shared)
        # The longest first, and each with its share of the threads.
        new = sorted((each for each in sequences if each not in outputs), key=len, reverse=True)
        threads, relays = max(1, self.executor.threads // max(len(new), 1)), [Relay(step.stage) for _ in new]
        subjects = [
            replace(subject, target=Target((sequence,)), progress=part(relay, 0, 1), threads=threads)
            for sequence, relay in zip(new, relays, strict=True)
        ]

        def tick() -> None:
            shares = [1 if each in outputs else relay.share for each, relay in zip(new, relays, strict=True)]
            stage = next((relay.stage for relay, share in zip(relays, shares, strict=True) if share < 1), step.stage)
            self.progress(stage, int(np.dot(shares, list(map(len, new)))), sum(map(len, new)))

        try:
            for index, output in self.executor.map(step.compute, subjects, tick, place="threads"):
                outputs[new[index]] = output
                if use_cache:
                    store_shared(step, key, new[index], output.shared)
        finally:
            for relay in relays:
                relay.stop.set()
        outputs = {sequence: outputs[sequence] for sequence in sequences}
        for sequence, output in outputs.items():
            self.chains.put(key, sequence, output)
        shared = {each.name: {s: output.shared[each.name] for s, output in outputs.items()} for each in step.shares}
        return Output(shared=shared, notes=tuple(note for output in outputs.values() for note in output.notes))

    def _run_on_models(self, assessment: Assessment, keys: Mapping[Step, str]) -> Assessment:
        def show(outputs: dict[Step, Output], waiting: Bools) -> None:
            assert self.on_rows is not None
            self.on_rows(_with_previews(replace(_with_outputs(assessment, outputs, keys), waiting=waiting)).ranked())

        results = assessment.results
        starts = {
            s: results[s.name].models if s.name in results and results[s.name].key == k else 0 for s, k in keys.items()
        }
        share = min(1, 4 * len(keys) / sum(step.scope == "model" for step in all_steps().values()))
        self.executor.expect(
            (len(assessment) - min(starts.values())) * len(assessment.target) * SECONDS_A_RESIDUE * share
        )
        self.before_models()
        is_first_pass = self.on_rows and not assessment.scored.any()
        outputs, failures = run_on_models(
            assessment, starts, self.executor, self.progress, show if is_first_pass else None
        )
        assessment = replace(_with_outputs(assessment, outputs, keys), waiting=None)
        if len(failures) == len(assessment):
            raise InputError(f"No model could be scored. {failures[0].name}: {failures[0].cause}")
        if failures:
            rest = assessment.take([index for index in range(len(assessment)) if index not in failures])
            return rest.with_problems(*failures.values())
        return assessment


def expire(assessment: Assessment, names: Collection[str]) -> Assessment:
    """With these steps due to run again. Later ones run again only if these then give something else."""
    results = {name: replace(each, key="") if name in names else each for name, each in assessment.results.items()}
    return replace(assessment, results=results)


def is_outdated(assessment: Assessment) -> bool:
    """Whether a finished assessment's scores come from another release or other parameters than these."""
    plan, results = make_plan(assessment.settings, assessment.pool), assessment.results
    plan = _without_lost_files(assessment, {name: step for name, step in plan.items() if name in shipped_steps()}, ())
    return any(name not in results or results[name].edition != edition_of(step) for name, step in plan.items())


def _due_steps(assessment: Assessment, plan: Plan) -> dict[Step, str]:
    """The steps that must run and need no longer wait, each with its key. A model's step need not wait for another."""
    digests = {name: result.digest for name, result in assessment.results.items()}
    due: dict[Step, str] = {}
    unsettled: dict[str, bool] = {}
    """For each step that has yet to run, whether it can share a pass over the models."""
    for name, step in plan.items():
        earlier = _earlier(step, plan)
        if any(each in unsettled and not (unsettled[each] and step.scope == "model") for each in earlier):
            unsettled[name] = False
            continue
        options = {option.name: getattr(assessment.settings, option.name) for option in step.options}
        inputs = [digests.get(each) for each in (*step.needs, *step.uses)]
        key, result = digest_of(edition_of(step), options, inputs), assessment.results.get(name)
        if not result or result.key != key or (step.scope in ("model", "pool") and result.models != len(assessment)):
            due[step], digests[name], unsettled[name] = key, key, step.scope == "model"
    return due


def _share_of_rest(assessment: Assessment, steps: Collection[Step], due: Collection[Step], plan: Plan) -> float:
    """Roughly, the time of these steps against that of all which are due or wait for one that is."""
    rest = {step.name for step in due}
    for name, step in plan.items():
        if not rest.isdisjoint((*step.needs, *step.uses)):
            rest.add(name)
    chains = sum(map(len, set(assessment.target.sequences))) * _SEQUENCE_COSTS[assessment.settings.priors]
    models = len(assessment) * len(assessment.target)

    def cost(step: Step) -> float:
        # A step that names its stage is a slow one.
        costs = {"sequence": chains, "target": 0, "model": models * (3 if step.stage else 1)}
        return costs.get(step.scope, models * bool(step.stage))

    return sum(map(cost, steps)) / (sum(cost(plan[name]) for name in rest) or 1)


def _earlier(step: Step, plan: Plan) -> list[str]:
    return [name for name in (*step.needs, *step.uses) if name in plan]


def _option_names(step: Step) -> set[str]:
    return {option.name for option in step.options}


def _lacks_shared(assessment: Assessment, name: str) -> bool:
    """Whether a step has run, but shares something that was not stored."""
    result = assessment.results.get(name)
    return bool(
        result and result.key and any(each.name not in result.output.shared for each in all_steps()[name].shares)
    )


def _without_lost_files(assessment: Assessment, plan: Plan, changed: Collection[str]) -> Plan:
    """Results for the target that cannot be made again, since their files have gone, stand as they are."""
    settings, touched = assessment.settings, steps_after(changed, plan)
    paths = {
        option.name: getattr(settings, option.name)
        for step in plan.values()
        for option in step.options
        if option.is_path
    }
    lost = steps_after([name for name, path in paths.items() if path and not path.exists()], plan)
    standing = [
        name
        for name, step in lost.items()
        if step.scope == "target" and name not in touched and name in assessment.results
        if all(each.name in assessment.results[name].output.shared for each in step.shares)
    ]
    superseded = with_needs(standing, plan)
    return {name: step for name, step in plan.items() if name not in superseded}


def _with_outputs(assessment: Assessment, outputs: Mapping[Step, Output], keys: Mapping[Step, str]) -> Assessment:
    results = dict(assessment.results)
    for step, output in outputs.items():
        digest = keys[step]
        if step.scope != "model":
            paths = [
                path for each in step.options if each.is_path and (path := getattr(assessment.settings, each.name))
            ]
            members = [entry.name for entry in assessment.entries] if step.scope == "pool" else []
            digest = digest_of(digest, [files_digest(paths), members] if output.digest is None else output.digest)
        output = with_declarations(step, output, assessment.numbering)
        # A step that revises the values of those it uses must stay after them.
        if step.name in results and not set(step.uses).isdisjoint(list(results)[list(results).index(step.name) :]):
            del results[step.name]
        results[step.name] = Result(output, step.scope, edition_of(step), keys[step], digest, len(assessment))
    return assessment.with_results(results)


def _with_previews(assessment: Assessment) -> Assessment:
    columns = [
        column for step in all_steps().values() for column in step.columns if column.preview in assessment.values
    ]
    values = {column.name: np.asarray(assessment.values[column.preview], float) for column in columns}
    return assessment.with_output("previews", Output(values, declared=tuple(columns)))
