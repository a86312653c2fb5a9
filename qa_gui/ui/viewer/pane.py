"""The 3D pane: its controls, and the link between the selection and the scene."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QWidget

from qa_gui.export import Camera, View
from qa_gui.pipeline import Assessment, placed_on
from qa_gui.progress import Progress
from qa_gui.structure import CA, Density, Mesh, Model, Target, isosurface, residues_near
from qa_gui.ui.colouring import colouring_options
from qa_gui.ui.dialogs import open_dialog
from qa_gui.ui.legend import Legend
from qa_gui.ui.overlay import Overlay
from qa_gui.ui.pane import AFTER_PAINTING, Pane
from qa_gui.ui.selection import BY_CHAIN, BY_MODEL, Change
from qa_gui.ui.theme import current_theme
from qa_gui.ui.viewer.composing import Cast, Look, Site, compose_scene, describe_atom, site_place
from qa_gui.ui.viewer.morph import Morph
from qa_gui.ui.viewer.scene import STYLES, Atom, DrawnModel, Label, Scene3D
from qa_gui.ui.viewer.view import View3D
from qa_gui.ui.viewer.webgl import why_no_webgl
from qa_gui.ui.widgets import Choice, ElidedLabel, button, row, save_button, tooltip
from qa_gui.ui.workbench import Workbench
from qa_gui.wording import format_count

_MOST_OUTSIDE = 0.01
_FIRM_HELP = (
    "Hide disordered and low-confidence residues, and fit the view to the rest. Those are coil that touches nothing, "
    "and residues with a pLDDT under 70 or, in a model that has none, a quality under 0.5."
)
_NEARBY_HELP = "Draw the side chains within 4.5 Å of the picked residues. Click a ligand to pick its site."
_MEASURE_HELP = "Click two atoms to see the distance between them. Unticking takes the distances away."


class StructurePane(Pane):
    watches = ~(Change.ROWS | Change.MARKS)

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.scene: Scene3D | None = None
        self._shapes: tuple[DrawnModel, ...] = ()
        """Empty while those of the selection are being made."""
        self._requested: tuple[object, ...] = ()
        self._anchor: Model | None = None
        self._anchored: tuple[object, Target] = None, Target(())
        """The open pool and the target that the anchor belongs to."""
        self._framing: Callable[[Scene3D], Camera] | None = None
        self._chosen_camera: Camera | None = None
        """The last that was chosen here, and not by the user."""
        self._meshes: dict[Density, Mesh] = {}
        self._sites: list[Site] = []
        """The atoms clicked for measuring: each two are a distance."""
        self._hovered: Atom | None = None
        # Software WebGL takes every processor, so the other panes are painted first.
        self._draw_timer = QTimer(self, singleShot=True, interval=AFTER_PAINTING)
        self._draw_timer.timeout.connect(self._draw)
        self.morph, self._morph_is_due = Morph(self, self._draw_frame), False
        self.colour = Choice("Colour by", self.selection.colour_by)
        self.drawing_style = Choice("Style", lambda _: self._redraw(), STYLES)
        self.native = self._switch("Native", "Superpose the experimental structure, as a thin line", self._redraw)
        self.side_by_side = self._switch(
            "Side by side", "Up to four of the selected models, in views that move together", self._redraw
        )
        self.firm_only = self._switch("Hide unsure", _FIRM_HELP, self._fit_to_what_is_left)
        self.nearby = self._switch("Side chains", _NEARBY_HELP, self._redraw)
        self.measure = self._switch("Measure", _MEASURE_HELP, self._start_measuring)
        self.legend, self._others_legend = Legend(), Legend()
        self._caption, self.remark = ElidedLabel("strong"), ElidedLabel("muted")
        self.view = View3D(why_no_webgl())
        self.view.hovered.connect(self._hover)
        self.view.clicked.connect(self._click)
        self.selection.current_view = self._current_view
        self.view.fell_back.connect(self._redraw)
        reset = button("Reset view", self.reset_view, "Bring everything into view", flat=True)
        save = save_button(self.ask_for_picture, "Save this view as a picture")
        self.switches = QWidget(minimumWidth=1)
        self.switches.setLayout(
            row(self.firm_only, self.nearby, self.measure, self.side_by_side, self.remark, spacing=12)
        )
        self.arrange(
            row(self._caption, self.native, self.colour, self.drawing_style),
            self.switches,
            self.view,
            self._others_legend,
            row(self.legend, reset, save, spacing=0),
        )

    @property
    def busy(self) -> bool:
        return self._draw_timer.isActive() or self.view.busy or self.morph.is_playing

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        new_best = changes & Change.SCORES and self.selection.follows_best and self._shapes_outdated()
        if changes & Change.POOL or new_best:
            self._anchor, self._requested, self._sites = self._shared_anchor(assessment), (), []
        elif changes & Change.MODELS and any(position < 0 for position, _ in self._sites):
            self._sites = []  # another file's ligands have other atoms
        if changes & Change.ZOOM:
            self._framing = self._frame_part
        if changes & ~Change.HOVER:
            self._stop_morph()
            self._morph_is_due = bool(changes & Change.MORPH) or (self._morph_is_due and not changes & Change.MODELS)
            self.colour.offer(colouring_options(assessment), self.selection.colouring)
            self.native.setVisible(assessment.native is not None)
            self._make_meshes()
            if self._shapes_outdated() or not self._shapes:
                self._superpose(assessment)
            elif not self._draw_timer.isActive():
                self._draw_timer.start()
        self._show_pointers()

    def reset_view(self) -> None:
        self._framing = Scene3D.camera_on_all
        self._draw()

    def ask_for_picture(self) -> None:
        from qa_gui.ui.viewer.figure_dialog import FigureDialog

        if self.selection.assessment is not None and self._is_current():
            self._draw()
            open_dialog(FigureDialog(self.window(), self.workbench, self.selection.assessment, self.view, self._look()))

    def _current_view(self) -> View | None:
        if not self._is_current():
            return None
        self._draw()
        return self.scene.view(self.view.camera) if self.scene else None

    def _switch(self, text: str, tip: str, toggled: Callable[[], object]) -> QCheckBox:
        switch = QCheckBox(text)
        switch.setToolTip(tooltip(tip))
        switch.toggled.connect(lambda: toggled())
        return switch

    def _redraw(self) -> None:
        self._request_refresh(Change.COLOURING)

    # The structures

    def _cast(self) -> Cast:
        selection = self.selection
        return Cast(
            selection.compared, selection.previews, self.native.isChecked(), selection.fit, self.firm_only.isChecked()
        )

    def _wanted(self) -> tuple[object, ...]:
        assessment, cast = self.selection.assessment, self._cast()
        assert assessment is not None
        models = [assessment.entries[index].model for index in cast.models]
        return cast, *models, cast.native and assessment.native, cast.firm_only and assessment

    def _shapes_outdated(self) -> bool:
        return self._wanted() != self._requested

    def _is_current(self) -> bool:
        return self.selection.assessment is not None and bool(self._shapes) and not self._shapes_outdated()

    def _superpose(self, assessment: Assessment) -> None:
        self._shapes, self._requested, self._hovered = (), self._wanted(), None
        self.compute(partial(_superpose, assessment, self._cast(), self._anchor), self._show_shapes)

    def _show_shapes(self, shapes: tuple[DrawnModel, ...]) -> None:
        self._shapes = shapes
        if self._anchor is None:
            self._anchor = shapes[0].model
            self._framing = self._framing if self._framing == self._frame_part else Scene3D.camera_on_all
            self._compile_fit()
        self._draw()

    def _shared_anchor(self, assessment: Assessment) -> Model | None:
        """From one job of a screen to the next, their target holds still."""
        (pool, target), self._anchored = self._anchored, (self.workbench.pool, assessment.target)
        if self._anchor is None or pool is not self.workbench.pool or target == assessment.target:
            return None
        shared = placed_on(self._anchor, target, assessment.target)
        return shared if len(shared) else None

    def _compile_fit(self) -> None:
        """The first model needs no fit. Without this, the first click on another would wait for the fit to compile."""
        assessment = self.selection.assessment
        if assessment is not None and assessment.finished:
            work = partial(_superpose, assessment, Cast((0,)), self._anchor)
            self.workbench.jobs.start("compiling", work, lambda _: None)

    def _overlays(self) -> tuple[Overlay, ...]:
        assert self.selection.assessment is not None
        current = self.selection.assessment.entries[self.selection.models[0]].model
        return tuple(overlay for overlay in self.selection.overlays.values() if overlay.model is current)

    def _make_meshes(self) -> None:
        def keep(meshes: dict[Density, Mesh]) -> None:
            self._meshes = meshes
            self._draw()

        densities = {overlay.density for overlay in self._overlays() if overlay.density}
        if densities - self._meshes.keys():
            self.workbench.jobs.start(self.view, lambda _: {each: isosurface(each) for each in densities}, keep)

    # The scene

    def _look(self) -> Look:
        selection, overlays = self.selection, self._overlays()
        meshes = [self._meshes[each.density] for each in overlays if each.density in self._meshes]
        return Look(
            colouring=selection.colouring,
            theme=current_theme(),
            style=self.drawing_style.currentData(),
            side_by_side=self.side_by_side.isChecked(),
            picked=selection.residues,
            nearby=self.nearby.isChecked(),
            series=selection.series,
            distances=tuple(zip(self._sites[::2], self._sites[1::2], strict=False)),
            overlays=overlays,
            meshes=tuple(meshes),
        )

    def _draw(self) -> None:
        assessment = self.selection.assessment
        if assessment is None or not self._is_current():
            return
        self._stop_morph()
        self.scene = scene = compose_scene(assessment, self._shapes, self._look())
        framing, self._framing = self._framing, None
        if camera := framing(scene) if framing else self._widened(scene):
            self._chosen_camera = camera
        self.view.draw(scene, camera)
        self._explain(scene)
        self._show_pointers()
        if self._morph_is_due and len(self._shapes) > 1:
            work = partial(_morph_frames, self._shapes[1], self._shapes[0])
            self.workbench.jobs.start(self.morph, work, partial(self.morph.play, still=scene))
        self._morph_is_due = False

    def _explain(self, scene: Scene3D) -> None:
        current, by_model = scene.shapes[0], scene.colouring.track.name == BY_MODEL
        self._caption.show_name(current.name, self.selection.short_names)
        name = scene.colouring.track.name
        swatches = [] if scene.side_by_side else scene.swatches
        if by_model and self.selection.series:
            numbers = [
                f"Cluster {each + 1}" if not place else str(each + 1)
                for place, each in enumerate(self.selection.series)
            ]
            self.legend.show_swatches(
                [(number, colour) for number, (_, colour) in zip(numbers, scene.swatches, strict=False)]
            )
            swatches = swatches[len(numbers) :]
        elif by_model:
            self.legend.show_swatches(swatches[:1])
            swatches = swatches[1:]
        else:
            self.legend.show_colouring(scene.colouring, titled=name == BY_CHAIN or name != self.selection.colouring)
        self._others_legend.show_swatches(swatches)
        self._others_legend.setVisible(bool(self._others_legend.swatches))
        self.side_by_side.setVisible(len(self._shapes) > 1)
        self.drawing_style.offer(STYLES if self.view.web else STYLES[:2])
        self.remark.setText(self._remark(scene))

    def _remark(self, scene: Scene3D) -> str:
        current = scene.shapes[0]
        if self.measure.isChecked():
            return "Click the second atom." if len(self._sites) % 2 else "Click an atom."
        if (extra := len(self.selection.models) - sum(shape.index is not None for shape in scene.shapes)) > 0:
            return f"{extra:,} more not drawn."
        if self.nearby.isChecked() and not len(self.selection.residues):
            return "Pick a residue or a ligand."
        if self.selection.fit and len(scene.shapes) > 1 and not self.firm_only.isChecked():
            return f"Fitted on {format_count(len(self.selection.fit), 'residue')}."
        if self.firm_only.isChecked():
            hidden = int((~current.shown).sum())
            return f"{hidden:,} of {len(current.shown):,} hidden." if hidden else "No part stands out as unsure."
        return f"A plain trace is drawn. {self.view.why_painted}" if self.view.why_painted else ""

    def _draw_frame(self, scene: Scene3D) -> bool:
        if is_free := not self.view.busy:
            self.view.draw(scene)
        return is_free

    def _stop_morph(self) -> None:
        self.workbench.jobs.cancel(self.morph)
        self.morph.stop()

    # The camera

    def _fit_to_what_is_left(self) -> None:
        self._framing = lambda scene: Camera.on_whole(scene.points(), self.view.camera.rotation)
        self._redraw()

    def _widened(self, scene: Scene3D) -> Camera | None:
        """The camera holds still from model to model, unless another model or chain would fall outside the view."""
        camera, points = self.view.camera, scene.points()
        several = len(self.selection.models) > 1 or scene.shapes[0].model.chain.any()
        if several and camera is self._chosen_camera and not camera.cuts:
            outside = (np.abs((points - camera.centre) @ camera.rotation[:2].T) > camera.half).any(axis=1)
            if outside.mean() > _MOST_OUTSIDE:
                return Camera.on_whole(points, camera.rotation)
        return None

    def _frame_part(self, scene: Scene3D) -> Camera:
        current, overlay = scene.shapes[0], self.selection.zoomed_overlay
        parts = [current.model.ca[scene.picked]]
        if overlay is not None and overlay in self._overlays():
            parts = [current.model.ca[np.isin(current.model.file_index, overlay.residues)]]
            parts += [current.move.apply(np.array([line.start, line.end], float)) for line in overlay.lines]
            if current.partners:
                structure = current.partners.structure
                parts.append(structure.xyz[np.isin(structure.atoms["residue"], scene.partner_sticks)])
        part = np.concatenate(parts)
        return self.view.camera.on_part(part, scene.points()) if len(part) else scene.camera_on_all()

    # The pointer

    def _hover(self, atom: Atom | None) -> None:
        self._hovered = atom if self._is_current() else None
        self.selection.point_at(next(iter(self._positions(self._hovered, ligand_site=False)), None))
        self._show_pointers()

    def _click(self, atom: Atom | None, adding: bool) -> None:
        if not self._is_current():
            return
        if not self.measure.isChecked():
            kept = self.selection.residues.tolist() if adding else []
            self.selection.pick_residues(np.setxor1d(kept, self._positions(atom, ligand_site=True)).astype(int))
        elif atom is not None and (atom.row >= 0 or not atom.shape):
            self._sites += [
                (position, atom.slot) for position in self._positions(atom, ligand_site=False) or [-1] * (atom.row < 0)
            ]
            self._draw()

    def _start_measuring(self) -> None:
        self._sites = []
        self._redraw()

    def _positions(self, atom: Atom | None, *, ligand_site: bool) -> list[int]:
        """A residue's own, or those around a ligand."""
        if atom is None:
            return []
        shape = self._shapes[atom.shape]
        positions = shape.matched[atom.row : atom.row + 1]
        if atom.row < 0 and ligand_site and shape.partners:
            residues = shape.partners.structure.atoms["residue"]
            positions = shape.matched[
                residues_near(shape.model, shape.partners.structure.xyz[residues == residues[atom.slot]])
            ]
        return positions[positions >= 0].tolist()

    def _show_pointers(self) -> None:
        """In every view, the residue that is pointed at anywhere, or else the only picked one."""
        assessment, scene, picked = self.selection.assessment, self.scene, self.selection.residues
        if assessment is None or scene is None or not self._is_current() or scene.shapes[0] is not self._shapes[0]:
            self.view.point_at([])
            return
        position, measuring = self.selection.hover, self.measure.isChecked()
        if position is None and len(picked) == 1 and not measuring:
            position = picked[0]
        atoms = {}
        for place, *_ in scene.cells:
            shape = scene.shapes[place]
            for found in np.flatnonzero((shape.matched == position) & (shape.shown | scene.sticks[place])).tolist():
                atoms[place] = Atom(place, found, CA)
        if self._hovered is not None and self._hovered.shape < len(scene.cells):
            atoms[self._hovered.shape] = self._hovered
        pointers = [
            Label(scene.place_of(atom), describe_atom(assessment, scene, atom, with_atom=measuring), cell)
            for cell, atom in atoms.items()
        ]
        if len(self._sites) % 2 and (start := site_place(scene.shapes[0], self._sites[-1])) is not None:
            pointers.insert(0, Label(start, ""))
        self.view.point_at(pointers)


def _superpose(assessment: Assessment, cast: Cast, anchor: Model | None, progress: Progress) -> tuple[DrawnModel, ...]:
    from qa_gui.ui.viewer.superposing import superpose_models  # it brings numba, so it is imported on the worker

    return superpose_models(assessment, cast, anchor)


def _morph_frames(start: DrawnModel, end: DrawnModel, progress: Progress) -> list[DrawnModel]:
    from qa_gui.ui.viewer.superposing import morph_frames

    return morph_frames(start, end)
