"""What is painted flat over the structures, on screen and in pictures: the selection's outline, labels and titles."""

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPen

from qa_gui.export import Camera
from qa_gui.ui.short_names import ShortNames
from qa_gui.ui.theme import Theme, translucent
from qa_gui.ui.viewer.scene import Label, Scene3D

_OUTLINE_RADIUS = 2.6
"""Å around the line through the CA atoms."""
_OUTLINE_PIXELS = 2.0
_MOST_OUTLINE_POINTS = 400
_MOST_LINE_LABELS = 60
_LEADER = 26
"""Pixels from a residue to its label."""
_WAYS = np.array([(1, -1), (-1, -1), (1, 1), (-1, 1), (0, -2), (0, 2), (2.5, 0), (-2.5, 0)]) * 0.7


def cell_boxes(count: int, size: QSizeF) -> list[QRectF]:
    """Where that many views lie, in the grid that makes them largest."""
    options = dict.fromkeys([count, min(count, 2), 1])
    columns = max(options, key=lambda across: min(size.width() / across, size.height() / ceil(count / across)))
    width, height = size.width() / columns, size.height() / ceil(count / columns)
    return [QRectF(place % columns * width, place // columns * height, width, height) for place in range(count)]


def in_each_cell(painter: QPainter, boxes: Sequence[QRectF]) -> Iterator[tuple[int, QSizeF]]:
    """The painter is confined to each in turn."""
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    for cell, box in enumerate(boxes):
        painter.save()
        painter.setClipRect(box)
        painter.translate(box.topLeft())
        yield cell, box.size()
        painter.restore()


def outline_image(scene: Scene3D, cell: int, camera: Camera, size: QSizeF, ratio: float) -> QImage:
    """A line around the picked residues, in a colour that no colouring has. `ratio` is pixels to one of `size`'s."""
    place = scene.cells[cell][0]
    model, rows = scene.shapes[place].model, np.flatnonzero(scene.outlined[place] & scene.shapes[place].shown)
    if not len(rows):
        return QImage()
    image = QImage((size * ratio).toSize(), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    points, stride = camera.project(model.ca, size.width(), size.height()), 1 + len(rows) // _MOST_OUTLINE_POINTS
    paths = []
    for run in np.split(rows, np.flatnonzero((np.diff(rows) > 1) | ~model.linked[rows[1:]]) + 1):
        path = [QPointF(x, y) for x, y, _ in points[[*run[::stride], run[-1]]].tolist()]
        paths.append([*path, path[-1] + QPointF(0.1, 0)])
    width = max(2 * _OUTLINE_RADIUS * camera.scale(size.width(), size.height()), 7)
    pen = QPen(QColor(scene.theme.picked), 1, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for extra in (2 * _OUTLINE_PIXELS, 0):
            pen.setWidthF(width + extra)
            painter.setPen(pen)
            for path in paths:
                painter.drawPolyline(path)
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationOut)
    return image


def paint_labels(
    painter: QPainter, scene: Scene3D, cell: int, camera: Camera, size: QSizeF, labels: Sequence[Label] = ()
) -> None:
    """The cell's title, these labels beside their residues, and the lines' own where there is room."""
    theme, area = scene.theme, QRectF(QPointF(), size)
    taken: list[QRectF] = []
    metrics, place = QFontMetricsF(painter.font()), scene.cells[cell][0]

    def at(point: np.ndarray) -> QPointF | None:
        x, y, z = camera.project(point, size.width(), size.height()).tolist()
        return QPointF(x, y) if area.contains(x, y) and z < camera.slab[0] else None

    def is_free(box: QRectF) -> bool:
        return area.contains(box) and not any(box.intersects(other) for other in taken)

    def write(box: QRectF, text: str, colour: str, border: str = "") -> None:
        taken.append(box)
        painter.setPen(QColor(border) if border else Qt.PenStyle.NoPen)
        painter.setBrush(translucent(theme.base, 0.85))
        painter.drawRoundedRect(box, 3, 3)
        painter.setPen(QColor(colour))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    if scene.side_by_side:
        names = ShortNames(shape.name for shape in scene.shapes)
        title = " ".join(names.fitted(scene.shapes[place].name, painter.fontMetrics(), int(size.width()) - 16).split())
        box = _box(metrics, title, QPointF(size.width() / 2, metrics.height() / 2 + 2))
        write(box, title, scene.own_colours[place] or theme.text)
    for label in labels:
        if label.cell == cell and (spot := at(label.point)) is not None:
            reach = np.array([metrics.horizontalAdvance(label.text) / 2, 0])
            offsets = _WAYS * _LEADER + np.sign(_WAYS) * reach
            # Of the places that are free, the one that is farthest from the middle covers the least.
            boxes = [_box(metrics, label.text, spot + QPointF(*offset)) for offset in offsets.tolist()]
            box = max(boxes, key=lambda box: (is_free(box), (box.center() - area.center()).manhattanLength()))
            painter.setPen(QPen(QColor(theme.text), 1))
            painter.drawLine(spot, _nearest_in(box, spot))
            write(box, label.text, theme.text, theme.muted)
    for line in [line for line in scene.lines[place] if line.label][:_MOST_LINE_LABELS]:
        if (spot := at((line.start + line.end) / 2)) is not None:
            box = _box(metrics, line.label, spot - QPointF(0, 0.8 * metrics.height()))
            if is_free(box):
                write(box, line.label, theme.text, line.colour)


def paint_pointer(painter: QPainter, theme: Theme, spot: QPointF, text: str, width: float) -> None:
    """A ring, with any text beside it."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, thickness in ((theme.base, 5), (theme.text, 2)):
        painter.setPen(QPen(QColor(colour), thickness))
        painter.drawEllipse(spot, 10, 10)
    if text:
        box = _box(QFontMetricsF(painter.font()), text, spot)
        box.moveLeft(spot.x() + 16 if spot.x() + 16 + box.width() < width else max(spot.x() - 16 - box.width(), 0))
        if box.contains(spot):
            box.translate(0, -box.height() - 4)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.text))
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(QColor(theme.base))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


def _box(metrics: QFontMetricsF, text: str, centre: QPointF) -> QRectF:
    box = QRectF(0, 0, metrics.horizontalAdvance(text) + 9, metrics.height() + 2)
    box.moveCenter(centre)
    return box


def _nearest_in(box: QRectF, spot: QPointF) -> QPointF:
    return QPointF(min(max(spot.x(), box.left()), box.right()), min(max(spot.y(), box.top()), box.bottom()))
