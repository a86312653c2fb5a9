"""A picture of a scene for print or slides, with its labels, colour key and legend."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import product

import numpy as np
from PySide6.QtCore import QPoint, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter

from qa_gui.errors import InputError
from qa_gui.export import LARGEST_PICTURE, Camera, FigureOptions
from qa_gui.matching import region_positions
from qa_gui.pipeline import Assessment
from qa_gui.ui.colouring import residue_name
from qa_gui.ui.legend import Legend
from qa_gui.ui.selection import BY_MODEL
from qa_gui.ui.theme import DARK, LIGHT, Theme
from qa_gui.ui.viewer.annotations import cell_boxes, in_each_cell, outline_image, paint_labels
from qa_gui.ui.viewer.scene import Label, Scene3D
from qa_gui.ui.viewer.view import CellImages, View3D

_SIDE = 600
"""A picture is laid out as if its area were this squared, so that its type grows with it."""
_TYPE, _MARGIN = 14, 8
_ATOM_RADIUS = 2.8
"""Å: how far a cartoon or a surface reaches from an atom."""
_LABEL_ROOM = 30
_WRAPPED = Qt.TextFlag.TextWordWrap


def figure_theme(options: FigureOptions) -> Theme:
    return DARK if options.background == "dark" else LIGHT


def default_legend(assessment: Assessment, scene: Scene3D) -> str:
    """The current model, with its rank and the estimate that set it."""
    shape, name = scene.shapes[0], assessment.ranked_by
    if scene.side_by_side or shape.index is None or not assessment.finished:
        return ""
    parts = [shape.name, f"rank {assessment.values['rank'][shape.index]:,.0f} of {len(assessment):,}"]
    if name and (value := assessment.column(name).text(assessment.values[name][shape.index])):
        parts.append(f"{assessment.column(name).title} {value}")
    return " · ".join(parts)


def _placed_labels(assessment: Assessment, scene: Scene3D, requests: Iterable[str]) -> list[Label]:
    """Raises `InputError` for a region that the target lacks."""
    labels = []
    for request, (cell, (place, *_)) in product(requests, enumerate(scene.cells)):
        region, _, words = (part.strip() for part in request.partition("="))
        positions, shape = region_positions(region, assessment.numbering), scene.shapes[place]
        ca = shape.model.ca[np.isin(shape.matched, positions) & (shape.shown | scene.sticks[place])]
        if len(ca):
            name = residue_name(assessment, int(positions[0])) if len(positions) == 1 else region
            labels.append(Label(ca[np.linalg.norm(ca - ca.mean(axis=0), axis=1).argmin()], words or name, cell))
    return labels


def draw_figure(
    view: View3D,
    assessment: Assessment,
    scene: Scene3D,
    camera: Camera,
    seen: QSizeF,
    options: FigureOptions,
    done: Callable[[Callable[[], QImage]], object],
    pixels: int | None = None,
) -> None:
    """`done` is given a function that makes the picture, on any thread.

    view: one that is not on screen. seen: the size of the view in which the user set the camera.
    pixels: the longer side, for a preview.
    """
    labels = _placed_labels(assessment, scene, options.labels)
    legend = default_legend(assessment, scene) if options.legend is None else options.legend
    boxes = cell_boxes(len(scene.cells), seen)
    columns, rows = round(seen.width() / boxes[0].width()), round(seen.height() / boxes[0].height())
    half = np.array(boxes[0].size().toTuple()) / camera.scale(*boxes[0].size().toTuple()) / 2
    camera = _cropped(scene, camera, half) if options.crop else replace(camera, half=half)
    shape = options.width / options.height if options.height else columns * camera.half[0] / (rows * camera.half[1])
    width = round(_SIDE * np.clip(shape, 0.25, 6) ** 0.5)
    ratio = options.width / width
    font = QFont(view.font())
    font.setPixelSize(_TYPE)
    footer = _Footer(scene, options.key, legend, font, width)
    height = options.height or min(round(options.width / shape + footer.height * ratio), LARGEST_PICTURE)
    size = QSize(options.width, height)
    if pixels:
        size = size.scaled(pixels, pixels, Qt.AspectRatioMode.KeepAspectRatio)
        ratio = size.width() / width
    cell = QSize(width // columns, int(size.height() / ratio - footer.height) // rows)
    if cell.height() < 2 * _LABEL_ROOM:
        raise InputError("The picture is too low for its key and legend. Make it higher, or leave them out.")
    if options.crop:
        room = _LABEL_ROOM if labels or scene.side_by_side else _MARGIN / 2
        camera = replace(camera, half=camera.half / (1 - 2 * room / max(min(cell.toTuple()), 4 * room)))
    corners = [QPoint(at % columns * cell.width(), at // columns * cell.height()) for at in range(len(boxes))]
    words = footer.image(ratio)

    def composed(images: CellImages) -> QImage:
        picture = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
        picture.fill(QColor(0, 0, 0, 0) if options.background == "transparent" else QColor(scene.theme.base))
        cells = images()
        if any(image.isNull() for image in cells):
            return QImage()
        with QPainter(picture) as painter:
            painter.scale(ratio, ratio)
            painter.setFont(font)
            for number, area in in_each_cell(painter, [QRectF(corner, cell) for corner in corners]):
                painter.drawImage(QRectF(QPoint(), area), cells[number])
                painter.drawImage(0, 0, outline_image(scene, number, camera, area, ratio))
                paint_labels(painter, scene, number, camera, area, labels)
            painter.drawImage(0, rows * cell.height(), words)
        return picture

    view.draw(scene, camera)
    view.cell_images(cell, ratio, lambda images: done(lambda: composed(images)))


def _cropped(scene: Scene3D, camera: Camera, half: np.ndarray) -> Camera:
    """On as much of the structures as lies within `half` of the centre."""
    points = np.concatenate([scene.points(), *(mesh.vertices for mesh in scene.meshes)])
    flat = (points - camera.centre) @ camera.rotation[:2].T
    low, high = np.maximum(flat.min(axis=0) - _ATOM_RADIUS, -half), np.minimum(flat.max(axis=0) + _ATOM_RADIUS, half)
    if (high <= low).any():
        return replace(camera, half=half)
    return replace(camera.shifted(*(low + high) / 2), half=(high - low) / 2)


class _Footer:
    """The colour key, the other models' colours and the legend, a line each."""

    def __init__(self, scene: Scene3D, key: bool, legend: str, font: QFont, width: int) -> None:
        self._theme, self._legend, self._font, self._width = scene.theme, legend, font, width
        self._keys: list[Legend] = []
        if key and scene.colouring.track.name != BY_MODEL:
            self._keys.append(Legend())
            self._keys[-1].show_colouring(scene.colouring, titled=True)
        for start in range(0, len(scene.swatches) * (key and not scene.side_by_side), 2):
            self._keys.append(Legend())
            self._keys[-1].show_swatches(scene.swatches[start : start + 2])
        metrics = QFontMetrics(font)
        self._line = metrics.height() + 4
        self._text = metrics.boundingRect(QRect(_MARGIN, 0, width - 2 * _MARGIN, 0), _WRAPPED, legend)
        used = self._line * len(self._keys) + self._text.height() * bool(legend)
        self.height = used + _MARGIN * bool(used)

    def image(self, ratio: float) -> QImage:
        image = QImage(QSize(self._width, self.height + 1) * ratio, QImage.Format.Format_ARGB32_Premultiplied)
        image.setDevicePixelRatio(ratio)
        image.fill(0)
        with QPainter(image) as painter:
            painter.translate(_MARGIN, 2)
            for key in self._keys:
                key.setFont(self._font)
                key.paint(painter, self._width - 2 * _MARGIN, self._theme.text)
                painter.translate(0, self._line)
            painter.setFont(self._font)
            painter.setPen(QColor(self._theme.text))
            painter.drawText(QRect(0, 0, self._width - 2 * _MARGIN, self._text.height()), _WRAPPED, self._legend)
        return image
