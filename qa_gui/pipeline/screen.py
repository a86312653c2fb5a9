"""A screen: the jobs of a run, of a project or of a batch. A job is the models of one sequence, ranked together.

Only the jobs' rows of the table need be in memory. The rest of each can wait on disk until it is asked for.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import cached_property, partial
from pathlib import Path
from typing import Any, overload
from weakref import ref

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.errors import InputError
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.groups import GroupSummary, summarise
from qa_gui.pipeline.screen_table import ScreenTable, screen_table
from qa_gui.pipeline.sites import bound_shares, placed_on
from qa_gui.pipeline.stored import Folder, PieceFile, Pieces, pack_group, read_group, unpack_group, write_group
from qa_gui.progress import Progress, part
from qa_gui.structure import Model, Target, fit_onto

FEW_JOBS = 8
"""So many are simply kept in memory."""
_KEPT_OPEN = 4


class Job:
    """One row of a screen, and the way to its assessment."""

    def __init__(self, read: Callable[[], Assessment], summary: GroupSummary | None = None) -> None:
        self._read, self._summary = read, summary
        self._opened: Callable[[], Assessment | None] = lambda: None
        self.held: Assessment | None = None
        """Its assessment, if that is kept in memory for good."""

    @classmethod
    def holding(cls, group: Assessment) -> "Job":
        job = cls(lambda: group)
        job.held = job.open()
        return job

    @property
    def summary(self) -> GroupSummary:
        self._summary = self._summary or summarise(self.open())
        return self._summary

    @property
    def opened(self) -> Assessment | None:
        """Its assessment, if that is in memory."""
        return self._opened()

    def open(self) -> Assessment:
        """The same object for as long as anything holds it."""
        if (group := self.opened) is None:
            self._opened = ref(group := self._read())
        return group

    def changed(self, change: Callable[[Assessment], Assessment]) -> "Job":
        """With a change that alters no row of the table. Unless the job is held, it is made on each opening."""
        return Job.holding(change(self.held)) if self.held else Job(lambda: change(self.open()), self._summary)


class JobStore:
    """Puts jobs on disk. What the pools of one run have in common is kept once, here."""

    def __init__(self, paths: tuple[Path, ...], inputs: frozenset[str]) -> None:
        self.pieces = PieceFile()
        self._paths, self._inputs = paths, inputs

    def bare(self, group: Assessment) -> Assessment:
        """Without what `job` gives back to it."""
        return group.with_pool(inputs=frozenset(), paths=() if group.pool.paths == self._paths else group.pool.paths)

    def put(self, group: Assessment) -> Job:
        return self.add(summarise(group), pack_group(self.bare(group)))

    def add(self, summary: GroupSummary, pieces: Pieces) -> Job:
        self.pieces.add(pieces)
        return self.job(summary, next(iter(pieces)))

    def job(self, summary: GroupSummary, piece: str) -> Job:
        """One whose pieces are here already."""
        return Job(partial(self._read, summary.job, piece), summary)

    def _read(self, name: str, piece: str) -> Assessment:
        try:
            group = unpack_group(piece, self.pieces.read)
        except Exception as error:  # The zip, JSON and array readers each have errors of their own for damage.
            raise InputError(f"The stored results of {name} are damaged ({error}).") from error
        return group.with_pool(inputs=self._inputs, paths=group.pool.paths or self._paths)


class Screen(Sequence[Assessment]):
    """An assessment for each job, the one with most models first. It never changes."""

    def __init__(self, jobs: Iterable[Assessment | Job] = (), waiting: int = 0) -> None:
        self.jobs = tuple(job if isinstance(job, Job) else Job.holding(job) for job in jobs)
        self.waiting = waiting
        """How many more are still to be scored."""
        self._latest: deque[Assessment] = deque(maxlen=_KEPT_OPEN)

    @classmethod
    def of(cls, groups: Sequence[Assessment]) -> "Screen":
        return groups if isinstance(groups, Screen) else cls(groups)

    def __repr__(self) -> str:
        return f"<Screen of {len(self):,} jobs>"

    def __len__(self) -> int:
        return len(self.jobs)

    @overload
    def __getitem__(self, index: int) -> Assessment: ...
    @overload
    def __getitem__(self, index: slice) -> "Screen": ...
    def __getitem__(self, index: int | slice) -> "Assessment | Screen":
        if isinstance(index, slice):
            return Screen(self.jobs[index])
        self._latest.append(group := self.jobs[index].open())
        return group

    def __iter__(self) -> Iterator[Assessment]:
        return (job.open() for job in self.jobs)

    def __contains__(self, group: object) -> bool:
        return self.place_of(group) is not None

    @property
    def is_several(self) -> bool:
        """Whether it has more than one job, or will have."""
        return len(self) + self.waiting > 1

    def place_of(self, group: object) -> int | None:
        """The index of this very assessment. It opens no job."""
        return next((place for place, job in enumerate(self.jobs) if group is not None and job.opened is group), None)

    def named(self, name: str) -> Assessment:
        """The job with this name in the `job` column."""
        return self[self.index_of(name)]

    def index_of(self, name: str) -> int:
        if name not in self.indices:
            example = self.summaries[self.table.order[0]].job
            raise InputError(f"The screen has no job named {name!r}. Names are as in groups.csv, such as {example!r}.")
        return self.indices[name]

    @cached_property
    def indices(self) -> dict[str, int]:
        return {summary.job: index for index, summary in enumerate(self.summaries)}

    @cached_property
    def summaries(self) -> tuple[GroupSummary, ...]:
        return tuple(job.summary for job in self.jobs)

    @cached_property
    def table(self) -> ScreenTable:
        return screen_table(self.summaries)

    def bound_shares(self, jobs: Iterable[int] | None = None) -> dict[str, Floats]:
        """As `sites.bound_shares`, over the jobs with these indices, or all."""
        chosen = list(range(len(self)) if jobs is None else jobs)
        return bound_shares([self.summaries[job] for job in chosen], [self.table.bindings[job] for job in chosen])

    def binder_on(self, job: int, reference: Model, target: Target) -> Model | None:
        """The binder of a job's best model, moved as its target is laid on that of a placed model of another job.

        None if the two share no target.
        """
        group, binding = self[job], self.table.bindings[job]
        model = group.entries[group.order[0]].model
        shared = placed_on(model, group.target, target, binding.target)
        binder = model.take(np.isin(model.chain, binding.binder))
        return fit_onto(shared, reference).move(binder) if len(shared) and len(binder) else None

    def replaced(self, index: int, group: Assessment) -> "Screen":
        return Screen([*self.jobs[:index], group, *self.jobs[index + 1 :]], self.waiting)

    def changed(self, change: Callable[[Assessment], Assessment]) -> "Screen":
        return Screen((job.changed(change) for job in self.jobs), self.waiting)


def write_groups(
    folder: Folder, groups: Iterable[Assessment], count: int, progress: Progress, *, with_summaries: bool = True
) -> None:
    """Of many, one at a time is in memory. with_summaries: for `read_summaries`."""
    inputs: dict[int, frozenset[str]] = {}
    rows: list[dict[str, Any]] = []
    for number, group in enumerate(groups, 1):
        inputs[id(group.pool.inputs)] = group.pool.inputs
        row: dict[str, Any] = {"summary": asdict(summarise(group))} if with_summaries or count > FEW_JOBS else {}
        if number == 1:
            paths = group.pool.paths
        if number == 1 or count <= FEW_JOBS:
            write_group(folder / number, group, part(progress, (number - 1) / count, number / count))
        else:
            progress("Saving", number, count)
            pieces = pack_group(group.with_pool(paths=()) if group.pool.paths == paths else group)
            row["pieces"] = list(pieces)
            for name in (name for name in pieces if f"pieces/{name}" not in folder.archive.NameToInfo):
                with folder.create(f"pieces/{name}", compress=False) as member:
                    member.write(pieces[name])
        rows.append(row)
    folder.write_json("groups", {"count": count, "inputs": sorted(set().union(*inputs.values())), "jobs": rows})


def read_summaries(folder: Folder) -> list[GroupSummary]:
    return [GroupSummary.from_json(row["summary"]) for row in folder.read_json("groups")["jobs"]]


def read_groups(folder: Folder, progress: Progress) -> Screen:
    """It needs the file no longer."""
    about = folder.read_json("groups")
    inputs, count = frozenset(about["inputs"]), max(len(about["jobs"]), 1)
    jobs: list[Assessment | Job] = [first := read_group(folder / 1, inputs, part(progress, 0, 1 / count))]
    store = JobStore(first.pool.paths, inputs)
    for number, row in enumerate(about["jobs"][1:], 2):
        if "pieces" not in row:
            jobs.append(read_group(folder / number, inputs, part(progress, (number - 1) / count, number / count)))
            continue
        progress("Opening", number, count)
        store.pieces.add({n: folder.archive.read(f"pieces/{n}") for n in row["pieces"] if n not in store.pieces})
        jobs.append(store.job(GroupSummary.from_json(row["summary"]), row["pieces"][0]))
    return Screen(jobs)
