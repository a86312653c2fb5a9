"""Saving plots and the 3D view as files."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QRect, QRectF, QSize
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsView

from qa_gui.errors import InputError
from qa_gui.storage import atomic_file
from qa_gui.ui.legend import Legend

PLOT_KINDS = {".png": "PNG picture", ".svg": "SVG drawing"}
_PNG_SCALE = 3
_MARGIN = 8
_DOTS_PER_METRE = 11811  # 300 to the inch


def write_image(image: QImage, path: Path) -> None:
    if image.isNull():
        raise InputError(f"{path.name} was not written: the view could not be drawn at that size.")
    buffer = QBuffer()
    image.setDotsPerMeterX(_DOTS_PER_METRE)
    image.setDotsPerMeterY(_DOTS_PER_METRE)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    _write(buffer, path)


def plot_scale(path: Path) -> int:
    """The file's pixels to one of the window's."""
    return 1 if path.suffix.lower() == ".svg" else _PNG_SCALE


def plot_writer(plot: QGraphicsView, legend: Legend, path: Path) -> Callable[[], None]:
    """Draw the plot now, as SVG or PNG by the suffix. The function returned writes it, from any thread."""
    area = plot.viewport().rect()
    size = area.size() + QSize(0, legend.sizeHint().height() * 3 // 2 if legend.ends or legend.swatches else 0)

    def render(device: QImage | QSvgGenerator) -> None:
        with QPainter(device) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
            painter.fillRect(QRect(QPoint(), size), plot.backgroundBrush())
            QGraphicsView.render(plot, painter, QRectF(area), area)
            painter.translate(_MARGIN, area.height())
            legend.paint(painter, area.width() - _MARGIN)

    if plot_scale(path) == 1:
        buffer, drawing = QBuffer(), QSvgGenerator()
        drawing.setOutputDevice(buffer)
        drawing.setSize(size)
        drawing.setViewBox(QRect(QPoint(), size))
        drawing.setResolution(plot.logicalDpiX())
        render(drawing)
        return lambda: _write(buffer, path)
    image = QImage(size * _PNG_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_PNG_SCALE)
    render(image)
    return lambda: write_image(image, path)


def _write(buffer: QBuffer, path: Path) -> None:
    with atomic_file(path) as file:
        file.write(buffer.data().data())
