"""Drawing any of the evaluation's charts."""

from itertools import cycle

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QFontMetrics

from qa_gui.arrays import Floats
from qa_gui.evaluation import Chart, Series
from qa_gui.ui.panes.model_dots import ModelDots
from qa_gui.ui.plots import Figure, click_adds_to_selection, line_pen, padded_range, small_font
from qa_gui.ui.theme import current_theme, series_colour
from qa_gui.ui.workbench import Workbench

_MOST_TICKS = 24


class ChartView(Figure):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "evaluation")
        self._selection = workbench.selection
        self._marked: list[tuple[Series, Floats]] = []
        self.plot = self.add_plot()
        self.dots = ModelDots(self, self.plot, self._selection)
        self.plot.vb.hovered.connect(self._hover)
        self.plot.vb.clicked.connect(self._click)

    def draw(self, chart: Chart) -> None:
        """Named places run down the side, where their names have room."""
        assert self._selection.assessment is not None
        theme, sideways = current_theme(), bool(chart.ticks)
        self.plot.clear()
        self._marked, key, colours = [], [], cycle(map(series_colour, (7, 0, 1, 3, 5)))
        models = np.full((len(self._selection.assessment), 2), np.nan)
        every = [np.column_stack([s.y, s.x] if sideways else [s.x, s.y]).astype(float) for s in chart.series]
        for series, points in zip(chart.series, every, strict=True):
            if series.kind == "dots" and series.models is not None:
                models[series.models] = points
                continue
            key.append((series.label, colour := next(colours)))
            if series.kind == "line":
                self.plot.plot(points, pen=line_pen(colour, width=1.5))
            else:
                symbol, size = ("d", 12) if series.kind == "marks" else ("o", 8)
                self.plot.addItem(pg.ScatterPlotItem(*points.T, symbol=symbol, size=size, brush=colour, pen=theme.base))
                self._marked.append((series, points))
        points = np.concatenate(every)
        extent = [padded_range(points.ravel() if chart.diagonal else points[:, axis]) for axis in (0, 1)]
        for side, values in zip(("bottom", "left"), points.T, strict=True):
            self.plot.getAxis(side).integer_ticks = np.array_equal(values, values.round(), equal_nan=True)
        self.dots.draw(models)
        self.plot.vb.set_extent(*extent)
        if chart.diagonal:
            self.plot.plot(*extent, pen=line_pen(theme.muted, dashed=True))
        self.plot.invertY(sideways)
        self.plot.name_axes(*((chart.y_title, "") if sideways else (chart.x_title, chart.y_title)))
        ticks = [(place, name[-24:]) for place, name in enumerate(chart.ticks)][:: 1 + len(chart.ticks) // _MOST_TICKS]
        widths = [QFontMetrics(small_font()).horizontalAdvance(name) + 14 for _, name in ticks]
        self.plot.getAxis("left").setTicks([ticks] if sideways else None)
        self.plot.getAxis("left").setWidth(max(widths, default=None))
        self.legend.show_swatches(key)

    def _under(self, x: float, y: float) -> tuple[Series, int] | None:
        found = ((series, self.plot.vb.nearest(points, x, y)) for series, points in self._marked)
        return next(((series, place) for series, place in found if place is not None), None)

    def _hover(self, x: float, y: float) -> None:
        if (found := self._under(x, y)) and found[0].names:
            self.show_tooltip(f"{found[0].label}: {found[0].names[found[1]]}")

    def _click(self, x: float, y: float) -> None:
        found = self._under(x, y)
        if found and found[0].models is not None and self.dots.is_current() and self.dots.under(x, y) is None:
            self._selection.click_model(int(found[0].models[found[1]]), adding=click_adds_to_selection())
