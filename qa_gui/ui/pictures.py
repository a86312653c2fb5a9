"""Saving plots and the 3D view as files."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsView

from qa_gui.errors import InputError
from qa_gui.storage.atomic import atomic_file

PLOT_KINDS = {".png": "PNG picture", ".svg": "SVG drawing"}
_PLOT_SCALE = 3
_DOTS_PER_METRE = 11811  # 300 to the inch


def write_image(image: QImage, path: Path) -> None:
    if image.isNull():
        raise InputError(f"{path.name} was not written: the view could not be drawn at that size.")
    buffer = QBuffer()
    image.setDotsPerMeterX(_DOTS_PER_METRE)
    image.setDotsPerMeterY(_DOTS_PER_METRE)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    _write(buffer, path)


def plot_writer(plot: QGraphicsView, path: Path) -> Callable[[], None]:
    """Draw the plot now, as SVG or PNG by the suffix. The function returned writes it, from any thread."""
    size = plot.viewport().size()
    if path.suffix.lower() == ".svg":
        buffer, drawing = QBuffer(), QSvgGenerator()
        drawing.setOutputDevice(buffer)
        drawing.setSize(size)
        drawing.setViewBox(plot.viewport().rect())
        drawing.setResolution(plot.logicalDpiX())
        _render(plot, drawing)
        return lambda: _write(buffer, path)
    image = QImage(size * _PLOT_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_PLOT_SCALE)
    _render(plot, image)
    return lambda: write_image(image, path)


def _render(plot: QGraphicsView, device: QImage | QSvgGenerator) -> None:
    area = plot.viewport().rect()
    with QPainter(device) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        painter.fillRect(area, plot.backgroundBrush())
        QGraphicsView.render(plot, painter, QRectF(area), area)


def _write(buffer: QBuffer, path: Path) -> None:
    with atomic_file(path) as file:
        file.write(buffer.data().data())
