"""The 3D view's widget: the camera, the mouse and the annotations, over structures drawn by WebGL or painted by Qt."""

from collections.abc import Callable
from functools import lru_cache, partial
from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from qa_gui.export import Camera
from qa_gui.ui.theme import current_theme
from qa_gui.ui.viewer.annotations import cell_boxes, in_each_cell, outline_image, paint_labels, paint_pointer
from qa_gui.ui.viewer.painted import PaintedCell
from qa_gui.ui.viewer.scene import Atom, Label, Scene3D

if TYPE_CHECKING:
    from qa_gui.ui.viewer.web import WebPage

CellImages = Callable[[], list[QImage]]
"""Gives a picture of each cell, on any thread."""

_PICK_PIXELS = 14
_DEPTH_PIXELS = 0.15
"""Of two atoms under the pointer, one that is 1 Å nearer counts as this much closer to it."""
_DEGREES_A_PIXEL = 0.5


class View3D(QWidget):
    hovered = Signal(object)
    """An `Atom`, or None."""
    clicked = Signal(object, bool)
    """The same, and whether a key such as Ctrl was down."""
    fell_back = Signal()

    def __init__(self, why_painted: str | None) -> None:
        """With no reason to paint, it tries WebGL."""
        super().__init__(mouseTracking=True, accessibleName="3D view")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(120, 80)
        self.why_painted = why_painted
        self.scene: Scene3D | None = None
        self.camera = Camera.on_whole(np.zeros((1, 3)), np.eye(3))
        self.pointers: list[Label] = []
        self.web: WebPage | None = None
        self._pressed = self._last = QPointF()
        self._painted_cell, self._outline = lru_cache(4)(PaintedCell), lru_cache(4)(_outline)
        self._wanted_images: Callable[[], object] | None = None
        if why_painted is None:
            self.web = web = import_module("qa_gui.ui.viewer.web").WebPage(self)
            web.failed.connect(self._fall_back)
            web.drawn.connect(self._web_has_drawn)
        self._glass = _Glass(self, self._paint)

    @property
    def busy(self) -> bool:
        return self.web is not None and self.web.busy

    def draw(self, scene: Scene3D, camera: Camera | None = None) -> None:
        self.scene = scene
        self.look(camera or self.camera)

    def look(self, camera: Camera) -> None:
        self.camera = camera
        if self.web is None:
            self._glass.update()
        elif self.scene is not None:
            self.web.draw(self.scene, camera, self._boxes(self.scene))

    def point_at(self, pointers: list[Label]) -> None:
        if pointers or self.pointers:
            self.pointers = pointers
            self._glass.update()

    def cell_images(self, size: QSize, ratio: float, done: Callable[[CellImages], object]) -> None:
        """Draw each cell at `ratio` times this size, on no background. A later call takes the place of this one."""
        scene, camera, self._wanted_images = self.scene, self.camera, None
        assert scene is not None
        if self.web is None:
            done(lambda: [_painted_image(scene, cell, camera, size, ratio) for cell in range(len(scene.cells))])
            return
        self._wanted_images = wanted = partial(self.cell_images, size, ratio, done)

        def taken(images: CellImages) -> None:
            if self._wanted_images is wanted:
                self._wanted_images = None
                done(images)

        if not self.web.busy:
            self.web.cell_images(size * ratio, taken)

    def screen_place(self, point: np.ndarray, cell: int = 0) -> QPointF:
        assert self.scene is not None
        box = self._boxes(self.scene)[cell]
        return box.topLeft() + QPointF(*self.camera.project(point, box.width(), box.height())[:2])

    def resizeEvent(self, event: QResizeEvent) -> None:
        for child in filter(None, (self.web, self._glass)):
            child.resize(self.size())
        self.look(self.camera)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.look(self.camera.zoomed(1 + event.value()))
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._last = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        step, self._last = event.position() - self._last, event.position()
        if event.buttons() == Qt.MouseButton.NoButton:
            self.hovered.emit(self._atom_under(event.position()))
        elif event.buttons() == Qt.MouseButton.LeftButton and not event.modifiers():
            self.look(self.camera.turned(_DEGREES_A_PIXEL * np.array([step.y(), step.x(), 0])))
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.look(self.camera.turned(np.array([0, 0, -_DEGREES_A_PIXEL * step.x()])))
        elif self.scene is not None:
            box = self._boxes(self.scene)[0]
            scale = self.camera.scale(box.width(), box.height())
            self.look(self.camera.shifted(-step.x() / scale, step.y() / scale))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (event.position() - self._pressed).manhattanLength() < 4:
            self.clicked.emit(self._atom_under(event.position()), bool(event.modifiers()))

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.look(self.camera.zoomed(1.0015 ** event.angleDelta().y()))

    def _boxes(self, scene: Scene3D) -> list[QRectF]:
        return cell_boxes(len(scene.cells), QSizeF(self.size()))

    def _atom_under(self, spot: QPointF) -> Atom | None:
        if self.scene is None:
            return None
        for (place, *_), box in zip(self.scene.cells, self._boxes(self.scene), strict=True):
            if box.contains(spot):
                rows, slots, xyz = self.scene.atoms(place)
                x, y, z = self.camera.project(xyz, box.width(), box.height()).T
                misses = np.hypot(box.x() + x - spot.x(), box.y() + y - spot.y())
                if len(near := np.flatnonzero((misses < _PICK_PIXELS) & (z < self.camera.slab[0]))):
                    best = near[(misses[near] - _DEPTH_PIXELS * z[near]).argmin()]
                    return Atom(place, int(rows[best]), int(slots[best]))
        return None

    def _web_has_drawn(self) -> None:
        self._glass.update()
        if self._wanted_images is not None and not self.busy:
            self._wanted_images()

    def _fall_back(self, reason: str) -> None:
        if self.web is not None:
            self.web.hide()
            self.web.deleteLater()
            self.web, self.why_painted = None, reason
            self._web_has_drawn()
            self.fell_back.emit()

    def _paint(self, painter: QPainter) -> None:
        """The annotations keep in step with what the page has drawn, which may be a little behind."""
        scene, camera = self.web.on_screen if self.web else (self.scene, self.camera)
        if self.web is None:
            painter.fillRect(self.rect(), QColor(current_theme().base))
        if scene is None or camera is None:
            return
        for cell, size in in_each_cell(painter, self._boxes(scene)):
            if self.web is None:
                self._painted_cell(scene, cell).paint(painter, camera, size)
            painter.drawImage(
                0, 0, self._outline(scene, cell, camera, size.width(), size.height(), self.devicePixelRatio())
            )
            paint_labels(painter, scene, cell, camera, size)
            for pointer in (pointer for pointer in self.pointers if pointer.cell == cell):
                x, y, _ = camera.project(pointer.point, size.width(), size.height()).tolist()
                paint_pointer(painter, scene.theme, QPointF(x, y), pointer.text, size.width())


class _Glass(QWidget):
    """A clear sheet over the page, since a widget cannot paint over its children."""

    def __init__(self, parent: QWidget, paint: Callable[[QPainter], None]) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._paint = paint

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint(painter)


def _outline(scene: Scene3D, cell: int, camera: Camera, width: float, height: float, ratio: float) -> QImage:
    return outline_image(scene, cell, camera, QSizeF(width, height), ratio)


def _painted_image(scene: Scene3D, cell: int, camera: Camera, size: QSize, ratio: float) -> QImage:
    image = QImage(size * ratio, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        PaintedCell(scene, cell).paint(painter, camera, QSizeF(size))
    return image
