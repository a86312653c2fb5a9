"""What the user is looking at. Panes never call each other: they read and set this."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Flag, auto

import numpy as np
from PySide6.QtCore import QObject, Signal

from qa_gui.arrays import Ints
from qa_gui.export import View
from qa_gui.pipeline import Assessment
from qa_gui.structure import Model
from qa_gui.ui.overlay import Overlay
from qa_gui.ui.short_names import ShortNames

MOST_COMPARED = 8
"""More selected models than this are exported and starred together, but not drawn."""
SCHEMES = BY_CHAIN, BY_RAINBOW, BY_ELEMENT, BY_MODEL = "chain", "rainbow", "element", "model"
"""The colourings that are not tracks."""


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
    PART = auto()
    COLOURING = auto()
    PREVIEWS = auto()
    OVERLAYS = auto()
    FIT = auto()
    MARKS = auto()
    JOBS = auto()
    """A screen has more jobs, or others of them are selected or listed."""
    THEME = auto()


NOTHING = Change(0)
EVERYTHING = ~(Change.ZOOM | Change.MORPH)


@dataclass(frozen=True, eq=False)
class Preview:
    """A structure from outside the pool, drawn over the current model."""

    name: str
    model: Model
    """Of any sequence, and already in the frame of the current model's own coordinates."""
    colour: str = ""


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
        self.part: str | None = None
        """The key of the interface, partner or chain that the user has chosen to inspect."""
        self.previews: tuple[Preview, ...] = ()
        self.follows_best = True
        """Until the user chooses a model, the best one is selected."""
        self.series: tuple[int, ...] = ()
        """Where the selected models stand for clusters: which of the theme's series is the colour of each."""
        self.fit: tuple[int, ...] = ()
        """The positions on which the other models are laid on the current one. With none, the common core."""
        self.overlays: dict[object, Overlay] = {}
        """By the pane that shows each."""
        self.zoomed_overlay: Overlay | None = None
        """What the last ZOOM was to bring into view, if not the picked residues."""
        self.current_view: Callable[[], View | None] = lambda: None
        """How the selected models are shown in 3D, if they are. The 3D pane sets it."""
        self._colouring: str | None = None
        self._by_series = False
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
        """A track's name, or one of SCHEMES. Until the user chooses, it is `track`, or BY_CHAIN for a complex."""
        if self._by_series:
            return BY_MODEL
        if self._colouring in SCHEMES:
            return str(self._colouring)
        is_complex = self.assessment is not None and len(self.assessment.target.sequences) > 1
        return BY_CHAIN if not self.track or (is_complex and self.track != self._colouring) else self.track

    @property
    def track(self) -> str:
        """The track that the user has chosen as the colouring, or else the best estimate of local quality, if any."""
        if self.assessment is None:
            return ""
        is_track = any(track.name == self._colouring for track in self.assessment.tracks)
        return (self._colouring if is_track else self.assessment.main_track) or ""

    def show(self, assessment: Assessment | None, *, same_pool: bool = False) -> None:
        """Put another result in every pane. Within one pool the selected models stay selected, by name.

        One that was made here, and is gone, gives way to its parent.
        """
        before, self.assessment = self.assessment, assessment
        if before is None or assessment is None or not same_pool or before.target != assessment.target:
            self.models = () if assessment is None else _best(assessment)
            self.residues, self.hover, self.previews, self.follows_best = np.zeros(0, int), None, (), True
            self.series, self._by_series, self.fit, self.overlays, self.part = (), False, (), {}, None
            if assessment is not None and len(assessment.target.sequences) > 1 and not same_pool:
                self._colouring = None
            self.changed.emit(EVERYTHING)
            return
        if self.models and _only_more_rows(before, assessment, self.compared):
            self.changed.emit(Change.ROWS)
            return
        self.previews, self.series, self._by_series = (), (), False
        if not self.models or (self.follows_best and assessment.finished):
            self.models = _best(assessment)
        elif before.entries is not assessment.entries:
            names = assessment.values["model"].tolist()
            indices = dict(zip(names, range(len(names)), strict=True))
            entries = [before.entries[index] for index in self.models]
            kept = dict.fromkeys(indices.get(entry.name, indices.get(entry.parent)) for entry in entries)
            self.models = tuple(index for index in kept if index is not None) or _best(assessment)
        self.changed.emit(Change.SCORES)

    def choose_models(self, indices: Iterable[int], series: Iterable[int] = ()) -> None:
        """Select these, the first as the current model. With `series`, each is drawn in that one colour."""
        models = tuple(dict.fromkeys(map(int, indices)))
        self.follows_best = False
        series = tuple(series)
        if models != self.models or series:
            self.models, self.previews, self.series, self._by_series = models, (), series, bool(series)
            self.changed.emit(Change.MODELS)

    def click_model(self, index: int, *, adding: bool) -> None:
        """Select it alone or, when `adding`, put it into the selection or take it out."""
        others = [model for model in self.models if model != index]
        if not adding:
            self.choose_models([index])
        else:
            self.choose_models(others if index in self.models and others else [*others, index])

    def pick_residues(self, positions: Iterable[int] | Ints, *, zoom: bool = False) -> None:
        self.residues, self.zoomed_overlay = np.unique(np.fromiter(positions, int)), None
        self.changed.emit(Change.RESIDUES | Change.ZOOM if zoom else Change.RESIDUES)

    def inspect(self, part: str) -> None:
        self.part = part
        self.changed.emit(Change.PART)

    def morph(self) -> None:
        self.changed.emit(Change.MORPH)

    def fit_on(self, positions: Iterable[int] | Ints) -> None:
        self.fit = tuple(map(int, positions))
        self.changed.emit(Change.FIT)

    def set_overlay(self, owner: object, overlay: Overlay | None, *, zoom: bool = False) -> None:
        if overlay is not None:
            self.overlays[owner] = overlay
        elif self.overlays.pop(owner, None) is None:
            return
        if zoom:
            self.zoomed_overlay = overlay
        self.changed.emit(Change.OVERLAYS | Change.ZOOM if zoom else Change.OVERLAYS)

    def point_at(self, position: int | None) -> None:
        if position != self.hover:
            self.hover = position
            self.changed.emit(Change.HOVER)

    def colour_by(self, name: str) -> None:
        self._colouring, self._by_series = name, False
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
