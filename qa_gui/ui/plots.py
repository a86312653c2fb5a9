"""The plots' common look and handling, on pyqtgraph."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCursor, QFont, QFontMetrics, QPen, QResizeEvent
from PySide6.QtWidgets import QApplication, QPushButton, QSizePolicy, QToolTip

from qa_gui.arrays import Floats
from qa_gui.matching import Numbering
from qa_gui.ui.dialogs import ask_where_to_save
from qa_gui.ui.legend import Legend
from qa_gui.ui.pictures import PLOT_KINDS, plot_scale, plot_writer
from qa_gui.ui.theme import current_theme, theme_signals
from qa_gui.ui.widgets import save_button, tooltip
from qa_gui.ui.workbench import Workbench

pg.setConfigOptions(antialias=True, imageAxisOrder="row-major")

_NEAR_PIXELS = 10


class Figure(pg.GraphicsLayoutWidget):
    """One or more plots that are saved as one picture."""

    pointer_left = Signal()
    _square = False

    def __init__(self, workbench: Workbench, name: str) -> None:
        super().__init__()
        self._workbench, self._name = workbench, name
        self._plots: list[Plot] = []
        self.legend = Legend()
        """For its pane to place and fill. A saved picture has it underneath."""
        self.setAccessibleName(name)
        self.setAcceptDrops(False)
        self.setMinimumSize(120, 80)
        self.ci.setContentsMargins(0, 0, 0, 0)
        self.ci.setSpacing(4)
        self.scene().sigMouseMoved.connect(self._moved)
        self._restyle()
        theme_signals().changed.connect(self._restyle)

    def add_plot(self, bottom: str = "", left: str = "", *, row: int = 0, column: int = 0) -> "Plot":
        plot = Plot(bottom, left)
        self.addItem(plot, row, column)
        self._plots.append(plot)
        self._restyle()
        return plot

    def keep_square(self) -> None:
        """Be as wide as it is high, where there is room."""
        self._square = True
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Ignored)

    def sizeHint(self) -> QSize:
        return QSize(self.height() + 10, self.height()) if self._square else QSize(400, 200)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._square:
            QTimer.singleShot(0, self, self.updateGeometry)  # not at once: Qt is in the middle of laying it out

    def save_button(self) -> QPushButton:
        def ask() -> None:
            ask_where_to_save(self, "Save the plot", self._name, PLOT_KINDS, self.save)

        return save_button(ask, "Save this plot as PNG or SVG")

    def save(self, path: Path) -> None:
        curves = {item: item.opts["pen"] for item in self.scene().items() if isinstance(item, pg.PlotCurveItem)}
        for curve, pen in curves.items():
            scaled = pg.mkPen(pen)
            scaled.setWidthF(scaled.widthF() * plot_scale(path) / self.devicePixelRatio())
            curve.setPen(scaled)
        write = plot_writer(self, self.legend, path)
        for curve, pen in curves.items():
            curve.setPen(pen)
        self._workbench.write_file("Saving the plot", path, write)

    def show_tooltip(self, text: str) -> None:
        """Show plain text beside the pointer, or nothing."""
        QToolTip.showText(
            QCursor.pos(), tooltip(text).replace("<p>", "<p style='white-space:pre'>") if text else "", self
        )

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.pointer_left.emit()

    def _restyle(self) -> None:
        self.setBackground(current_theme().base)
        for plot in self._plots:
            for side in ("bottom", "left"):
                plot.getAxis(side).restyle()

    def _moved(self, place: QPointF) -> None:
        for plot in self._plots:
            if plot.isVisible() and plot.vb.sceneBoundingRect().contains(place):
                point = plot.vb.mapSceneToView(place)
                plot.vb.hovered.emit(point.x(), point.y())
                return
        self.pointer_left.emit()


class PlotArea(pg.ViewBox):
    """Reports the pointer in data coordinates. A double click undoes any zoom."""

    hovered = Signal(float, float)
    clicked = Signal(float, float)
    dragged = Signal(QPointF, QPointF)
    """From where to where, again and again during a drag with the left button, if `drag_selects`."""

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.drag_selects = False
        self._extent: dict[str, tuple[float, float]] = {}
        self.setMouseEnabled(False, False)
        self.disableAutoRange()

    def set_extent(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        """The whole of the data. A direction in which it has not changed keeps the user's zoom."""
        extent = {"xRange": x, "yRange": y}
        changed = {name: span for name, span in extent.items() if span != self._extent.get(name)}
        self._extent = extent
        if not self.state["aspectLocked"]:
            self.setLimits(xMin=x[0], xMax=x[1], yMin=y[0], yMax=y[1])
        if changed:
            self.setRange(**(extent if self.state["aspectLocked"] else changed), padding=0)

    def nearest(self, points: Floats, x: float, y: float) -> int | None:
        """Which of (n, 2) points is under the pointer."""
        distances = np.nan_to_num(np.hypot(*((points - (x, y)) / self.viewPixelSize()).T), nan=np.inf)
        return int(distances.argmin()) if len(points) and distances.min() < _NEAR_PIXELS else None

    def hoverEvent(self, event: Any) -> None:
        event.acceptClicks(Qt.MouseButton.LeftButton)  # or a dot under the pointer would swallow the click

    def mouseClickEvent(self, event: Any) -> None:
        event.accept()
        if event.double() and self._extent:
            self.setRange(**self._extent, padding=0)
        elif event.button() == Qt.MouseButton.LeftButton:
            point = self.mapSceneToView(event.scenePos())
            self.clicked.emit(point.x(), point.y())

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        if self.drag_selects and axis is None and event.button() == Qt.MouseButton.LeftButton:
            self.dragged.emit(self.mapSceneToView(event.buttonDownScenePos()), self.mapSceneToView(event.scenePos()))
        else:
            step = self.mapSceneToView(event.lastScenePos()) - self.mapSceneToView(event.scenePos())
            moves_x, moves_y = self.state["mouseEnabled"]
            self.translateBy(x=step.x() if moves_x else None, y=step.y() if moves_y else None)


class Axis(pg.AxisItem):
    """It can count in whole numbers, or name the target's residues."""

    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=3)
        self.integer_ticks = False
        self.highest_tick = np.inf
        self._numbering: Numbering | None = None
        self._blocks: Mapping[float, str] = {}
        self._names: Sequence[str] = ()
        self._has_line = True
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=0, hideOverlappingLabels=side == "bottom")

    def restyle(self) -> None:
        self.setPen(current_theme().line if self._has_line else pg.mkPen(None))
        self.setTextPen(current_theme().muted)
        self.setTickFont(small_font())
        self.label.setFont(small_font())
        self.resizeEvent()

    def hide_line(self) -> None:
        self._has_line = False
        self.restyle()

    def show_residues(self, numbering: Numbering, blocks: Mapping[float, str] | None = None) -> None:
        """blocks: the names of what lies beyond the residues, by their places."""
        self._numbering, self._blocks, self.picture = numbering, blocks or {}, None
        self.update()

    def show_names(self, names: Sequence[str]) -> None:
        """Of the places 0, 1, 2 and so on."""
        self._names, self.picture, self.integer_ticks, self.highest_tick = names, None, True, len(names) - 1
        self.update()

    def resizeEvent(self, event: object = None) -> None:
        """A title that is too long to run up the side lies level, if there is room."""
        super().resizeEvent(event)
        if self.orientation == "left" and self.label is not None:
            title, room = self.label.boundingRect(), self.size()
            level = room.height() < title.width() < 0.75 * room.width()
            self.label.setRotation(0 if level else -90)
            if level:
                self.label.setPos(0, (room.height() - title.height()) / 2)

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        """Round values, as many as there is room to label."""
        low, high = sorted((low, high))
        em = QFontMetrics(QApplication.font()).height()
        lines_a_label = 4.5 if self._numbering else 3.2
        room = em * (1.9 if self.orientation == "left" else lines_a_label)
        step = round_step((high - low) * room / max(pixels, 1) or 1)
        if self._numbering is not None:
            shown = np.arange(max(0, int(np.ceil(low))), min(len(self._numbering.number), int(high) + 1))
            ticks = shown[self._numbering.number[shown] % max(1, int(step)) == 0]
            ticks = ticks[np.diff(ticks, prepend=-np.inf) >= 0.8 * step]
            blocks: list[float] = []
            for place in self._blocks:
                if low <= place <= high and all((place - other) * pixels > em * (high - low) for other in blocks):
                    blocks.append(place)
            return [(step, [*ticks[ticks < min(blocks, default=np.inf) - step / 2].tolist(), *blocks])]
        if self.integer_ticks:
            step = max(step, 1)
        multiples = np.arange(np.ceil(low / step), np.floor(min(high, self.highest_tick) / step + 1e-9) + 1)
        return [(step, (multiples * step + 0.0).tolist())]  # adding 0.0 turns -0 into 0

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self._names:
            return [self._names[int(value)] if value >= 0 else "" for value in values]
        if self._numbering is None:
            return [f"{value * scale:,.6g}" for value in values]
        names = [self._blocks.get(value) or self._numbering.label(int(value)) for value in values]
        is_one_chain = len(self._numbering.chain_names) == 1 and not self._blocks
        return [name.partition(":")[2] for name in names] if is_one_chain else names


class Plot(pg.PlotItem):
    def __init__(self, bottom: str, left: str) -> None:
        super().__init__(
            viewBox=PlotArea(), axisItems={side: Axis(side) for side in ("bottom", "left")}, enableMenu=False
        )
        self.hideButtons()
        self.layout.setContentsMargins(0, 6, 6, 0)
        self.name_axes(bottom, left)

    def name_axes(self, bottom: str, left: str) -> None:
        for side, title in (("bottom", bottom), ("left", left)):
            self.getAxis(side).setLabel(title.replace("&", "&amp;").replace("<", "&lt;") or None)
            self.getAxis(side).resizeEvent()  # which centres the title

    def add_text(self, text: str, x: float, y: float, anchor: tuple[float, float]) -> "Caption":
        caption = Caption()
        caption.put(text, x, y, anchor)
        self.addItem(caption, ignoreBounds=True)
        return caption


class Caption(pg.TextItem):
    def put(self, text: str, x: float, y: float, anchor: tuple[float, float]) -> None:
        """Plain text at a point. `anchor` is the place within the text that lies there, from (0, 0) at top left."""
        self.setFont(small_font())
        self.setText(text, current_theme().text)
        self.setAnchor(anchor)
        self.setPos(x, y)


def line_pen(colour: str, width: float = 1, *, dashed: bool = False) -> QPen:
    """pyqtgraph counts widths in the screen's own pixels, which on a HiDPI screen makes hairlines."""
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return pg.mkPen(colour, width=width * QApplication.primaryScreen().devicePixelRatio(), style=style)


def small_font() -> QFont:
    font = QApplication.font()
    font.setPointSizeF(font.pointSizeF() * 0.92)
    return font


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, 20 and so on, at any scale, that is at least `least`."""
    power = 10.0 ** np.floor(np.log10(least))
    return float(next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least))


def padded_range(values: Floats, share: float = 0.06) -> tuple[float, float]:
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
    margin = share * (high - low) or 0.5
    return low - margin, high + margin


def click_adds_to_selection() -> bool:
    """Whether a click is meant to add to the selection."""
    keys = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
    return bool(QApplication.keyboardModifiers() & keys)
