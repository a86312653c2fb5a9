"""What the user is looking at. Panes never call each other: they read and set this."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Flag, auto

import numpy as np
from PySide6.QtCore import QObject, Signal

from qa_gui.arrays import Ints
from qa_gui.pipeline import Assessment
from qa_gui.structure import Model
from qa_gui.ui.short_names import ShortNames

MOST_COMPARED = 8
"""More selected models than this are exported and starred together, but not drawn."""
BY_CHAIN = "chain"
"""The one colouring that is not a track."""


class Change(Flag):
    POOL = auto()
    """Another target, or none. It comes with every other change."""
    SCORES = auto()
    """A new `Assessment` of the same target. Models' indices may have changed."""
    ROWS = auto()
    """More models have been scored. Nothing about the selected ones has changed."""
    MODELS = auto()
    RESIDUES = auto()
    ZOOM = auto()
    """The picked residues are to be brought into view."""
    MORPH = auto()
    """The second model's change into the first is to be played."""
    HOVER = auto()
    COLOURING = auto()
    PREVIEWS = auto()
    MARKS = auto()
    THEME = auto()


NOTHING = Change(0)
EVERYTHING = ~(Change.ZOOM | Change.MORPH)


@dataclass(frozen=True, eq=False)
class Preview:
    """A structure from outside the pool, drawn over the current model."""

    name: str
    model: Model
    """Placed on the target, and already in the frame of the current model's own coordinates."""


class Selection(QObject):
    changed = Signal(Change)

    def __init__(self) -> None:
        super().__init__()
        self.assessment: Assessment | None = None
        self.models: tuple[int, ...] = ()
        """Indices into the assessment's entries. The first is the current model."""
        self.residues: Ints = np.zeros(0, int)
        """The picked positions of the target, ascending."""
        self.hover: int | None = None
        self.previews: tuple[Preview, ...] = ()
        self.follows_best = True
        """Until the user chooses a model, the best one is selected."""
        self._colouring: str | None = None
        self._short_names: tuple[object, ShortNames] = None, ShortNames()
        """With the entries that they are for."""

    @property
    def short_names(self) -> ShortNames:
        if self.assessment is not None and self._short_names[0] is not self.assessment.entries:
            self._short_names = self.assessment.entries, ShortNames(entry.name for entry in self.assessment.entries)
        return self._short_names[1]

    @property
    def compared(self) -> tuple[int, ...]:
        return self.models[:MOST_COMPARED]

    @property
    def colouring(self) -> str:
        """A track's name, or BY_CHAIN. Until the user chooses, it is the best estimate of local quality."""
        if self.assessment is None or self._colouring == BY_CHAIN:
            return BY_CHAIN
        if any(track.name == self._colouring for track in self.assessment.tracks):
            return str(self._colouring)
        return self.assessment.main_track or BY_CHAIN

    def show(self, assessment: Assessment | None, *, same_pool: bool = False) -> None:
        """Put another result in every pane. Within one pool the selected models stay selected, by name.

        One that was made here, and is gone, gives way to its parent.
        """
        before, self.assessment = self.assessment, assessment
        if before is None or assessment is None or not same_pool or before.target != assessment.target:
            self.models = () if assessment is None else _best(assessment)
            self.residues, self.hover, self.previews, self.follows_best = np.zeros(0, int), None, (), True
            self.changed.emit(EVERYTHING)
            return
        if self.models and _only_more_rows(before, assessment, self.compared):
            self.changed.emit(Change.ROWS)
            return
        self.previews = ()
        if not self.models or (self.follows_best and assessment.finished):
            self.models = _best(assessment)
        elif before.entries is not assessment.entries:
            names = assessment.values["model"].tolist()
            indices = dict(zip(names, range(len(names)), strict=True))
            entries = [before.entries[index] for index in self.models]
            kept = dict.fromkeys(indices.get(entry.name, indices.get(entry.parent)) for entry in entries)
            self.models = tuple(index for index in kept if index is not None) or _best(assessment)
        self.changed.emit(Change.SCORES)

    def choose_models(self, indices: Iterable[int]) -> None:
        """Select these, the first as the current model."""
        models = tuple(dict.fromkeys(map(int, indices)))
        self.follows_best = False
        if models != self.models:
            self.models, self.previews = models, ()
            self.changed.emit(Change.MODELS)

    def click_model(self, index: int, *, adding: bool) -> None:
        """Select it alone or, when `adding`, put it into the selection or take it out."""
        others = [model for model in self.models if model != index]
        if not adding:
            self.choose_models([index])
        else:
            self.choose_models(others if index in self.models and others else [*others, index])

    def pick_residues(self, positions: Iterable[int] | Ints, *, zoom: bool = False) -> None:
        self.residues = np.unique(np.fromiter(positions, int))
        self.changed.emit(Change.RESIDUES | Change.ZOOM if zoom else Change.RESIDUES)

    def morph(self) -> None:
        self.changed.emit(Change.MORPH)

    def point_at(self, position: int | None) -> None:
        if position != self.hover:
            self.hover = position
            self.changed.emit(Change.HOVER)

    def colour_by(self, name: str) -> None:
        self._colouring = name
        self.changed.emit(Change.COLOURING)

    def preview(self, previews: Iterable[Preview]) -> None:
        """They stay until the models or the scores change."""
        self.previews = tuple(previews)
        self.changed.emit(Change.PREVIEWS)


def _only_more_rows(before: Assessment, after: Assessment, models: tuple[int, ...]) -> bool:
    alike = after.entries is before.entries and after.tracks == before.tracks and after.context is before.context
    unchanged = alike and np.array_equal(before.scored[list(models)], after.scored[list(models)])
    return unchanged and not (before.finished or after.finished)


def _best(assessment: Assessment) -> tuple[int, ...]:
    """The best model that has been scored, if any has."""
    return tuple(assessment.order[assessment.scored[assessment.order]][:1].tolist())
