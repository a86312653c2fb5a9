"""One of the HMM's shapes in 3D: four CA atoms as balls and sticks, with their angles."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QQuaternion, QRadialGradient, QVector3D
from PySide6.QtWidgets import QWidget

from qa_gui.lessons import StateShape
from qa_gui.ui.learn.diagrams import DiagramView
from qa_gui.ui.theme import current_theme, series_colour
from qa_gui.ui.workbench import Workbench

_REACH, _BOND, _BALL, _STICK, _CAMERA = 5.6, 3.8, 0.62, 0.3, 22.0  # Å


class StateShapeView(DiagramView):
    def __init__(self, workbench: Workbench) -> None:
        self.picture = _Atoms()
        super().__init__(self.picture)

    def draw(self, diagram: StateShape) -> None:
        self.picture.trace = diagram
        self.picture.update()


class _Atoms(QWidget):
    """The middle bond stays put from one shape to the next, so that only the angles are seen to change."""

    def __init__(self) -> None:
        super().__init__(accessibleName="The state's shape in 3D")
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setMinimumSize(120, 80)
        self.trace: StateShape | None = None
        self.turn = QQuaternion.fromEulerAngles(-20, 25, 0)
        self._last = QPointF()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        step, self._last = event.position() - self._last, event.position()
        axis = QVector3D(step.y(), step.x(), 0)
        self.turn = (QQuaternion.fromAxisAndAngle(axis, axis.length() / 2) * self.turn).normalized()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.trace is None:
            return
        theme, em = current_theme(), self.fontMetrics().height()
        centred = self.trace.atoms - self.trace.atoms[1:3].mean(axis=0)
        atoms = np.array([self.turn.rotatedVector(QVector3D(*atom)).toTuple() for atom in centred.tolist()])
        scales = min(self.width(), 1.25 * (self.height() - em)) / (2 * _REACH) * _CAMERA / (_CAMERA - atoms[:, 2])
        middle = QPointF(self.width() / 2, (self.height() - em) / 2)
        places = [middle + QPointF(x, -y) * scale for (x, y, _), scale in zip(atoms.tolist(), scales, strict=True)]
        balls, twist = (theme.muted, theme.accent, theme.accent, theme.muted), series_colour(7)
        depths = np.concatenate([(atoms[:-1, 2] + atoms[1:, 2]) / 2, atoms[:, 2]])
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for part in depths.argsort().tolist():
                if (atom := part - 3) >= 0:
                    _ball(painter, places[atom], _BALL * scales[atom], QColor(balls[atom]), str(atom + 1))
                else:
                    colour = twist if part == 1 else theme.muted
                    painter.setPen(QPen(QColor(colour), _STICK * scales[part], c=Qt.PenCapStyle.RoundCap))
                    inset = (places[part + 1] - places[part]) * (_BALL / _BOND)
                    painter.drawLine(places[part] + inset, places[part + 1] - inset)
            names = ("Bend at 2", theme.accent), ("Twist", twist), ("Bend at 3", theme.accent)
            for place, ((name, colour), angle) in enumerate(zip(names, self.trace.angles.tolist(), strict=True)):
                painter.setPen(QColor(colour))
                box = QRectF(place * self.width() / 3, self.height() - em, self.width() / 3, em)
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, f"{name}: {angle:.0f}°")


def _ball(painter: QPainter, centre: QPointF, radius: float, colour: QColor, name: str) -> None:
    shading = QRadialGradient(centre - QPointF(radius, radius) / 3, 1.4 * radius)
    shading.setStops([(0, colour.lighter(135)), (1, colour.darker(125))])
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(shading)
    painter.drawEllipse(centre, radius, radius)
    painter.setPen(QColor(current_theme().base))
    painter.drawText(QRectF(centre, centre).adjusted(-20, -20, 20, 20), Qt.AlignmentFlag.AlignCenter, name)
