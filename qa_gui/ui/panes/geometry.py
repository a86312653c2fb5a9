"""The Ramachandran plot and the list of geometry problems, each of which zooms to its place."""

from collections import Counter
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from qa_gui.pipeline import Assessment
from qa_gui.structure import (
    CLASSES,
    OUTLIER,
    GeometryProblem,
    Model,
    Ramachandran,
    background,
    check_geometry,
    interpolate,
    ramachandran,
)
from qa_gui.ui.colouring import residue_name, rgb
from qa_gui.ui.pane import Pane
from qa_gui.ui.plots import Figure, line_pen
from qa_gui.ui.selection import Change
from qa_gui.ui.theme import current_theme
from qa_gui.ui.widgets import Choice, Listing, column, label, row
from qa_gui.ui.workbench import Workbench

_ALL = "all"
_REGIONS = "favoured", "allowed", "an outlier"
_OUTLIER_COLOUR = "#d7301f"
_MOST_LISTED = 500
_PIXELS = 240
_COLUMNS = {
    "Problem": "The kind of fault. Real structures have a few too.",
    "Where": "The residues, and how bad it is.",
}


class GeometryPane(Pane):
    watches = Change.MODELS | Change.RESIDUES | Change.HOVER

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self._drawn: tuple[Model, Ramachandran] | None = None
        self._points = np.zeros((0, 2))
        self.found: list[GeometryProblem] = []
        self.figure = Figure(workbench, "Ramachandran plot")
        self.figure.keep_square()
        self.plot = self.figure.add_plot("φ", "ψ")
        for side in ("bottom", "left"):
            self.plot.getAxis(side).setTicks([[(angle, f"{angle}°") for angle in (-120, 0, 120)]])
        self.plot.vb.set_extent((-180, 180), (-180, 180))
        self.plot.vb.hovered.connect(self._hover)
        self.plot.vb.clicked.connect(self._click)
        self.figure.pointer_left.connect(lambda: self.selection.point_at(None))
        self._regions, self._dots, self._rings = pg.ImageItem(), pg.ScatterPlotItem(), pg.ScatterPlotItem()
        for item in (self._regions, self._dots, self._rings):
            self.plot.addItem(item)
        options = [(_ALL, "All residues"), *((str(kind), title) for kind, title in enumerate(CLASSES))]
        self.kind = Choice("The residues on the plot; each class has regions of its own", self._change_class, options)
        self.summary, self.problems = label(role="muted", wrap=True), Listing(_COLUMNS, self._zoom)
        tools = row(self.kind, self.summary, self.figure.save_button())
        tools.setStretch(1, 1)
        beside = column(tools, self.problems)
        self.arrange(row(self.figure, beside, spacing=12), focus=self.problems)

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        if changes & Change.THEME:
            self._draw_regions()
        if changes & (Change.MODELS | Change.SCORES | Change.THEME):
            model = assessment.entries[self.selection.models[0]].model
            if changes & Change.POOL:
                self._drawn = None
            if self._drawn is None or model is not self._drawn[0] or changes & Change.THEME:
                self.compute(lambda _: (ramachandran(model), check_geometry(model)), partial(self._show, model))
            else:
                self.workbench.jobs.cancel(self)
        self._draw_rings()

    def _show(self, model: Model, outcome: tuple[Ramachandran, list[GeometryProblem]]) -> None:
        angles, self.found = outcome
        self._drawn = model, angles
        self._draw_dots()
        self.problems.fill((problem.check.title, problem.sentence) for problem in self.found[:_MOST_LISTED])
        judged = angles.regions[angles.regions >= 0]
        parts = [f"{np.mean(judged == 0):.0%} favoured" if len(judged) else "No backbone, so no φ and ψ"]
        counts = Counter(problem.check.title for problem in self.found)
        parts += [f"{title}: {count:,}" for title, count in counts.items()] or ["no geometry problems"]
        if len(self.found) > _MOST_LISTED:
            parts.append(f"the first {_MOST_LISTED} are listed")
        self.summary.setText(" · ".join(parts))

    def _change_class(self, kind: str) -> None:
        self._draw_regions()
        self._draw_dots()

    def _draw_regions(self) -> None:
        density, levels = background(0 if self.kind.currentData() == _ALL else int(self.kind.currentData()))
        steps = (np.arange(_PIXELS) + 0.5) * (2 * np.pi / _PIXELS) - np.pi
        angles = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
        smooth = interpolate(density[None], np.zeros(len(angles), int), angles).reshape(_PIXELS, _PIXELS, 1)
        strength = 0.04 + 0.12 * (smooth >= levels[1]) + 0.2 * (smooth >= levels[0])
        colours = strength * rgb(current_theme().accent) + (1 - strength) * rgb(current_theme().base)
        self._regions.setImage(colours.astype(np.uint8), autoLevels=False)
        self._regions.setRect(QRectF(-180, -180, 360, 360))

    def _draw_dots(self) -> None:
        if self._drawn is None:
            return
        angles, kind = self._drawn[1], self.kind.currentData()
        shown = (angles.regions >= 0) & (True if kind == _ALL else angles.classes == int(kind))
        self._points = np.where(shown[:, None], np.degrees(angles.torsions[:, :2]), np.nan)
        self._dots.clear()
        for rows, colour, size in (
            (angles.regions != OUTLIER, current_theme().text, 3.5),
            (angles.regions == OUTLIER, _OUTLIER_COLOUR, 7),
        ):
            self._dots.addPoints(*self._points[shown & rows].T, size=size, pen=pg.mkPen(None), brush=pg.mkBrush(colour))
        self._draw_rings()

    def _draw_rings(self) -> None:
        if self._drawn is not None:
            marked = [*self.selection.residues, *([] if self.selection.hover is None else [self.selection.hover])]
            points = self._points[np.isin(self._drawn[0].position, marked) & np.isfinite(self._points[:, 0])]
            self._rings.setData(*points.T, size=11, pen=line_pen(current_theme().accent, width=2), brush=None)

    def _hover(self, x: float, y: float) -> None:
        row, assessment = self.plot.vb.nearest(self._points, x, y), self.selection.assessment
        if row is None or self._drawn is None or assessment is None:
            self.figure.show_tooltip("")
            self.selection.point_at(None)
            return
        model, angles = self._drawn
        position, (phi, psi) = int(model.position[row]), self._points[row]
        verdict = f"{_REGIONS[angles.regions[row]]} ({CLASSES[angles.classes[row]].lower()})"
        self.figure.show_tooltip(f"{residue_name(assessment, position)}: φ {phi:.0f}°, ψ {psi:.0f}°, {verdict}")
        self.selection.point_at(position)

    def _click(self, x: float, y: float) -> None:
        if self._drawn is not None and (row := self.plot.vb.nearest(self._points, x, y)) is not None:
            self.selection.pick_residues(self._drawn[0].position[[row]], zoom=True)

    def _zoom(self, place: int) -> None:
        if self._drawn is not None:
            self.selection.pick_residues(self._drawn[0].position[list(self.found[place].rows)], zoom=True)
