"""What a score is given and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import RLock
from typing import Any, TypeVar

from qa_gui.arrays import Floats, Ints
from qa_gui.sequence import Priors
from qa_gui.structure import Model, SecondaryStructure, Target, assign_secondary, relative_accessibility

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Context:
    """What all the models of a pool share."""

    target: Target
    priors: Priors
    trained_hmm: Any = None
    """The HMM trained on this target's homologues, if any. Otherwise the shipped one serves."""
    _results: dict[Callable[..., Any], Any] = field(default_factory=dict, repr=False, init=False)
    _lock: RLock = field(default_factory=RLock, repr=False, init=False)

    def once(self, compute: "Callable[[Context], T]") -> T:
        """`compute(self)`, worked out once for the pool whichever thread asks."""
        if compute not in self._results:
            with self._lock:
                if compute not in self._results:
                    self._results[compute] = compute(self)
        return self._results[compute]

    def __reduce__(self) -> tuple[Any, ...]:
        """A child process works the results out for itself."""
        return Context, (self.target, self.priors, self.trained_hmm)


@dataclass(frozen=True, eq=False)
class Subject:
    """One placed model while it is being scored, by one thread."""

    model: Model
    context: Context
    _results: dict[Callable[..., Any], Any] = field(default_factory=dict, repr=False, init=False)

    def once(self, compute: "Callable[[Subject], T]") -> T:
        """`compute(self)`, worked out once however many scores need it."""
        if compute not in self._results:
            self._results[compute] = compute(self)
        return self._results[compute]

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
class ScoreValue:
    total: float
    """Charged for the target's residues that the model lacks, so that leaving them out never gains."""
    residues: Floats
    """(L,), better in the same direction as the total."""
    states: Ints | None = None
    """(L,): the HMM's best path."""


@dataclass(frozen=True)
class Score:
    """A row of the registry."""

    name: str
    title: str
    description: str
    """One or two plain sentences, for tooltips and help."""
    higher_is_better: bool
    compute: Callable[[Subject], ScoreValue | None]
    """Gives None where the model lacks the atoms that the score needs."""
