"""The 3D pane: its controls, and the link between the selection and the scene."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox, QSizePolicy

from qa_gui.arrays import Ints
from qa_gui.pipeline import Assessment
from qa_gui.progress import Progress
from qa_gui.structure import Model
from qa_gui.ui.colouring import colouring_of, colouring_options, residue_name, rgb
from qa_gui.ui.dialogs import ask_where_to_save
from qa_gui.ui.legend import Legend
from qa_gui.ui.pane import AFTER_PAINTING, Pane
from qa_gui.ui.pictures import write_image
from qa_gui.ui.selection import MOST_COMPARED, Change, Preview
from qa_gui.ui.theme import current_theme, model_colour
from qa_gui.ui.viewer.morph import Morph
from qa_gui.ui.viewer.painted import PaintedView
from qa_gui.ui.viewer.scene import STYLES, DrawnModel, Framing, Scene3D, frame_part, frame_whole
from qa_gui.ui.viewer.webgl import why_no_webgl
from qa_gui.ui.widgets import Choice, ElidedLabel, button, column, row, save_button
from qa_gui.ui.workbench import Workbench

if TYPE_CHECKING:
    from qa_gui.ui.viewer.web import WebView

PRINT_PIXELS = 3000
"""The longer side of a saved picture: 25 cm at 300 dots an inch."""
_MOST_STICKS = 40
_FADE = 0.65


class StructurePane(Pane):
    watches = (
        Change.MODELS | Change.RESIDUES | Change.ZOOM | Change.HOVER | Change.COLOURING | Change.PREVIEWS | Change.MORPH
    )

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.scene: Scene3D | None = None
        self._shapes: tuple[DrawnModel, ...] = ()
        """Empty while those of the selection are being made."""
        self._requested: tuple[object, ...] = ()
        self._reference: Model | None = None
        self._framing: Callable[[], Framing] | None = None
        # Software WebGL takes every processor, so the other panes are painted first.
        self._draw_timer = QTimer(self, singleShot=True, interval=AFTER_PAINTING)
        self._draw_timer.timeout.connect(self._draw)
        self.morph, self._morph_is_due = Morph(self, self._draw_frame), False
        self.colour = Choice("Colour by", self.selection.colour_by)
        self.drawing_style = Choice("Style", lambda _: self._draw(), STYLES)
        self.native = QCheckBox("Native")
        self.native.setToolTip("Superpose the experimental structure, as a thin line")
        self.native.toggled.connect(lambda: self._request_refresh(Change.MODELS))
        self.legend, self._others_legend = Legend(), Legend()
        self._caption, self._remark = ElidedLabel("strong"), ElidedLabel("muted")
        self._remark.hide()
        self._slot = column()
        self.view: PaintedView | WebView
        if reason := why_no_webgl():
            self._install(PaintedView(), reason)
        else:
            web = import_module("qa_gui.ui.viewer.web").WebView()
            web.failed.connect(self._fall_back)
            self._install(web)
        reset = button("Reset view", self.reset_view, "Bring everything into view", flat=True)
        save = save_button(self.ask_for_picture, "Save this view as a PNG at print resolution")
        controls = row(self._caption, self.native, self.colour, self.drawing_style)
        self.arrange(controls, self._slot, self._remark, self._others_legend, row(self.legend, reset, save, spacing=0))

    @property
    def busy(self) -> bool:
        return self._draw_timer.isActive() or self.view.busy or self.morph.is_playing

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        new_best = changes & Change.SCORES and self.selection.follows_best and self._shapes_outdated()
        if changes & Change.POOL or new_best:
            self._reference, self._requested = None, ()
        if changes & Change.ZOOM:
            self._framing = self._frame_picked
        if changes & ~Change.HOVER:
            self._stop_morph()
            self._morph_is_due = bool(changes & Change.MORPH)
            self.colour.offer(colouring_options(assessment), self.selection.colouring)
            self.native.setVisible(assessment.native is not None)
            extra = len(self.selection.models) - MOST_COMPARED
            name = assessment.entries[self.selection.models[0]].name
            self._caption.setText(f"{name}  ({extra:,} more not drawn)" if extra > 0 else name)
            if self._shapes_outdated() or not self._shapes:
                self._superpose(assessment)
            elif not self._draw_timer.isActive():
                self._draw_timer.start()
        self._label_residue()

    def reset_view(self) -> None:
        self._framing = self._frame_all
        self._draw()

    def save_picture(self, path: Path) -> None:
        def write(image: QImage) -> None:
            self.workbench.write_file("Saving the view", path, partial(write_image, image, path))

        self.view.picture(PRINT_PIXELS, write)

    def ask_for_picture(self) -> None:
        ask_where_to_save(self, "Save the 3D view", "structure", {".png": "PNG picture"}, self.save_picture)

    def _install(self, view: "PaintedView | WebView", reason: str = "") -> None:
        self.view = view
        view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        view.setMinimumSize(120, 80)
        view.setAccessibleName("3D view")
        view.hovered.connect(lambda row: self.selection.point_at(next(iter(self._positions(row)), None)))
        view.clicked.connect(lambda row: self.selection.pick_residues(self._positions(row)))
        self._slot.addWidget(view, 1)
        if reason:
            self._remark.setText(f"A plain trace is drawn. {reason}")
            self._remark.show()
            self.drawing_style.hide()

    def _fall_back(self, reason: str) -> None:
        self.view.hide()
        self.view.deleteLater()
        self._install(PaintedView(), reason)
        self.reset_view()

    def _positions(self, row: int) -> list[int]:
        return self._shapes[0].model.position[row : row + 1].tolist() if self._shapes and row >= 0 else []

    def _wanted(self) -> tuple[object, ...]:
        assert self.selection.assessment is not None
        models = [self.selection.assessment.entries[index].model for index in self.selection.compared]
        return *models, *self.selection.previews, self.native.isChecked() and self.selection.assessment.native

    def _shapes_outdated(self) -> bool:
        return self._wanted() != self._requested

    def _superpose(self, assessment: Assessment) -> None:
        request = assessment, self.selection.compared, self.selection.previews, self.native.isChecked(), self._reference
        self._shapes, self._requested = (), self._wanted()

        self.compute(partial(_superpose, *request), self._show_shapes)

    def _show_shapes(self, shapes: tuple[DrawnModel, ...]) -> None:
        self._shapes = shapes
        if self._reference is None:
            self._reference, self._framing = shapes[0].model, self._framing or self._frame_all
            self._compile_fit()
        self._draw()
        self._label_residue()

    def _compile_fit(self) -> None:
        """The first model needs no fit. Without this, the first click on another would wait for the fit to compile."""
        assessment = self.selection.assessment
        if assessment is not None and assessment.finished:
            work = partial(_superpose, assessment, (0,), (), False, self._reference)
            self.workbench.jobs.start("compiling", work, lambda _: None)

    def _draw(self) -> None:
        assessment = self.selection.assessment
        if assessment is None or not self._shapes or self._shapes_outdated():
            return
        self._stop_morph()
        current, *others = self._shapes
        colouring = colouring_of(assessment, self.selection.colouring)
        picked = self._picked_rows()
        colours = colouring.colours(colouring.values[self.selection.models[0], current.model.position])
        if len(picked) > 2:
            rest = ~np.isin(np.arange(len(colours)), picked)
            colours[rest] = colours[rest] * (1 - _FADE) + np.multiply(rgb(current_theme().line), _FADE)
        swatches, filled = [], []
        for place, shape in enumerate(others, 1):
            colour = current_theme().text if shape.role == "native" else model_colour(place)
            swatches.append((shape.name, colour))
            filled.append(np.full((len(shape.model), 3), rgb(colour), np.uint8))
        sticks = picked if len(picked) <= _MOST_STICKS else picked[:0]
        self.scene = Scene3D(self._shapes, (colours, *filled), self.drawing_style.currentData(), sticks)
        framing, self._framing = self._framing, None
        self.view.draw(self.scene, framing() if framing else None)
        self.legend.show_colouring(colouring)
        self._others_legend.show_swatches(swatches)
        self._others_legend.setVisible(bool(others))
        if self._morph_is_due and others:
            work = partial(_morph_frames, others[0], current)
            self.workbench.jobs.start(self.morph, work, partial(self.morph.play, still=self.scene))
        self._morph_is_due = False

    def _draw_frame(self, scene: Scene3D) -> bool:
        if is_free := not self.view.busy:
            self.view.draw(scene)
        return is_free

    def _stop_morph(self) -> None:
        self.workbench.jobs.cancel(self.morph)
        self.morph.stop()

    def _label_residue(self) -> None:
        assessment, position = self.selection.assessment, self.selection.hover
        if position is None and len(self.selection.residues) == 1:
            position = int(self.selection.residues[0])
        rows = np.flatnonzero(self._shapes[0].model.position == position).tolist() if self._shapes else []
        if assessment is None or position is None or not rows or self._shapes_outdated():
            self.view.point_at(None, "")
            return
        value = colouring_of(assessment, self.selection.colouring).describe(self.selection.models[0], position)
        self.view.point_at(rows[0], " · ".join(filter(None, [residue_name(assessment, position), value])))

    def _picked_rows(self) -> Ints:
        return np.flatnonzero(np.isin(self._shapes[0].model.position, self.selection.residues))

    def _frame_all(self) -> Framing:
        return frame_whole(np.concatenate([shape.model.ca for shape in self._shapes]))

    def _frame_picked(self) -> Framing:
        ca, rows = self._shapes[0].model.ca, self._picked_rows()
        return frame_part(ca[rows], ca) if len(rows) else frame_whole(ca)


def _superpose(
    assessment: Assessment,
    models: tuple[int, ...],
    previews: tuple[Preview, ...],
    native: bool,
    fit_on: Model | None,
    progress: Progress,
) -> tuple[DrawnModel, ...]:
    from qa_gui.ui.viewer.superposing import superpose_models  # it brings numba, so it is imported on the worker

    return superpose_models(assessment, models, previews, native, fit_on)


def _morph_frames(start: DrawnModel, end: DrawnModel, progress: Progress) -> list[DrawnModel]:
    from qa_gui.ui.viewer.superposing import morph_frames

    return morph_frames(start, end)
