"""Two maps of an interface, side by side: how often the pool has each contact, and those of the current model."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from qa_gui.arrays import Floats, Ints
from qa_gui.matching import Numbering
from qa_gui.pipeline import Inspection
from qa_gui.scores.partners import Recurrence
from qa_gui.ui.colouring import rgb
from qa_gui.ui.panes import mark_chain_ends
from qa_gui.ui.plots import Figure, Plot, line_pen, small_font
from qa_gui.ui.theme import current_theme
from qa_gui.ui.widgets import column, row, tooltip
from qa_gui.ui.workbench import Workbench
from qa_gui.wording import format_count

_HINT = "Only residues that touch in some model are shown. Click a cell to see the pair in 3D."
_STEPS, _PALEST = 10, 0.15
_MOST_CELLS = 10_000
_TALL = 0.7
"""Height over width, beyond which one map lies under the other."""


class ContactMap(QWidget):
    def __init__(self, workbench: Workbench, chosen: Callable[[Ints], object]) -> None:
        """`chosen` is called with the (2,) residues of a cell."""
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._chosen = chosen
        self._shown: tuple[Inspection, Recurrence | None] | None = None
        self.residues: list[Ints] = []
        """The (n, 2) of each map's cells."""
        self._axes: list[Ints] = []
        """Each side's residues that have a cell, ascending. The rest would leave the cells no room."""
        self.figure = Figure(workbench, "contact map")
        self.figure.legend.setToolTip(tooltip(_HINT))
        self.plots = [self.figure.add_plot(column=place) for place in range(2)]
        self._rings = [pg.ScatterPlotItem(brush=None) for _ in self.plots]
        for place, plot in enumerate(self.plots):
            plot.setPreferredSize(1000, 1000)  # so that both get the same room, whatever their titles
            plot.vb.setMouseEnabled(True, True)
            plot.vb.hovered.connect(partial(self._hover, place))
            plot.vb.clicked.connect(partial(self._click, place))
            plot.vb.sigRangeChanged.connect(partial(self._follow, self.plots[1 - place]))
            plot.vb.addItem(self._rings[place])
            self._rings[place].setZValue(10)
        self.setLayout(column(self.figure, row(self.figure.legend, self.figure.save_button()), spacing=0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.figure.removeItem(self.plots[1])
        self.figure.addItem(self.plots[1], *((1, 0) if self.height() > _TALL * self.width() else (0, 1)))

    def clear(self) -> None:
        self._shown = None
        for item in (*self.plots, *self._rings):
            item.clear()

    def show_contacts(self, inspection: Inspection, recurrence: Recurrence | None) -> None:
        if self._shown == (inspection, recurrence):
            return
        self.clear()
        self._shown, own = (inspection, recurrence), inspection.pairs["contacts"].residues
        pooled, shares = inspection.pool_contacts(recurrence) if recurrence else (own[:0], np.zeros(0))
        pooled, shares = pooled[-_MOST_CELLS:], shares[-_MOST_CELLS:]
        self.residues = [pooled, own]
        self._axes = [np.unique(side) for side in np.concatenate(self.residues).T]
        shades, commonest = _shades(), shares.max() if len(shares) else 1
        steps = np.ceil(_STEPS * (shares / commonest)).astype(int) - 1
        for step in np.unique(steps):
            self._fill_cells(self.plots[0], pooled[steps == step], shades[step].tolist())
        self._fill_cells(self.plots[1], own, current_theme().text)
        self.figure.legend.show_scale(("0", f"{commonest:.0%} of the models"), shades)
        pool = f"Pool of {format_count(recurrence.models, 'model')}" if recurrence else "Pool (counting…)"
        for plot, title in zip(self.plots, (pool, "This model"), strict=True):
            self._draw_axes(plot, inspection.numbering, title)

    def ring(self, residues: Ints) -> None:
        for ring in self._rings:
            ring.setData(*self.points(residues[None]).T, size=17, pen=line_pen(current_theme().warning, width=2))

    def points(self, residues: Ints) -> Floats:
        """(n, 2): their places along the axes."""
        return np.column_stack([side.searchsorted(own) for side, own in zip(self._axes, residues.T, strict=True)]) * 1.0

    def _fill_cells(self, plot: Plot, residues: Ints, colour: str | list[int]) -> None:
        """Its border keeps a cell in sight when it is smaller than a pixel."""
        if len(residues):
            x, y = self.points(residues).T
            plot.addItem(pg.BarGraphItem(x=x, y=y, width=1, height=1, brush=pg.mkBrush(colour), pen=pg.mkPen(colour)))

    def _draw_axes(self, plot: Plot, numbering: Numbering, title: str) -> None:
        plot.setTitle(title, color=current_theme().text, size=f"{small_font().pointSizeF()}pt")
        plot.titleLabel.setMaximumHeight(self.fontMetrics().height())
        plot.layout.setRowFixedHeight(0, self.fontMetrics().height() + 4)
        for residues, side, angle in zip(self._axes, ("bottom", "left"), (90, 0), strict=True):
            plot.getAxis(side).show_names([numbering.label(residue) for residue in residues])
            starts = np.flatnonzero(np.diff(numbering.chain[residues], prepend=-1, append=-1))
            mark_chain_ends(plot, starts, angle, width=1)
        plot.vb.set_extent(*((-1, len(residues)) for residues in self._axes))

    def _follow(self, plot: Plot, _: object, ranges: list[list[float]], *changed: object) -> None:
        """pyqtgraph's own links line two views up on the screen, and so give them different ranges."""
        if self.figure.underMouse() and not np.allclose(plot.vb.viewRange(), ranges):
            plot.vb.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)

    def _pair_at(self, place: int, x: float, y: float) -> Ints | None:
        if self._shown is None:
            return None
        points = self.points(self.residues[place])
        nearest = self.plots[place].vb.nearest(np.clip([x, y], points - 0.5, points + 0.5), x, y)
        return None if nearest is None else self.residues[place][nearest]

    def _hover(self, place: int, x: float, y: float) -> None:
        if (pair := self._pair_at(place, x, y)) is None or self._shown is None:
            self.figure.show_tooltip("")
            return
        inspection, recurrence = self._shown
        own = inspection.pairs["contacts"]
        distances = own.distances[own.between(pair)]
        lines = [" and ".join(map(inspection.residue_name, pair))]
        lines.append(f"{distances[0]:.1f} Å apart in this model" if len(distances) else "Not in contact in this model")
        if recurrence is not None:
            lines.append(f"In contact in {inspection.shares(recurrence, pair[None])[0]:.0%} of the pool")
        self.figure.show_tooltip("\n".join(lines))

    def _click(self, place: int, x: float, y: float) -> None:
        if (pair := self._pair_at(place, x, y)) is not None:
            self._chosen(pair)


def _shades() -> Ints:
    """(_STEPS, 3), from rare to common."""
    strength = np.linspace(_PALEST, 1, _STEPS)[:, None]
    return (strength * rgb(current_theme().accent) + (1 - strength) * rgb(current_theme().base)).astype(int)
