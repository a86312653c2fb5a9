"""The hovered and picked residues, on any plot with the target's positions along an axis."""

import numpy as np
import pyqtgraph as pg

from qa_gui.arrays import Ints
from qa_gui.ui.plots import Plot, line_pen
from qa_gui.ui.selection import Change, Selection
from qa_gui.ui.theme import current_theme, translucent

_MOST_BANDS = 100


class ResidueMarks:
    def __init__(self, plot: Plot, selection: Selection, orientation: str = "vertical", colour: str = "") -> None:
        """Without a colour, they take the theme's."""
        self._colour = colour
        self._plot, self._selection, self._orientation = plot, selection, orientation
        self._bands: list[pg.LinearRegionItem] = []
        # On the view itself, so that clearing the plot leaves them.
        self.line = pg.InfiniteLine(angle=90 if orientation == "vertical" else 0)
        self.line.setZValue(20)
        plot.vb.addItem(self.line, ignoreBounds=True)

    def refresh(self, changes: Change) -> None:
        self.line.setVisible(self._selection.hover is not None)
        self.line.setPen(self._colour or current_theme().text)
        self.line.setPos(self._selection.hover or 0)
        if changes & (Change.RESIDUES | Change.THEME):
            self._show_picked()

    def _show_picked(self) -> None:
        for band in self._bands:
            self._plot.vb.removeItem(band)
        picked, accent = self._selection.residues, self._colour or current_theme().accent
        runs = np.split(picked, np.flatnonzero(np.diff(picked) > 1) + 1) if len(picked) else []
        self._bands = [
            pg.LinearRegionItem(
                (run[0] - 0.5, run[-1] + 0.5), self._orientation, translucent(accent, 0.14), accent, movable=False
            )
            for run in runs[:_MOST_BANDS]
        ]
        for band in self._bands:
            band.setZValue(10)
            self._plot.vb.addItem(band, ignoreBounds=True)


def position_at(x: float, positions: int) -> int:
    return int(np.clip(round(x), 0, positions - 1))


def positions_between(one: float, other: float, positions: int) -> range:
    first, last = sorted((position_at(one, positions), position_at(other, positions)))
    return range(first, last + 1)


def mark_chain_ends(plot: Plot, starts: Ints, angle: int = 90, width: float = 1.5) -> None:
    for start in starts[1:-1]:
        plot.addItem(pg.InfiniteLine(start - 0.5, angle, line_pen(current_theme().muted, width)), ignoreBounds=True)
