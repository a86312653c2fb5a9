"""What a step is given, by its scope. It sees the results of the steps that it needs, and its own options."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from threading import RLock
from typing import Any, TypeVar

from qa_gui.arrays import Array, Floats
from qa_gui.io import Entry
from qa_gui.matching import Pool
from qa_gui.progress import Progress, silent
from qa_gui.sequence import Priors
from qa_gui.structure import Model, SecondaryStructure, Target, assign_secondary, relative_accessibility

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Context:
    """A target, and all that is known of it before any model is seen."""

    target: Target
    shared: Mapping[str, Any] = field(default_factory=dict)
    _derived: dict[Callable[..., Any], Any] = field(default_factory=dict, repr=False)
    _lock: RLock = field(default_factory=RLock, repr=False)

    @property
    def priors(self) -> Priors:
        return self.shared["priors"]

    def once(self, compute: "Callable[[Context], T]") -> T:
        """`compute(self)`, worked out once for the pool whichever thread asks."""
        if compute not in self._derived:
            with self._lock:
                if compute not in self._derived:
                    self._derived[compute] = compute(self)
        return self._derived[compute]

    def only(self, names: Collection[str]) -> "Context":
        """With less to send to another process."""
        return replace(self, shared={name: value for name, value in self.shared.items() if name in names})

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process derives the rest for itself."""
        return Context, (self.target, self.shared)


@dataclass(frozen=True, eq=False)
class TargetSubject:
    """For a step of the scope `target`; and for one of the scope `sequence`, whose target is that one chain."""

    target: Target
    shared: Mapping[str, Any]
    """What a step of the scope `sequence` shares is, for the later steps, a dictionary by sequence."""
    options: Mapping[str, Any]
    progress: Progress = silent
    threads: int = 1
    """How many it may use."""


@dataclass(frozen=True, eq=False)
class Subject:
    """One placed model of L residues while it is being scored, by one thread."""

    model: Model
    context: Context
    entry: Entry | None = None
    """With what the model's files say of it. The pipeline always gives one."""
    shared: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)
    local: dict[str, Array] = field(default_factory=dict)
    """(L, ...)."""
    _derived: dict[Callable[..., Any], Any] = field(default_factory=dict, repr=False, init=False)

    def once(self, compute: "Callable[[Subject], T]") -> T:
        """`compute(self)`, worked out once however many steps need it."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return self._derived[compute]

    @property
    def secondary(self) -> SecondaryStructure:
        return self.once(_secondary)

    @property
    def accessibility(self) -> Floats:
        """(L,), 0 to 1."""
        return self.once(_accessibility)


def _secondary(subject: Subject) -> SecondaryStructure:
    return assign_secondary(subject.model)


def _accessibility(subject: Subject) -> Floats:
    return relative_accessibility(subject.model)


@dataclass(frozen=True, eq=False)
class PoolSubject:
    """M models of a target of N positions."""

    pool: Pool
    context: Context
    shared: Mapping[str, Any]
    options: Mapping[str, Any]
    values: Mapping[str, Array]
    """(M, ...)."""
    local: Mapping[str, Array]
    """(M, N, ...), NaN where a model has no residue."""
    tables: Mapping[str, Mapping[str, Array]]
    for_each: Callable[[int, Callable[[int], None]], None]
    """Runs `work(i)` for every i below a count, on all the threads."""

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.pool.entries
