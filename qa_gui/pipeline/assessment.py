"""A pool with its results: the one object that the window, the exports and the advice read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from qa_gui.arrays import Array, Bools, Floats, Ints
from qa_gui.errors import InputError
from qa_gui.io import Entry
from qa_gui.matching import Numbering, Pool
from qa_gui.pipeline.overview import overview_html
from qa_gui.pipeline.results import Result, joined_tables
from qa_gui.pipeline.settings import Settings
from qa_gui.pipeline.tables import Rows
from qa_gui.problems import Problem
from qa_gui.scores import DECISIVE, MODEL, NATIVE, RANK, USER, Column, Context, Output, Table, Track, in_table_order
from qa_gui.scores.papers import Sampling
from qa_gui.sequence import Priors
from qa_gui.structure import Model, Target

ESTIMATE_NAMES = ("quality", "quality_single", "consensus")
"""The scores from 0 to 1 that are given both for models and for residues, the best first."""


@dataclass(frozen=True, eq=False)
class Assessment:
    """M models of one target of N positions.

    A model is known by its index in `entries`, which ranking never changes. `order` lists the indices best first.
    """

    pool: Pool
    settings: Settings
    context: Context
    """The target, with what the steps of that scope share."""
    results: Mapping[str, Result] = field(default_factory=dict)
    """By the step's name. Where two give the same array, the later holds."""
    ranked_by: str = ""
    """The column that sets `rank`."""
    stage: Literal["reading", "scoring", "finished"] = "scoring"
    """While a large pool is being read, it holds only the first models, and their names may yet change."""
    waiting: Bools | None = None
    """(M,), until it is finished: the models whose own scores are not ready."""

    @classmethod
    def unscored(cls, pool: Pool, settings: Settings) -> "Assessment":
        return cls(pool, settings, Context(pool.target), waiting=np.ones(len(pool), bool))

    def __repr__(self) -> str:
        return f"<Assessment of {len(self):,} models of {len(self.target):,} residues, {len(self.problems):,} problems>"

    def _repr_html_(self) -> str:
        """What Jupyter shows."""
        return overview_html(self)

    def __len__(self) -> int:
        return len(self.pool)

    # The pool

    @property
    def target(self) -> Target:
        return self.pool.target

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.pool.entries

    @property
    def numbering(self) -> Numbering:
        return self.pool.numbering

    @property
    def native(self) -> Model | None:
        return self.pool.native

    def index(self, name: str) -> int:
        """The model with this name in the `model` column."""
        if name not in self._indices:
            best = self.entries[self.order[0]].name
            raise InputError(f"The pool has no model named {name!r}. Names are as in ranking.csv, such as {best!r}.")
        return self._indices[name]

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {entry.name: index for index, entry in enumerate(self.entries)}

    # The results

    @cached_property
    def values(self) -> dict[str, Array]:
        """(M,) for each column: float64 with NaN for none, or text with '' for none. Other names are internal."""
        return {name: array for output in self._outputs for name, array in output.values.items()}

    @cached_property
    def local(self) -> dict[str, Array]:
        """(M, N) for each track. Other names are internal."""
        return {name: array for output in self._outputs for name, array in output.local.items()}

    @cached_property
    def shared(self) -> dict[str, Any]:
        return {name: value for output in self._outputs for name, value in output.shared.items()}

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return in_table_order(each for output in self._outputs for each in output.declared if isinstance(each, Column))

    @cached_property
    def tracks(self) -> tuple[Track, ...]:
        found = {each.name: each for output in self._outputs for each in output.declared if isinstance(each, Track)}
        return tuple(sorted(found.values(), key=lambda track: -track.priority))

    @cached_property
    def tables(self) -> dict[str, Rows]:
        """Those with several rows a model, by name. Rows are in the order of `model`, which is an index."""
        return joined_tables(self._outputs)

    def table_columns(self, name: str) -> list[Column]:
        tables = [each for output in self._outputs for each in output.declared if isinstance(each, Table)]
        columns = {column.name: column for table in tables if table.name == name for column in table.columns}
        return sorted(
            (each for each in columns.values() if each.name in self.tables[name]), key=lambda each: -each.priority
        )

    @property
    def _outputs(self) -> list[Output]:
        return [result.output for result in self.results.values()]

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    def track(self, name: str) -> Track:
        return next(track for track in self.tracks if track.name == name)

    @cached_property
    def order(self) -> Ints:
        """(M,): the models' indices, best first."""
        return np.argsort(self.values["rank"], kind="stable")

    @property
    def finished(self) -> bool:
        return self.stage == "finished"

    @cached_property
    def scored(self) -> Bools:
        """(M,): the models whose own scores are ready."""
        return np.ones(len(self), bool) if self.waiting is None else ~self.waiting

    def residue_values(self, name: str, index: int) -> Floats:
        """(L,): a track along one model's own residues."""
        return self.local[name][index, self.entries[index].model.position]

    @property
    def main_track(self) -> str | None:
        """The best estimate of local quality that there is."""
        return next((name for name in (*ESTIMATE_NAMES, "hmm") if name in self.local), None)

    @property
    def sampling(self) -> Sampling | None:
        return self.shared.get("sampling")

    def sampled_ranks(self, index: int) -> Ints:
        """One model's rank under each set of weights. Empty where no sampling was done."""
        return np.zeros(0, int) if self.sampling is None else self.sampling.ranks_of(index)

    @property
    def priors(self) -> Priors | None:
        """What the sequence predicts."""
        return self.shared.get("priors")

    @property
    def priors_source(self) -> str:
        """Where the sequence predictions came from, in words."""
        if self.priors is None:
            return "none"
        files = [f"{kind} from {name}" for kind, name in self.priors.overrides.items()]
        return ", ".join([{"esm": "ESM-2", "builtin": "builtin"}[self.priors.predictor], *files])

    # What went wrong

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        """What is wrong with any file or model, each with the cause."""
        return (*self.pool.problems, *(problem for output in self._outputs for problem in output.problems))

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences that the user should see, such as why ESM-2 was not used."""
        of_steps = [note for output in self._outputs for note in output.notes]
        of_tables = [note for notes in self.pool.table_notes.values() for note in notes]
        return tuple(dict.fromkeys([*of_steps, *self.pool.notes, *of_tables]))

    def notes_of(self, *steps: str) -> tuple[str, ...]:
        return tuple(note for step in steps if step in self.results for note in self.results[step].output.notes)

    # Altered copies

    def with_pool(self, **changes: Any) -> "Assessment":
        """With other fields of the pool. Entries may be altered or appended, but not moved."""
        return replace(self, pool=replace(self.pool, **changes))

    def with_problems(self, *problems: Problem) -> "Assessment":
        return self.with_pool(problems=tuple(dict.fromkeys([*self.pool.problems, *problems])))

    def with_results(self, results: Mapping[str, Result]) -> "Assessment":
        """What has been derived from the context is kept for as long as that holds the same objects."""
        of_target = [result.output.shared for result in results.values() if result.scope == "target"]
        shared, before = {name: value for each in of_target for name, value in each.items()}, self.context.shared
        is_same = shared.keys() == before.keys() and all(shared[name] is before[name] for name in shared)
        return replace(self, results=results, context=self.context if is_same else Context(self.target, shared))

    def without(self, *steps: str) -> "Assessment":
        return self.with_results({name: result for name, result in self.results.items() if name not in steps})

    def with_output(self, name: str, output: Output) -> "Assessment":
        """With arrays that no step made. They last until the next change of the pool or its settings."""
        return replace(self, results={**self.without(name).results, name: Result(output, models=len(self))})

    def take(self, rows: Sequence[int] | Ints) -> "Assessment":
        """These models, with the scores that they had in the whole pool, and no mention of the others."""
        chosen = np.asarray(rows, int)
        entries = tuple(self.entries[row] for row in chosen.tolist())
        gone = self._indices.keys() - {entry.name for entry in entries}
        problems = tuple(problem for problem in self.pool.problems if problem.name not in gone)
        return replace(
            self.with_pool(entries=entries, problems=problems),
            results={name: result.take(chosen, gone) for name, result in self.results.items()},
            waiting=None if self.waiting is None else self.waiting[chosen],
        )

    def renamed(self, names: Sequence[str], other: Callable[[str], str] = str) -> "Assessment":
        """With a new name for each model. other: renames whatever else a problem is about."""
        new = {entry.name: name for entry, name in zip(self.entries, names, strict=True)}

        def renamed(problems: Sequence[Problem]) -> tuple[Problem, ...]:
            return tuple(replace(each, name=new.get(each.name) or other(each.name)) for each in problems)

        entries = [
            replace(e, name=name, copy_of=new.get(e.copy_of, ""), parent=new.get(e.parent, e.parent))
            for e, name in zip(self.entries, names, strict=True)
        ]
        texts = {"model": np.array(names), "copy_of": np.array([entry.copy_of for entry in entries])}
        results = {}
        for step, result in self.results.items():
            values = {name: texts.get(name, array) for name, array in result.output.values.items()}
            output = replace(result.output, values=values, problems=renamed(result.output.problems))
            results[step] = replace(result, output=output)
        return self.with_results(results).with_pool(entries=tuple(entries), problems=renamed(self.pool.problems))

    def ranked(self, by: str | None = None) -> "Assessment":
        """With `rank` by this column, or else by the best that there is. The next best breaks ties.

        Unless a column is named, a model with an impossible partner comes last, and a partner's pose breaks ties first.
        """
        keys = [self.column(by)] if by else self._ranking_columns()[:2]
        worse = [self.values[key.name] * (-1 if key.better == "higher" else 1) for key in keys]
        if not by and "is_sunk" in self.values:
            worse = [self.values["is_sunk"], *worse[:1], -self.values["pose"], *worse[1:]]
        # The sort is stable and puts NaN last, so models that tie on both keys stay in the order of their names.
        rank = np.empty(len(self))
        rank[np.lexsort([*reversed(worse), ~self.scored])] = np.arange(1, len(self) + 1)
        with_rank = self.with_output("rank", Output({"rank": rank}, declared=(RANK,)))
        return replace(with_rank, ranked_by=keys[0].name if keys else "")

    def _ranking_columns(self) -> list[Column]:
        """Best first. One that the user named beats one that was only needed for it."""
        named = {
            column.part_of or column.name for column in self.columns if column.name in (self.settings.scores or ())
        }
        usable = [
            column
            for column in self.columns
            if column.better
            and not column.part_of
            and column.group not in (MODEL, NATIVE, USER)
            and np.isfinite(self.values[column.name]).any()
        ]
        return sorted(usable, key=lambda each: (each.priority < DECISIVE, each.name not in named, -each.priority))
