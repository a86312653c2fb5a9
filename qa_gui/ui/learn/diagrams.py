"""Drawing a lesson's bars, dots and network."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QFontMetrics, QPalette
from PySide6.QtWidgets import QWidget

from qa_gui.lessons import BarChart, NetworkDiagram, TruthScatter
from qa_gui.ui.colouring import rgb
from qa_gui.ui.panes import ModelDots
from qa_gui.ui.plots import Figure, small_font
from qa_gui.ui.theme import current_theme, series_colour, translucent
from qa_gui.ui.widgets import ElidedLabel, column, row
from qa_gui.ui.workbench import Workbench

_MOST_LABELLED = 8
"""Of more bars than this, only the strong ones have their height written."""
_NAMES_LINES, _TITLED_LINES = 1.3, 2.9
"""An axis's depth in heights of a line, without and with a title. pyqtgraph's own measure cuts large type."""


class DiagramView(QWidget):
    """A picture under its caption."""

    def __init__(self, picture: QWidget, *key: QWidget) -> None:
        super().__init__(autoFillBackground=True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.diagram: Any = None
        self.caption = ElidedLabel("strong")
        layout = column(row(self.caption, *key), picture, margin=8)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_diagram(self, diagram: Any) -> None:
        self.diagram = diagram
        self.caption.setText(diagram.caption)
        self.draw(diagram)

    def draw(self, diagram: Any) -> None:
        raise NotImplementedError


class BarChartView(DiagramView):
    def __init__(self, workbench: Workbench) -> None:
        self.figure = Figure(workbench, "bars")
        super().__init__(self.figure)
        self.plot = self.figure.add_plot()
        self.plot.hideAxis("left")

    def draw(self, diagram: BarChart) -> None:
        theme, places = current_theme(), np.flatnonzero(np.isfinite(diagram.heights))
        brushes = [pg.mkBrush(translucent(theme.accent, 1 if strong else 0.4)) for strong in diagram.strong[places]]
        self.plot.clear()
        self.plot.addItem(
            pg.BarGraphItem(x=places, height=diagram.heights[places], width=0.7, brushes=brushes, pen=pg.mkPen(None))
        )
        for place in places[diagram.strong[places] | (len(diagram.names) <= _MOST_LABELLED)]:
            self.plot.add_text(format(diagram.heights[place], diagram.form), place, diagram.heights[place], (0.5, 1))
        self.plot.getAxis("bottom").setTicks([list(enumerate(diagram.names))])
        self.plot.getAxis("bottom").setHeight(_NAMES_LINES * self.fontMetrics().height())
        self.plot.vb.set_extent((-0.6, len(diagram.names) - 0.4), (0, 1.2 * diagram.top))


class TruthScatterView(DiagramView):
    def __init__(self, workbench: Workbench) -> None:
        self.figure = Figure(workbench, "score against the truth")
        super().__init__(self.figure, self.figure.legend)
        self.plot = self.figure.add_plot()
        self.dots = ModelDots(self.figure, self.plot, workbench.selection)

    def draw(self, diagram: TruthScatter) -> None:
        usual, wrong = current_theme().accent, series_colour(7)
        self.dots.draw(
            np.column_stack([diagram.scores, diagram.truth]),
            np.array([rgb(usual), rgb(wrong)])[diagram.wrong_fold.astype(int)],
        )
        self.plot.name_axes(diagram.title, diagram.measure)
        self.plot.getAxis("left").setWidth(_TITLED_LINES * self.fontMetrics().height())
        self.figure.legend.show_swatches([(diagram.fault, wrong), ("other models", usual)])


class NetworkView(DiagramView):
    """The inputs lie at x = 0, the nodes around x = 1 and the output at x = 2."""

    def __init__(self, workbench: Workbench) -> None:
        self.figure = Figure(workbench, "RBF network")
        super().__init__(self.figure)
        self.layout().addWidget(self.figure.legend)  # type: ignore[union-attr]
        self.plot = self.figure.add_plot()
        for side in ("bottom", "left"):
            self.plot.hideAxis(side)
        self.plot.vb.sigResized.connect(self._fit_labels)

    def draw(self, diagram: NetworkDiagram) -> None:
        theme, em = current_theme(), self.fontMetrics().height()
        raises, lowers = theme.accent, series_colour(7)
        inputs, count = np.linspace(0.9, 0.1, len(diagram.inputs)), len(diagram.weights)
        nodes = np.column_stack([1 + 0.16 * (np.arange(count) % 3 - 1), np.linspace(0.97, 0.03, count)])
        order = np.argsort(-diagram.weights)
        shares = np.abs(diagram.responses * diagram.weights)
        self.plot.clear()
        wires = np.array([[(0, y), node] for y in inputs for node in nodes]).reshape(-1, 2)
        self.plot.plot(wires, connect="pairs", pen=pg.mkPen(translucent(theme.muted, 0.1)))
        colours = [raises if weight > 0 else lowers for weight in diagram.weights[order]]
        for node, colour, share in zip(nodes, colours, (shares / shares.max())[order].tolist(), strict=True):
            pen = pg.mkPen(translucent(colour, 0.1 + 0.8 * share), width=1 + 3 * share)
            self.plot.plot([node[0], 2], [node[1], 0.5], pen=pen)
        fills = [
            translucent(colour, min(1, float(r))) for colour, r in zip(colours, diagram.responses[order], strict=True)
        ]
        for x, y, size, pen, brush in (
            (*nodes.T, 0.85 * em, None, theme.base),
            (*nodes.T, 0.85 * em, colours, fills),
            (np.zeros(len(inputs)), inputs, 0.5 * em, None, theme.muted),
            ([2], [0.5], 3 * em, theme.text, theme.base),
        ):
            self.plot.addItem(pg.ScatterPlotItem(x, y, size=size, pen=pen, brush=brush))
        for text, y in zip(diagram.inputs, inputs, strict=True):
            self.plot.add_text(f"{text} ", 0, y, (1, 0.5))
        self.plot.add_text(f"{diagram.output:.2f}", 2, 0.5, (0.5, 0.5))
        self.figure.legend.show_swatches([("node that raises the score", raises), ("lowers it", lowers)])
        self._fit_labels()

    def _fit_labels(self) -> None:
        """The labels' widths are in pixels, so the room for them depends on the plot's."""
        if self.diagram is not None:
            metrics = QFontMetrics(small_font())
            left, right = max(map(metrics.horizontalAdvance, self.diagram.inputs)) + 16, 2 * metrics.height()
            unit = max(self.plot.vb.width() - left - right, 40) / 2
            self.plot.vb.set_extent((-left / unit, 2 + right / unit), (0, 1))
