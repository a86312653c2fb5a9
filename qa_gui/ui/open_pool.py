"""The pool that a window has open, and all that the user has done to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from qa_gui.pipeline import Assessment, Screen
from qa_gui.project import Mark

_MOST_UNDONE = 5


class PoolState(NamedTuple):
    """A state that Undo or Redo leads to."""

    title: str
    """Of the change that lies between it and the next."""
    groups: Screen
    shown: int


@dataclass(eq=False)
class OpenPool:
    title: str = ""
    is_demo: bool = False
    groups: Screen = field(default_factory=Screen)
    """One for each sequence in what was opened. It fills as they are scored."""
    chosen: tuple[str, ...] = ()
    """The jobs of a screen that the user has selected, by name. The first is the one that is shown."""
    listed: frozenset[str] | None = None
    """The jobs that pass the user's filter; None for all."""
    marks: dict[str, Mark] = field(default_factory=dict)
    project_path: Path | None = None
    history: list[PoolState] = field(default_factory=list)
    """Where Undo leads, the nearest last."""
    future: list[PoolState] = field(default_factory=list)
    """The same for Redo."""
    _saved_groups: Screen = field(default_factory=Screen)
    _saved_marks: Mapping[str, Mark] = field(default_factory=dict)
    _fileless: frozenset[str] = frozenset()
    """The names of the models that no file holds, such as grafts."""
    _saved_fileless: frozenset[str] = frozenset()

    @property
    def unsaved(self) -> bool:
        """Whether closing would lose marks, models that were made here, or any change to a project."""
        if self.project_path is not None and self.groups != self._saved_groups:
            return True
        return self.marks != self._saved_marks or not (self.is_demo or self._fileless <= self._saved_fileless)

    def with_screens_remarks(self, shown: Assessment) -> Assessment:
        """With the notes on the whole screen's files and those that could not be ranked, which its first job has."""
        first = self.groups.jobs[0].held if self.groups.is_several and shown in self.groups else None
        if first is None or first is shown:
            return shown
        noted = shown.with_pool(notes=(*shown.pool.notes, *first.pool.notes), table_notes=first.pool.table_notes)
        return noted.with_problems(*(problem for problem in first.problems if not problem.ranked))

    def set_groups(self, groups: Screen) -> None:
        self.groups, self._fileless = groups, _fileless_models(groups)

    def hold(self, place: int) -> None:
        """Keep a job in memory, as it is about to be changed."""
        if not (job := self.groups.jobs[place]).held:
            job.held = job.open()
            self._saved_fileless |= _fileless_models(Screen([job]))

    def load(self, groups: Screen, marks: Mapping[str, Mark]) -> None:
        """Take what has been read. Marks that were made meanwhile stay."""
        self.set_groups(groups)
        self.marks, self._saved_marks, self._saved_fileless = {**marks, **self.marks}, marks, self._fileless
        self._saved_groups = groups

    def record_save(self, path: Path, groups: Screen, marks: Mapping[str, Mark]) -> None:
        self.project_path, self._saved_marks, self._saved_fileless = path, marks, _fileless_models(groups)
        self._saved_groups = groups

    def record_revision(self, title: str, before: Screen, shown: int) -> None:
        """The marks of models that only Redo could bring back go now, lest a new model of that name take them."""
        self.history = [*self.history, PoolState(title, before, shown)][-_MOST_UNDONE:]
        if self.future:
            for name in _names(*(each.groups for each in self.future)) - _names(
                *(each.groups for each in self.history)
            ):
                self.marks.pop(name, None)
        self.future = []

    def marks_lost_in(self, state: PoolState) -> list[str]:
        """The names of the starred or noted models that the pool has now, and has not in that state."""
        return sorted(self.marks.keys() & _names(self.groups) - _names(state.groups)) if self.marks else []

    def mark(self, name: str, **changes: Any) -> None:
        if (mark := replace(self.marks.get(name, Mark()), **changes)) == Mark():
            self.marks.pop(name, None)
        else:
            self.marks[name] = mark


def _held(groups: Screen) -> list[Assessment]:
    """Only these can have gained or lost models."""
    return [job.held for job in groups.jobs if job.held]


def _names(*states: Screen) -> set[str]:
    return {entry.name for groups in states for group in _held(groups) for entry in group.entries}


def _fileless_models(groups: Screen) -> frozenset[str]:
    return frozenset(entry.name for group in _held(groups) for entry in group.entries if entry.origin is None)
