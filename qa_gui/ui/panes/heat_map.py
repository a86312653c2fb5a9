"""Every model by every residue, best model at the top."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QTimer

from qa_gui.pipeline import Assessment
from qa_gui.ui.colouring import Colouring, colouring_of, colouring_options, residue_name
from qa_gui.ui.pane import Pane
from qa_gui.ui.panes.residue_marks import ResidueMarks, mark_chain_ends, position_at
from qa_gui.ui.plots import Figure, click_adds_to_selection, line_pen
from qa_gui.ui.selection import BY_CHAIN, Change
from qa_gui.ui.theme import model_colour
from qa_gui.ui.widgets import Choice, ElidedLabel, row
from qa_gui.ui.workbench import Workbench

_HINT = "Click to select a model and a residue. The wheel zooms."
_MOST_ROWS, _MOST_CELLS = 1000, 400_000
"""Only the ranks in view are coloured, and of those no more than a screen can show."""


class HeatMapPane(Pane):
    watches = Change.ROWS | Change.MODELS | Change.RESIDUES | Change.HOVER | Change.COLOURING
    needs_model = False

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self._drawn: tuple[Assessment, Colouring] | None = None
        self.figure = Figure(workbench, "heat map")
        self.plot = self.figure.add_plot("Residue", "Rank")
        self.plot.invertY()
        self.plot.getAxis("left").integer_ticks = True
        self.plot.vb.setMouseEnabled(y=True)
        self.plot.vb.hovered.connect(self._hover)
        self.plot.vb.clicked.connect(self._click)
        self.figure.pointer_left.connect(self._leave)
        self.image = pg.ImageItem()
        self.plot.vb.addItem(self.image, ignoreBounds=True)
        self.image.setZValue(-1)
        self._marks = ResidueMarks(self.plot, self.selection)
        self._recolour = QTimer(self, singleShot=True, interval=30)
        self._recolour.timeout.connect(self._colour_view)
        self.plot.vb.sigYRangeChanged.connect(lambda: self._recolour.start())
        self.colour, self.readout = Choice("Colour by", self.selection.colour_by), ElidedLabel("muted", _HINT)
        self.arrange(row(self.readout, self.colour), self.figure, row(self.figure.legend, self.figure.save_button()))

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        if changes & (Change.SCORES | Change.ROWS | Change.COLOURING):
            colouring = colouring_of(assessment, self.selection.track or BY_CHAIN)
            self._drawn = assessment, colouring
            self.colour.offer(colouring_options(assessment, tracks_only=True), self.selection.track)
            self.figure.legend.show_colouring(colouring)
            self.plot.getAxis("bottom").show_residues(assessment.numbering)
            self.plot.vb.set_extent((-0.5, len(assessment.target) - 0.5), (0.5, len(assessment) + 0.5))
            self._colour_view()
        if changes & (Change.SCORES | Change.ROWS | Change.MODELS | Change.THEME):
            self.plot.clear()
            mark_chain_ends(self.plot, assessment.target.starts)
            left, right = -0.5, len(assessment.target) - 0.5
            for place, index in enumerate(self.selection.compared):
                edges = assessment.values["rank"][index] + np.array([-0.5, -0.5, 0.5, 0.5, -0.5])
                self.plot.plot(
                    [left, right, right, left, left],
                    edges,
                    pen=line_pen(model_colour(place, self.selection.series), width=1.5),
                )
        self._marks.refresh(changes)

    def _colour_view(self) -> None:
        if self._drawn is None:
            return
        assessment, colouring = self._drawn
        first, last = (position_at(rank - 1, len(assessment)) for rank in self.plot.vb.viewRange()[1])
        count = min(last - first + 1, _MOST_ROWS, max(1, _MOST_CELLS // len(assessment.target)))
        models = assessment.order[np.linspace(first, last, count).round().astype(int)]
        self.image.setImage(colouring.colours(colouring.values[models]), autoLevels=False)
        self.image.setRect(QRectF(-0.5, first + 0.5, len(assessment.target), last - first + 1))

    def _cell(self, assessment: Assessment, x: float, y: float) -> tuple[int, int]:
        return int(assessment.order[position_at(y - 1, len(assessment))]), position_at(x, len(assessment.target))

    def _hover(self, x: float, y: float) -> None:
        if self._drawn is not None:
            assessment, colouring = self._drawn
            model, position = self._cell(assessment, x, y)
            parts = residue_name(assessment, position), colouring.describe(model, position)
            self.readout.setText(" · ".join(filter(None, [*parts, assessment.entries[model].name])))
            self.selection.point_at(position)

    def _leave(self) -> None:
        self.readout.setText(_HINT)
        self.selection.point_at(None)

    def _click(self, x: float, y: float) -> None:
        if self._drawn is not None:
            model, position = self._cell(self._drawn[0], x, y)
            self.selection.click_model(model, adding=click_adds_to_selection())
            self.selection.pick_residues([position])
