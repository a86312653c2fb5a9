"""Local quality and the HMM's local score, over the sequence, the secondary structure and the HMM's states."""

from itertools import zip_longest

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent

from qa_gui.matching import describe_region
from qa_gui.pipeline import Assessment
from qa_gui.structure import AMINO_ACIDS
from qa_gui.ui.colouring import Colouring, colouring_of, residue_name
from qa_gui.ui.glossary import with_terms_explained
from qa_gui.ui.pane import Pane
from qa_gui.ui.panes.residue_items import ResidueBars, Strip, Strips
from qa_gui.ui.panes.residue_marks import ResidueMarks, mark_chain_ends, position_at, positions_between
from qa_gui.ui.plots import Figure, Plot, click_adds_to_selection, line_pen, padded_range
from qa_gui.ui.selection import Change
from qa_gui.ui.theme import current_theme, model_colour
from qa_gui.ui.widgets import ElidedLabel, button, row, tooltip
from qa_gui.ui.workbench import Workbench
from qa_gui.wording import format_count

_HINT = "Drag to pick a region."
_READINGS = {"quality": "Quality reads like pLDDT.", "hmm": "HMM is how well the local shape suits the sequence."}
_NOT_SCORED = "This model has not been scored yet."
_STRIPS_HELP = (
    "Structure is the model's own helices (bars) and strands (arrows). Expected is what the sequence predicts. "
    "Local shape is the HMM's state: which of its 17 small backbone shapes a residue has, each with its own colour."
)
_LONGEST_REGION = 30  # characters
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
_TRUTH, _TRUTH_KEY = "lddt_ca", "The line is the true lDDT-CA"
_ESTIMATES_OF_TRUTH = ("quality", "quality_single", "consensus", "plddt")


class _ResidueFigure(Figure):
    stepped = Signal(int, bool)
    """Left (-1) or Right (1) was pressed, and whether Shift was down."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _STEPS.get(Qt.Key(event.key())):
            self.stepped.emit(step, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        else:
            super().keyPressEvent(event)


class ResiduesPane(Pane):
    watches = Change.MODELS | Change.RESIDUES | Change.HOVER | Change.COLOURING

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.figure = _ResidueFigure(workbench, "residues")
        self.figure.stepped.connect(self._step)
        self.plots = self.upper, self.middle, self.strips = [self.figure.add_plot(row=place) for place in range(3)]
        self._marks = [ResidueMarks(plot, self.selection) for plot in self.plots]
        self._colourings: list[Colouring] = []
        self._positions = 1
        self._shows_truth = False
        for plot in self.plots:
            plot.vb.drag_selects = True
            plot.vb.setMouseEnabled(x=True)
            plot.vb.setLimits(minXRange=5)
            plot.vb.hovered.connect(lambda x, _: self.selection.point_at(position_at(x, self._positions)))
            plot.vb.clicked.connect(lambda x, _: self._pick(QPointF(x, 0), QPointF(x, 0)))
            plot.vb.dragged.connect(self._pick)
            plot.vb.sigXRangeChanged.connect(self._link_x_ranges)
            plot.showAxis("bottom", plot is self.strips)
        self.strips.invertY()
        self.strips.getAxis("left").setToolTip(tooltip(_STRIPS_HELP))
        self.strips.getAxis("left").setStyle(tickLength=0)
        self.figure.ci.layout.setRowStretchFactor(0, 5)
        self.figure.ci.layout.setRowStretchFactor(1, 3)
        self.figure.pointer_left.connect(lambda: self.selection.point_at(None))
        self.readout = ElidedLabel("muted")
        self.zoom = button(
            "Zoom in 3D", lambda: self.selection.pick_residues(self.selection.residues, zoom=True), flat=True
        )
        self.rank = button(
            "Rank by this region", self._rank_by_region, "Rank the pool by the picked residues alone", flat=True
        )
        controls = row(self.readout, self.zoom, self.rank, self.figure.save_button(), spacing=0)
        self.arrange(controls, self.figure, self.figure.legend, focus=self.figure)

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        if changes & ~(Change.HOVER | Change.RESIDUES):
            self._draw(assessment)
        for marks in self._marks:
            marks.refresh(changes)
        self.zoom.setVisible(len(self.selection.residues) > 0)
        self.rank.setVisible(len(self.selection.residues) > 1 and len(assessment) > 1 and assessment.finished)
        self.readout.setText(self._readout_text(assessment))

    def _step(self, step: int, extending: bool) -> None:
        """Move the picked residue, or extend the picked region."""
        picked = self.selection.residues
        position = position_at(picked[-1 if step > 0 else 0] + step if len(picked) else 0, self._positions)
        self.selection.pick_residues([*picked, position] if extending else [position])

    def _draw(self, assessment: Assessment) -> None:
        self._positions = len(assessment.target)
        chosen, alone = self.selection.track, len(self.selection.compared) == 1
        if not chosen or (chosen == "hmm" and alone) or assessment.track(chosen).discrete:
            chosen = assessment.main_track or ""
        # Overlaid curves need all the height to be told apart.
        names = [name for name in dict.fromkeys([chosen, "hmm" if alone else chosen]) if name in assessment.local]
        self._colourings = [colouring_of(assessment, name) for name in names]
        em = self.fontMetrics().height()
        for plot in self.plots:
            plot.clear()
            plot.getAxis("left").setWidth(5.9 * em)
            mark_chain_ends(plot, assessment.target.starts)
        for plot, colouring in zip_longest((self.upper, self.middle), self._colourings):
            plot.setVisible(colouring is not None)
            plot.setMaximumHeight(1e4 if colouring else 0)
            limits = self._draw_track(plot, colouring) if colouring else (0, 1)
            plot.vb.set_extent((-0.5, self._positions - 0.5), limits)  # even a hidden plot keeps the others in step
        strips = self._strips(assessment)
        self.strips.addItem(Strips(strips), ignoreBounds=True)
        self.strips.getAxis("left").setTicks([[(place + 0.5, strip.title) for place, strip in enumerate(strips)]])
        self.strips.getAxis("bottom").show_residues(assessment.numbering)
        self.strips.setFixedHeight(em * (len(strips) + 1.9))
        self.strips.vb.set_extent((-0.5, self._positions - 0.5), (0, len(strips)))
        compared = self.selection.compared
        self._shows_truth = alone and chosen in _ESTIMATES_OF_TRUTH and _TRUTH in assessment.local
        swatches = []
        if not alone:
            swatches = [
                (assessment.entries[index].name, model_colour(place, self.selection.series))
                for place, index in enumerate(compared)
            ]
        elif self._shows_truth:
            truth = assessment.local[_TRUTH][compared[0]]
            self.upper.plot(truth, pen=line_pen(current_theme().text, width=1.2), connect="finite")
            swatches = [(_TRUTH_KEY, current_theme().text)]
        self.figure.legend.show_swatches(swatches)
        self.figure.legend.setVisible(not alone)

    def _draw_track(self, plot: Plot, colouring: Colouring) -> tuple[float, float]:
        """Gives the range of values to show."""
        curves = colouring.values[list(self.selection.compared)]
        low, high = colouring.limits
        if colouring.track.limits is None or colouring.track.better == "lower":
            low, high = padded_range(np.append(curves, colouring.limits), 0.03)
        if len(curves) == 1:
            plot.addItem(
                ResidueBars(curves[0], colouring.colours(curves[0]), float(np.clip(0, low, high))), ignoreBounds=True
            )
        else:
            for place, curve in reversed(list(enumerate(curves))):
                plot.plot(curve, pen=line_pen(model_colour(place, self.selection.series), width=1.4), connect="finite")
        plot.getAxis("left").setToolTip(
            tooltip(with_terms_explained(colouring.track.description), colouring.track.title)
        )
        plot.getAxis("left").setScale(colouring.factor)
        plot.name_axes("", "HMM" if colouring.track.name == "hmm" else colouring.track.title)
        return low, high

    def _strips(self, assessment: Assessment) -> list[Strip]:
        model = self.selection.models[0]
        strips = [Strip("Sequence", assessment.target.types, AMINO_ACIDS)]
        if "secondary" in assessment.local:
            strips.append(Strip("Structure", assessment.local["secondary"][model]))
        if assessment.priors is not None:
            strips.append(Strip("Expected", assessment.priors.secondary.argmax(axis=1)))
        if "hmm_state" in assessment.local:
            states = assessment.local["hmm_state"][model]
            letters, spelled = assessment.track("hmm_state").letters, self.selection.colouring == "hmm_state"
            strips.append(Strip("Local shape", states, letters, tinted=True, spelled=spelled))
        return strips

    def _readout_text(self, assessment: Assessment) -> str:
        picked, hover = self.selection.residues, self.selection.hover
        position = int(picked[0]) if hover is None and len(picked) == 1 else hover
        parts = [self._about_region(assessment)] if len(picked) > 1 else []
        parts += [] if position is None else [self._about_residue(assessment, position)]
        readings = [_READINGS.get(colouring.track.name) for colouring in self._colourings]
        if self._shows_truth:
            readings[1:] = [f"{_TRUTH_KEY}."]
        hint = " ".join(filter(None, [*readings, _HINT]))
        return "    |    ".join(parts) or (hint if assessment.scored[self.selection.models[0]] else _NOT_SCORED)

    def _about_residue(self, assessment: Assessment, position: int) -> str:
        model = self.selection.models[0]
        if position not in assessment.entries[model].model.position:
            return f"{residue_name(assessment, position)} is missing from this model"
        shown = {colouring.track.name: colouring for colouring in self._colourings}
        shown |= {
            name: colouring_of(assessment, name) for name in ("hmm_state", "plddt", _TRUTH) if name in assessment.local
        }
        values = [colouring.describe(model, position) for colouring in shown.values()]
        return " · ".join(filter(None, [residue_name(assessment, position), *values]))

    def _about_region(self, assessment: Assessment) -> str:
        picked = self.selection.residues
        region = describe_region(picked, assessment.numbering)
        parts = [region if len(region) < _LONGEST_REGION else format_count(len(picked), "residue")]
        names = [colouring.track.name for colouring in self._colourings[:1]]
        for name in dict.fromkeys([*names, "plddt", _TRUTH]):
            if name in assessment.local:
                values = assessment.local[name][self.selection.models[0], picked]
                if np.isfinite(values).any():
                    mean = colouring_of(assessment, name).text(np.nanmean(values))
                    parts.append(f"mean {assessment.track(name).title} {mean}")
        return " · ".join(parts)

    def _pick(self, start: QPointF, end: QPointF) -> None:
        kept = self.selection.residues.tolist() if click_adds_to_selection() else []
        self.selection.pick_residues([*kept, *positions_between(start.x(), end.x(), self._positions)])

    def _rank_by_region(self) -> None:
        assert self.selection.assessment is not None
        region = describe_region(self.selection.residues, self.selection.assessment.numbering)
        self.workbench.change_settings("Rank by region", region=region)

    def _link_x_ranges(self, moved: pg.ViewBox, span: list[float]) -> None:
        """pyqtgraph's own link goes by where the plots lie on screen, and drifts when one is hidden."""
        for plot in self.plots:
            if not np.allclose(plot.vb.viewRange()[0], span):
                plot.vb.setXRange(*span, padding=0)
