"""The key to a set of colours."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from qa_gui.arrays import Ints
from qa_gui.ui.colouring import Colouring
from qa_gui.ui.selection import BY_RAINBOW
from qa_gui.ui.short_names import ShortNames
from qa_gui.ui.theme import current_theme
from qa_gui.ui.widgets import tooltip

Swatches = Sequence[tuple[str, str]]
"""(name, colour) of each."""
_END_WORDS = {"higher": ("worse", "better"), "lower": ("better", "worse"), None: ("", "")}


class Legend(QWidget):
    """One line: a scale between two captions, named swatches, or both."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.title = ""
        self.ends: tuple[str, str] | None = None
        self.swatches: Swatches = ()
        self._stops: Ints = np.zeros((0, 3), np.uint8)

    def show_colouring(self, colouring: Colouring, swatches: Swatches = (), *, titled: bool = False) -> None:
        low, high = colouring.limits
        left, right = _END_WORDS[colouring.track.better]
        ends = f"{left} {float(f'{low:.2g}'):g}".strip(), f"{float(f'{high:.2g}'):g} {right}".strip()
        if colouring.track.name == BY_RAINBOW:
            ends = "N terminus", "C terminus"
        if colouring.classes:
            self.show_swatches([*colouring.classes, *swatches])
        else:
            self.show_scale(ends, colouring.colours(np.linspace(low, high, 9)), swatches)
        self.title = colouring.track.title * titled
        self.setToolTip(tooltip(colouring.track.description, colouring.track.title))

    def show_scale(self, ends: tuple[str, str], stops: Ints, swatches: Swatches = ()) -> None:
        self.title, self.ends, self._stops, self.swatches = "", ends, stops, swatches
        self.update()

    def show_swatches(self, swatches: Swatches) -> None:
        self.title, self.ends, self.swatches = "", None, swatches
        self.setToolTip(tooltip("\n".join(name for name, _ in swatches)))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height() + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint(painter, self.width())

    def paint(self, painter: QPainter, width: int, ink: str = "") -> None:
        em, x = self.fontMetrics().height(), 0.0
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.font())
        self._ink = ink or current_theme().muted
        if self.title:
            x = self._write(painter, x, self.title) + 0.7 * em
        if self.ends:
            x = self._write(painter, x, self.ends[0]) + em / 3
            # The scale gives way to its right caption, and to swatches with their names at the shortest.
            after = self.fontMetrics().horizontalAdvance(self.ends[1]) + em / 2 + 3.5 * em * len(self.swatches)
            length = min(max(width - x - after, em), 6 * em)
            gradient = QLinearGradient(x, 0, x + length, 0)
            for place, colour in enumerate(self._stops.tolist()):
                gradient.setColorAt(place / (len(self._stops) - 1), QColor(*colour))
            x = self._write(painter, self._block(painter, x, length, gradient), self.ends[1]) + em
        room = self._room_for_a_name(width - x)
        short_names = ShortNames(name for name, _ in self.swatches)
        for name, colour in self.swatches:
            text = " ".join(short_names.fitted(name, self.fontMetrics(), room).split())
            x = self._write(painter, self._block(painter, x, 0.6 * em, QColor(colour)), text) + em / 2

    def _room_for_a_name(self, width: float) -> int:
        """Short names stay whole, and the long ones share what they leave."""
        metrics = self.fontMetrics()
        needs = sorted(metrics.horizontalAdvance(name) + 1 for name, _ in self.swatches)
        width -= 1.45 * metrics.height() * len(needs)
        while len(needs) > 1 and needs[0] <= width / len(needs):
            width -= needs.pop(0)
        return max(metrics.height(), int(width / max(len(needs), 1)))

    def _write(self, painter: QPainter, x: float, text: str) -> float:
        painter.setPen(QColor(self._ink))
        painter.drawText(QPointF(x, self.fontMetrics().ascent() + 1), text)
        return x + self.fontMetrics().horizontalAdvance(text)

    def _block(self, painter: QPainter, x: float, width: float, fill: QColor | QLinearGradient) -> float:
        em = self.fontMetrics().height()
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(fill)
        painter.drawRoundedRect(QRectF(x, 1 + 0.2 * em, width, 0.6 * em), 2, 2)
        return x + width + em / 3
