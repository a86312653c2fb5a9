"""The result of assessing a pool: the one object that the window, the exports and the advice read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from qa_gui.arrays import Array, Bools, Floats, Ints
from qa_gui.errors import InputError
from qa_gui.io import GRAFT, Entry
from qa_gui.matching import Numbering, pool_numbering
from qa_gui.pipeline.columns import Column, Track
from qa_gui.pipeline.settings import Settings
from qa_gui.problems import Problem
from qa_gui.scores.papers import Sampling
from qa_gui.sequence import Priors
from qa_gui.structure import Model, Target

if TYPE_CHECKING:
    from qa_gui.scores import Context

ESTIMATE_NAMES = ("quality", "quality_single", "consensus")
"""The scores from 0 to 1 that are given both for models and for residues, the best first."""


@dataclass(frozen=True, eq=False)
class Assessment:
    """M models of one target of N positions.

    A model is known by its index in `entries`, which ranking never changes. `order` lists the indices best first.
    """

    paths: tuple[Path, ...]
    """What the user opened."""
    settings: Settings
    target: Target
    entries: tuple[Entry, ...]
    problems: tuple[Problem, ...]
    """What is wrong with the files, each with the cause."""
    label: str = ""
    """What tells this group from the others that were opened with it, such as `K12A`."""
    inputs: frozenset[str] = frozenset()
    """The files that it was made from. Nothing may be written over them."""
    native: Model | None = None
    """Placed on the target."""
    context: "Context | None" = None
    """What the scores share. None until it is ready, and if no chosen score needs it."""
    columns: tuple[Column, ...] = ()
    """The columns that this pool has, in order."""
    values: Mapping[str, Array] = field(default_factory=dict)
    """(M,) for each column: float64 with NaN for none, or text with '' for none. Other names are internal evidence."""
    tracks: tuple[Track, ...] = ()
    local: Mapping[str, Array] = field(default_factory=dict)
    """(M, N) for each track. Other names are internal evidence."""
    measured: frozenset[str] = frozenset()
    """The names in `values` and `local` that depend on each model alone, and so survive a change of the pool."""
    fingerprint: str = ""
    """That of the release that measured them."""
    scored: Bools = field(default_factory=lambda: np.zeros(0, bool))
    """(M,): the models whose own scores are ready."""
    finished: bool = False
    """False in the snapshots shown while scoring, which lack the columns that need the whole pool."""
    all_read: bool = True
    """False in the first snapshot of a large pool. It holds only the first models, and their names may yet change."""
    ranked_by: str = ""
    """The column that sets `rank`."""
    sampling: Sampling | None = None
    reading_notes: tuple[str, ...] = ()
    preparation_notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Assessment of {len(self):,} models of {len(self.target):,} residues, {len(self.problems):,} problems>"

    def __len__(self) -> int:
        return len(self.entries)

    @property
    def priors(self) -> Priors | None:
        """What the sequence predicts."""
        return self.context.priors if self.context else None

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences that the user should see, such as why ESM-2 was not used."""
        return self.preparation_notes + self.reading_notes

    @property
    def own_values(self) -> dict[str, Array]:
        """Those of `values` that are `measured`."""
        return {name: array for name, array in self.values.items() if name in self.measured}

    @property
    def own_local(self) -> dict[str, Array]:
        """Those of `local` that are `measured`."""
        return {name: array for name, array in self.local.items() if name in self.measured}

    @cached_property
    def order(self) -> Ints:
        """(M,): the models' indices, best first."""
        return np.argsort(self.values["rank"], kind="stable")

    @cached_property
    def numbering(self) -> Numbering:
        """The chain names and residue numbers that most of the pool's files use."""
        files = [entry for entry in self.entries if entry.source != GRAFT]
        return pool_numbering(self.target, [entry.model for entry in files or self.entries])

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {entry.name: index for index, entry in enumerate(self.entries)}

    def index(self, name: str) -> int:
        """The model with this name in the `model` column."""
        if name not in self._indices:
            best = self.entries[self.order[0]].name
            raise InputError(f"The pool has no model named {name!r}. Names are as in ranking.csv, such as {best!r}.")
        return self._indices[name]

    def adding(self, values: Mapping[str, Array], local: Mapping[str, Array] | None = None) -> "Assessment":
        """A copy with more numbers in `values` and `local`."""
        numbers = {name: np.asarray(array, np.float64) for name, array in values.items()}
        return replace(self, values={**self.values, **numbers}, local={**self.local, **(local or {})})

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    def track(self, name: str) -> Track:
        return next(track for track in self.tracks if track.name == name)

    def residue_values(self, name: str, index: int) -> Floats:
        """(L,): a track along one model's own residues."""
        return self.local[name][index, self.entries[index].model.position]

    def sampled_ranks(self, index: int) -> Ints:
        """One model's rank under each set of weights. Empty where no sampling was done."""
        return np.zeros(0, int) if self.sampling is None else self.sampling.ranks_of(index)

    @property
    def main_track(self) -> str | None:
        """The best estimate of local quality that there is."""
        return next((name for name in (*ESTIMATE_NAMES, "hmm") if name in self.local), None)

    @property
    def priors_source(self) -> str:
        """Where the sequence predictions came from, in words."""
        if self.priors is None:
            return "none"
        files = [f"{kind} from {name}" for kind, name in self.priors.overrides.items()]
        return ", ".join([{"esm": "ESM-2", "builtin": "builtin"}[self.priors.predictor], *files])
