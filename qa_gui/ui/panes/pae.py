"""The aligned error for each pair of tokens, the predictor's or else our own, linked to the 3D view."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtWidgets import QSizePolicy, QWidget

from qa_gui.arrays import Ints
from qa_gui.errors import InputError
from qa_gui.pipeline import AlignedErrors, Assessment, estimate_aligned_errors, load_aligned_errors
from qa_gui.progress import Progress
from qa_gui.ui.colouring import residue_name
from qa_gui.ui.overlay import Overlay
from qa_gui.ui.pane import Pane
from qa_gui.ui.panes.residue_marks import ResidueMarks, mark_chain_ends, position_at, positions_between
from qa_gui.ui.plots import Figure
from qa_gui.ui.selection import Change
from qa_gui.ui.widgets import STRETCH, column, label, row
from qa_gui.ui.workbench import Workbench
from qa_gui.wording import join_words

_HINT = (
    "How far off {} expects one residue to be when the model is aligned on another. Dark blocks move as "
    "one piece.\n\nDrag over a block to see its residues in 3D."
)
_OURS = "The predictor left no PAE, so this is our estimate, within each chain. "
_MARKS = "#f5a623"  # seen on both ends of the scale
_LARGEST = 30.0  # Å
_SHADES = pg.ColorMap([0, 0.35, 1], [(10, 75, 50), (70, 165, 115), (247, 251, 248)]).getLookupTable(nPts=256)


class PaePane(Pane):
    watches = Change.MODELS | Change.RESIDUES | Change.HOVER

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.shown: AlignedErrors | None = None
        self.figure = Figure(workbench, "PAE")
        self.plot = self.figure.add_plot("Scored residue", "Aligned residue")
        self.plot.invertY()
        self.plot.vb.drag_selects = True
        self.plot.vb.setMouseEnabled(True, True)
        self.plot.vb.hovered.connect(self._hover)
        self.plot.vb.clicked.connect(lambda x, y: self._pick(QPointF(x, y), QPointF(x, y)))
        self.plot.vb.dragged.connect(self._pick)
        self.figure.pointer_left.connect(lambda: self.selection.point_at(None))
        self.figure.keep_square()
        self.image = pg.ImageItem()
        self.image.setZValue(-1)
        self.plot.vb.addItem(self.image, ignoreBounds=True)
        self._marks = [ResidueMarks(self.plot, self.selection, way, _MARKS) for way in ("vertical", "horizontal")]
        self.figures, self.readout = label(role="strong", wrap=True), label(wrap=True)
        self.hint = label(role="muted", wrap=True)
        self.figure.legend.show_scale(("0 Å", f"{_LARGEST:.0f} Å"), _SHADES[::32])
        side = QWidget(minimumWidth=17 * self.fontMetrics().height())
        side.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        footer = row(self.figure.legend, self.figure.save_button())
        side.setLayout(column(self.figures, self.hint, self.readout, STRETCH, footer, margin=6))
        self.arrange(row(self.figure, side))

    def notice(self, assessment: Assessment) -> str | None:
        can_estimate = assessment.finished and assessment.priors is not None
        if not can_estimate and self.selection.models and not assessment.entries[self.selection.models[0]].pae_origin:
            return "The predictor left no PAE file for this model."
        return super().notice(assessment)

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        if changes & (Change.MODELS | Change.SCORES | Change.THEME):
            self._load(assessment)
        for marks in self._marks:
            marks.refresh(changes)

    def _load(self, assessment: Assessment) -> None:
        index, size = self.selection.models[0], len(assessment.target)
        entry = assessment.entries[index]
        self.shown = None
        self.show_in_3d(None)
        self.hint.setText(_HINT.format("the predictor") if entry.pae_origin else _OURS + _HINT.format("DecoyLens"))
        known = [name for name in ("plddt", "ptm", "iptm", "iptm_ptm", "ipsae") if name in assessment.values]
        figures = {each.title: each.text(assessment.values[each.name][index]) for each in map(assessment.column, known)}
        self.figures.setText("   ".join(f"{name}\xa0{text}" for name, text in figures.items() if text))

        def work(progress: Progress) -> tuple[AlignedErrors, Ints] | str:
            try:
                if entry.pae_origin:
                    found = load_aligned_errors(entry, size)
                else:
                    found = estimate_aligned_errors(assessment, index)
            except InputError as error:
                return str(error)
            shades = np.clip(np.nan_to_num(found.errors / _LARGEST, nan=1), 0, 1)
            return found, (255 * shades).astype(np.uint8)

        self.compute(work, partial(self._draw, assessment))

    def _draw(self, assessment: Assessment, outcome: tuple[AlignedErrors, Ints] | str) -> None:
        self.image.setVisible(not isinstance(outcome, str))
        self.readout.setText(outcome if isinstance(outcome, str) else "")
        self.plot.clear()
        if isinstance(outcome, str):
            return
        self.shown, shades = outcome
        self.image.setImage(shades, levels=(0, 255), lut=_SHADES)
        self.image.setRect(QRectF(-0.5, -0.5, len(shades), len(shades)))
        blocks = self.shown.blocks()
        starts = np.array([*assessment.target.starts, *(places.stop for _, places in blocks)])
        names = {(places[0] + places[-1]) / 2: name for name, places in blocks if name}
        if names:
            self.readout.setText(f"After the protein: {join_words([*names.values()])}, by nucleotide or by atom.")
        for angle, side in ((90, "bottom"), (0, "left")):
            mark_chain_ends(self.plot, starts, angle, width=1)
            self.plot.getAxis(side).show_residues(assessment.numbering, names)
        self.plot.vb.set_extent((-0.5, len(shades) - 0.5), (-0.5, len(shades) - 0.5))

    def _hover(self, x: float, y: float) -> None:
        assessment, shown = self.selection.assessment, self.shown
        if shown is None or assessment is None:
            return
        size = len(assessment.target)
        scored, aligned = (position_at(place, len(shown.errors)) for place in (x, y))
        names = ", aligned on ".join(
            residue_name(assessment, place) if place < size else shown.token_name(place - size)
            for place in (scored, aligned)
        )
        error = shown.errors[aligned, scored]
        self.readout.setText(f"{names}: {error:.1f} Å" if np.isfinite(error) else f"{names}: not known")
        self.selection.point_at(scored if scored < size else None)

    def _pick(self, start: QPointF, end: QPointF) -> None:
        assessment, shown = self.selection.assessment, self.shown
        if shown is None or assessment is None:
            return
        scored = positions_between(start.x(), end.x(), len(shown.errors))
        aligned = positions_between(start.y(), end.y(), len(shown.errors))
        places, size = np.union1d(scored, aligned), len(assessment.target)
        self.selection.pick_residues(places[places < size])
        others = np.unique(shown.residues[places[places >= size] - size])
        self.show_in_3d(Overlay(assessment.entries[self.selection.models[0]].model, residues=others))
        block = shown.errors[aligned.start : aligned.stop, scored.start : scored.stop]
        if np.isfinite(block).any():
            self.readout.setText(f"The mean error of the picked block is {np.nanmean(block):.1f} Å.")
