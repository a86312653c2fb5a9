"""The 3D view without WebGL: a smooth CA trace, sorted by depth and painted by Qt."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QQuaternion, QVector3D, QWheelEvent
from PySide6.QtWidgets import QWidget

from qa_gui.arrays import Floats, Ints
from qa_gui.ui.colouring import rgb
from qa_gui.ui.theme import current_theme
from qa_gui.ui.viewer.scene import DrawnModel, Framing, Scene3D

_PICK_PIXELS = 16
_MOST_SEGMENTS = 3000
_RADII = np.array([0.6, 0.6, 0.28])  # Å: helix, strand, coil
_FOG = 0.55


class PaintedView(QWidget):
    hovered = Signal(int)
    """A row of the current model, or -1."""
    clicked = Signal(int)
    busy = False

    def __init__(self) -> None:
        super().__init__(mouseTracking=True)
        self._scene: Scene3D | None = None
        self._framing = Framing((0, 0, 0), (20, 20), 20, True)
        self._turn = QQuaternion()
        self._zoom = 1.0
        self._pointed: tuple[int | None, str] = None, ""
        self._pressed = self._last = QPointF()

    def draw(self, scene: Scene3D, framing: Framing | None = None) -> None:
        self._scene = scene
        if framing is not None:
            self._framing, self._zoom = framing, 1.0
            if framing.whole:
                self._turn = QQuaternion()
        steps = int(np.clip(_MOST_SEGMENTS // sum(len(shape.model) for shape in scene.shapes), 1, 6))
        ends, radii, colours = [], [], []
        for shape, shape_colours in zip(scene.shapes, scene.colours, strict=True):
            segments, rows = _spline(shape, steps)
            current = shape.role == "current"
            ends.append(segments)
            radii.append(_RADII[shape.secondary[rows]] * (1 + 0.7 * np.isin(rows, scene.picked) if current else 0.55))
            colours.append(shape_colours[rows])
        self._ends, self._radii, self._colours = map(np.concatenate, (ends, radii, colours))
        self.update()

    def point_at(self, row: int | None, text: str) -> None:
        self._pointed = row, text
        self.update()

    def picture(self, longest_side: int, done: Callable[[QImage], object]) -> None:
        size = self.size().scaled(longest_side, longest_side, Qt.AspectRatioMode.KeepAspectRatio)
        image = QImage(size, QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            self._paint_trace(painter, size)
        done(image)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint_trace(painter, self.size())
            row, text = self._pointed
            if self._scene is not None and row is not None and row < len(self._scene.shapes[0].model):
                x, y, _ = self._project(self._scene.shapes[0].model.ca[row], self.size()).tolist()
                painter.setPen(QPen(QColor(current_theme().text), 2))
                painter.drawEllipse(QPointF(x, y), 11, 11)
                box = QRectF(self.fontMetrics().boundingRect(text)).adjusted(-6, -2, 6, 2)
                box.moveTo(
                    x + 16 if x + 16 + box.width() < self.width() else x - 16 - box.width(), y - box.height() / 2
                )
                painter.fillRect(box, QColor(current_theme().text))
                painter.setPen(QColor(current_theme().base))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._last = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() == Qt.MouseButton.NoButton:
            self.hovered.emit(self._row_under(event.position()))
            return
        step, self._last = event.position() - self._last, event.position()
        axis = QVector3D(step.y(), step.x(), 0)
        self._turn = QQuaternion.fromAxisAndAngle(axis, axis.length() / 2) * self._turn
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (event.position() - self._pressed).manhattanLength() < 4:
            self.clicked.emit(self._row_under(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(-1)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom = float(np.clip(self._zoom * 1.0015 ** event.angleDelta().y(), 0.2, 20))
        self.update()

    def _scale(self, size: QSize) -> float:
        """Pixels to the Å."""
        width, height = self._framing.half
        return self._zoom * min(size.width() / width, size.height() / height) / 2

    def _project(self, points: Floats, size: QSize) -> Floats:
        """(..., 3): x and y in pixels, and Å towards the viewer."""
        rotation = np.reshape(self._turn.normalized().toRotationMatrix().data(), (3, 3))  # stored by columns
        scale = self._scale(size)
        turned = (points - self._framing.centre) @ rotation
        return turned * [scale, -scale, 1] + [size.width() / 2, size.height() / 2, 0]

    def _row_under(self, place: QPointF) -> int:
        if self._scene is None:
            return -1
        screen = self._project(self._scene.shapes[0].model.ca, self.size())
        distances = np.hypot(screen[:, 0] - place.x(), screen[:, 1] - place.y())
        return int(distances.argmin()) if distances.min() < _PICK_PIXELS else -1

    def _paint_trace(self, painter: QPainter, size: QSize) -> None:
        painter.fillRect(0, 0, size.width(), size.height(), QColor(current_theme().base))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self._scene is None or not len(self._ends):
            return
        ends = self._project(self._ends, size)
        depth = ends[:, :, 2].mean(axis=1)
        fog = _FOG * (depth.max() - depth[:, None]) / (np.ptp(depth) + 1)
        colours = (self._colours * (1 - fog) + fog * rgb(current_theme().base)).astype(int)
        widths = 2 * self._radii * self._scale(size)
        order = depth.argsort()
        pen = QPen()
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        lines = ends[order, :, :2].reshape(-1, 4).tolist()
        for line, colour, width in zip(lines, colours[order].tolist(), widths[order].tolist(), strict=True):
            pen.setColor(QColor(*colour))
            pen.setWidthF(width)
            painter.setPen(pen)
            painter.drawLine(QLineF(*line))


def _spline(shape: DrawnModel, steps: int) -> tuple[Floats, Ints]:
    """(segments, 2, 3) along a Catmull-Rom curve through the CA atoms, and each segment's nearest row."""
    ca, linked = shape.model.ca, np.append(shape.model.linked, False)
    second = np.flatnonzero(linked)
    first = second - 1
    controls = ca[np.stack([first - linked[first], first, second, second + linked[second + 1]], axis=1)]
    t = np.linspace(0, 1, steps + 1)[:, None]
    basis = np.hstack([t**0, t, t**2, t**3]) @ [[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]] / 2
    curve = basis @ controls
    rows = first[:, None] + (np.arange(steps) >= steps / 2)
    return np.stack([curve[:, :-1], curve[:, 1:]], axis=2).reshape(-1, 2, 3), rows.ravel()
