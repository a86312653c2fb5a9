"""Choosing how a picture of the 3D view looks, beside a preview of it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSizeF, Qt, QTimer
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPixmap
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLabel, QLineEdit, QSpinBox, QWidget

from qa_gui.errors import InputError
from qa_gui.export import BACKGROUNDS, LARGEST_PICTURE, SMALLEST_PICTURE, FigureOptions
from qa_gui.matching import describe_region
from qa_gui.pipeline import Assessment
from qa_gui.ui.dialogs import ask_where_to_save
from qa_gui.ui.pictures import write_image
from qa_gui.ui.preferences import recall, remember
from qa_gui.ui.viewer.composing import Look, compose_scene
from qa_gui.ui.viewer.figure import default_legend, draw_figure, figure_theme
from qa_gui.ui.viewer.view import View3D
from qa_gui.ui.widgets import STRETCH, Choice, button, column, label, row, tooltip
from qa_gui.ui.workbench import Workbench

_PREVIEW = 440
"""Pixels along the longer side."""
_TYPING_MILLISECONDS = 250
_MOST_LABELS = 12
_REMEMBERED = ("width", "height", "crop", "background", "key")


class FigureDialog(QDialog):
    def __init__(
        self, parent: QWidget, workbench: Workbench, assessment: Assessment, shown: View3D, look: Look
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Picture of the 3D view")
        assert shown.scene is not None
        self._workbench, self._assessment, self._look = workbench, assessment, look
        self._shapes, self._camera, self._seen = shown.scene.shapes, shown.camera, QSizeF(shown.size())
        self._view = View3D(shown.why_painted)
        self._view.setParent(self)
        self._view.hide()
        self._timer = QTimer(self, singleShot=True, interval=_TYPING_MILLISECONDS)
        self._timer.timeout.connect(self._show_preview)
        last = replace(FigureOptions(), **recall("figure", {}))
        self.pixels_wide, self.pixels_high = (
            QSpinBox(minimum=least, maximum=LARGEST_PICTURE, singleStep=100, suffix=" pixels", value=value)
            for least, value in ((SMALLEST_PICTURE, last.width), (0, last.height or 0))
        )
        self.pixels_high.setSpecialValueText("As needed")
        self.crop = QCheckBox("Crop to the structures")
        self.crop.setChecked(last.crop)
        self.key = QCheckBox("Colour key")
        self.key.setChecked(last.key)
        self.background = Choice("Background", lambda _: self._timer.start())
        self.background.offer([(name, name.title()) for name in BACKGROUNDS], last.background)
        self.legend = QLineEdit(default_legend(assessment, shown.scene), placeholderText="None")
        self.legend.setCursorPosition(0)
        runs = describe_region(look.picked, assessment.numbering).split(",")
        self.labels = QLineEdit("; ".join(runs * (len(runs) <= _MOST_LABELS)))
        self.labels.setPlaceholderText(f"{assessment.numbering.label(int(np.median(self._shapes[0].matched)))}=site")
        self.labels.setToolTip(
            tooltip("Residues, ranges or chains, with semicolons between them. After = come your own words.")
        )
        for changed in (
            self.pixels_wide.valueChanged, self.pixels_high.valueChanged, self.crop.toggled, self.key.toggled,
            self.legend.textChanged, self.labels.textChanged,
        ):  # fmt: skip
            changed.connect(lambda: self._timer.start())
        self.preview = QLabel("Drawing…", alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setFixedSize(_PREVIEW, _PREVIEW)
        self.remark = label(role="warning", wrap=True)
        self.save = button("Save…", self._ask_where)
        self.save.setDefault(True)
        form = QFormLayout()
        fields = {"Width": self.pixels_wide, "Height": self.pixels_high, "Background": self.background}
        for title, field in (
            *fields.items(),
            ("", self.crop),
            ("", self.key),
            ("Legend", self.legend),
            ("Labels", self.labels),
        ):
            form.addRow(title, field)
        self.legend.setMinimumWidth(14 * self.fontMetrics().height())
        side = column(form, self.remark, STRETCH, row(STRETCH, button("Cancel", self.reject), self.save))
        self.setLayout(row(self.preview, side, margin=12, spacing=16))
        self._show_preview()

    @property
    def options(self) -> FigureOptions:
        return FigureOptions(
            width=self.pixels_wide.value(),
            height=max(self.pixels_high.value(), SMALLEST_PICTURE) if self.pixels_high.value() else None,
            crop=self.crop.isChecked(),
            background=self.background.currentData(),
            key=self.key.isChecked(),
            legend=self.legend.text().strip(),
            labels=tuple(filter(str.strip, self.labels.text().split(";"))),
        )

    def _draw(self, done: Callable[[Callable[[], QImage]], object], pixels: int | None = None) -> None:
        options = self.options
        scene = compose_scene(self._assessment, self._shapes, replace(self._look, theme=figure_theme(options)))
        try:
            draw_figure(self._view, self._assessment, scene, self._camera, self._seen, options, done, pixels)
        except InputError as error:
            self.remark.setText(str(error))
            self.setEnabled(True)
        else:
            self.remark.clear()
        self.save.setEnabled(not self.remark.text())

    def _show_preview(self) -> None:
        self._draw(
            lambda make: self.preview.setPixmap(self._on_squares(make())), round(_PREVIEW * self.devicePixelRatio())
        )

    def _on_squares(self, image: QImage) -> QPixmap:
        """A pattern shows through where the picture is transparent."""
        pixmap = QPixmap(image.size())
        pixmap.fill(QColor("#ffffff"))
        with QPainter(pixmap) as painter:
            painter.fillRect(pixmap.rect(), QBrush(QColor("#dcdfe4"), Qt.BrushStyle.CrossPattern))
            painter.drawImage(0, 0, image)
        pixmap.setDevicePixelRatio(self.devicePixelRatio())
        return pixmap

    def _ask_where(self) -> None:
        stem = Path(self._shapes[0].name).stem
        ask_where_to_save(self, "Save the picture", stem, {".png": "PNG picture"}, self._save)

    def _save(self, path: Path) -> None:
        def write(make: Callable[[], QImage]) -> None:
            self._workbench.write_file("Saving the picture", path, lambda: write_image(make(), path))
            self.accept()

        remember("figure", {name: getattr(self.options, name) for name in _REMEMBERED})
        self._timer.stop()
        self.setEnabled(False)
        self._draw(write)
