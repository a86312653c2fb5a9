"""A scatter plot with one dot for each model, in which a click selects."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg

from qa_gui.arrays import Floats, Ints
from qa_gui.pipeline import Assessment, ScreenTable
from qa_gui.ui.plots import Figure, Plot, click_adds_to_selection, line_pen, padded_range
from qa_gui.ui.selection import Selection
from qa_gui.ui.theme import current_theme, model_colour, translucent

_MOST_DOTS = 3000
"""Of a larger pool, the best tenth of this number are drawn, and an even sample of the rest. All can be clicked."""


class ModelDots:
    def __init__(self, figure: Figure, plot: Plot, selection: Selection) -> None:
        self._figure, self._plot, self._selection = figure, plot, selection
        self.points: Floats = np.zeros((0, 2))
        """(M, 2), NaN for a model with no dot."""
        self._drawn_for: object = None
        self._dots, self._rings = pg.ScatterPlotItem(), pg.ScatterPlotItem()
        for item in (self._dots, self._rings):
            plot.vb.addItem(item, ignoreBounds=True)
        self._rings.setZValue(5)
        plot.vb.setMouseEnabled(True, True)
        plot.vb.hovered.connect(self._hover)
        plot.vb.clicked.connect(self._click)

    @property
    def ranking(self) -> Assessment | ScreenTable | None:
        """What has the dots. A subclass for a screen's jobs overrides this and the next four."""
        return self._selection.assessment

    @property
    def selected(self) -> Sequence[int]:
        return self._selection.compared

    def ring_colour(self, place: int) -> str:
        return model_colour(place, self._selection.series)

    def name_of(self, index: int) -> str:
        return str(self.ranking and self.ranking.values["model"][index])

    def select(self, index: int, *, adding: bool) -> None:
        self._selection.click_model(index, adding=adding)

    def draw(self, points: Floats, colours: Ints | None = None) -> None:
        """For the present `ranking`. colours: (M, 3), or the accent colour."""
        ranking = self._drawn_for = self.ranking
        assert ranking is not None
        self.points = np.where(np.isfinite(points).all(axis=1, keepdims=True), points, np.nan)
        order = ranking.order[np.isfinite(self.points[ranking.order, 0])]
        best = _MOST_DOTS // 10
        shown = np.concatenate([order[:best], order[best :: 1 + len(order) // _MOST_DOTS]])[::-1]
        if colours is None:
            brushes = pg.mkBrush(translucent(current_theme().accent, 0.6))
        else:
            distinct, which = np.unique(colours[shown], axis=0, return_inverse=True)
            palette = [pg.mkBrush(*colour, 220) for colour in distinct.tolist()]
            brushes = [palette[place] for place in which.ravel().tolist()]
        size = 9 if len(shown) < 100 else 7 if len(shown) < 1000 else 4.5
        self._dots.setData(*self.points[shown].T, size=size, pen=pg.mkPen(None), brush=brushes)
        self._plot.vb.set_extent(padded_range(self.points[:, 0]), padded_range(self.points[:, 1]))
        self.show_selected()

    def show_selected(self) -> None:
        self._rings.clear()
        for place, index in enumerate(self.selected if self.is_current() else ()):
            if np.isfinite(self.points[index, 0]):
                self._rings.addPoints(
                    pos=self.points[[index]],
                    size=15,
                    pen=line_pen(self.ring_colour(place), width=2),
                    brush=None,
                )

    def is_current(self) -> bool:
        return self._drawn_for is self.ranking

    def under(self, x: float, y: float) -> int | None:
        return self._plot.vb.nearest(self.points, x, y) if self.is_current() else None

    def _hover(self, x: float, y: float) -> None:
        ranking, index = self.ranking, self.under(x, y)
        if ranking is None or index is None:
            self._figure.show_tooltip("")
        else:
            self._figure.show_tooltip(f"{self.name_of(index)}\nRank {ranking.values['rank'][index]:,.0f}")

    def _click(self, x: float, y: float) -> None:
        if (index := self.under(x, y)) is not None:
            self.select(index, adding=click_adds_to_selection())
