"""Scoring a screen's jobs. Of many, each is put on disk and in the cache as it ends, and the workers share them out."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from qa_gui.errors import Cancelled, InputError, OptionError
from qa_gui.io import unpack_tar_members
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.cache import job_keys, load_job, store_job, worth_caching
from qa_gui.pipeline.executors import LocalExecutor, Place, Relay
from qa_gui.pipeline.groups import GroupSummary, summarise
from qa_gui.pipeline.model_steps import SECONDS_A_RESIDUE, model_failure
from qa_gui.pipeline.plan import make_plan
from qa_gui.pipeline.runner import KnownChains, Runner
from qa_gui.pipeline.screen import FEW_JOBS, Job, JobStore, Screen
from qa_gui.pipeline.settings import all_options
from qa_gui.pipeline.stored import Pieces, pack_group
from qa_gui.problems import Problem
from qa_gui.progress import part
from qa_gui.scores import shipped_steps

OnJobs = Callable[[Screen], None]
"""Gets the jobs that are finished so far, now and then."""

SMALL_JOB = 25
"""Models. A larger job is itself shared among the workers."""

_JOB_AS_MODELS = 3
"""What a job costs beyond its models, which is mostly the prediction of its new chain."""
_SHOW_SECONDS = 0.5
_SHOWING_SHARE = 0.05
"""The most of the time that goes on bringing the table up to date."""


def score_jobs(groups: list[Assessment], runner: Runner, on_jobs: OnJobs | None = None) -> Screen:
    """Empties the list, so that each job's models leave memory as it ends. `runner.on_rows` follows the first.

    A job that cannot be scored becomes a problem of the first one that can.
    """
    if len(groups) == 1:
        return Screen([runner.update(groups.pop())])
    return _Screening(groups, runner, on_jobs).run()


def without_option(group: Assessment, error: OptionError) -> Assessment:
    """With a note that an option which suits another group is not used for this one."""
    title = all_options()[error.option].title.lower().removeprefix("rank by ")
    cause = f"the {title} that you gave is not used for this group. {error}"
    return group.with_problems(Problem(f"unused_{error.option}", group.pool.label, cause, ranked=True))


class _Screening:
    def __init__(self, groups: list[Assessment], runner: Runner, on_jobs: OnJobs | None) -> None:
        self._runner, self._on_jobs = runner, on_jobs
        self._is_many, self._first_pool = len(groups) > FEW_JOBS, groups[0].pool
        self._store = JobStore(self._first_pool.paths, self._first_pool.inputs)
        self._plan = make_plan(groups[0].settings)
        # ESM-2 must not come within reach halfway through, or the jobs could not be compared.
        choice = {name: step for name, step in self._plan.items() if name == "predictor"}
        chosen = replace(runner, progress=part(runner.progress, 0, 0)).complete(groups[0], choice).results
        settled = {name: chosen[name] for name in choice}
        self._waiting = {at: group.with_results({**group.results, **settled}) for at, group in enumerate(groups)}
        groups.clear()
        self._keys = job_keys(list(self._waiting.values())) if self._is_many else [""] * len(self._waiting)
        self._costs = [(len(group) + _JOB_AS_MODELS) * len(group.target) for group in self._waiting.values()]
        self._spent, self._total, self._ended = 0, sum(self._costs), 0
        self._jobs: dict[int, Job] = {}
        self._failures: list[Problem] = []
        self._showing_due = 0.0

    def run(self) -> Screen:
        self._score_first()
        for index in [index for index in self._waiting if self._keys[index]]:
            self._report()
            if job := self._cached(index):
                self._waiting.pop(index)
                self._end(index, job)
        for index in [at for at, group in self._waiting.items() if len(group) > SMALL_JOB or not self._is_many]:
            group = self._waiting.pop(index)
            self._end(index, self._kept(index, _score_leniently(group, self._own_runner(index, on_rows=None))))
        paes = [e.pae_origin for group in self._waiting.values() for e in group.entries if e.pae_origin]
        is_read = any(step.reads_pae for step in self._plan.values())
        with unpack_tar_members(paes * is_read, lambda *_: self._report()) as copies:
            # Another process would know neither those copies nor the steps that the user has registered.
            self._share_out("threads" if copies or self._plan.keys() - shipped_steps().keys() else "anywhere")
        first, *others = (job for _, job in sorted(self._jobs.items()))
        return Screen([first.open().with_problems(*self._failures) if self._failures else first, *others])

    def _score_first(self) -> None:
        """The options must fit it. It stays in memory, and has what is said about the reading as a whole."""
        for index in list(self._waiting):
            group = self._waiting.pop(index)
            if index:
                group = group.with_pool(notes=self._first_pool.notes, table_notes=self._first_pool.table_notes)
            try:
                job = None if index else self._cached(index)
                group = job.open() if job else self._own_runner(index).update(group)
            except InputError as error:
                if isinstance(error, OptionError) or not self._waiting:
                    raise
                self._end(index, _failures(group, error))
                continue
            if self._keys[index] and not (job or index) and worth_caching([group]):
                store_job(self._keys[index], summarise(group), pack_group(self._store.bare(group)))
            self._end(index, Job.holding(group))
            return

    def _share_out(self, place: Place) -> None:
        executor, indices = self._runner.executor, list(self._waiting)
        if place == "anywhere":
            executor.expect((self._total - self._spent) * SECONDS_A_RESIDUE)

        def tasks() -> Iterator[tuple[Assessment, str]]:
            return ((self._store.bare(self._waiting[index]), self._keys[index]) for index in indices)

        work = _ScoreJob(self._runner.chains, Relay())
        try:
            for at, answer in executor.map(work, tasks(), self._report, lambda t, e: _failures(t[0], e), place):
                self._waiting.pop(indices[at])
                self._end(indices[at], answer if isinstance(answer, list) else self._store.add(*answer))
        finally:
            work.progress.stop.set()

    def _cached(self, index: int) -> Job | None:
        found = load_job(self._keys[index], self._store.pieces) if self._keys[index] else None
        return self._store.job(*found) if found else None

    def _kept(self, index: int, outcome: Assessment | list[Problem]) -> Job | list[Problem]:
        if isinstance(outcome, list):
            return outcome
        if not self._is_many:
            return Job.holding(outcome)
        return self._store.add(*_packed(self._store.bare(outcome), self._keys[index]))

    def _own_runner(self, index: int, **changes: None) -> Runner:
        ends = self._spent / self._total, (self._spent + self._costs[index]) / self._total
        inner = part(self._runner.progress, *ends)
        return replace(self._runner, progress=lambda _, done, total: inner(self._stage, done, total), **changes)  # type: ignore[arg-type]

    @property
    def _stage(self) -> str:
        return f"Scoring job {min(self._ended + 1, len(self._costs)):,} of {len(self._costs):,}"

    def _report(self) -> None:
        self._runner.progress(self._stage, self._spent, self._total)

    def _end(self, index: int, outcome: Job | list[Problem]) -> None:
        self._spent, self._ended = self._spent + self._costs[index], self._ended + 1
        if isinstance(outcome, list):
            self._failures += outcome
            return
        self._jobs[index] = outcome
        if self._on_jobs and (start := time.monotonic()) > self._showing_due:
            self._on_jobs(Screen((job for _, job in sorted(self._jobs.items())), len(self._costs) - self._ended))
            self._showing_due = start + max(_SHOW_SECONDS, (time.monotonic() - start) / _SHOWING_SHARE)


@dataclass(frozen=True)
class _ScoreJob:
    """The work of one worker, in this process or another."""

    chains: KnownChains
    progress: Relay

    def __call__(self, task: tuple[Assessment, str]) -> tuple[GroupSummary, Pieces] | list[Problem]:
        group, key = task
        with LocalExecutor(1) as executor:
            outcome = _score_leniently(group, Runner(executor, self.progress, chains=self.chains))
        return outcome if isinstance(outcome, list) else _packed(outcome, key)


def _packed(group: Assessment, key: str) -> tuple[GroupSummary, Pieces]:
    summary, pieces = summarise(group), pack_group(group)
    if key and worth_caching([group]):
        store_job(key, summary, pieces)
    return summary, pieces


def _score_leniently(group: Assessment, runner: Runner) -> Assessment | list[Problem]:
    while True:
        try:
            return runner.update(group)
        except OptionError as error:
            group = replace(without_option(group, error), settings=group.settings.replace(**{error.option: None}))
        except Cancelled:
            raise
        except Exception as error:  # Whatever one job sets off, the others are still scored.
            return _failures(group, error)


def _failures(group: Assessment, error: Exception) -> list[Problem]:
    unranked = [problem for problem in group.pool.problems if not problem.ranked]
    return [*unranked, *(model_failure(entry, error) for entry in group.entries)]
