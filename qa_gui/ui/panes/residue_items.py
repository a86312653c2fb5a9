"""What the residue plot is drawn from: coloured bars, and strips of letters and secondary structure."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPolygonF

from qa_gui.arrays import Floats, Ints
from qa_gui.ui.colouring import CLASS_COLOURS
from qa_gui.ui.plots import small_font
from qa_gui.ui.theme import current_theme, translucent

_HELIX, _STRAND = 0, 1
_NARROWEST_LETTER, _NARROWEST_UNSPELLED = 4.8, 24  # pixels


class ResidueBars(pg.GraphicsObject):
    """One bar a position, each with its own colour. pyqtgraph's own are ten times slower to set."""

    def __init__(self, values: Floats, colours: Ints, base: float) -> None:
        super().__init__()
        known = np.flatnonzero(np.isfinite(values))
        bars = zip(known.tolist(), values[known].tolist(), colours[known].tolist(), strict=True)
        self._bars = [(QRectF(x - 0.5, base, 1, y - base).normalized(), QColor(*colour)) for x, y, colour in bars]
        low, high = values[known].min(initial=base), values[known].max(initial=base)
        self._bounds = QRectF(-0.5, low, len(values), high - low)

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for bar, colour in self._bars:
            painter.fillRect(bar, colour)


@dataclass(frozen=True, eq=False)
class Strip:
    title: str
    classes: Ints
    """(N,), -1 for none."""
    letters: str = ""
    """One for each class. Without letters, the classes are secondary structure."""
    tinted: bool = False
    spelled: bool = True
    """If not, it shows colours alone until it is zoomed far in, so that nobody takes it for a sequence."""


class Strips(pg.GraphicsObject):
    """Strip k lies between k and k + 1, top down. Painted in pixels, so letters keep their shape at any zoom."""

    def __init__(self, strips: Sequence[Strip]) -> None:
        super().__init__()
        self._strips = strips

    def boundingRect(self) -> QRectF:
        return QRectF(-0.5, 0, len(self._strips[0].classes), len(self._strips))

    def paint(self, painter: QPainter, *_: Any) -> None:
        view = self.getViewBox()
        left, right = view.viewRange()[0]
        shown = range(max(0, round(left)), min(len(self._strips[0].classes), round(right) + 1))
        to_pixels = self.sceneTransform()
        painter.setWorldTransform(to_pixels.inverted()[0], combine=True)
        for place, strip in enumerate(self._strips):
            first = to_pixels.mapRect(QRectF(-0.5, place, 1, 1))
            (_paint_letters if strip.letters else _paint_secondary)(painter, strip, first, shown)


def _paint_letters(painter: QPainter, strip: Strip, first: QRectF, shown: range) -> None:
    """`first` is the cell of position 0."""
    font = small_font()
    font.setFamilies(["DejaVu Sans Mono", "Menlo", "Consolas", "monospace"])
    font.setPointSizeF(font.pointSizeF() * min(1, 1.08 * first.width() / QFontMetricsF(font).horizontalAdvance("M")))
    legible = first.width() >= (_NARROWEST_LETTER if strip.spelled else _NARROWEST_UNSPELLED)
    painter.setFont(font if legible else small_font())
    painter.setPen(QColor(current_theme().text if legible else current_theme().muted))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    if not legible and not strip.tinted:
        whole = QRectF(
            first.left() + shown.start * first.width(), first.top(), len(shown) * first.width(), first.height()
        )
        painter.drawText(whole, Qt.AlignmentFlag.AlignCenter, "Zoom in with the wheel to read the letters")
        return
    tints = [translucent(colour, 0.3 if legible else 0.7) for colour in CLASS_COLOURS]
    for position, kind in zip(shown, strip.classes[shown.start : shown.stop].tolist(), strict=True):
        if kind >= 0:
            cell = first.translated(position * first.width(), 0)
            if strip.tinted:
                painter.fillRect(cell.adjusted(0, 1, 0, -1), tints[kind % len(tints)])
            if legible:
                painter.drawText(cell.adjusted(-3, 0, 3, 0), Qt.AlignmentFlag.AlignCenter, strip.letters[kind])


def _paint_secondary(painter: QPainter, strip: Strip, first: QRectF, shown: range) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    edges = np.flatnonzero(np.diff(strip.classes, prepend=-2, append=-2)).tolist()
    y, half = first.center().y(), 0.3 * first.height()
    for start, stop in pairwise(edges):
        kind = strip.classes[start]
        if kind < 0 or stop <= shown.start or start >= shown.stop:
            continue
        left, right = first.left() + start * first.width(), first.left() + stop * first.width()
        painter.setBrush(QColor(CLASS_COLOURS[kind]))
        if kind == _HELIX:
            painter.drawRoundedRect(QRectF(left, y - half, right - left, 2 * half), 3, 3)
        elif kind == _STRAND:
            neck = max(left, right - 1.6 * half)
            upper = [(left, 0.6 * half), (neck, 0.6 * half), (neck, 1.3 * half), (right, 0)]
            outline = [*upper, *((x, -rise) for x, rise in reversed(upper))]
            painter.drawPolygon(QPolygonF([QPointF(x, y + rise) for x, rise in outline]))
        else:
            painter.drawRect(QRectF(left, y - 0.6, right - left, 1.2))
