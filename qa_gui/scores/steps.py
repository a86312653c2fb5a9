"""A step: one piece of the work, with what it needs and what it gives.

What to compute for `--scores`, what to redo after a change, the cache's key and the progress all follow from the
graph that the steps form. A `Step` at the top of any module under `scores/` is part of it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.matching import Pool
from qa_gui.problems import Problem
from qa_gui.scores.declarations import ENERGIES, PAPERS, Column, Shared, Table, Track
from qa_gui.scores.options import Option
from qa_gui.scores.subject import Subject

Scope = Literal["sequence", "target", "model", "pool"]
"""A step runs once for each different chain, once for all the chains together, once for each model, or once for all
the models together."""


@dataclass(frozen=True, eq=False)
class Output:
    """What a step returns. Values and tracks that it does not declare are kept for later steps, and not shown."""

    values: Mapping[str, Any] = field(default_factory=dict)
    """For one model, numbers or small arrays. For a pool, (M, ...) arrays."""
    local: Mapping[str, Any] = field(default_factory=dict)
    """For one model, (L, ...) arrays along its residues. For a pool, (M, N, ...) along the target's."""
    shared: Mapping[str, Any] = field(default_factory=dict)
    tables: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By the table's name, the columns of its rows. For a pool, `model` holds each row's index."""
    declared: tuple[Column | Track | Table, ...] = ()
    """Columns and tracks that depend on the pool, beside or in place of the step's own."""
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    digest: str | None = None
    """Tells this output from others of the same step and options. While it stays the same, the models that later
    steps have scored are not scored again. By default, a pool's step gives something new with any change of models."""
    provisional: bool = False
    """Whether another try might do better, so that a result from the cache gets one."""


@dataclass(frozen=True)
class Condition:
    holds: Callable[[Pool, Mapping[str, Any]], bool]
    """Given the pool and all the options."""
    words: str
    """What the step needs, to follow "needs"."""


SEVERAL_CHAINS = Condition(
    lambda pool, options: len(pool.target.sequences) > 1, "two or more chains, and these models have one"
)


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    scope: Scope
    compute: Callable[[Any], Output]
    """Takes a `TargetSubject` for the first two scopes, else a `Subject` or a `PoolSubject`."""
    gives: tuple[Column | Track | Table | Shared, ...] = ()
    needs: tuple[str, ...] = ()
    """The steps that must run first."""
    uses: tuple[str, ...] = ()
    """The steps that run first if they run at all."""
    options: tuple[Option, ...] = ()
    version: int | None = None
    """Raise it with any change that alters a result. Without one, results are never cached."""
    stage: str = ""
    """What the progress bar says meanwhile."""
    only_if: Condition | None = None
    """Where it does not hold, the step is left out, and those that need it do without."""
    always: bool = False
    """Whether it runs whatever scores the user names."""
    reads_pae: bool = False
    """Whether it opens the predictor's files, which are then got ready."""

    @property
    def columns(self) -> list[Column]:
        return [each for each in self.gives if isinstance(each, Column)]

    @property
    def shares(self) -> list[Shared]:
        return [each for each in self.gives if isinstance(each, Shared)]


@dataclass(frozen=True, eq=False)
class ScoreValue:
    total: float
    """Charged for the target's residues that the model lacks, so that leaving them out never gains."""
    residues: Floats
    """(L,), better in the same direction as the total."""


Score = Callable[[Subject], ScoreValue | None]
"""Gives None where the model lacks the atoms that the score needs."""


def energy_step(name: str, title: str, description: str, score: Score, *, priority: int, version: int = 1) -> Step:
    """For an energy, which reads coordinates alone."""
    return _score_step(Column(name, title, description, "lower", ENERGIES, 1, priority), score, (), version)


def paper_step(
    name: str,
    title: str,
    description: str,
    score: Score,
    *,
    priority: int,
    needs: tuple[str, ...] = (),
    version: int = 1,
) -> Step:
    """For one of the papers' scores, which read what the sequence predicts."""
    return _score_step(
        Column(name, title, description, "higher", PAPERS, 3, priority), score, ("priors", *needs), version
    )


def _score_step(column: Column, score: Score, needs: tuple[str, ...], version: int) -> Step:
    track = Track(column.name, column.title, column.description, column.better, exported=False)
    compute = partial(_total_and_residues, column.name, score)
    return Step(column.name, "model", compute, (column, track), ("secondary", *needs), version=version)


def _total_and_residues(name: str, score: Score, subject: Subject) -> Output:
    value = subject.once(score)
    return Output({name: np.nan}) if value is None else Output({name: value.total}, {name: value.residues})
